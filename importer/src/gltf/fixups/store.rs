//! Adds data to a document, in a form that Bevy reads.

use serde_json::json;

use crate::gltf::accessor::Rows;
use crate::gltf::document::{BufferData, Gltf, push, remove};
use crate::write::buffer::{FLOAT, INDICES, UNSIGNED_INT, UNSIGNED_SHORT, VERTICES, accessor_type};
use crate::write::put;

/// What an accessor is used for, which decides how it is stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Position,
    /// A normal or a tangent.
    Direction,
    /// What a morph target adds to a normal or a tangent.
    Offset,
    Uv,
    /// A colour or a weight.
    Fraction,
    Joints,
    /// Any other attribute.
    Custom,
    Indices,
    Times,
    /// Translations, scales and bind matrices.
    Floats,
    /// Anything else that is not an attribute.
    Other,
}

impl Role {
    pub(super) fn of_attribute(name: &str) -> Self {
        match name.split('_').next() {
            Some("POSITION") => Self::Position,
            Some("NORMAL" | "TANGENT") => Self::Direction,
            Some("TEXCOORD") => Self::Uv,
            Some("COLOR" | "WEIGHTS") => Self::Fraction,
            Some("JOINTS") => Self::Joints,
            _ => Self::Custom,
        }
    }

    fn target(self) -> Option<u32> {
        match self {
            Self::Indices => INDICES,
            Self::Times | Self::Floats | Self::Other => None,
            _ => VERTICES,
        }
    }
}

impl Rows<f64> {
    pub(super) fn of_indices(indices: impl Iterator<Item = u32>) -> Self {
        let values = indices.map(f64::from).collect();
        Self { values, width: 1 }
    }
}

impl Gltf<'_> {
    pub(super) fn add_buffer(&mut self, bytes: Vec<u8>) -> usize {
        let entry = json!({"byteLength": bytes.len()});
        self.buffers.push(BufferData {
            bytes: Some(bytes.into()),
            asset: None,
        });
        push(&mut self.json, "buffers", entry)
    }

    /// Adds a buffer, and returns the index of a view of it.
    pub(super) fn add_view(&mut self, bytes: Vec<u8>, target: Option<u32>) -> usize {
        let length = bytes.len();
        let mut view = json!({"buffer": self.add_buffer(bytes), "byteLength": length});
        put(&mut view, "target", target);
        push(&mut self.json, "bufferViews", view)
    }

    pub(super) fn add_accessor(&mut self, rows: Rows<f64>, role: Role) -> usize {
        let at = push(&mut self.json, "accessors", json!({}));
        self.set_accessor(at, rows, role);
        at
    }

    /// Replaces the data of the accessor `at`, which keeps its name and extras.
    pub(super) fn set_accessor(&mut self, at: usize, mut rows: Rows<f64>, role: Role) {
        restore_range(&mut rows, role);
        let Rows { values, width } = rows;
        let numbers = values.iter().copied();
        let is_short = numbers.clone().all(|x| x < f64::from(u16::MAX));
        let component = match role {
            Role::Indices if !is_short => UNSIGNED_INT,
            Role::Indices | Role::Joints => UNSIGNED_SHORT,
            _ => FLOAT,
        };
        let bytes = match component {
            UNSIGNED_INT => numbers.flat_map(|x| (x as u32).to_le_bytes()).collect(),
            UNSIGNED_SHORT => numbers.flat_map(|x| (x as u16).to_le_bytes()).collect(),
            _ => numbers.flat_map(|x| (x as f32).to_le_bytes()).collect(),
        };
        let view = self.add_view(bytes, role.target());

        let accessor = &mut self.json["accessors"][at];
        for key in ["byteOffset", "normalized", "sparse", "min", "max"] {
            remove(accessor, key);
        }
        accessor["bufferView"] = view.into();
        accessor["componentType"] = component.into();
        accessor["count"] = (values.len() / width).into();
        accessor["type"] = accessor_type(width).into();
        if matches!(role, Role::Position | Role::Times) {
            let column = |axis: usize| values.iter().skip(axis).step_by(width).map(|&x| x as f32);
            // `min` and `max` may give either zero, and adding zero settles it.
            accessor["min"] = (0..width)
                .map(|axis| column(axis).fold(f32::INFINITY, f32::min) + 0.0)
                .collect();
            accessor["max"] = (0..width)
                .map(|axis| column(axis).fold(f32::NEG_INFINITY, f32::max) + 0.0)
                .collect();
        }
    }
}

/// Quantization leaves directions a little off unit length, and fractions a little out of range.
fn restore_range(rows: &mut Rows<f64>, role: Role) {
    if role == Role::Fraction {
        for value in &mut rows.values {
            *value = value.clamp(0.0, 1.0);
        }
    }
    if role == Role::Direction && rows.width >= 3 {
        for row in rows.values.chunks_exact_mut(rows.width) {
            let unit = glam::DVec3::from_slice(row).normalize_or(glam::DVec3::Y);
            unit.write_to_slice(row);
            if let Some(handedness) = row.get_mut(3) {
                *handedness = handedness.signum();
            }
        }
    }
}
