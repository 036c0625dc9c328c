//! An asset's bytes, owned or lent from the pack's memory.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::Message;

pub(crate) type Memory = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// An asset's bytes. Those that a mapped pack stores raw are lent from the map, with no copy.
#[derive(Clone)]
pub struct Bytes(Held);

#[derive(Clone)]
enum Held {
    Owned(Vec<u8>),
    Lent(Memory, Range<usize>),
}

impl Bytes {
    pub(crate) fn lent(memory: Memory, range: Range<usize>) -> Self {
        Self(Held::Lent(memory, range))
    }

    /// The bytes as a vector, copied only if they were lent.
    pub fn into_vec(self) -> Vec<u8> {
        match self.0 {
            Held::Owned(bytes) => bytes,
            Held::Lent(..) => self.to_vec(),
        }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Held::Owned(bytes) => bytes,
            Held::Lent(memory, range) => &(**memory).as_ref()[range.clone()],
        }
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Held::Owned(bytes))
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bytes({} bytes)", self.len())
    }
}

/// An empty vector with room for `size` bytes, or an error where a declared size is beyond memory.
pub(crate) fn reserve(size: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if usize::try_from(size).is_ok_and(|size| bytes.try_reserve_exact(size).is_ok()) {
        return Ok(bytes);
    }
    let cause = format!("{size} bytes do not fit in memory");
    let cause = Message::new(cause, "read the entry as a stream");
    Err(std::io::Error::new(std::io::ErrorKind::OutOfMemory, cause))
}
