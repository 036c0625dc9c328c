//! A document's lists of extensions. Bevy refuses a file that requires one outside a short list.

use serde_json::Value;

use crate::gltf::document::{list, remove};
use crate::warning::{WarningKind, Warnings};

/// What a file may require.
const ACCEPTED: [&str; 6] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_texture_transform",
];
/// What Bevy shows, or has no need to show, but only loads if it is not required.
const HARMLESS: [&str; 6] = [
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_specular",
    "KHR_materials_volume",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];
/// How the names of the extensions start that add to the look of a model which is whole without them.
const LOOKS: [&str; 4] = ["_materials_", "_lights_", "_node_", "_lod"];
/// It takes the place of a material's colours and textures.
pub(super) const GLOSS: &str = "KHR_materials_pbrSpecularGlossiness";

/// Stops requiring the extensions that the model can do without.
pub(super) fn relax(json: &mut Value, warnings: &mut Warnings) {
    let mut textures = list(&json["textures"]).iter();
    let has_plain_images = textures.all(|texture| texture.get("source").is_some());
    for name in refused(json) {
        let topic = name.find('_').map_or("", |vendor| &name[vendor..]);
        let is_image_format = topic.starts_with("_texture_");
        if HARMLESS.contains(&name.as_str()) || (is_image_format && has_plain_images) {
            unlist(json, "extensionsRequired", &name);
        } else if name != GLOSS && LOOKS.iter().any(|it| topic.starts_with(it)) {
            unlist(json, "extensionsRequired", &name);
            warnings.add(
                WarningKind::UnsupportedFeature,
                format!("Bevy lacks {name}, so it shows the model without that extension"),
            );
        }
    }
}

/// The required extensions that make Bevy refuse the file.
pub(super) fn refused(json: &Value) -> Vec<String> {
    list(&json["extensionsRequired"])
        .iter()
        .filter_map(Value::as_str)
        .filter(|name| !ACCEPTED.contains(name))
        .map(String::from)
        .collect()
}

pub(super) fn is_required(json: &Value, name: &str) -> bool {
    list(&json["extensionsRequired"]).contains(&name.into())
}

/// Takes `name` off both lists.
pub(super) fn forget(json: &mut Value, name: &str) {
    unlist(json, "extensionsRequired", name);
    unlist(json, "extensionsUsed", name);
}

/// Removes the extension `name` from one object.
pub(super) fn take(owner: &mut Value, name: &str) -> Option<Value> {
    let extensions = owner.get_mut("extensions")?.as_object_mut()?;
    let taken = extensions.remove(name)?;
    if extensions.is_empty() {
        remove(owner, "extensions");
    }
    Some(taken)
}

fn unlist(json: &mut Value, key: &str, name: &str) {
    if let Some(names) = json.get_mut(key).and_then(Value::as_array_mut)
        && names.contains(&name.into())
    {
        names.retain(|listed| listed != name);
        if names.is_empty() {
            remove(json, key);
        }
    }
}
