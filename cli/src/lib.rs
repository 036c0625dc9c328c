//! Builds a game's folder of source assets into a pack. This library is `rpak-pipeline` and
//! `rpak-ship` under the name of the command. It prints nothing, and so also serves a `build.rs`.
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

pub use rpak_pipeline::*;
pub use rpak_ship::*;
