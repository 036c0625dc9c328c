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

mod fault;
mod index;
mod kind;
mod nearest;
mod walk;

pub use fault::{Cause, Fault};
pub use index::{File, Index, Stamp};
pub use kind::Kind;
pub use nearest::nearest;
