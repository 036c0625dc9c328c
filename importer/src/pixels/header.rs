//! What the header of an image file says of its channels.

use std::io::Cursor;

use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

/// Whether this is a PNG or JPEG that Bevy or glTF would not take for what it is.
///
/// Bevy reads 16-bit grey as integers, which no material can sample, and 16-bit colour as linear.
pub fn is_misread(bytes: &[u8], is_color: bool) -> bool {
    is_cmyk_jpeg(bytes) || deep_png(bytes).is_some_and(|color| is_color || color.samples() < 3)
}

/// Whether a channel has more than eight bits.
pub fn is_deep(bytes: &[u8]) -> bool {
    let tiff = tiff::decoder::Decoder::new(Cursor::new(bytes)).and_then(|mut it| it.colortype());
    deep_png(bytes).is_some() || tiff.is_ok_and(|color| color.bit_depth() > 8)
}

/// The channels of a PNG of 16 bits.
fn deep_png(bytes: &[u8]) -> Option<png::ColorType> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let info = decoder.read_header_info().ok()?;
    (info.bit_depth == png::BitDepth::Sixteen).then_some(info.color_type)
}

fn is_cmyk_jpeg(bytes: &[u8]) -> bool {
    let options = DecoderOptions::default().set_strict_mode(false);
    let mut decoder = super::readers::jpeg(bytes, options);
    decoder.decode_headers().is_ok()
        && matches!(
            decoder.input_colorspace(),
            Some(ColorSpace::CMYK | ColorSpace::YCCK)
        )
}
