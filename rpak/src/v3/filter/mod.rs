//! Reversible rearrangements of texture data. Like fields of its records go into one stream each,
//! where zstd finds what they have in common.

mod bc4;
mod bc7;
mod colour_block;
mod pixels;
mod streams;
#[cfg(feature = "write")]
mod texture_format;

/// A filter's byte in a pack is its place here, from 1, so a new one goes at the end.
const FILTERS: &[Layout] = &[
    colour_block::BC1,
    colour_block::BC2,
    colour_block::BC3,
    pixels::LAYOUT,
    colour_block::KTX2_BC1,
    bc4::LAYOUT,
    bc7::LAYOUT,
];

/// How much of a file's start is enough for every filter to know its own.
#[cfg(feature = "write")]
pub(crate) const HEADER_LEN: usize = 148;

/// All that one filter does. `join` and `split` get whole records, and two slices of one length.
struct Layout {
    /// The bytes that each stream takes from a record, in order.
    widths: &'static [usize],
    /// From streams to records.
    join: fn(&[u8], &mut [u8]),
    /// From records to streams.
    #[cfg(feature = "write")]
    split: fn(&[u8], &mut [u8]),
    /// Whether it is the filter for a texture of this format.
    #[cfg(feature = "write")]
    suits: fn(texture_format::TextureFormat) -> bool,
}

/// One of [`FILTERS`], by its byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filter(u8);

impl Filter {
    fn all() -> impl Iterator<Item = Self> {
        (1..=FILTERS.len() as u8).map(Self)
    }

    fn layout(self) -> &'static Layout {
        &FILTERS[usize::from(self.0) - 1]
    }

    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::all().find(|filter| filter.0 == byte)
    }

    #[cfg(feature = "write")]
    pub fn byte(self) -> u8 {
        self.0
    }

    /// The first four are for DDS files.
    #[cfg(feature = "write")]
    pub fn is_for_ktx2(self) -> bool {
        self.0 > 4
    }

    /// The filter for a file that begins with `header`, and where its records start.
    #[cfg(feature = "write")]
    pub fn for_file(header: &[u8]) -> Option<(Self, u64)> {
        let (format, records_start) = texture_format::read(header)?;
        let filter = Self::all().find(|filter| (filter.layout().suits)(format))?;
        Some((filter, records_start))
    }

    pub fn widths(self) -> &'static [usize] {
        self.layout().widths
    }

    pub fn record_len(self) -> usize {
        self.widths().iter().sum()
    }

    /// Fills `streams`, which is as long as `frame`, whose records start at `skip`. The bytes before
    /// and after the records come last.
    #[cfg(feature = "write")]
    pub fn split(self, frame: &[u8], skip: usize, streams: &mut [u8]) {
        let (head, rest) = frame.split_at(skip);
        let (records, tail) = rest.split_at(rest.len() - rest.len() % self.record_len());
        let (out, others) = streams.split_at_mut(records.len());
        others[..skip].copy_from_slice(head);
        others[skip..].copy_from_slice(tail);
        (self.layout().split)(records, out);
    }

    /// Undoes `split`. `skip` is at most the length, which `streams` and `frame` share.
    pub fn join(self, streams: &[u8], skip: usize, frame: &mut [u8]) {
        let (head, rest) = frame.split_at_mut(skip);
        let (records, tail) = rest.split_at_mut(rest.len() - rest.len() % self.record_len());
        let (streams, others) = streams.split_at(records.len());
        head.copy_from_slice(&others[..skip]);
        tail.copy_from_slice(&others[skip..]);
        (self.layout().join)(streams, records);
    }
}

#[cfg(all(test, feature = "write"))]
mod tests {
    use super::*;

    #[test]
    fn every_length_comes_back() {
        let mut random = fastrand::Rng::with_seed(5);
        for (filter, len) in Filter::all().flat_map(|it| (0..70).map(move |len| (it, len))) {
            let skip = random.usize(..=len);
            let frame = Vec::from_iter((0..len).map(|_| random.u8(..)));
            let (mut streams, mut back) = (vec![0; len], vec![0; len]);
            filter.split(&frame, skip, &mut streams);
            filter.join(&streams, skip, &mut back);
            assert_eq!(back, frame);
        }
    }
}
