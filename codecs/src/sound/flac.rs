//! Writes FLAC frames without compression, whose length does not depend on the samples.

use crc::{CRC_8_SMBUS, CRC_16_UMTS, Crc};

use super::to_integer;

static HEADER_CHECK: Crc<u8> = Crc::<u8>::new(&CRC_8_SMBUS);
static FRAME_CHECK: Crc<u16> = Crc::<u16>::new(&CRC_16_UMTS);

/// `block` has the samples of each channel, which are written with `len` bytes each.
pub(super) fn add_frame(file: &mut Vec<u8>, number: usize, block: &[Vec<f32>], len: usize) {
    // The block size follows the frame's number, and the rate is the stream's.
    const SIZE_AND_RATE: u8 = 0x70;
    const VERBATIM: u8 = 0x02;
    let start = file.len();
    let depth = [1, 4, 6][len - 1];
    let layout = (block.len() as u8 - 1) << 4 | depth << 1;
    file.extend([0xff, 0xf8, SIZE_AND_RATE, layout]);
    add_number(file, number);
    file.extend((block[0].len() as u16 - 1).to_be_bytes());
    file.push(HEADER_CHECK.checksum(&file[start..]));
    for channel in block {
        file.push(VERBATIM);
        for &sample in channel {
            file.extend_from_slice(&to_integer(sample, len).to_be_bytes()[4 - len..]);
        }
    }
    let check = FRAME_CHECK.checksum(&file[start..]);
    file.extend(check.to_be_bytes());
}

/// The bytes of a frame that are not samples.
#[cfg(feature = "encode")]
pub(super) fn frame_overhead(number: usize, channels: usize) -> usize {
    let mut frame = Vec::new();
    add_frame(&mut frame, number, &vec![vec![0.0]; channels], 1);
    frame.len() - channels
}

/// As UTF-8 has a character, although the number need not be one.
fn add_number(file: &mut Vec<u8>, number: usize) {
    let (mark, following) = match number {
        ..0x80 => (0, 0),
        0x80..0x800 => (0xc0, 1),
        0x800..0x1_0000 => (0xe0, 2),
        _ => (0xf0, 3),
    };
    file.push(mark | (number >> (6 * following)) as u8);
    for place in (0..following).rev() {
        file.push(0x80 | (number >> (6 * place)) as u8 & 0x3f);
    }
}
