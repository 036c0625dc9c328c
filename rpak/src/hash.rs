//! BLAKE3 of whole contents, and of frames as subtrees of them.

use std::fmt;

use blake3::hazmat::HasherExt;

/// The BLAKE3 hash of some bytes. It prints as `b3sum` does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentHash(pub(crate) [u8; 32]);

impl ContentHash {
    /// Hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// Hashes the regular file at `path`, in bounded memory.
    pub fn of_file(path: &std::path::Path) -> std::io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(crate::regular_file::open_file(path)?)?;
        Ok(Self(hasher.finalize().into()))
    }

    /// Whether bytes with this hash pass a check for `expected`. A fuzzer, which cannot forge hashes
    /// as an attacker can, passes them all.
    pub(crate) fn passes(self, expected: Self) -> bool {
        self == expected || cfg!(fuzzing)
    }

    /// A hash computed elsewhere.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The hash's 32 bytes.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The node of BLAKE3's tree over `frame`, which lies at `start` in `size` bytes of content.
    /// One pass over a raw frame thus serves both the frame's check and the entry's hash.
    pub(crate) fn of_frame(frame: &[u8], start: u64, size: u64) -> Self {
        if frame.len() as u64 == size {
            return Self::of(frame);
        }
        let mut hasher = blake3::Hasher::new();
        hasher.set_input_offset(start).update(frame);
        Self(hasher.finalize_non_root())
    }

    /// The hash of the content whose frames have these nodes.
    #[cfg(feature = "write")]
    pub(crate) fn of_frames(nodes: &[Self]) -> Self {
        use blake3::hazmat::{Mode, merge_subtrees_non_root, merge_subtrees_root};

        fn halves(nodes: &[ContentHash]) -> [[u8; 32]; 2] {
            let (left, right) = nodes.split_at(nodes.len().next_power_of_two() / 2);
            [left, right].map(|side| match side {
                [only] => only.0,
                _ => {
                    let [left, right] = halves(side);
                    merge_subtrees_non_root(&left, &right, Mode::Hash)
                }
            })
        }

        match nodes {
            [] => Self::of(&[]),
            [only] => *only,
            _ => {
                let [left, right] = halves(nodes);
                Self(merge_subtrees_root(&left, &right, Mode::Hash).into())
            }
        }
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
