//! Rewrites the materials and images that Bevy would refuse or show wrongly.

pub(super) mod gloss;
pub(super) mod images;
pub(super) mod transforms;
mod uv_plan;

use serde_json::Value;

/// The numbers of a list, with a default for each that is missing.
fn numbers<const N: usize>(value: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|at| value[at].as_f64().map_or(default, |x| x as f32))
}
