//! Builds a game's folder of source assets into a pack. The `rpak` binary is a thin layer over this
//! library, which prints nothing and so also serves a `build.rs`.
//!
//! ```
//! use rpak_pipeline::{BuildOptions, build, new_project};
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

mod bevy;
mod build;
mod cache;
mod cargo;
mod check;
mod clip_files;
mod config;
mod diagnostic;
mod error;
mod files;
mod globs;
mod import;
mod init;
#[doc(hidden)]
pub mod internal;
mod links;
mod loose;
mod media;
mod options;
mod packs;
mod part_rule;
mod private;
mod progress;
mod purposes;
mod reproducible;
mod setup;
mod shard;
mod shipped;
mod shortlist;
mod stages;
mod starter;
#[cfg(feature = "watch")]
mod watch;
mod why;

pub use build::{Built, build};
pub use cache::size::cache;
pub use check::{Checked, check};
pub use diagnostic::{Diagnostic, Severity, code};
pub use error::Error;
pub use import::{ImportOptions, ImportedModels, import};
pub use init::{InitOptions, Initialised, init};
pub use options::BuildOptions;
pub use packs::diff::{Change, Difference, diff};
pub use packs::folder::pack;
pub use packs::keys::{new_secret, new_signing_key, read_key};
pub use packs::options::PackOptions;
pub use packs::report::report;
#[cfg(feature = "textures")]
pub use packs::{decode::extract_decoded, report::report_with_sources};
pub use part_rule::PartRule;
pub use progress::{Progress, Stage};
pub use reproducible::check_reproducible;
pub use rpak_archive::{Format, Message};
pub use shard::Shard;
pub use stages::prune::PrunedFolder;
pub use stages::scan::scan;
pub use starter::new_project;
#[cfg(feature = "watch")]
pub use watch::{Event, Watch, WatchOptions};
pub use why::{Chain, Explanation, explain};
