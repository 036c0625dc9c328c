//! Rewrites the geometry that Bevy would refuse or misread. Items keep their indices, and new ones
//! go last, so Bevy's labels stay. A mend with nothing to do leaves the document untouched.

mod accessors;
mod draco;
pub(super) mod extensions;
mod instances;
mod joints;
pub(super) mod materials;
mod meshopt;
mod nodes;
mod pointers;
mod store;
mod topology;
mod weights;

use serde_json::Value;

use super::document::{Document, list};
use crate::ErrorKind;
use crate::warning::Warnings;

pub(super) fn geometry(
    document: &mut Document<'_>,
    warnings: &mut Warnings,
) -> Result<(), ErrorKind> {
    meshopt::decode(document)?;
    draco::decode(document)?;
    if is_compressed(document) {
        return Ok(());
    }
    pointers::resolve(document, warnings)?;
    accessors::convert(document)?;
    topology::unroll(document, warnings)?;
    weights::keep_four(document, warnings)?;
    joints::split_skins(document)?;
    instances::expand(document, warnings)?;
    nodes::fill_empty_scenes(&mut document.json);
    Ok(())
}

/// Whether a compression that rpak does not know hides the data, which only looks absent.
fn is_compressed(document: &Document<'_>) -> bool {
    let required = list(&document.json["extensionsRequired"]).iter();
    required
        .filter_map(Value::as_str)
        .any(|name| name.contains("compression"))
        || document.buffers.iter().any(|data| data.bytes.is_none())
}

/// A copy of each primitive that has attributes, with its mesh and its position there.
fn primitives(json: &Value) -> Vec<(usize, usize, Value)> {
    let mut found = Vec::new();
    for (mesh, entry) in list(&json["meshes"]).iter().enumerate() {
        for (part, primitive) in list(&entry["primitives"]).iter().enumerate() {
            if primitive["attributes"].is_object() {
                found.push((mesh, part, primitive.clone()));
            }
        }
    }
    found
}

/// Adds `item` to the list `key` of `owner`, and returns its index.
fn push(owner: &mut Value, key: &str, item: Value) -> usize {
    if let Some(items) = owner[key].as_array_mut() {
        items.push(item);
        return items.len() - 1;
    }
    owner[key] = vec![item].into();
    0
}

fn remove(owner: &mut Value, key: &str) -> Option<Value> {
    owner.as_object_mut()?.remove(key)
}

/// How a warning names a mesh.
fn mesh_name(json: &Value, mesh: usize) -> String {
    match json["meshes"][mesh]["name"].as_str() {
        Some(name) => format!("mesh {name:?}"),
        None => format!("mesh {mesh}"),
    }
}
