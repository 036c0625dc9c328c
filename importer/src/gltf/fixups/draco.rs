//! Primitives that are compressed with Draco.

use std::collections::HashMap;

use draco_core::{DataType, DecoderBuffer, Mesh, MeshDecoder};
use serde_json::Value;

use super::store::Role;
use super::{copies, extensions, mesh_name};
use crate::ErrorKind;
use crate::gltf::accessor::{Rows, largest, width};
use crate::gltf::document::{DRACO, Gltf, index, list, remove};

/// A file that also holds its data uncompressed, and does not require the extension, is left alone.
pub(super) fn decode(document: &mut Gltf<'_>) -> Result<(), ErrorKind> {
    let compressed = copies(&document.json, |it| it["extensions"].get(DRACO).is_some());
    let mut accessors = list(&document.json["accessors"]).iter();
    let lacks_data = accessors.any(|accessor| accessor.get("bufferView").is_none());
    let is_needed = lacks_data && !compressed.is_empty();
    if !is_needed && !extensions::is_required(&document.json, DRACO) {
        return Ok(());
    }
    // Meshes that differ only in their materials share one stream.
    let mut decoded = HashMap::<String, Value>::new();
    for (mesh, part, mut primitive) in compressed {
        let stream = extensions::take(&mut primitive, DRACO).unwrap_or_default();
        let key = format!("{stream} {}", primitive["attributes"]);
        if let Some(earlier) = decoded.get(&key) {
            primitive["attributes"] = earlier["attributes"].clone();
            primitive["indices"] = earlier["indices"].clone();
        } else {
            let view = document.item("bufferViews", &stream["bufferView"])?;
            let mut encoded = DecoderBuffer::new(document.view(view)?.unwrap_or_default());
            let name = mesh_name(&document.json, mesh);
            let damaged = |cause: String| {
                ErrorKind::malformed(format_args!(
                    "the Draco data of {name} is damaged ({cause})"
                ))
            };
            let mut geometry = Mesh::new();
            MeshDecoder::new()
                .decode(&mut encoded, &mut geometry)
                .map_err(|cause| damaged(cause.to_string()))?;
            fill(document, &mut primitive, &stream, &geometry).map_err(damaged)?;
            decoded.insert(key, primitive.clone());
        }
        // Draco gives a list of triangles for a strip too.
        remove(&mut primitive, "mode");
        document.json["meshes"][mesh]["primitives"][part] = primitive;
    }
    extensions::forget(&mut document.json, DRACO);
    Ok(())
}

fn fill(
    document: &mut Gltf<'_>,
    primitive: &mut Value,
    stream: &Value,
    geometry: &Mesh,
) -> Result<(), String> {
    if geometry.num_faces() == 0 {
        return Err("it has no triangles".into());
    }
    for (name, id) in stream["attributes"].as_object().into_iter().flatten() {
        let reference = &mut primitive["attributes"][name];
        let accessor = document.item("accessors", reference).ok();
        let rows = accessor
            .and_then(|accessor| attribute(geometry, id, accessor))
            .ok_or_else(|| format!("it lacks {name}"))?;
        store(document, reference, rows, Role::of_attribute(name));
    }
    let corners = geometry.faces().iter().flatten();
    let rows = Rows::of_indices(corners.map(|point| point.0));
    store(document, &mut primitive["indices"], rows, Role::Indices);
    Ok(())
}

fn attribute(geometry: &Mesh, id: &Value, accessor: &Value) -> Option<Rows<f64>> {
    let attribute = geometry.attribute_by_unique_id(id.as_u64()?.try_into().ok()?)?;
    let width = width(accessor)?;
    if usize::from(attribute.num_components()) < width {
        return None;
    }
    let numbers = attribute.read_f32s(geometry.num_points(), width);
    let mut values = Vec::from_iter(numbers.into_iter().map(f64::from));
    if accessor["normalized"] == true && attribute.data_type() != DataType::Float32 {
        let largest = largest(accessor);
        for value in &mut values {
            *value = (*value / largest).max(-1.0);
        }
    }
    Some(Rows { values, width })
}

/// Fills the accessor that `reference` names, or a new one if another primitive has filled that.
fn store(document: &mut Gltf<'_>, reference: &mut Value, rows: Rows<f64>, role: Role) {
    let is_empty = document
        .item("accessors", reference)
        .is_ok_and(|accessor| accessor.get("bufferView").is_none());
    match index(reference) {
        Some(at) if is_empty => document.set_accessor(at, rows, role),
        _ => *reference = document.add_accessor(rows, role).into(),
    }
}
