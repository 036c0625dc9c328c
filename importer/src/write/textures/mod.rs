//! Decides where each image ships: inside the model, as the project's own file, or as a shared copy.

mod materials;
mod source;

use image::RgbaImage;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rpak_archive::AssetPath;

use crate::ContentHash;
use crate::conversion::Conversion;
use crate::pixels::decode::decode;
use crate::pixels::encode::{Encoded, ImageType};
use crate::scene::ImageSource;
pub(crate) use materials::place_all;
use source::Source;

/// An image, ready for a writer.
pub(crate) enum PlacedImage {
    Embedded(Encoded),
    /// A shipped file, to be named by [`uri`].
    Shipped(AssetPath, ImageType),
}

/// What a model uses an image for, which decides the forms that it may ship in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Some material reads it as sRGB.
    Color,
    Data,
    /// It may keep a format that a glTF extension adds.
    Extension,
}

/// The texels of one image, or a warning.
pub(crate) fn texels(
    name: &str,
    source: ImageSource,
    conversion: &mut Conversion<'_>,
) -> Option<RgbaImage> {
    // Loading proves that it can be decoded.
    decode(&Source::load(name, source, Role::Data, conversion)?.bytes).ok()
}

/// Places one image, or warns.
pub(crate) fn place(
    name: &str,
    source: ImageSource,
    role: Role,
    conversion: &mut Conversion<'_>,
) -> Option<PlacedImage> {
    let source = Source::load(name, source, role, conversion)?;
    place_source(source, conversion)
}

fn place_source(source: Source, conversion: &mut Conversion<'_>) -> Option<PlacedImage> {
    let (format, is_converted) = (source.format, source.converted.is_some());
    let encoded = format.file(source.converted.unwrap_or(source.bytes));
    let Some(file) = source.file.filter(|_| conversion.inputs.is_in_project()) else {
        return Some(PlacedImage::Embedded(encoded));
    };
    // Bevy reads what follows a `#` as a label, and picks a decoder by the extension.
    let own = conversion
        .inputs
        .asset_path(&file)
        .filter(|path| !path.as_str().contains('#'));
    match own {
        Some(path) if !is_converted && path.has_extension(format.extensions) => {
            conversion.inputs.refer_to(path.clone());
            Some(PlacedImage::Shipped(path, format))
        }
        own => {
            conversion.inputs.mark_import_only(&file);
            let beside = own
                .and_then(|path| AssetPath::new(&format!("{path}.{}", format.extensions[0])).ok())
                .filter(|path| !conversion.inputs.is_taken(path));
            share(beside, encoded, conversion)
        }
    }
}

/// Ships an image beside the model, at `path` or else under the hash of its content.
fn share(
    path: Option<AssetPath>,
    image: Encoded,
    conversion: &mut Conversion<'_>,
) -> Option<PlacedImage> {
    let path = path.or_else(|| {
        let hash = ContentHash::of(&image.bytes).to_string();
        let extension = image.format.extensions[0];
        AssetPath::new(&format!("shared-textures/{hash:.32}.{extension}")).ok()
    })?;
    conversion.shared.insert(path.clone(), image.bytes);
    conversion.inputs.refer_to(path.clone());
    Some(PlacedImage::Shipped(path, image.format))
}

/// The relative, percent-escaped URI of `target` in the file `from`.
pub(crate) fn uri(from: &AssetPath, target: &AssetPath) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~')
        .remove(b'/');
    let mut folders = from.as_str().split('/').peekable();
    let mut rest = target.as_str();
    let mut depth = from.as_str().matches('/').count();
    while let Some((folder, below)) = rest.split_once('/')
        && depth > 0
        && folders.next_if_eq(&folder).is_some()
    {
        rest = below;
        depth -= 1;
    }
    "../".repeat(depth) + &utf8_percent_encode(rest, ESCAPED).to_string()
}
