//! Which bytes an asset path means: the same from an artist's folder and from a pack.
//!
//! A [`Vfs`] searches its [`Layer`]s in order, and moves on only when a path is absent:
//!
//! ```text
//! absolute path → rpak → project → assets/ beside the executable → assets/ in the working directory
//! ```
//!
//! The pack is the one named by `--rpak PATH`, or else the one embedded in the executable,
//! `<exe-stem>.rpak` beside it, or the platform's: in a macOS or iOS bundle, in the APK, or in the page.
//!
//! ```
//! use rpak_vfs::{Layer, Vfs};
//!
//! let project = tempfile::tempdir()?;
//! std::fs::create_dir(project.path().join("assets"))?;
//! std::fs::write(project.path().join("assets/hello.txt"), "hello")?;
//!
//! let vfs = Vfs::builder().project(project.path()).process_args().build()?;
//! assert_eq!(&*vfs.read("hello.txt")?, b"hello");
//! assert_eq!(vfs.resolve("hello.txt")?.layer, Some(Layer::Project));
//!
//! let error = vfs.open("Hello.txt").unwrap_err();
//! assert!(error.to_string().contains("did you mean hello.txt?"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(any(target_os = "android", test)), forbid(unsafe_code))]

mod android;
mod asset;
mod audio;
mod builder;
mod bundle;
mod change;
mod error;
mod folder;
mod hashes;
mod loose;
mod manifest;
mod mount;
mod packs;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod page;
mod prefetch;
mod project;
mod project_error;
mod record;
mod remount;
mod resolution;
mod script;
mod search;
mod skip;
mod stack;
mod url;
mod vfs;
#[cfg(feature = "watch")]
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use asset::{Asset, AssetFile};
pub use audio::{MediaBytes, MediaStream};
pub use builder::VfsBuilder;
pub use change::{Change, Subscription};
pub use error::Error;
pub use manifest::Manifest;
pub use prefetch::{Fetched, Prefetch};
pub use project::Project;
pub use project_error::ProjectError;
pub use resolution::{Attempt, Layer, Outcome, Resolution};
pub use rpak_archive::{AssetPath, Bytes, ContentHash, DirEntry, PublicKey, Secret};
#[cfg(all(feature = "http", not(target_family = "wasm")))]
pub use rpak_http::Client;
pub use script::SourceText;
pub use vfs::Vfs;
#[cfg(feature = "watch")]
pub use watch::{FolderChanges, FolderWatcher, VfsWatcher};

fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
