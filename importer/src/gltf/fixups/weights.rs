//! Bevy reads four weights a vertex, and takes them to sum to one.

use std::collections::HashMap;

use serde_json::Value;

use super::store::Role;
use super::{copies, mesh_name};
use crate::ErrorKind;
use crate::gltf::accessor::Rows;
use crate::gltf::document::{Gltf, remove};
use crate::gltf::geometry::influences;
use crate::scene::Influences;
use crate::warning::{WarningKind, Warnings};
use crate::write::conform::normalise_weights;

/// A sum this far from one moves a vertex by a millimetre for each metre from the origin.
const VISIBLE_ERROR: f32 = 1e-3;
/// The error that glTF allows.
const ROUNDING_ERROR: f32 = 2e-7;

pub(super) fn keep_four(document: &mut Gltf<'_>, warnings: &mut Warnings) -> Result<(), ErrorKind> {
    let tolerance = if document.has_new_data() {
        ROUNDING_ERROR
    } else {
        VISIBLE_ERROR
    };
    let is_off = |four: &[f32; 4]| (four.iter().sum::<f32>() - 1.0).abs() > tolerance;
    // Primitives often share their vertices.
    let mut mended = HashMap::<String, Value>::new();
    let has_joints = |it: &Value| it["attributes"].get("JOINTS_0").is_some();
    for (mesh, part, primitive) in copies(&document.json, has_joints) {
        let mut attributes = primitive["attributes"].clone();
        let key = attributes.to_string();
        if let Some(earlier) = mended.get(&key) {
            document.json["meshes"][mesh]["primitives"][part]["attributes"] = earlier.clone();
            continue;
        }
        let mut sets = read(document, &attributes)?;
        match sets.as_slice() {
            [] => continue,
            [only] if !only.weights.iter().any(is_off) => continue,
            _ => {}
        }
        for set in 1..sets.len() {
            remove(&mut attributes, &format!("JOINTS_{set}"));
            remove(&mut attributes, &format!("WEIGHTS_{set}"));
        }
        normalise_weights(&mut sets);
        // Bevy ignores further weights, which would pull their vertices towards the world's origin.
        let further = sets.split_off(1);
        let mut further_weights = further.iter().flat_map(|set| set.weights.as_flattened());
        if further_weights.any(|&weight| weight > 0.0) {
            normalise_weights(&mut sets);
            let name = mesh_name(&document.json, mesh);
            warnings.add(
                WarningKind::EngineLimit,
                format!(
                    "{name} has over 4 weights a vertex, and Bevy takes 4; the heaviest were kept"
                ),
            );
        }
        write(document, &mut attributes, &sets[0]);
        document.json["meshes"][mesh]["primitives"][part]["attributes"] = attributes.clone();
        mended.insert(key, attributes);
    }
    Ok(())
}

/// The sets of joints and weights among `attributes`, all of one length.
pub(super) fn read(document: &Gltf<'_>, attributes: &Value) -> Result<Vec<Influences>, ErrorKind> {
    let sets = influences(document, attributes)?;
    for set in &sets {
        if [set.joints.len(), set.weights.len()] != [sets[0].joints.len(); 2] {
            return Err(ErrorKind::malformed(
                "a mesh's joints and weights differ in number",
            ));
        }
        if !set.weights.as_flattened().iter().all(|it| it.is_finite()) {
            return Err(ErrorKind::malformed("a weight is NaN or infinite"));
        }
    }
    Ok(sets)
}

pub(super) fn write(document: &mut Gltf<'_>, attributes: &mut Value, set: &Influences) {
    let joints = set.joints.as_flattened().iter().copied().map(f64::from);
    let weights = set.weights.as_flattened().iter().copied().map(f64::from);
    for (name, values, role) in [
        ("JOINTS_0", joints.collect(), Role::Joints),
        ("WEIGHTS_0", weights.collect(), Role::Fraction),
    ] {
        let rows = Rows { values, width: 4 };
        attributes[name] = document.add_accessor(rows, role).into();
    }
}
