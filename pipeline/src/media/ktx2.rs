//! Whether Bevy reads a KTX2 file, and wgpu then takes the texture.

use std::io;

use ktx2::{Level, ParseError, Reader, SupercompressionScheme};

use super::Fault;

const USUAL_FORMATS: &str = "save it as RGBA8, RGBA16F, BC, ASTC or UASTC";

/// Gives the size.
pub(super) fn check(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    let file = Reader::new(bytes).map_err(|cause| match cause {
        ParseError::UnexpectedEnd => Fault::cut_short(),
        _ => Fault::undecodable(cause),
    })?;
    let header = file.header();
    let sides = [header.pixel_width, header.pixel_height, header.pixel_depth].map(|it| it.max(1));
    let [width, height, depth] = sides;
    if header.level_count > width.max(height).max(depth).ilog2() + 1 {
        let cause = "it has more mip levels than its size allows";
        return Err(Fault::Damaged(cause.into()));
    }
    // A block's width, height and depth, and its bytes. Some writers give no bytes for compressed levels.
    let (block, block_bytes) = file.basic_dfd().map_or(([1; 4], 0), |it| {
        let block = it.texel_block_dimensions.map(|side| u32::from(side.get()));
        (block, it.bytes_planes[0])
    });

    let images = u64::from(header.layer_count.max(1)) * u64::from(header.face_count.max(1));
    for (number, level) in file.levels().enumerate() {
        let blocks = (0..3).map(|axis| (sides[axis] >> number).max(1).div_ceil(block[axis]));
        let needed = (blocks.map(u64::from))
            .chain([images])
            .fold(u64::from(block_bytes), u64::saturating_mul);
        if unpacked_len(&level, header.supercompression_scheme)? < needed {
            let cause = format!("its mip level {number} is too short for its size");
            return Err(Fault::Damaged(cause));
        }
    }

    if let Some(format) = header.format.filter(|it| !is_read_by_bevy(it.value())) {
        let cause = format!("Bevy does not read the format {format:?}");
        return Err(Fault::unsupported(cause, USUAL_FORMATS));
    }
    if header.level_count == 0 {
        let cause = "it asks the loader to make its mip levels, which Bevy does not do";
        return Err(Fault::unsupported(cause, "save it with one level or more"));
    }
    let [across, down, ..] = block;
    if width % across != 0 || height % down != 0 {
        return Err(Fault::unsupported(
            format!(
                "its {width} x {height} pixels are not whole blocks of {across} x {down}, so the GPU refuses it"
            ),
            "scale or pad the image to whole blocks, and compress it again",
        ));
    }
    Ok([width, height])
}

fn unpacked_len(level: &Level, scheme: Option<SupercompressionScheme>) -> Result<u64, Fault> {
    let len = match scheme {
        None => return Ok(level.data.len() as u64),
        Some(SupercompressionScheme::Zstandard) => {
            io::copy(&mut zstd::Decoder::new(level.data)?, &mut io::sink())?
        }
        Some(SupercompressionScheme::ZLIB) => {
            let mut decoder = flate2::bufread::ZlibDecoder::new(level.data);
            io::copy(&mut decoder, &mut io::sink())?
        }
        Some(other) => {
            let cause = format!("Bevy does not read the supercompression {other:?}");
            return Err(Fault::unsupported(cause, USUAL_FORMATS));
        }
    };
    if len < level.uncompressed_byte_length {
        return Err(Fault::cut_short());
    }
    Ok(len)
}

/// The numbers are Vulkan's, and the list is that of Bevy's `ktx2_format_to_texture_format`.
fn is_read_by_bevy(format: u32) -> bool {
    let is_8_bit = matches!(format, 9 | 10 | 13..=17 | 20..=23 | 29 | 37 | 38 | 41..=44 | 50);
    let is_16_bit = matches!(format, 70 | 71 | 74..=78 | 81..=83 | 91 | 92 | 95..=97);
    let is_32_bit = matches!(format, 98..=103 | 107..=109);
    let is_packed = matches!(format, 58 | 122 | 123 | 125 | 126 | 129);
    let is_blocks = matches!(format, 131..=184 | 1_000_066_000..=1_000_066_013);
    is_8_bit || is_16_bit || is_32_bit || is_packed || is_blocks
}
