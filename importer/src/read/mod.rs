//! The model formats. A reader fills a [`Scene`] with what the file says, and nothing more.

mod bvh;
mod dae;
mod external;
mod obj;
mod pictures;
mod ply;
mod polygon;
mod stl;
mod ufbx;
mod usd;
mod words;

use rpak_archive::AssetPath;

use crate::error::Warnings;
use crate::inputs::Inputs;
use crate::scene::Scene;
use crate::{ErrorKind, Settings};

pub use external::enable_worker;
pub(crate) use external::program_version;

/// What a reader works with, besides the model's bytes.
pub(crate) struct Context<'a> {
    /// The only way to any other file.
    pub(crate) inputs: &'a mut Inputs,
    pub(crate) settings: &'a Settings,
    pub(crate) warnings: &'a mut Warnings,
}

/// A reader owns the bytes, so that it can free them once they are parsed.
type Read<T> = fn(Vec<u8>, &mut Context<'_>) -> Result<T, ErrorKind>;

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// The format is decoded into a scene.
    Scene(Read<Scene>),
    /// The format is, or is turned into, glTF or GLB bytes, whose document is kept.
    Gltf(Read<Vec<u8>>),
}

const FORMATS: &[(&str, Reader)] = &[
    ("abc", external::BLENDER),
    ("blend", external::BLENDER),
    ("bvh", Reader::Scene(bvh::read)),
    ("dae", Reader::Scene(dae::read)),
    ("fbx", Reader::Scene(ufbx::read_fbx)),
    ("glb", Reader::Gltf(|bytes, _| Ok(bytes))),
    ("gltf", Reader::Gltf(|bytes, _| Ok(bytes))),
    ("obj", Reader::Scene(obj::read)),
    ("ply", Reader::Scene(ply::read)),
    ("stl", Reader::Scene(stl::read)),
    ("usd", Reader::Scene(usd::read)),
    ("usda", Reader::Scene(usd::read)),
    ("usdc", Reader::Scene(usd::read)),
    ("usdz", Reader::Scene(usd::read)),
];

pub(crate) fn reader_for(path: &AssetPath) -> Option<Reader> {
    let extension = path.extension()?;
    let is = |name: &str| name.eq_ignore_ascii_case(extension);
    let format = FORMATS.iter().find(|(name, _)| is(name));
    let long_tail = external::ASSIMP_EXTENSIONS.iter().any(|name| is(name));
    format.map_or(long_tail.then_some(external::ASSIMP), |format| {
        Some(format.1)
    })
}

/// The extensions of the model formats, in lower case and without the dot. Assimp's are among
/// them only with the `assimp` feature.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    let long_tail = external::ASSIMP_EXTENSIONS.iter().copied();
    let names = FORMATS.iter().map(|(name, _)| *name);
    names.chain(long_tail.filter(|_| cfg!(feature = "assimp")))
}

/// Whether `path` has one of the [`extensions`], in any letter case.
pub fn is_model(path: &AssetPath) -> bool {
    path.extension()
        .is_some_and(|own| extensions().any(|name| name.eq_ignore_ascii_case(own)))
}

/// The path that `source` ships under: `hero.fbx` becomes `hero.glb`. A glTF or GLB, and a file
/// that is no model, keep their path.
pub fn shipped_path(source: &AssetPath) -> AssetPath {
    if is_model(source) && !is_authored(source) {
        // Only a path at the length limit can fail, and no file system holds one.
        with_ending(source, ".glb").unwrap_or_else(|| source.clone())
    } else {
        source.clone()
    }
}

pub(crate) fn is_authored(path: &AssetPath) -> bool {
    path.extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("glb") || e.eq_ignore_ascii_case("gltf"))
}

/// `path` with `ending` in place of its dot and extension.
pub(crate) fn with_ending(path: &AssetPath, ending: &str) -> Option<AssetPath> {
    let (stem, _) = path.as_str().rsplit_once('.')?;
    AssetPath::new(&[stem, ending].concat()).ok()
}

/// Refuses what people end up with in place of the file they meant.
pub(crate) fn refuse_stand_in(bytes: &[u8]) -> Result<(), ErrorKind> {
    let (head, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(256)]);
    let head = head.trim_start().to_ascii_lowercase();
    if head.is_empty() && bytes.len() <= 256 {
        Err(ErrorKind::Empty)
    } else if head.starts_with("version https://git-lfs") {
        Err(ErrorKind::LfsPointer)
    } else if head.starts_with("<!doctype html") || head.starts_with("<html") {
        Err(ErrorKind::WebPage)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rpak_registry::{Kind, Role};

    use super::{FORMATS, external};

    #[test]
    fn the_readers_agree_with_the_table_of_extensions() {
        let own = FORMATS.iter().map(|format| format.0);
        let read = own.chain(external::ASSIMP_EXTENSIONS.iter().copied());
        let sources = rpak_registry::extensions()
            .filter(|&(_, kind, role)| kind == Kind::Model && role == Role::ModelSource)
            .map(|(name, ..)| name);
        assert_eq!(
            BTreeSet::from_iter(read),
            BTreeSet::from_iter(sources.chain(["glb", "gltf"]))
        );
    }
}
