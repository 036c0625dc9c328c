//! How one frame's bytes are stored.

use std::cell::RefCell;

use super::filter::Filter;
use crate::error::{Fault, require};
use crate::unzstd::decompress;
use crate::wire::Fields;

thread_local! {
    static STREAMS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    Raw,
    Zstd,
    /// zstd over a filter's streams, with the offset of the first record.
    Filtered(Filter, u16),
}

impl Coding {
    pub fn read(fields: &mut Fields) -> Result<Self, Fault> {
        match fields.array()? {
            [0, 0, 0, 0] => Ok(Self::Raw),
            [1, 0, 0, 0] => Ok(Self::Zstd),
            [1, filter, low, high] if filter != 0 => match Filter::from_byte(filter) {
                Some(filter) => Ok(Self::Filtered(filter, u16::from_le_bytes([low, high]))),
                None => Err(Fault::Unsupported(format!("a frame has filter {filter}"))),
            },
            [codec, filter, ..] => Err(Fault::Unsupported(format!(
                "a frame has codec {codec} with filter {filter}"
            ))),
        }
    }

    #[cfg(feature = "write")]
    pub fn encode(self) -> [u8; 4] {
        match self {
            Self::Raw => [0, 0, 0, 0],
            Self::Zstd => [1, 0, 0, 0],
            Self::Filtered(filter, skip) => [1, filter.byte(), skip as u8, (skip >> 8) as u8],
        }
    }

    /// Appends the `len` bytes that `stored` stands for to `out`.
    pub fn decode(self, stored: &[u8], len: usize, out: &mut Vec<u8>) -> Result<(), Fault> {
        match self {
            Self::Raw => {
                out.extend_from_slice(stored);
                Ok(())
            }
            Self::Zstd => decompress(stored, len, out),
            Self::Filtered(filter, skip) => STREAMS.with_borrow_mut(|streams| {
                require(
                    usize::from(skip) <= len,
                    "a frame's records start past its end",
                )?;
                streams.clear();
                decompress(stored, len, streams)?;
                let start = out.len();
                out.resize(start + len, 0);
                filter.join(streams, skip.into(), &mut out[start..]);
                Ok(())
            }),
        }
    }
}
