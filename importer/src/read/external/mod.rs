//! Formats that another process reads: Blender's, and Assimp's long tail.

#[cfg(feature = "assimp")]
mod assimp;
mod blender;
mod child;
pub(super) mod usd_trial;
mod worker;

use rpak_archive::AssetPath;

use super::Reader;
use crate::{ErrorKind, Settings};
pub use worker::enable_worker;

pub(super) const BLENDER: Reader = Reader::Gltf(blender::read);

#[cfg(feature = "assimp")]
pub(super) const ASSIMP: Reader = Reader::Scene(assimp::read);
#[cfg(not(feature = "assimp"))]
pub(super) const ASSIMP: Reader = Reader::Scene(|_, _| Err(ErrorKind::NoAssimp));

/// What identifies the outside program that converts `source`, for the cache key.
pub(crate) fn program_version(source: &AssetPath, settings: &Settings) -> Option<String> {
    let extension = source.extension()?.to_ascii_lowercase();
    matches!(extension.as_str(), "abc" | "blend").then(|| blender::identity(settings))?
}

/// The model's own file, which is all that has been read when a reader starts.
fn model_file(context: &super::Context<'_>) -> Result<std::path::PathBuf, ErrorKind> {
    let first = context.inputs.tried().into_iter().next();
    first.ok_or_else(|| ErrorKind::Io(std::io::ErrorKind::NotFound.into()))
}
