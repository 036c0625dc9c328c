//! Rewrites the materials and images that Bevy would refuse or show wrongly.

mod gloss;
mod images;
mod transforms;

use serde_json::{Value, json};

use super::push;
use crate::ErrorKind;
use crate::authored::document::Document;
use crate::conversion::Conversion;

pub(in crate::authored) fn convert(
    document: &mut Document<'_>,
    conversion: &mut Conversion<'_>,
) -> Result<(), ErrorKind> {
    images::adopt(&mut document.json);
    gloss::convert(document, conversion)?;
    images::convert_embedded(document, conversion)?;
    transforms::bake(document, conversion)
}

/// Adds a buffer, and returns the index of a view of it.
fn add_view(document: &mut Document<'_>, bytes: Vec<u8>) -> usize {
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
