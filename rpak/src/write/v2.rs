//! Lays out a version 2 pack, in which an entry is one zstd frame however large it is.

use std::io::{self, Write};
use std::path::Path;

use super::PackWriter;
use super::batch::{BATCH_BYTES, pieces};
use super::encoder::{Encoder, pays};
use super::input::Input;
use super::ordered::map_in_order;
use super::output::{Output, Sink};
use crate::locate::MAGIC;
use crate::v2::{HEADER_LEN, INDEX_COMPRESSED, MAX_INDEX_LEN};
use crate::{Error, Message};

/// Larger files are streamed by one thread, so that they are never held whole.
const HELD_WHOLE: u64 = 2 * BATCH_BYTES;

/// Gives the pack's length.
pub(super) fn write(writer: &PackWriter, file: &mut dyn Sink, name: &Path) -> Result<u64, Error> {
    let (mut output, failed) = (Output::new(file), Error::io(name));
    output.pad_to(HEADER_LEN).map_err(&failed)?;
    let mut index = (writer.inputs.len() as u32).to_le_bytes().to_vec();
    map_in_order(
        writer.inputs.iter(),
        || Encoder::new(writer.level),
        |encoder, input| {
            if input.size > HELD_WHOLE {
                return Ok((input, None));
            }
            let mut bytes = vec![0; input.size as usize];
            input.read(0..input.size, &mut bytes)?;
            let crc = crc32fast::hash(&bytes);
            let stored = encoder.compress(&bytes).map_or(bytes, <[u8]>::to_vec);
            Ok((input, Some((stored, crc))))
        },
        |(input, held)| {
            let offset = output.position();
            let crc = match held {
                Some((stored, crc)) => output.append(&stored).map(|_| crc).map_err(&failed)?,
                None => stream(input, writer.level, &mut output, name)?,
            };
            let stored = output.position() - offset;
            put_entry(&mut index, input, offset, stored, crc);
            (writer.progress)(input.size);
            Ok(())
        },
    )?;
    if index.len() > MAX_INDEX_LEN as usize {
        return Err(Error::refused(
            name.display(),
            Message::new("too many files for format version 2", "use version 3"),
        ));
    }
    finish(output, &index).map_err(failed)
}

/// Writes `input` as one zstd frame, or raw if that does not pay, and gives its CRC.
fn stream(input: &Input, level: u8, output: &mut Output, name: &Path) -> Result<u32, Error> {
    let (start, failed) = (output.position(), Error::io(name));
    if level > 0 {
        let mut encoder = zstd::Encoder::new(&mut *output, level.into()).map_err(&failed)?;
        encoder
            .set_pledged_src_size(Some(input.size))
            .map_err(&failed)?;
        let crc = copy(input, &mut encoder, name)?;
        encoder.finish().map_err(&failed)?;
        if pays(output.position() - start, input.size) {
            return Ok(crc);
        }
        output.rewind_to(start).map_err(&failed)?;
    }
    copy(input, output, name)
}

fn copy(input: &Input, out: &mut impl Write, name: &Path) -> Result<u32, Error> {
    let (mut crc, mut first) = (crc32fast::Hasher::new(), None);
    let mut buffer = vec![0; BATCH_BYTES as usize];
    for piece in pieces(input) {
        let bytes = &mut buffer[..piece.len()];
        let version = input.read(piece.range, bytes)?;
        if *first.get_or_insert(version) != version {
            return Err(input.changed());
        }
        crc.update(bytes);
        out.write_all(bytes).map_err(Error::io(name))?;
    }
    Ok(crc.finalize())
}

fn put_entry(index: &mut Vec<u8>, input: &Input, offset: u64, stored: u64, crc: u32) {
    let path = input.path.as_str();
    index.extend((path.len() as u32).to_le_bytes());
    index.extend(path.as_bytes());
    for number in [offset, stored, input.size] {
        index.extend(number.to_le_bytes());
    }
    let is_compressed = stored < input.size;
    index.extend([is_compressed.into(), 0, 0, 0]);
    index.extend(crc.to_le_bytes());
}

fn finish(mut output: Output, index: &[u8]) -> io::Result<u64> {
    let mut compressor = zstd::bulk::Compressor::new(PackWriter::DEFAULT_LEVEL.into())?;
    // The format has no check of its own over the names, and zstd's costs a reader nothing.
    compressor.include_checksum(true)?;
    let stored = compressor.compress(index)?;
    let mut header = MAGIC.to_vec();
    header.extend([2, INDEX_COMPRESSED].map(u32::to_le_bytes).as_flattened());
    header.extend(output.append(&stored)?.to_le_bytes());
    let lengths = [stored.len() as u32, index.len() as u32, 0];
    header.extend(lengths.map(u32::to_le_bytes).as_flattened());
    output.finish(&header)
}
