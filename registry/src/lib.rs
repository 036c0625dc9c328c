//! What a tree of assets holds: path, kind, size and mtime. It never opens an asset.
//!
//! ```
//! use rpak_registry::{Index, Kind};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("Hero.FBX"), "…")?;
//! std::fs::write(folder.path().join("notes.tmp"), "…")?;
//!
//! let index = Index::scan(folder.path(), |path| path.extension() == Some("tmp"));
//! assert!(index.faults.is_empty());
//! assert_eq!(index.files.len(), 1);
//! assert_eq!(index.files[0].kind(), Kind::Model);
//! # Ok::<(), std::io::Error>(())
//! ```

#![forbid(unsafe_code)]

mod extension;
mod kind;

#[cfg(feature = "scan")]
mod fault;
#[cfg(feature = "scan")]
mod index;
#[cfg(feature = "scan")]
mod nearest;
#[cfg(feature = "scan")]
mod walk;

pub use extension::{Role, extensions};
pub use kind::Kind;
#[cfg(feature = "scan")]
pub use {
    fault::{Cause, Fault},
    index::{File, Index, Stamp},
    nearest::nearest,
};
