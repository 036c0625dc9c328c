//! Writes a document again with more clips. Nothing that it has is renumbered.

use std::mem::take;

use serde_json::Value;

use super::rig::{Rig, TRANSFORM};
use crate::ErrorKind;
use crate::gltf::document::{Gltf, OCTET_STREAM, data_uri, push, remove};
use crate::gltf::fixups::twins;
use crate::scene::{Channel, Clip, Property};
use crate::warning::Warnings;
use crate::write::buffer::Buffer;
use crate::write::clip::ClipWriter;

/// Each that has `changed` is a channel of its own, with its clip and its position there.
pub(super) fn write(
    document: &Gltf,
    rig: &Rig,
    changed: &[(usize, usize, Channel)],
    added: &[Clip],
    is_binary: bool,
    warnings: &mut Warnings,
) -> Result<Vec<u8>, ErrorKind> {
    let mut json = document.json.clone();
    let mut buffer = Buffer::adding_to(&json);
    // A GLB's own data is its first buffer, which has no URI.
    let has_chunk = is_binary && json["buffers"][0].get("uri").is_none();
    if !has_chunk {
        buffer.index = document.buffers.len();
    } else if let Some(bytes) = document.buffers.first().and_then(|it| it.bytes.as_deref()) {
        buffer.append(bytes.into());
    }

    let mut writer = ClipWriter::default();
    for (clip, position, channel) in changed {
        let clip = &mut json["animations"][clip];
        let sampler = push(clip, "samplers", writer.sampler(channel, &mut buffer));
        clip["channels"][position]["sampler"] = sampler.into();
    }
    for clip in added {
        push(&mut json, "animations", writer.clip(clip, &mut buffer));
        for channel in &clip.channels {
            if channel.property != Property::MorphWeights {
                replace_matrix(&mut json["nodes"][channel.node], rig, channel.node);
            }
        }
    }
    twins::rename(&mut json, warnings);

    buffer.move_lists_to(&mut json);
    if !buffer.is_empty() {
        if buffer.index == document.buffers.len() {
            push(&mut json, "buffers", serde_json::json!({}));
        }
        let entry = &mut json["buffers"][buffer.index];
        entry["byteLength"] = buffer.len().into();
        if !has_chunk {
            entry["uri"] = data_uri(OCTET_STREAM, &take(&mut buffer).to_vec()).into();
        }
    }
    if is_binary {
        buffer.into_glb(&json)
    } else {
        Ok(json.to_string().into_bytes())
    }
}

/// glTF lets no node with a matrix be animated.
fn replace_matrix(node: &mut Value, rig: &Rig, at: usize) {
    if remove(node, "matrix").is_some() {
        for property in TRANSFORM {
            node[property.path()] = rig.nodes[at].rest.get(property).into();
        }
    }
}
