//! The one table of what an extension means.

use std::collections::HashMap;
use std::sync::LazyLock;

use rpak_archive::AssetPath;

use crate::Kind;

/// A file whose extension is not here is a [`Kind::Other`] and a [`Role::Asset`].
#[rustfmt::skip]
const TABLE: &[(Kind, Role, &str)] = &[
    (Kind::Model, Role::Asset, "glb gltf md5anim"),
    (Kind::Model, Role::ModelSource, "abc blend bvh dae fbx obj ply stl usd usda usdc usdz zae"),
    (Kind::Model, Role::ModelSource, "3ds 3mf ac3d amf b3d dxf iqm lwo lxo md2 md3 md5mesh ms3d off smd x x3d"),
    (Kind::Texture, Role::Asset, "png jpg jpeg tga bmp tif tiff gif webp dds ktx ktx2 basis hdr exr qoi"),
    (Kind::Material, Role::Asset, "mat material mtlx"),
    (Kind::Material, Role::ModelInput, "mtl"),
    (Kind::Scene, Role::Asset, "ron scn scene bsn"),
    (Kind::Audio, Role::Asset, "wav ogg oga opus mp3 flac aac m4a aif aiff"),
    (Kind::Video, Role::Asset, "mp4 m4v webm ogv mov mkv avi"),
    (Kind::Script, Role::Asset, "lua luau rhai js ts py wren blueprint"),
    (Kind::Shader, Role::Asset, "wgsl wesl glsl hlsl vert frag comp spv metal"),
    (Kind::Font, Role::Asset, "ttf otf ttc woff woff2 fnt"),
    (Kind::Other, Role::WorkingFile, "psd kra xcf spp ma mb max"),
];

/// What a build does with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// It ships under its own path.
    Asset,
    /// It is a model that is converted, and ships as a GLB. Some formats need Blender or Assimp.
    ModelSource,
    /// It is read when a model is converted.
    ModelInput,
    /// It is an artist's own document, which ships only if the project asks for it.
    WorkingFile,
}

/// Every known extension, in lower case and without the dot, with its meaning.
pub fn extensions() -> impl Iterator<Item = (&'static str, Kind, Role)> {
    TABLE
        .iter()
        .flat_map(|&(kind, role, names)| names.split(' ').map(move |name| (name, kind, role)))
}

fn meaning(path: &AssetPath) -> (Kind, Role) {
    static BY_NAME: LazyLock<HashMap<&str, (Kind, Role)>> = LazyLock::new(|| {
        extensions()
            .map(|(name, kind, role)| (name, (kind, role)))
            .collect()
    });
    let name = path.extension().unwrap_or_default().to_ascii_lowercase();
    BY_NAME
        .get(name.as_str())
        .copied()
        .unwrap_or((Kind::Other, Role::Asset))
}

impl Kind {
    /// The kind that the extension of `path` names, in any letter case.
    pub fn of(path: &AssetPath) -> Self {
        meaning(path).0
    }
}

impl Role {
    /// The role that the extension of `path` names, in any letter case.
    pub fn of(path: &AssetPath) -> Self {
        meaning(path).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_extension_has_one_meaning_in_any_letter_case() {
        for (name, kind, role) in extensions() {
            let path = AssetPath::new(&format!("a.{}", name.to_uppercase())).unwrap();
            assert_eq!(meaning(&path), (kind, role), "{name}");
        }
    }
}
