//! Rewrites the materials and images that Bevy would refuse or show wrongly.

pub(super) mod gloss;
pub(super) mod images;
pub(super) mod transforms;
mod uv_plan;

use serde_json::{Value, json};

use super::push;
use crate::gltf::document::Gltf;

/// Adds a buffer, and returns the index of a view of it.
fn add_view(document: &mut Gltf<'_>, bytes: Vec<u8>) -> usize {
    let length = bytes.len();
    let view = json!({"buffer": document.add_buffer(bytes), "byteLength": length});
    push(&mut document.json, "bufferViews", view)
}

/// The numbers of a list, with a default for each that is missing.
fn numbers<const N: usize>(value: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|at| value[at].as_f64().map_or(default, |x| x as f32))
}

/// The name of an item for a message, or else its index.
fn label(item: &Value, at: usize) -> String {
    item["name"]
        .as_str()
        .map_or_else(|| at.to_string(), Into::into)
}
