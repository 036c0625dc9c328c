//! Leaves out the data that fix-ups and passes replaced. That renumbers accessors and views, so it is done only
//! where every reference to them is known.

use std::collections::BTreeMap;

use serde_json::Value;

use super::accessor::row_len;
use super::document::{Gltf, index, list};
use crate::ErrorKind;
use crate::write::buffer::Buffer;

/// How the names of the extensions start whose references to data are all listed below.
const UNDERSTOOD: [&str; 10] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_animation_pointer",
    "KHR_node_",
    "KHR_xmp",
    "EXT_mesh_gpu_instancing",
    "MSFT_lod",
];
/// In a route, `*` is each item of a list or member of an object.
const ACCESSORS: [&str; 7] = [
    "meshes/*/primitives/*/attributes/*",
    "meshes/*/primitives/*/indices",
    "meshes/*/primitives/*/targets/*/*",
    "skins/*/inverseBindMatrices",
    "animations/*/samplers/*/input",
    "animations/*/samplers/*/output",
    "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
];

pub(super) fn is_safe(document: &Gltf<'_>) -> bool {
    let understood = |name: &str| UNDERSTOOD.iter().any(|start| name.starts_with(start));
    let mut used = list(&document.json["extensionsUsed"]).iter();
    used.all(|name| name.as_str().is_some_and(understood))
        && document.buffers.iter().all(|data| data.bytes.is_some())
}

/// A buffer of only the data that `json` still refers to, which is renumbered to match.
pub(super) fn live_data<'a>(
    document: &'a Gltf<'_>,
    json: &mut Value,
) -> Result<Buffer<'a>, ErrorKind> {
    let mut buffer = Buffer::default();
    let (mut accessors, mut numbers) = (Vec::new(), BTreeMap::new());
    for route in ACCESSORS {
        for reference in follow(json, route) {
            let accessor = document.item("accessors", reference)?;
            let number = numbers.entry(index(reference)).or_insert_with(|| {
                accessors.push(accessor.clone());
                accessors.len() - 1
            });
            *reference = (*number).into();
        }
    }

    let mut views = BTreeMap::new();
    let mut copy = |reference: &mut Value, range: Option<(usize, usize)>| {
        let view = document.item("bufferViews", reference)?;
        let whole = document.view(view)?.unwrap_or_default();
        let bytes = range.map_or(Some(whole), |(start, length)| {
            whole.get(start..)?.get(..length)
        });
        let bytes = bytes.ok_or_else(|| ErrorKind::malformed("an accessor is out of range"))?;
        let number = views.entry((index(reference), range)).or_insert_with(|| {
            let mut view = view.clone();
            view["buffer"] = 0.into();
            view["byteLength"] = bytes.len().into();
            view["byteOffset"] = buffer.append(bytes.into()).into();
            buffer.views.push(view);
            buffer.views.len() - 1
        });
        *reference = (*number).into();
        Ok::<_, ErrorKind>(())
    };
    for accessor in &mut accessors {
        // Many exporters put all accessors of a kind in one view, dead and live alike.
        let range = packed_range(document, accessor);
        if range.is_some() {
            accessor["byteOffset"] = 0.into();
        }
        for reference in follow(accessor, "bufferView") {
            copy(reference, range)?;
        }
        for reference in follow(accessor, "sparse/*/bufferView") {
            copy(reference, None)?;
        }
    }
    for reference in follow(json, "images/*/bufferView") {
        copy(reference, None)?;
    }
    buffer.accessors = accessors;
    Ok(buffer)
}

/// The offset and length of an accessor in its view, unless it is interleaved or padded.
fn packed_range(document: &Gltf<'_>, accessor: &Value) -> Option<(usize, usize)> {
    let row = row_len(accessor)?;
    let view = document
        .item("bufferViews", accessor.get("bufferView")?)
        .ok()?;
    let length = index(&accessor["count"])?.checked_mul(row)?;
    (index(&view["byteStride"]).unwrap_or(row) == row)
        .then_some((index(&accessor["byteOffset"]).unwrap_or(0), length))
}

fn follow<'a>(json: &'a mut Value, route: &str) -> Vec<&'a mut Value> {
    route.split('/').fold(vec![json], |values, step| {
        let below = values.into_iter().flat_map(|value| match (step, value) {
            ("*", Value::Array(items)) => items.iter_mut().collect(),
            ("*", Value::Object(members)) => members.values_mut().collect(),
            (key, value) => Vec::from_iter(value.get_mut(key)),
        });
        below.collect()
    })
}
