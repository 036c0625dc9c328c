//! A mesh that is on both a skinned and an unskinned node. Bevy keeps its joints for both, and panics on the second.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::gltf::document::{index, list, list_mut, push};

/// Gives the unskinned nodes a mesh of their own, which shares all its data and has no joints.
pub(super) fn copy_meshes(json: &mut Value) {
    let nodes = list(&json["nodes"]).iter();
    let uses = Vec::from_iter(nodes.map(|it| (index(&it["mesh"]), it.get("skin").is_some())));
    let skinned = BTreeSet::from_iter(uses.iter().filter(|it| it.1).filter_map(|it| it.0));
    let mut copies = BTreeMap::new();
    for (node, (mesh, has_skin)) in uses.into_iter().enumerate() {
        let is_shared = |it: &usize| skinned.contains(it) && json["meshes"].get(*it).is_some();
        if let Some(mesh) = mesh.filter(|it| !has_skin && is_shared(it)) {
            let copy = *copies.entry(mesh).or_insert_with(|| add_copy(json, mesh));
            json["nodes"][node]["mesh"] = copy.into();
        }
    }
}

fn add_copy(json: &mut Value, mesh: usize) -> usize {
    let mut copy = json["meshes"][mesh].clone();
    // Of two meshes with one name, Bevy finds the later.
    if let Some(name) = copy["name"].as_str() {
        copy["name"] = format!("{name}.unskinned").into();
    }
    for primitive in list_mut(&mut copy, "primitives") {
        if let Some(Value::Object(attributes)) = primitive.get_mut("attributes") {
            attributes
                .retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
        }
    }
    push(json, "meshes", copy)
}
