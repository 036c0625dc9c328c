//! Writing outputs: each is whole or absent, and none harms a file that is not its own.

mod file;
#[cfg(feature = "write")]
mod folder;
#[cfg(feature = "write")]
mod guard;
mod lock;
#[cfg(feature = "write")]
mod owners;
#[cfg(feature = "write")]
mod staged_pack;
#[cfg(feature = "write")]
mod waiting;

pub use file::AtomicFile;
pub use lock::{lock, on_wait};
#[cfg(feature = "write")]
pub(crate) use staged_pack::StagedPack;
#[cfg(feature = "write")]
pub use {folder::AtomicFolder, guard::Guard, staged_pack::recover};
