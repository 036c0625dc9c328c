//! Warns of what Bevy still cannot take after the fix-ups.

use rpak_archive::Message;
use serde_json::Value;

use super::{extensions, mesh_name};
use crate::gltf::document::list;
use crate::warning::{WarningKind, Warnings};

/// The most joints that Bevy takes in one skin.
pub(super) const MAX_JOINTS: usize = 256;

pub(in crate::gltf) fn warn(json: &Value, warnings: &mut Warnings) {
    let mut limit = |owner: &str, what: &str, count: usize, most: usize| {
        if count > most {
            warnings.add(
                WarningKind::EngineLimit,
                format!("{owner} has {count} {what}, and Bevy takes {most}"),
            );
        }
    };
    for (at, mesh) in list(&json["meshes"]).iter().enumerate() {
        let name = mesh_name(json, at);
        for primitive in list(&mesh["primitives"]) {
            limit(&name, "UV sets", set_count(primitive, "TEXCOORD"), 2);
            limit(&name, "colour sets", set_count(primitive, "COLOR"), 1);
            limit(
                &name,
                "weights a vertex",
                set_count(primitive, "WEIGHTS") * 4,
                4,
            );
            limit(
                &name,
                "morph targets",
                list(&primitive["targets"]).len(),
                256,
            );
        }
    }
    for skin in list(&json["skins"]) {
        let name = format!("skin {:?}", skin["name"].as_str().unwrap_or_default());
        limit(&name, "joints", list(&skin["joints"]).len(), MAX_JOINTS);
    }
    for name in extensions::refused(json) {
        warnings.add(
            WarningKind::EngineLimit,
            Message::new(
                format!("it requires {name}, which Bevy cannot load"),
                "export it without",
            ),
        );
    }
}

fn set_count(primitive: &Value, attribute: &str) -> usize {
    let has_set = |set: &usize| !primitive["attributes"][format!("{attribute}_{set}")].is_null();
    (0..).take_while(has_set).count()
}
