//! Turns the images that Bevy would refuse or misread into PNG.

use std::borrow::Cow;

use image::RgbaImage;
use serde_json::{Value, json};

use crate::ErrorKind;
use crate::conversion::Conversion;
use crate::gltf::document::{
    Gltf, data_uri, index, inline, label, list, list_mut, push, remove, spellings,
};
use crate::gltf::fixups::extensions::{self, forget, is_required};
use crate::gltf::images::roles;
use crate::pixels::encode::{self, PNG};
use crate::pixels::header::is_misread;
use crate::scene::ImageSource;
use crate::write::textures::{self, Role};

/// The extensions that give a texture an image in another format. Bevy reads none of them.
const IMAGE_EXTENSIONS: [&str; 4] = [
    "EXT_texture_webp",
    "EXT_texture_avif",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
];

/// Makes the image of such an extension the plain source of its texture, which is then converted
/// like any other, unless Bevy can do without that extension.
pub(in crate::gltf::fixups) fn adopt(json: &mut Value) {
    for name in IMAGE_EXTENSIONS {
        let added = |texture: &Value| index(&texture["extensions"][name]["source"]);
        let has_no_other = |it: &Value| added(it).is_some() && it["source"].is_null();
        if !is_required(json, name) && !list(&json["textures"]).iter().any(has_no_other) {
            continue;
        }
        for at in 0..list(&json["textures"]).len() {
            let source = added(&json["textures"][at]);
            extensions::take(&mut json["textures"][at], name);
            let Some(source) = source else {
                continue;
            };
            json["textures"][at]["source"] = source.into();
            if let Some(image) = list_mut(json, "images").get_mut(source) {
                image["mimeType"] = PNG.mime.into();
            }
        }
        forget(json, name);
    }
}

/// Images in files of their own are converted when they are placed.
pub(in crate::gltf::fixups) fn convert_embedded(
    document: &mut Gltf<'_>,
    conversion: &mut Conversion<'_>,
) -> Result<(), ErrorKind> {
    for (at, role) in roles(&document.json).into_iter().enumerate() {
        let is_wrong = |bytes: &[u8]| match encode::core_format(bytes) {
            Some(_) => is_misread(bytes, role == Role::Color),
            None if encode::extension_format(bytes).is_some() => true,
            None => image::guess_format(bytes).is_ok_and(|format| format.reading_enabled()),
        };
        if role != Role::Extension
            && embedded(document, &document.json["images"][at])?.is_some_and(|it| is_wrong(&it))
            && let Some(texels) = texels(document, at, conversion)?
        {
            store(document, at, texels, conversion)?;
        }
    }
    Ok(())
}

fn embedded<'a>(document: &'a Gltf<'_>, image: &Value) -> Result<Option<Cow<'a, [u8]>>, ErrorKind> {
    if let Some(view) = image.get("bufferView") {
        let bytes = document.view(document.item("bufferViews", view)?)?;
        return Ok(bytes.map(Cow::from));
    }
    Ok(inline(image["uri"].as_str().unwrap_or_default())?.map(Cow::from))
}

/// The texels of an image, or a warning.
pub(super) fn texels(
    document: &Gltf<'_>,
    at: usize,
    conversion: &mut Conversion<'_>,
) -> Result<Option<RgbaImage>, ErrorKind> {
    let image = document.item("images", &at.into())?;
    let source = match embedded(document, image)? {
        Some(bytes) => ImageSource::Embedded(bytes.into_owned()),
        None => ImageSource::Reference(spellings(image["uri"].as_str().unwrap_or_default())),
    };
    Ok(textures::texels(&label(image, at), source, conversion))
}

/// Adds an image, and returns its index.
pub(super) fn add(
    document: &mut Gltf<'_>,
    texels: RgbaImage,
    conversion: &Conversion<'_>,
) -> Result<usize, ErrorKind> {
    let at = push(&mut document.json, "images", json!({}));
    store(document, at, texels, conversion)?;
    Ok(at)
}

/// Puts a PNG where the texture cook looks for it: in the URI of a glTF, or the buffer of a GLB.
fn store(
    document: &mut Gltf<'_>,
    at: usize,
    texels: RgbaImage,
    conversion: &Conversion<'_>,
) -> Result<(), ErrorKind> {
    let png = encode::own_png(texels)?;
    let is_text =
        conversion.inputs.is_in_project() && conversion.job.source.has_extension(&["gltf"]);
    let (key, value): (_, Value) = if is_text {
        ("uri", data_uri(PNG.mime, &png).into())
    } else {
        ("bufferView", document.add_view(png, None).into())
    };
    let image = &mut document.json["images"][at];
    remove(image, "uri");
    remove(image, "bufferView");
    image[key] = value;
    image["mimeType"] = PNG.mime.into();
    Ok(())
}
