//! The GLB container: a header, a chunk of JSON, and a chunk of binary data.
//!
//! The pack writer looks inside it to share images between models. The other crates use the same parser.

use std::ops::Range;

/// The first bytes of a GLB, which say where its chunks are.
#[derive(Debug)]
pub struct Header {
    /// The version of the container. Bevy reads only 2.
    pub version: u32,
    /// The length that the file claims to have.
    pub file_len: u32,
    /// The length of the JSON, which follows the header.
    pub json_len: u32,
}

impl Header {
    /// The file's own header and that of its first chunk.
    pub const LEN: usize = 20;

    /// Nothing unless `head` is the start of a GLB.
    pub fn parse(head: &[u8]) -> Option<Self> {
        if head.len() < Self::LEN || !is_glb(head) {
            return None;
        }
        Some(Self {
            version: word(head, 4)?,
            file_len: word(head, 8)?,
            json_len: word(head, 12)?,
        })
    }

    /// Where the JSON lies in the file.
    pub fn json(&self) -> Range<u64> {
        let start = Self::LEN as u64;
        start..start + u64::from(self.json_len)
    }

    /// Where the binary data starts, if the file has any.
    pub fn binary_start(&self) -> u64 {
        self.json().end + CHUNK_HEADER_LEN as u64
    }
}

/// A chunk's length and its type.
const CHUNK_HEADER_LEN: usize = 8;

/// Whether a file that starts with `head` claims to be a GLB.
pub fn is_glb(head: &[u8]) -> bool {
    head.starts_with(b"glTF")
}

/// The JSON and the binary data of a whole GLB. Nothing if it is cut short or not of version 2.
pub fn chunks(file: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let header = Header::parse(file).filter(|header| header.version == 2)?;
    let body = file.get(Header::LEN..header.file_len as usize)?;
    let (json, rest) = body.split_at_checked(header.json_len as usize)?;
    if rest.get(4..CHUNK_HEADER_LEN) != Some(b"BIN\0") {
        return Some((json, None));
    }
    let binary = rest[CHUNK_HEADER_LEN..].get(..word(rest, 0)? as usize)?;
    Some((json, Some(binary)))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &[u8] = b"glTF\x02\0\0\0\x24\0\0\0\x04\0\0\0JSON{}  \x04\0\0\0BIN\0data";

    #[test]
    fn the_header_and_the_chunks_agree() {
        assert_eq!(chunks(FILE), Some((&b"{}  "[..], Some(&b"data"[..]))));
        let header = Header::parse(FILE).unwrap();
        assert_eq!((header.json(), header.binary_start()), (20..24, 32));
    }

    #[test]
    fn a_file_that_is_cut_short_has_no_chunks() {
        for len in 0..FILE.len() {
            assert_eq!(chunks(&FILE[..len]), None);
        }
    }
}
