//! The way to the `image` crate's decoders. They are generic and slow to compile, so other crates call these.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A decoder with no limit on memory. The caller checks the size.
pub fn unlimited(bytes: &[u8], format: ImageFormat) -> ImageResult<Box<dyn ImageDecoder + '_>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    Ok(Box::new(reader.into_decoder()?))
}

/// The image with the channels and the depth that its file has.
pub fn as_stored(bytes: &[u8], format: ImageFormat) -> ImageResult<DynamicImage> {
    image::load_from_memory_with_format(bytes, format)
}

/// Whether a JPEG decodes with no fault overlooked.
pub fn is_strict_jpeg(bytes: &[u8]) -> bool {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    jpeg(bytes, options).decode().is_ok()
}

/// `image` uses this cursor too, so the decoder is compiled once.
pub(super) fn jpeg(bytes: &[u8], options: DecoderOptions) -> JpegDecoder<ZCursor<&[u8]>> {
    JpegDecoder::new_with_options(ZCursor::new(bytes), options)
}

/// Gives what `into_rgba8` does. That method is compiled with `image`, which a release build leaves unoptimised.
pub(crate) fn rgba8(image: DynamicImage) -> RgbaImage {
    match image {
        DynamicImage::ImageRgba8(image) => image,
        other => other.to(),
    }
}

#[test]
fn every_value_of_every_layout_converts_as_the_image_crate_does() {
    let ramp = image::ImageBuffer::from_fn(256, 256, |x, y| {
        let value = (y * 256 + x) as u16;
        image::Rgba([value, !value, value.swap_bytes(), value.rotate_left(4)])
    });
    let deep = DynamicImage::ImageRgba16(ramp);
    let layouts: [DynamicImage; 9] = [
        deep.to_luma8().into(),
        deep.to_luma_alpha8().into(),
        deep.to_rgb8().into(),
        deep.to_luma16().into(),
        deep.to_luma_alpha16().into(),
        deep.to_rgb16().into(),
        deep.to_rgb32f().into(),
        deep.to_rgba32f().into(),
        deep,
    ];
    for image in layouts {
        let layout = image.color();
        assert!(image.to_rgba8() == rgba8(image), "{layout:?}");
    }
}
