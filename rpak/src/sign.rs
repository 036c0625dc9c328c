//! Signs a pack or a patch.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use crate::output::StagedPack;
use crate::v3::trailer;
use crate::{Error, Message, Pack, PublicKey, SigningKey};

impl Pack {
    /// Verifies the pack, and writes it to `output` with a signature by `key` in place of any other.
    /// That of a split pack covers its parts, which are copied beside it.
    pub fn sign(&self, key: &SigningKey, output: &Path) -> Result<(), Error> {
        let cause = Message::new(
            "only a version 3 pack has a hash to sign",
            "build it again without --format 2",
        );
        let index = self
            .index()
            .ok_or_else(|| Error::refused(self.name(), cause))?;
        self.require_sound()?;
        let out = StagedPack::create(output, index.cipher)?;
        let (mut file, len) = (out.file(), index.header.length);
        self.copy_to(file)?
            .and_then(|()| file.set_len(len))
            .and_then(|()| file.seek(SeekFrom::Start(len)))
            .and_then(|_| file.write_all(&trailer::encode(index.root_hash, key)))
            // It may take the place of the only copy.
            .and_then(|()| file.sync_all())
            .map_err(Error::io(output))?;
        out.commit_copy_of(self)
    }

    /// The key that signed it, if one did. Anyone can sign, so compare it with one that you trust.
    pub fn signer(&self) -> Result<Option<PublicKey>, Error> {
        let Some(index) = self.index() else {
            return Ok(None);
        };
        trailer::read(&self.0.source, &index.header)
            .and_then(|bytes| trailer::signer(&bytes, index.root_hash))
            .map_err(|fault| self.error(fault))
    }
}
