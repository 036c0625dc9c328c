//! Warns of what glTF holds and Bevy does not.

use crate::scene::Scene;
use crate::warning::{WarningKind, Warnings};

pub(crate) fn warn(scene: &Scene, warnings: &mut Warnings) {
    let mut limit = |kind: &str, name: &str, what: &str, count: usize, limit: usize| {
        if count > limit {
            warnings.add(
                WarningKind::EngineLimit,
                format!("{kind} {name:?} has {count} {what}, and Bevy takes {limit}"),
            );
        }
    };
    for mesh in &scene.meshes {
        for part in &mesh.primitives {
            for (what, count, most) in [
                ("UV sets", part.uv_sets.len(), 2),
                ("colour sets", part.color_sets.len(), 1),
                ("weights a vertex", part.influences.len() * 4, 4),
                ("morph targets", part.morph_targets.len(), 256),
            ] {
                limit("mesh", &mesh.name, what, count, most);
            }
        }
    }
    for skin in &scene.skins {
        limit("skin", &skin.name, "joints", skin.joints.len(), 256);
    }
}
