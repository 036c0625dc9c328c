//! Decides how a frame is stored. The answer depends on its file's bytes and the level alone.

use std::io::Cursor;

use zstd::zstd_safe::{CCtx, compress_bound};

use super::texture::Texture;
use crate::v3::coding::Coding;

/// Below this, the headers of a filter's streams cost more than the filter saves.
const SMALLEST_FILTERED: usize = 4096;
/// From this level size comes first, and reading speed second.
const THOROUGH: u8 = 10;

/// One worker's zstd context and buffers.
pub(super) struct Encoder {
    context: CCtx<'static>,
    level: u8,
    pub filters_ktx2: bool,
    streams: Vec<u8>,
    compressed: Vec<u8>,
}

impl Encoder {
    pub fn new(level: u8) -> Self {
        Self {
            context: CCtx::create(),
            level,
            filters_ktx2: false,
            streams: Vec::new(),
            compressed: Vec::new(),
        }
    }

    /// `bytes` as one zstd frame, unless that saves too little to pay for decoding it.
    pub fn compress(&mut self, bytes: &[u8]) -> Option<&[u8]> {
        self.compressed.clear();
        append(&mut self.context, self.level, bytes, &mut self.compressed)?;
        pays(self.compressed.len() as u64, bytes.len() as u64).then_some(&self.compressed)
    }

    /// The stored form of the frame at `start` in its file, or `None` where it stays raw.
    pub fn encode(
        &mut self,
        bytes: &[u8],
        start: u64,
        texture: Option<Texture>,
    ) -> Option<(Coding, &[u8])> {
        self.compressed.clear();
        let texture = texture.filter(|it| self.filters_ktx2 || !it.filter.is_for_ktx2());
        let coding = match texture.filter(|_| bytes.len() >= SMALLEST_FILTERED && self.level > 0) {
            Some(texture) if texture.filter.is_for_ktx2() => self.shorter(bytes, start, texture)?,
            Some(texture) => self.filtered(bytes, start, texture)?,
            None => {
                append(&mut self.context, self.level, bytes, &mut self.compressed)?;
                Coding::Zstd
            }
        };
        let (stored, size) = (self.compressed.len() as u64, bytes.len() as u64);
        let kept = pays(stored, size) || self.level >= THOROUGH && stored < size;
        kept.then_some((coding, &self.compressed))
    }

    /// Filtered or not. So a pack in which no filter wins has the bytes of one in which none is tried.
    fn shorter(&mut self, bytes: &[u8], start: u64, texture: Texture) -> Option<Coding> {
        let coding = self.filtered(bytes, start, texture)?;
        let filtered = self.compressed.len();
        append(&mut self.context, self.level, bytes, &mut self.compressed)?;
        if 2 * filtered < self.compressed.len() && pays(filtered as u64, bytes.len() as u64) {
            self.compressed.truncate(filtered);
            Some(coding)
        } else {
            self.compressed.drain(..filtered);
            Some(Coding::Zstd)
        }
    }

    /// Each stream is a zstd frame of its own, and so gets its own entropy tables.
    fn filtered(&mut self, bytes: &[u8], start: u64, texture: Texture) -> Option<Coding> {
        let (filter, skip) = (texture.filter, texture.skip(start));
        self.streams.resize(bytes.len(), 0);
        filter.split(bytes, skip.into(), &mut self.streams);
        // On these streams levels 2 and 3 take half as long again as level 1, and save nothing.
        let level = if self.level <= 3 { 1 } else { self.level };
        let records = (bytes.len() - usize::from(skip)) / filter.record_len();
        let mut rest = &self.streams[..];
        for width in filter.widths() {
            let stream = rest.split_off(..width * records)?;
            append(&mut self.context, level, stream, &mut self.compressed)?;
        }
        if !rest.is_empty() {
            append(&mut self.context, level, rest, &mut self.compressed)?;
        }
        Some(Coding::Filtered(filter, skip))
    }
}

fn append(context: &mut CCtx, level: u8, bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
    if level == 0 {
        return None;
    }
    out.reserve(compress_bound(bytes.len()));
    let end = out.len() as u64;
    let mut tail = Cursor::new(out);
    tail.set_position(end);
    context
        .compress(&mut tail, bytes, level.into())
        .ok()
        .map(drop)
}

pub(super) fn pays(stored: u64, size: u64) -> bool {
    stored + size / 128 < size
}
