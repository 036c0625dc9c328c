//! The way to the `image` crate's decoders. They are generic and slow to compile, so other crates call these.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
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
