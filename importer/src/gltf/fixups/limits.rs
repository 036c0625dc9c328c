//! Warns of what Bevy still cannot take after the fix-ups.

use rpak_archive::Message;
use serde_json::Value;

use super::{extensions, mesh_name};
use crate::gltf::document::{list, name_of};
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
            let sets = |attribute| set_count(primitive, attribute);
            let targets = list(&primitive["targets"]).len();
            limit(&name, "UV sets", sets("TEXCOORD"), 2);
            limit(&name, "colour sets", sets("COLOR"), 1);
            limit(&name, "weights a vertex", sets("WEIGHTS") * 4, 4);
            limit(&name, "morph targets", targets, 256);
        }
    }
    for skin in list(&json["skins"]) {
        let name = format!("skin {:?}", name_of(skin));
        limit(&name, "joints", list(&skin["joints"]).len(), MAX_JOINTS);
    }
    for name in extensions::refused(json) {
        let cause = format!("it requires {name}, which Bevy cannot load");
        let message = Message::new(cause, "export it without");
        warnings.add(WarningKind::EngineLimit, message);
    }
}

fn set_count(primitive: &Value, attribute: &str) -> usize {
    let has_set = |set: &usize| !primitive["attributes"][format!("{attribute}_{set}")].is_null();
    (0..).take_while(has_set).count()
}
