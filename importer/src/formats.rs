//! The model formats by their extensions, and the paths that models ship under.

use rpak_archive::AssetPath;

/// The formats that share a converter.
#[derive(Clone, Copy)]
pub(crate) enum ModelFormat {
    Assimp,
    Blender,
    Bvh,
    Dae,
    Fbx,
    Gltf,
    Obj,
    Ply,
    Stl,
    Usd,
}

const FORMATS: &[(&str, ModelFormat)] = &[
    ("abc", ModelFormat::Blender),
    ("blend", ModelFormat::Blender),
    ("bvh", ModelFormat::Bvh),
    ("dae", ModelFormat::Dae),
    ("fbx", ModelFormat::Fbx),
    ("glb", ModelFormat::Gltf),
    ("gltf", ModelFormat::Gltf),
    ("obj", ModelFormat::Obj),
    ("ply", ModelFormat::Ply),
    ("stl", ModelFormat::Stl),
    ("usd", ModelFormat::Usd),
    ("usda", ModelFormat::Usd),
    ("usdc", ModelFormat::Usd),
    ("usdz", ModelFormat::Usd),
    ("zae", ModelFormat::Dae),
];

/// Extensions that games also use for other things, such as `mesh`, `mdl` and `xml`, are left out.
/// `.cargo/assimp.cmake` lists the importers that read these.
const ASSIMP_EXTENSIONS: &[&str] = &[
    "3ds", "3mf", "ac3d", "amf", "b3d", "dxf", "iqm", "lwo", "lxo", "md2", "md3", "md5mesh",
    "ms3d", "off", "smd", "x", "x3d",
];

impl ModelFormat {
    pub(crate) fn of(path: &AssetPath) -> Option<Self> {
        if path.has_extension(ASSIMP_EXTENSIONS) {
            return Some(Self::Assimp);
        }
        let found = FORMATS.iter().find(|(name, _)| path.has_extension(&[name]));
        found.map(|&(_, format)| format)
    }
}

/// The extensions of the model formats, in lower case and without the dot. Assimp's are among
/// them only with the `assimp` feature.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    let long_tail = ASSIMP_EXTENSIONS.iter().copied();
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

/// Whether `path` is a glTF or a GLB.
pub fn is_authored(path: &AssetPath) -> bool {
    path.has_extension(&["glb", "gltf"])
}

/// `path` with `ending` in place of its dot and extension.
pub(crate) fn with_ending(path: &AssetPath, ending: &str) -> Option<AssetPath> {
    let (stem, _) = path.as_str().rsplit_once('.')?;
    AssetPath::new(&[stem, ending].concat()).ok()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rpak_registry::{Kind, Role};

    use super::{ASSIMP_EXTENSIONS, FORMATS};

    #[test]
    fn the_readers_agree_with_the_table_of_extensions() {
        let own = FORMATS.iter().map(|format| format.0);
        let read = own.chain(ASSIMP_EXTENSIONS.iter().copied());
        let sources = rpak_registry::extensions()
            .filter(|&(_, kind, role)| kind == Kind::Model && role == Role::ModelSource)
            .map(|(name, ..)| name);
        assert_eq!(
            BTreeSet::from_iter(read),
            BTreeSet::from_iter(sources.chain(["glb", "gltf"]))
        );
    }
}
