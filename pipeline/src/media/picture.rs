//! Decodes the images that Bevy gives to the `image` crate, and Basis files. Each check gives the size.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageDecoder, ImageError, ImageFormat};
use rpak_importer::pixels::readers;

use super::window::{big, little};
use super::{Fault, MediaFormat};

pub(super) fn check(format: &MediaFormat, bytes: &[u8]) -> Result<[u32; 2], Fault> {
    let format = (format.extensions.iter())
        .find_map(ImageFormat::from_extension)
        .ok_or_else(|| Fault::undecodable("it is not an image"))?;
    let decoder = readers::unlimited(bytes, format)?;
    let (width, height) = decoder.dimensions();
    if width == 0 || height == 0 {
        return Err(Fault::Damaged("it has no pixels".into()));
    }
    // Some decoders fill a buffer of their own first.
    require_memory(decoder.total_bytes().saturating_mul(2))?;
    let mut pixels = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut pixels)?;
    drop(pixels);

    // These decoders make up the pixels that a file lacks.
    match format {
        ImageFormat::Jpeg => check_jpeg_end(bytes)?,
        ImageFormat::WebP if (bytes.len() as u64) < little(bytes, 4, 4) + 7 => {
            return Err(Fault::cut_short());
        }
        _ => {}
    }
    Ok([width, height])
}

pub(super) fn check_basis(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    let undecodable = |cause| Fault::undecodable(format_args!("{cause:?}"));
    let texture = Transcoder::new(bytes).map_err(undecodable)?;
    let (width, height) = texture.base_dimensions();
    require_memory(u64::from(width) * u64::from(height) * 5)?;
    for level in 0..texture.level_count() {
        let pixels = texture.transcode(level, TargetFormat::Rgba32, DecodeFlags::NONE);
        pixels.map_err(undecodable)?;
    }
    Ok([width, height])
}

/// Tries for the memory that a decoder is about to take, and would abort without.
fn require_memory(bytes: u64) -> Result<(), Fault> {
    let mut room = Vec::<u8>::new();
    let result = room.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    std::hint::black_box(room);
    result.map_err(|_| Fault::OutOfMemory)
}

fn check_jpeg_end(bytes: &[u8]) -> Result<(), Fault> {
    // A thumbnail among the headers has an end of its own, so the search starts after them.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, 0xc0..=0xd8 | 0xdb..=0xfe, ..] = rest {
        rest = rest.get(2 + big(rest, 2, 2) as usize..).unwrap_or_default();
    }
    if memchr::memmem::find(rest, b"\xff\xd9").is_some() {
        return Ok(());
    }
    // An interrupted copy leaves zeros, which any decoder takes for pixels.
    if bytes.ends_with(&[0; 64]) || !readers::is_strict_jpeg(bytes) {
        return Err(Fault::cut_short());
    }
    Err(Fault::Unmarked)
}

impl From<ImageError> for Fault {
    fn from(cause: ImageError) -> Self {
        match cause {
            ImageError::IoError(cause) => cause.into(),
            ImageError::Unsupported(cause) => Self::refused(cause, "save it as PNG"),
            _ => Self::undecodable(cause),
        }
    }
}
