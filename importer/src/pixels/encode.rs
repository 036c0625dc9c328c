//! The image formats that ship: tells them apart by content, and writes PNG.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageFormat, ImageResult, RgbaImage};

use crate::ErrorKind;

/// An image file that can ship.
pub struct Encoded {
    pub bytes: Vec<u8>,
    pub format: ImageType,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ImageType {
    pub mime: &'static str,
    /// The usual one comes first.
    pub extensions: &'static [&'static str],
}

impl ImageType {
    /// The file of this format that has these bytes.
    pub fn file(self, bytes: Vec<u8>) -> Encoded {
        Encoded {
            bytes,
            format: self,
        }
    }
}

pub const PNG: ImageType = ImageType {
    mime: "image/png",
    extensions: &["png"],
};
pub const JPEG: ImageType = ImageType {
    mime: "image/jpeg",
    extensions: &["jpg", "jpeg"],
};
pub const KTX2: ImageType = ImageType {
    mime: "image/ktx2",
    extensions: &["ktx2"],
};
pub const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";
const WEBP: ImageType = ImageType {
    mime: "image/webp",
    extensions: &["webp"],
};
const DDS: ImageType = ImageType {
    mime: "image/vnd-ms.dds",
    extensions: &["dds"],
};
const AVIF: ImageType = ImageType {
    mime: "image/avif",
    extensions: &["avif"],
};

/// The format of a PNG or JPEG, the two that glTF itself has.
pub fn core_format(bytes: &[u8]) -> Option<ImageType> {
    match image::guess_format(bytes).ok()? {
        ImageFormat::Png => Some(PNG),
        ImageFormat::Jpeg => Some(JPEG),
        _ => None,
    }
}

/// The format of an image that only a glTF extension may name.
pub fn extension_format(bytes: &[u8]) -> Option<ImageType> {
    match image::guess_format(bytes).ok() {
        Some(ImageFormat::WebP) => Some(WEBP),
        Some(ImageFormat::Dds) => Some(DDS),
        Some(ImageFormat::Avif) => Some(AVIF),
        _ => bytes.starts_with(KTX2_SIGNATURE).then_some(KTX2),
    }
}

/// A PNG of eight bits a channel, the only depth that Bevy treats as sRGB.
pub fn png(image: DynamicImage) -> ImageResult<Vec<u8>> {
    let image = image.into_rgba8();
    // For the copy without alpha, and then the file.
    crate::memory::require(image.len());
    let opaque = image.pixels().all(|texel| texel[3] == 255);
    let mut image = DynamicImage::from(image);
    if opaque {
        image = image.into_rgb8().into();
    }
    let mut bytes = Vec::new();
    // The other levels use whichever deflate library the program happens to be built with.
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    image.write_with_encoder(encoder)?;
    Ok(bytes)
}

/// The [`png()`] of texels that rpak made itself, which fails only by a bug.
pub(crate) fn own_png(image: RgbaImage) -> Result<Vec<u8>, ErrorKind> {
    png(image.into()).map_err(|cause| ErrorKind::Internal(cause.to_string()))
}
