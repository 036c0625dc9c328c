//! Adds nodes to a document.

use serde_json::{Value, json};

use crate::gltf::document::{index, list, list_mut, push, remove};

/// Adds `children`, which show the mesh of `parent` or a part of it, and gives them its morph
/// weights and their animation.
pub(super) fn add_mesh_children(json: &mut Value, parent: usize, children: Vec<Value>) {
    let source = json["nodes"][parent].clone();
    let first = list(&json["nodes"]).len();
    let added = first..first + children.len();
    for (number, mut child) in children.into_iter().enumerate() {
        if let Some(name) = source["name"].as_str() {
            child["name"] = format!("{name}.{number}").into();
        }
        if let Some(weights) = source.get("weights") {
            child["weights"] = weights.clone();
        }
        let at = push(json, "nodes", child);
        push(&mut json["nodes"][parent], "children", at.into());
    }
    for channels in channel_lists(json) {
        let morph = channels.iter().find(|it| morphs(it, parent)).cloned();
        if let Some(mut channel) = morph {
            for child in added.clone() {
                channel["target"]["node"] = child.into();
                channels.push(channel.clone());
            }
        }
    }
}

/// Takes the mesh from `node`, with everything that needs one.
pub(super) fn remove_mesh(json: &mut Value, node: usize) {
    for key in ["mesh", "skin", "weights"] {
        remove(&mut json["nodes"][node], key);
    }
    for channels in channel_lists(json) {
        channels.retain(|channel| !morphs(channel, node));
    }
}

/// Bevy's parser needs a list of roots, and glTF forbids an empty one.
pub(super) fn fill_empty_scenes(json: &mut Value) {
    for at in 0..list(&json["scenes"]).len() {
        if json["scenes"][at].get("nodes").is_none() {
            let root = push(json, "nodes", json!({}));
            json["scenes"][at]["nodes"] = json!([root]);
        }
    }
}

fn channel_lists(json: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    let animations = list_mut(json, "animations").iter_mut();
    animations.filter_map(|animation| animation.get_mut("channels")?.as_array_mut())
}

fn morphs(channel: &Value, node: usize) -> bool {
    channel["target"]["path"] == "weights" && index(&channel["target"]["node"]) == Some(node)
}
