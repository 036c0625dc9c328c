//! The model formats. A reader fills a [`Scene`] with what the file says, and nothing more.

mod assemble;
mod bvh;
mod dae;
mod external;
mod gltf;
mod material;
mod obj;
mod ply;
mod polygon;
mod revisions;
mod sharing;
mod stl;
mod ufbx;
mod usd;
mod words;

use rpak_archive::AssetPath;

use crate::formats::ModelFormat;
use crate::inputs::Inputs;
use crate::revision::Revision;
use crate::scene::Scene;
use crate::warning::Warnings;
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

/// The reader for `path`, and the revision of the converter that it starts.
pub(crate) fn converter_for(path: &AssetPath) -> Option<(Reader, &'static Revision)> {
    Some(match ModelFormat::of(path)? {
        ModelFormat::Assimp => (external::ASSIMP, &revisions::ASSIMP),
        ModelFormat::Blender => (external::BLENDER, &revisions::BLENDER),
        ModelFormat::Bvh => (Reader::Scene(bvh::read), &revisions::BVH),
        ModelFormat::Dae => (Reader::Scene(dae::read), &revisions::DAE),
        ModelFormat::Fbx => (Reader::Scene(ufbx::read_fbx), &revisions::FBX),
        ModelFormat::Gltf => (Reader::Gltf(gltf::read), &revisions::GLTF),
        ModelFormat::Obj => (Reader::Scene(obj::read), &revisions::OBJ),
        ModelFormat::Ply => (Reader::Scene(ply::read), &revisions::PLY),
        ModelFormat::Stl => (Reader::Scene(stl::read), &revisions::STL),
        ModelFormat::Usd => (Reader::Scene(usd::read), &revisions::USD),
    })
}
