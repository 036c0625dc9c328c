//! Animation channels without a node, such as those of `KHR_animation_pointer`. Bevy refuses a
//! file that has one, even if the extension is not required.

use serde_json::{Value, json};

use super::extensions;
use super::store::Role;
use crate::ErrorKind;
use crate::gltf::accessor::Rows;
use crate::gltf::document::{Gltf, list, push};
use crate::warning::{WarningKind, Warnings};

const POINTER: &str = "KHR_animation_pointer";

pub(super) fn resolve(document: &mut Gltf<'_>, warnings: &mut Warnings) -> Result<(), ErrorKind> {
    let has_node = |channel: &Value| channel["target"].get("node").is_some();
    let mut changed = false;
    for at in 0..list(&document.json["animations"]).len() {
        let channels = list(&document.json["animations"][at]["channels"]);
        if channels.iter().all(has_node) {
            continue;
        }
        changed = true;
        let mut kept = Vec::new();
        for mut channel in channels.iter().cloned() {
            let pointer = channel["target"]["extensions"][POINTER]["pointer"].as_str();
            if has_node(&channel) {
                kept.push(channel);
            } else if let Some(target) = pointer.and_then(node_target) {
                channel["target"] = target;
                kept.push(channel);
            } else {
                let what = pointer.unwrap_or("something that is not a node");
                warnings.add(
                    WarningKind::UnsupportedFeature,
                    format!("the animation of {what} was left out, as Bevy only animates nodes"),
                );
            }
        }
        if kept.is_empty() {
            kept.push(idle_channel(document, at)?);
        }
        document.json["animations"][at]["channels"] = kept.into();
    }
    if changed || extensions::is_required(&document.json, POINTER) {
        extensions::forget(&mut document.json, POINTER);
    }
    Ok(())
}

/// The plain target that means the same as `pointer`.
fn node_target(pointer: &str) -> Option<Value> {
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    let node: usize = node.parse().ok()?;
    ["translation", "rotation", "scale", "weights"]
        .contains(&path)
        .then(|| json!({"node": node, "path": path}))
}

/// A channel that moves nothing. A clip needs one, and removing the clip would renumber the others.
fn idle_channel(document: &mut Gltf<'_>, animation: usize) -> Result<Value, ErrorKind> {
    let input = document.json["animations"][animation]["samplers"][0]["input"].clone();
    let keys = document.rows(&input, drop)?.values.len();
    let rows = Rows {
        values: vec![0.0; keys * 3],
        width: 3,
    };
    let output = document.add_accessor(rows, Role::Floats);
    let node = push(&mut document.json, "nodes", json!({}));
    let sampler = json!({"input": input, "output": output});
    document.json["animations"][animation]["samplers"] = json!([sampler]);
    Ok(json!({"sampler": 0, "target": {"node": node, "path": "translation"}}))
}
