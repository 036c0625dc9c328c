//! Codes a PNG without loss. It keeps its samples, its palette and its other chunks.

use std::io::Cursor;

use rpak_codecs::image::encode_exact;
use rpak_importer::memory;
use rpak_importer::pixels::encode::{Encoded, PNG};

/// Coding takes some thirty bytes of memory for each pixel of a strip, and holds the image thrice.
const MAX_PIXELS: u64 = 1 << 26;
const INTERLACE_METHOD: usize = 28;

pub fn is_animated(file: &[u8]) -> bool {
    let png = png::Decoder::new(Cursor::new(file)).read_info();
    png.is_ok_and(|png| png.info().is_animated())
}

/// The coded file, if `file` is a PNG that can be coded and gets smaller.
pub(super) fn coded(file: &[u8]) -> Option<Encoded> {
    let mut png = png::Decoder::new(Cursor::new(file)).read_info().ok()?;
    let info = png.info();
    if info.is_animated()
        || info.bit_depth != png::BitDepth::Eight
        || u64::from(info.width) * u64::from(info.height) > MAX_PIXELS
    {
        return None;
    }
    let size = png.output_buffer_size()?;
    memory::require(3 * size);
    let mut samples = vec![0; size];
    png.next_frame(&mut samples).ok()?;
    let coded = encode_exact(&head(file)?, &samples)?;
    (coded.len() + file.len() / 32 < file.len()).then(|| PNG.file(coded))
}

/// The signature and all chunks but those of the pixels and the end, as of an image that is not interlaced.
fn head(file: &[u8]) -> Option<Vec<u8>> {
    let (signature, mut rest) = file.split_at_checked(8)?;
    let mut head = signature.to_vec();
    loop {
        let len = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let chunk = rest.split_off(..len.checked_add(12)?)?;
        match &chunk[4..8] {
            b"IDAT" => {}
            b"IEND" => break,
            _ => head.extend_from_slice(chunk),
        }
    }
    *head.get_mut(INTERLACE_METHOD)? = 0;
    let mut check = flate2::Crc::new();
    check.update(&head[12..=INTERLACE_METHOD]);
    (head.get_mut(29..33)?).copy_from_slice(&check.sum().to_be_bytes());
    // A game may keep data of its own after the end.
    rest.is_empty().then_some(head)
}
