//! Turns a piece of a file into stored frames: by encoding it, or by copying them from the last pack.

use std::num::NonZeroU32;

use super::batch::Piece;
use super::encoder::Encoder;
use super::input::{Origin, Version};
use super::texture::Texture;
use crate::entry::Stored;
use crate::error::Fault;
use crate::v3::cipher::Cipher;
use crate::v3::coding::Coding;
use crate::{ContentHash, Entry, Error, Pack, coded};

pub(super) const FRAME_SHIFT: u8 = 18;
const FRAME_LEN: usize = 1 << FRAME_SHIFT;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub stored: u32,
    pub coding: Coding,
    pub check: ContentHash,
    /// Its node in the BLAKE3 tree of the content. A copied frame has none.
    pub node: Option<ContentHash>,
}

pub(super) struct Encoded<'a> {
    pub piece: Piece<'a>,
    pub version: Version,
    pub frames: Vec<Frame>,
    /// What a coded file decodes to, in its first piece.
    pub decoded_size: Option<NonZeroU32>,
}

impl<'a> Encoded<'a> {
    /// Leaves the piece's stored bytes at the start of `buffer`.
    pub fn new(
        piece: Piece<'a>,
        encoder: &mut Encoder,
        cipher: Option<Cipher>,
        last: Option<&Pack>,
        buffer: &mut [u8],
    ) -> Result<Self, Error> {
        let input = piece.input;
        let old = (last.zip(input.hash)).and_then(|(pack, hash)| {
            let entry = pack.entry(&input.path).ok()??;
            let content = match &entry.stored {
                Stored::V3(content) => Some(content).filter(|it| it.hash == hash),
                Stored::Spliced(spliced) => spliced.contents().find(|it| it.hash == hash),
                _ => None,
            };
            Some(entry.part(content.filter(|it| it.size == input.size)?))
        });
        match (&input.origin, old) {
            (Origin::Entry(entry), _) if input.hash.is_some() && entry.frames().is_some() => {
                copy(piece, entry, buffer).map_err(|fault| entry.error(fault))
            }
            (_, Some(entry)) => {
                // Any failure counts as damage, which has the writer start again without this pack.
                let damaged = |_| entry.error(Fault::corrupt("it cannot be copied"));
                copy(piece, &entry, buffer).map_err(damaged)
            }
            (_, None) => {
                let mut encoded = encode(piece, encoder, buffer)?;
                if let Some(cipher) = cipher {
                    seal(&cipher, &mut encoded.frames, buffer);
                }
                Ok(encoded)
            }
        }
    }

    pub fn stored_len(&self) -> usize {
        self.frames.iter().map(|frame| frame.stored as usize).sum()
    }
}

fn frame_starts(piece: &Piece) -> impl Iterator<Item = usize> + use<> {
    (0..piece.len().max(1)).step_by(FRAME_LEN)
}

fn encode<'a>(
    piece: Piece<'a>,
    encoder: &mut Encoder,
    buffer: &mut [u8],
) -> Result<Encoded<'a>, Error> {
    let (input, len) = (piece.input, piece.len());
    let version = input.read(piece.range.clone(), &mut buffer[..len])?;
    let texture = if piece.is_first() {
        Texture::sniff(&buffer[..len])
    } else {
        let mut header = [0; crate::v3::filter::HEADER_LEN];
        input.read(0..header.len() as u64, &mut header)?;
        Texture::sniff(&header)
    };
    let decoded_size = coded::decoded_size(&buffer[..len]).filter(|_| piece.is_first());
    let mut end = 0;
    let frames = frame_starts(&piece).map(|at| {
        let (raw, start) = (at..len.min(at + FRAME_LEN), piece.range.start + at as u64);
        let node = ContentHash::of_frame(&buffer[raw.clone()], start, input.size);
        let (stored, coding, check) = match encoder.encode(&buffer[raw.clone()], start, texture) {
            Some((coding, stored)) => {
                buffer[end..end + stored.len()].copy_from_slice(stored);
                (stored.len(), coding, ContentHash::of(stored))
            }
            None => {
                if raw.start != end {
                    buffer.copy_within(raw.clone(), end);
                }
                (raw.len(), Coding::Raw, node)
            }
        };
        end += stored;
        Frame {
            stored: stored as u32,
            coding,
            check,
            node: Some(node),
        }
    });
    let frames = frames.collect();
    Ok(Encoded {
        piece,
        version,
        frames,
        decoded_size,
    })
}

fn seal(cipher: &Cipher, frames: &mut [Frame], buffer: &mut [u8]) {
    let (mut all, mut at) = (Vec::new(), 0);
    for frame in frames {
        let sealed = cipher.seal(&buffer[at..][..frame.stored as usize]);
        at += frame.stored as usize;
        (frame.stored, frame.check) = (sealed.len() as u32, ContentHash::of(&sealed));
        all.extend(sealed);
    }
    buffer[..all.len()].copy_from_slice(&all);
}

/// Each frame is checked in the very buffer that is then written.
fn copy<'a>(piece: Piece<'a>, entry: &Entry, mut buffer: &mut [u8]) -> Result<Encoded<'a>, Fault> {
    let unfit = || Fault::corrupt("its frames have another size");
    let (mut old, source) = (entry.frames().ok_or_else(unfit)?, entry.source());
    let copy_frame = |at: usize| {
        let start = piece.range.start + at as u64;
        let frame = old.get(source, old.number_at(start))?;
        if (frame.start, frame.len) != (start, FRAME_LEN.min(piece.len() - at)) {
            return Err(unfit());
        }
        let stored = buffer
            .split_off_mut(..frame.stored as usize)
            .ok_or_else(unfit)?;
        source.read_into(frame.offset, stored)?;
        frame.check(stored)?;
        Ok(Frame {
            stored: frame.stored as u32,
            coding: frame.coding,
            check: frame.check,
            node: None,
        })
    };
    let frames = frame_starts(&piece)
        .map(copy_frame)
        .collect::<Result<_, _>>()?;
    Ok(Encoded {
        piece,
        version: Version::default(),
        frames,
        decoded_size: match &entry.stored {
            Stored::V3(content) => content.decoded_size,
            _ => None,
        },
    })
}
