//! The rpak archive format: a reader that verifies what it serves and, with the `write` feature, a
//! writer whose output depends on nothing but names and contents.
//!
//! ```
//! use rpak_archive::{AssetPath, Pack, PackWriter};
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = folder.path().join("game.rpak");
//! let path = AssetPath::new("scripts/door.lua")?;
//! let mut writer = PackWriter::new();
//! writer.add_bytes(path.clone(), b"open()".to_vec());
//! writer.write(&file)?;
//!
//! let entry = Pack::open(&file)?.entry(&path)?.expect("it was just packed");
//! assert_eq!(&*entry.read()?, b"open()");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bytes;
mod coded;
mod entry;
mod entry_reader;
mod error;
mod extents;
#[doc(hidden)]
pub mod glb;
mod hash;
mod joined;
mod keys;
mod limits;
mod locate;
mod message;
mod opener;
mod pack;
mod parts;
mod patch;
mod path;
mod regular_file;
mod source;
mod unzstd;
mod v2;
mod v3;
mod wire;

#[cfg(feature = "write")]
mod embed;
#[cfg(feature = "write")]
mod extract;
#[cfg(feature = "atomic")]
mod output;
#[cfg(feature = "atomic")]
mod private_key;
#[cfg(feature = "write")]
mod sign;
#[cfg(feature = "write")]
mod split;
#[cfg(feature = "write")]
mod verify;
#[cfg(feature = "write")]
mod write;

pub use bytes::Bytes;
pub use entry::Entry;
pub use entry_reader::EntryReader;
pub use error::Error;
pub use extents::Extent;
pub use hash::ContentHash;
pub use keys::{KeyError, PublicKey, Secret};
pub use message::Message;
pub use opener::Opener;
pub use pack::{DirEntry, Format, Pack, READER_MARKER};
pub use path::{AssetPath, PathError};
pub use source::{Piece, ReadAt, Source};
#[cfg(feature = "atomic")]
pub use {
    output::{AtomicFile, lock, on_wait},
    private_key::is_private_key,
};

#[cfg(feature = "write")]
pub use {
    embed::{Executable, embed, seal},
    extract::Extracted,
    keys::SigningKey,
    output::{AtomicFolder, Guard, recover},
    patch::{PatchSummary, apply, patch},
    split::Part,
    verify::Verified,
    write::{PackWriter, Written},
};
