//! The results of an export.

use std::path::PathBuf;

use rpak_pipeline::Diagnostic;

/// What [`export`](crate::export()) wrote.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Exported {
    /// The files and folders that were written.
    pub outputs: Vec<PathBuf>,
    /// What the first of them holds, in the order of the paths.
    pub files: Vec<ExportedFile>,
    /// The files of an earlier export that it took out of the folder.
    pub removed: Vec<String>,
    /// The size of the pack in them, or 0 if they have none.
    pub pack_bytes: u64,
    /// What a player downloads, for the web.
    pub download: Option<Download>,
    /// The size of the assets, if they ship loose because the game has no plugin.
    pub loose_asset_bytes: Option<u64>,
    /// How many of the runtime's files were left out, because the pack has them or they are not meant to ship.
    pub loose_files: u64,
    /// The warnings of the checks and the build, and the store limits that were passed.
    pub warnings: Vec<Diagnostic>,
    /// From [`ship`](crate::ship), a line for each change that would save over a tenth of a web game's download,
    /// or let a desktop game run on more machines.
    pub advice: Vec<String>,
    /// The oldest glibc that a Linux game starts on, such as `2.28`, if it needs one.
    pub glibc: Option<String>,
    /// The itch.io project and channel that it was uploaded to.
    pub uploaded: Option<String>,
}

/// One file in the folder or the archive that an export wrote.
#[derive(Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ExportedFile {
    /// Its path there.
    pub path: String,
    /// Its size, before an archive compresses it.
    pub bytes: u64,
}

/// What a player of a web game downloads, in bytes, from a host that compresses nothing.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Download {
    /// The WebAssembly and its scripts.
    pub code: u64,
    /// The pack, or the loose assets.
    pub assets: u64,
    /// The page, the code that the game starts on, and the assets that a recorded play read.
    pub first_screen: u64,
}
