//! The scale and up axis of an authored glTF.

use serde_json::{Value, json};

use super::document::{index, list, list_mut};
use crate::Settings;
use crate::scene::space;
use crate::write::put;

/// Applies the scale and up axis through a new parent for each root, which also reaches lengths
/// that only an extension knows of.
pub(super) fn transform(json: &mut Value, settings: &Settings) {
    let mut parent = json!({});
    let rotation = settings.up_axis.and_then(space::rotation_to_y);
    put(&mut parent, "rotation", rotation);
    if settings.scale != 1.0 {
        parent["scale"] = [settings.scale; 3].into();
    }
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
    let scenes = list_mut(json, "scenes").iter_mut();
    for root in scenes.flat_map(|scene| list_mut(scene, "nodes")) {
        let above = parents.entry(index(root)).or_insert_with(|| {
            parent["children"] = json!([root]);
            nodes.push(parent.clone());
            nodes.len() - 1
        });
        *root = (*above).into();
    }
    put(json, "nodes", nodes);
}
