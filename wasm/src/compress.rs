//! The form that code travels in: the CRC-32 of the rest, and then a `.lzma` file of the folded code. lzma.js reads it.

use std::io::{self, Write};

use lzma_rust2::{LzmaOptions, LzmaWriter};

use super::counting;

/// Raise it when the same module would compress to other bytes, so that no cache gives the old ones.
pub const COMPRESSION_VERSION: u32 = 2;
/// Together these define `newPartDecoder`, with which a page reads this form.
pub const DECODER_SCRIPTS: [&str; 2] = [include_str!("lzma.js"), include_str!("counting.js")];
/// A larger module was built without optimisation, and is not worth the wait.
const LARGEST_WITH_EFFORT: usize = 80_000_000;

/// `advance` is told of the bytes that are done. With `is_hurried`, the result is larger and comes sooner.
pub fn compress(module: &[u8], is_hurried: bool, advance: &dyn Fn(u64)) -> io::Result<Vec<u8>> {
    let module = counting::fold(module);
    let is_hurried = is_hurried || module.len() > LARGEST_WITH_EFFORT;
    let mut options = LzmaOptions::with_preset(if is_hurried { 0 } else { 6 });
    if !is_hurried {
        options.nice_len = 273;
        options.dict_size = module.len().clamp(1 << 16, 1 << 26) as u32;
    }
    // Instructions are not aligned, and a byte says much about the next.
    (options.lc, options.lp, options.pb) = (8, 0, 0);
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(module.len() as u64))?;
    for step in module.chunks(1 << 20) {
        writer.write_all(step)?;
        advance(step.len() as u64);
    }
    let compressed = writer.finish()?;
    Ok([&checksum(&compressed)[..], &compressed].concat())
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

/// The module in a `file` that [`compress`] wrote.
pub fn decompress(file: &[u8]) -> io::Result<Vec<u8>> {
    let compressed = file.get(4..).unwrap_or_default();
    if !file.starts_with(&checksum(compressed)) {
        return Err(io::Error::other("it is corrupt"));
    }
    let mut module = Vec::new();
    let mut reader = lzma_rust2::LzmaReader::new_mem_limit(compressed, 1 << 17, None)?;
    io::copy(&mut reader, &mut module)?;
    counting::unfold(&module).ok_or_else(|| io::Error::other("it is corrupt"))
}
