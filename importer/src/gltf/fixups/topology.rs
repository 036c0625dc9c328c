//! Triangle fans and line loops, which no GPU interface of Bevy's has.

use rpak_archive::Message;
use serde_json::Value;

use super::store::Role;
use super::{mesh_name, primitives};
use crate::ErrorKind;
use crate::gltf::accessor::Rows;
use crate::gltf::document::Gltf;
use crate::gltf::geometry::shapes;
use crate::warning::{WarningKind, Warnings};

pub(super) fn unroll(document: &mut Gltf<'_>, warnings: &mut Warnings) -> Result<(), ErrorKind> {
    for (mesh, part, mut primitive) in primitives(&document.json) {
        if !matches!(primitive["mode"].as_u64(), Some(2 | 6)) {
            continue;
        }
        let (corners, indices) = as_list(document, &primitive)?;
        if indices.is_empty() {
            let name = mesh_name(&document.json, mesh);
            warnings.add(
                WarningKind::EngineLimit,
                Message::new(
                    format!("{name} has a fan without a triangle, which Bevy cannot load"),
                    "delete it",
                ),
            );
            continue;
        }
        set_list(document, &mut primitive, corners, &indices);
        document.json["meshes"][mesh]["primitives"][part] = primitive;
    }
    Ok(())
}

/// The number of corners of each point, line or triangle, and the vertices at those corners.
pub(super) fn as_list(
    document: &Gltf<'_>,
    primitive: &Value,
) -> Result<(usize, Vec<u32>), ErrorKind> {
    let order = match primitive.get("indices") {
        Some(indices) => document.rows(indices, |x| x as u32)?.values,
        None => {
            let positions = document.rows(&primitive["attributes"]["POSITION"], drop)?;
            (0..(positions.values.len() / positions.width) as u32).collect()
        }
    };
    let mode = primitive["mode"].as_u64().unwrap_or(4);
    let corners = match mode {
        0 => 1,
        1..=3 => 2,
        _ => 3,
    };
    Ok((corners, shapes(mode, order)?.1))
}

/// The reverse of [`as_list`].
pub(super) fn set_list(
    document: &mut Gltf<'_>,
    primitive: &mut Value,
    corners: usize,
    indices: &[u32],
) {
    let rows = Rows {
        values: indices.iter().copied().map(f64::from).collect(),
        width: 1,
    };
    primitive["indices"] = document.add_accessor(rows, Role::Indices).into();
    primitive["mode"] = match corners {
        1 => 0.into(),
        2 => 1.into(),
        _ => 4.into(),
    };
}
