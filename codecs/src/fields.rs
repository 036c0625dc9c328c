//! The fields of a coded file, and the room for what it decodes to.

use crate::Error;

/// What is left to read.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        let field = self.0.split_off(..len);
        field.ok_or(Error::Corrupt("it is cut short"))
    }

    pub fn byte(&mut self) -> Result<u8, Error> {
        Ok(self.take(1)?[0])
    }

    /// A u32.
    pub fn number(&mut self) -> Result<usize, Error> {
        let bytes = self.take(4)?;
        Ok(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize)
    }

    /// A length, and that many bytes.
    pub fn block(&mut self) -> Result<&'a [u8], Error> {
        let len = self.number()?;
        self.take(len)
    }
}

#[cfg(feature = "encode")]
pub(crate) fn put_number(out: &mut Vec<u8>, number: usize) {
    out.extend((number as u32).to_le_bytes());
}

#[cfg(feature = "encode")]
pub(crate) fn put_block(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len());
    out.extend_from_slice(bytes);
}

/// An empty buffer with room for `size` bytes.
pub(crate) fn reserve(size: usize) -> Result<Vec<u8>, Error> {
    let mut buffer = Vec::new();
    match buffer.try_reserve_exact(size) {
        Ok(()) => Ok(buffer),
        Err(_) => Err(Error::OutOfMemory),
    }
}

pub(crate) fn require(holds: bool, fault: &'static str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::Corrupt(fault))
    }
}
