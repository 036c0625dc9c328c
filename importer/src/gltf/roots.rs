//! The scale and up axis of an authored glTF.

use serde_json::{Value, json};

use super::document::{index, list};
use crate::Settings;
use crate::scene::space;
use crate::write::put;

/// Applies the scale and up axis through a new parent for each root, which also reaches lengths
/// that only an extension knows of.
pub(super) fn transform(json: &mut Value, settings: &Settings) {
    let mut parent = json!({});
    put(
        &mut parent,
        "rotation",
        settings.up_axis.and_then(space::rotation_to_y),
    );
    put(
        &mut parent,
        "scale",
        (settings.scale != 1.0).then_some([settings.scale; 3]),
    );
    if parent == json!({}) {
        return;
    }
    // Bevy matches clips to nodes by their path of names, so every file gets the same one.
    parent["name"] = "Root".into();
    // A light's range is the one length that its node's scale does not reach.
    let lights = json.pointer_mut("/extensions/KHR_lights_punctual/lights");
    for light in lights.and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(range) = light["range"].as_f64() {
            light["range"] = (range * settings.scale).into();
        }
    }
    let mut nodes = list(&json["nodes"]).to_vec();
    let mut parents = std::collections::BTreeMap::new();
    let scenes = json
        .get_mut("scenes")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    for root in scenes
        .filter_map(|scene| scene.get_mut("nodes")?.as_array_mut())
        .flatten()
    {
        let above = parents.entry(index(root)).or_insert_with(|| {
            parent["children"] = json!([root]);
            nodes.push(parent.clone());
            nodes.len() - 1
        });
        *root = (*above).into();
    }
    put(json, "nodes", nodes);
}
