//! Builds a game's folder of source assets into a pack. The `rpak` binary is a thin layer over this
//! library, which prints nothing and so also serves a `build.rs`.
//!
//! ```
//! use rpak_cli::{BuildOptions, build, new_project};
//!
//! let folder = tempfile::tempdir()?;
//! let project = folder.path().join("harbour");
//! new_project(&project)?;
//!
//! let built = build(&project, &BuildOptions::default())?;
//! assert_eq!(built.output, project.join("game.rpak"));
//! assert_eq!(built.converted, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod build;
mod cache;
mod check;
mod config;
mod diff;
mod error;
mod export;
mod globs;
mod hashes;
mod import;
mod keys;
mod links;
mod models;
mod output;
mod pack;
mod progress;
mod report;
mod scan;
mod split;
mod starter;
mod state;
mod team;
#[cfg(feature = "watch")]
mod watch;
mod why;

pub use build::{BuildOptions, Built, Shard, build};
pub use cache::cache;
pub use check::{Checked, check, check_reproducible};
pub use diff::{Change, Difference, diff};
pub use error::Error;
pub use export::{ExportOptions, Exported, Target, export};
pub use import::{ImportOptions, ImportedModels, import};
pub use keys::{new_secret, new_signing_key, read_key};
pub use links::Problem;
pub use pack::{PackOptions, pack};
pub use progress::{Progress, Stage};
pub use report::report;
pub use rpak_archive::Format;
pub use scan::scan;
pub use split::PartRule;
pub use starter::new_project;
#[cfg(feature = "watch")]
pub use watch::{Event, Watch, WatchOptions};
pub use why::{Chain, why};
