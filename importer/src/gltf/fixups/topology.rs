//! Triangle fans and line loops, which no GPU interface of Bevy's has.

use rpak_archive::Message;
use serde_json::Value;

use super::store::Role;
use super::{copies, mesh_name};
use crate::ErrorKind;
use crate::gltf::accessor::Rows;
use crate::gltf::document::Gltf;
use crate::gltf::geometry::shapes;
use crate::scene::Topology;
use crate::warning::{WarningKind, Warnings};

pub(super) fn unroll(document: &mut Gltf<'_>, warnings: &mut Warnings) -> Result<(), ErrorKind> {
    let is_loop_or_fan = |it: &Value| matches!(it["mode"].as_u64(), Some(2 | 6));
    for (mesh, part, mut primitive) in copies(&document.json, is_loop_or_fan) {
        let (topology, indices) = as_list(document, &primitive)?;
        if indices.is_empty() {
            let name = mesh_name(&document.json, mesh);
            let cause = format!("{name} has a fan without a triangle, which Bevy cannot load");
            warnings.add(WarningKind::EngineLimit, Message::new(cause, "delete it"));
            continue;
        }
        set_list(document, &mut primitive, topology, &indices);
        document.json["meshes"][mesh]["primitives"][part] = primitive;
    }
    Ok(())
}

/// The kind of shapes that a primitive draws, and the vertices at their corners.
pub(super) fn as_list(
    document: &Gltf<'_>,
    primitive: &Value,
) -> Result<(Topology, Vec<u32>), ErrorKind> {
    let order = match primitive.get("indices") {
        Some(indices) => document.rows(indices, |x| x as u32)?.values,
        None => {
            let positions = document.rows(&primitive["attributes"]["POSITION"], drop)?;
            (0..(positions.values.len() / positions.width) as u32).collect()
        }
    };
    shapes(primitive["mode"].as_u64().unwrap_or(4), order)
}

/// The reverse of [`as_list`].
pub(super) fn set_list(
    document: &mut Gltf<'_>,
    primitive: &mut Value,
    topology: Topology,
    indices: &[u32],
) {
    let rows = Rows::of_indices(indices.iter().copied());
    primitive["indices"] = document.add_accessor(rows, Role::Indices).into();
    primitive["mode"] = topology.mode().into();
}
