//! The revision of each converter: a reader, with the passes and the writer that follow it.

use std::any::TypeId;

use crate::revision::{GLTF_LIBRARIES, IMAGE_LIBRARIES, Library, MATH_LIBRARIES, Revision};

/// The libraries of the passes, and those that several readers share.
const MESH_LIBRARIES: &[Library] = &[
    TypeId::of::<bevy_mikktspace::TangentSpace>,
    TypeId::of::<earcut::Earcut<f64>>,
    TypeId::of::<fast_float2::Error>,
    TypeId::of::<meshopt::Error>,
];

/// The libraries that every converter has, then a reader's `own`.
const fn with_shared(own: &'static [Library]) -> [&'static [Library]; 5] {
    [
        GLTF_LIBRARIES,
        IMAGE_LIBRARIES,
        MATH_LIBRARIES,
        MESH_LIBRARIES,
        own,
    ]
}

/// Raise its number whenever its results change. It runs in a worker, which a unit test cannot start.
pub(super) const ASSIMP: Revision = Revision {
    name: "assimp",
    number: 4,
    golden: "",
    libraries: &with_shared(&[
        #[cfg(feature = "assimp")]
        TypeId::of::<asset_importer::material::TextureType>,
    ]),
};

/// Raise its number whenever its scripts give other results. Blender's own version is in the key too.
pub(super) const BLENDER: Revision = Revision {
    name: "blender",
    number: 3,
    golden: "",
    libraries: &with_shared(&[]),
};

pub(super) const BVH: Revision = Revision {
    name: "bvh",
    number: 2,
    golden: "447a23c0054d91dc",
    libraries: &with_shared(&[]),
};

pub(super) const DAE: Revision = Revision {
    name: "dae",
    number: 4,
    golden: "e11cbeeafb2ea348",
    libraries: &with_shared(&[
        TypeId::of::<flate2::Crc>,
        TypeId::of::<roxmltree::Error>,
        TypeId::of::<zip::result::ZipError>,
    ]),
};

pub(super) const FBX: Revision = Revision {
    name: "fbx",
    number: 5,
    golden: "b7b21873b5bd24bb",
    libraries: &with_shared(&[TypeId::of::<ufbx::ErrorType>]),
};

pub(super) const GLTF: Revision = Revision {
    name: "gltf",
    number: 6,
    golden: "52344c6795f2ffc0",
    libraries: &with_shared(&[
        TypeId::of::<draco_core::DataType>,
        TypeId::of::<optimesh::vertexcodec::DecodeError>,
    ]),
};

pub(super) const OBJ: Revision = Revision {
    name: "obj",
    number: 4,
    golden: "a4c6dd1e52601c06",
    libraries: &with_shared(&[]),
};

pub(super) const PLY: Revision = Revision {
    name: "ply",
    number: 4,
    golden: "c00b26b80c988840",
    libraries: &with_shared(&[]),
};

pub(super) const STL: Revision = Revision {
    name: "stl",
    number: 3,
    golden: "e852cbc905a1c1e3",
    libraries: &with_shared(&[]),
};

pub(super) const USD: Revision = Revision {
    name: "usd",
    number: 4,
    golden: "20ee9b8efb5aefec",
    libraries: &with_shared(&[
        TypeId::of::<openusd::sdf::Value>,
        TypeId::of::<zip::result::ZipError>,
    ]),
};

// Libraries written in C round differently on other systems, which have keys of their own.
#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use crate::read::converter_for;
    use crate::{Importer, Settings, extensions};

    #[test]
    fn a_converter_whose_results_change_gets_a_new_key() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/models");
        let all_passes = r#"{"scale": 2, "flip_uvs": true, "normals": "smooth", "lods": [0.5],
            "passes": {"tangents": true, "weld": true}}"#;
        let settings = [
            Settings::default(),
            serde_json::from_str(all_passes).unwrap(),
        ];
        let mut extensions = Vec::from_iter(extensions());
        extensions.sort_unstable();

        let mut converters = BTreeMap::new();
        for name in extensions.iter().map(|it| format!("buoy.{it}")) {
            let (_, revision) = converter_for(&name.parse().unwrap()).unwrap();
            if revision.golden.is_empty() {
                continue;
            }
            let (_, results) = converters
                .entry(revision.name)
                .or_insert((revision, Vec::new()));
            for settings in &settings {
                results.push(
                    Importer::new()
                        .convert(&folder.join(&name), settings)
                        .unwrap(),
                );
            }
        }
        let mismatches = converters
            .values()
            .filter_map(|(revision, results)| revision.golden_mismatch(results));
        let mismatches = Vec::from_iter(mismatches);
        assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    }
}
