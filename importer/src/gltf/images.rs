//! Finds a glTF's images. Each keeps its index, so that textures of any extension stay right.

use std::collections::HashSet;

use image::RgbaImage;

use super::document::{Gltf, index, inline, label, list, lookup, spellings};
use super::usage::{self, Usage};
use crate::ErrorKind;
use crate::conversion::Conversion;
use crate::pixels::encode::{self, PNG};
use crate::scene::ImageSource;
use crate::write::textures::{self, PlacedImage, Role};

/// The new place of each image that is not already right where it is, by index.
pub(super) fn place_all(
    document: &Gltf<'_>,
    conversion: &mut Conversion<'_>,
) -> Result<Vec<(usize, PlacedImage)>, ErrorKind> {
    let json = &document.json;
    let roles = roles(json);
    let [normal_maps, emissive_maps] = ["normalTexture", "emissiveTexture"].map(|slot| {
        list(&json["materials"])
            .iter()
            .map(|material| lookup(json, "textures", &material[slot]["index"]))
            .filter_map(|texture| index(&texture["source"]))
            .collect::<HashSet<_>>()
    });
    let mut moved = Vec::new();
    for (at, image) in list(&json["images"]).iter().enumerate() {
        let Some(uri) = image["uri"].as_str() else {
            continue;
        };
        let source = match inline(uri)? {
            Some(_) if conversion.inputs.is_in_project() => continue,
            Some(bytes) => ImageSource::Embedded(bytes),
            None => ImageSource::Reference(spellings(uri)),
        };
        let role = if conversion.job.settings.mend {
            roles[at]
        } else {
            Role::Extension
        };
        let placed = match textures::place(&label(image, at), source, role, conversion) {
            Some(placed) => placed,
            None if normal_maps.contains(&at) => blank([128, 128, 255])?,
            None if emissive_maps.contains(&at) => blank([0; 3])?,
            None => blank([255; 3])?,
        };
        moved.push((at, placed));
    }
    Ok(moved)
}

/// What each image is for.
pub(super) fn roles(json: &serde_json::Value) -> Vec<Role> {
    let textures = list(&json["textures"]).iter();
    let plain_sources: HashSet<_> = textures.filter_map(|it| index(&it["source"])).collect();
    let uses = usage::by_image(json);
    let images = list(&json["images"]).iter().enumerate();
    let roles = images.map(|(at, image)| {
        // Only an extension may name a WebP or the like, but Bevy takes KTX2 as a plain source too.
        let is_ktx2 = match image["mimeType"].as_str() {
            Some(mime) => mime == encode::KTX2.mime,
            None => image["uri"]
                .as_str()
                .is_some_and(|it| it.ends_with(".ktx2")),
        };
        if is_ktx2 || !plain_sources.contains(&at) {
            Role::Extension
        } else if uses.get(&at).is_some_and(|it| it.usage >= Usage::Color) {
            Role::Color
        } else {
            Role::Data
        }
    });
    roles.collect()
}

/// One texel that changes nothing, in place of an image that is lost.
fn blank([red, green, blue]: [u8; 3]) -> Result<PlacedImage, ErrorKind> {
    let texel = RgbaImage::from_pixel(1, 1, [red, green, blue, 255].into());
    Ok(PlacedImage::Embedded(PNG.file(encode::own_png(texel)?)))
}
