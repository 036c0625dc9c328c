//! What a watch is told, and what it tells.

use rpak_archive::AssetPath;
use rpak_importer::Importer;

use crate::{Diagnostic, Progress};

/// How a [`Watch`](super::Watch) works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct WatchOptions {
    /// The importer, whose passes a caller may change.
    pub importer: Importer,
    /// Hears how far the first round of conversions has come.
    pub progress: Progress,
    /// The team's cache, in place of project.toml's: a folder, or `s3://BUCKET/PREFIX`.
    pub cache: Option<String>,
    /// Adds nothing to the team's cache.
    pub cache_read_only: bool,
}

/// What a [`Watch`](super::Watch) reports. Paths are those that the game asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The first round is done, and a game may start.
    Ready,
    /// A converted file has new content, or is good again.
    Converted(AssetPath),
    /// A converted file has gone with its source.
    Removed(AssetPath),
    /// A source could not be used. Its last good form stays.
    #[non_exhaustive]
    Failed {
        /// The file that was not renewed.
        path: AssetPath,
        /// The source and the cause.
        diagnostic: Box<Diagnostic>,
    },
    /// Something was lost or guessed. The text names the file.
    Warning(String),
}

impl Event {
    pub(super) fn failed(path: AssetPath, diagnostic: Diagnostic) -> Self {
        let diagnostic = diagnostic.into();
        Self::Failed { path, diagnostic }
    }
}
