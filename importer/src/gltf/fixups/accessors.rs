//! Quantized accessors, and others of a form that Bevy does not read.

use serde_json::Value;

use super::store::Role;
use super::{extensions, primitives};
use crate::ErrorKind;
use crate::gltf::accessor::{largest, width};
use crate::gltf::document::{Gltf, index, list};

const QUANTIZATION: &str = "KHR_mesh_quantization";

/// The numbers keep their values, so the transforms that undo a quantization stay as they are.
pub(super) fn convert(document: &mut Gltf<'_>) -> Result<(), ErrorKind> {
    let is_quantized = extensions::is_required(&document.json, QUANTIZATION);
    for (at, role) in uses(&document.json) {
        let reference = Value::from(at);
        let accessor = document.item("accessors", &reference)?;
        let is_quantized_uv = is_quantized && role == Role::Uv && accessor["componentType"] != 5126;
        if is_readable(accessor, role) && !is_quantized_uv || width(accessor).is_none() {
            continue;
        }
        let mut rows = document.rows(&reference, |x| x)?;
        // Some exporters forget to mark colours and weights as normalized.
        if role == Role::Fraction && accessor["normalized"] != true {
            let largest = largest(accessor);
            rows.values.iter_mut().for_each(|x| *x /= largest);
        }
        document.set_accessor(at, rows, role);
    }
    if document.has_new_data() || is_quantized {
        extensions::forget(&mut document.json, QUANTIZATION);
    }
    Ok(())
}

fn is_readable(accessor: &Value, role: Role) -> bool {
    let is_sparse = accessor.get("sparse").is_some();
    if !is_sparse && accessor.get("bufferView").is_none() {
        return false;
    }
    let component = accessor["componentType"].as_u64();
    let normalized = accessor["normalized"] == true;
    let is_float = component == Some(5126) && !normalized;
    let is_unsigned = matches!(component, Some(5121 | 5123));
    let has_bounds = list(&accessor["min"]).len() == 3 && list(&accessor["max"]).len() == 3;
    match role {
        Role::Position => is_float && has_bounds,
        Role::Direction | Role::Offset | Role::Floats => is_float,
        Role::Uv | Role::Fraction => is_float || (is_unsigned && normalized),
        Role::Joints => is_unsigned && !normalized,
        Role::Indices => is_unsigned || component == Some(5125),
        Role::Times => is_float && !is_sparse,
        Role::Custom | Role::Other => true,
    }
}

/// Each use of an accessor, and then every accessor again, as Bevy checks unused ones too.
fn uses(json: &Value) -> Vec<(usize, Role)> {
    let mut uses = Vec::new();
    let mut add = |reference: &Value, role| uses.extend(index(reference).map(|at| (at, role)));
    for (_, _, primitive) in primitives(json) {
        for (name, reference) in primitive["attributes"].as_object().into_iter().flatten() {
            add(reference, Role::of_attribute(name));
        }
        add(&primitive["indices"], Role::Indices);
        let targets = list(&primitive["targets"]).iter();
        for (name, reference) in targets.filter_map(Value::as_object).flatten() {
            let role = match Role::of_attribute(name) {
                Role::Position => Role::Position,
                Role::Direction => Role::Offset,
                Role::Uv => Role::Uv,
                _ => Role::Custom,
            };
            add(reference, role);
        }
    }
    for skin in list(&json["skins"]) {
        add(&skin["inverseBindMatrices"], Role::Floats);
    }
    for animation in list(&json["animations"]) {
        for sampler in list(&animation["samplers"]) {
            add(&sampler["input"], Role::Times);
        }
        for channel in list(&animation["channels"]) {
            let path = &channel["target"]["path"];
            if let Some(sampler) = index(&channel["sampler"])
                && (path == "translation" || path == "scale")
            {
                add(&animation["samplers"][sampler]["output"], Role::Floats);
            }
        }
    }
    uses.extend((0..list(&json["accessors"]).len()).map(|at| (at, Role::Other)));
    uses
}
