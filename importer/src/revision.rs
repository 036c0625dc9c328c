//! What identifies the code of a converter or a cook in the cache's keys.
//!
//! No lock file can tell the versions of the libraries: `cargo install` ignores it, and a game that
//! builds rpak has its own. The `TypeId` of any type of a library can. Cargo derives a crate's
//! identity from its version and features, those of all its dependencies, the profile and the compiler.

use std::any::{Any, TypeId};

/// Gives the identity of a library, by way of one of its types.
pub type Library = fn() -> TypeId;

/// The libraries that decode, scale and encode images.
pub const IMAGE_LIBRARIES: &[Library] = &[
    || Any::type_id(&bcdec_rs::bc1),
    TypeId::of::<basisu::Error>,
    TypeId::of::<gamut_avif::ChromaFormat>,
    TypeId::of::<image::ImageError>,
    TypeId::of::<png::BitDepth>,
    TypeId::of::<rusty_av1d::Rav1dError>,
    TypeId::of::<tiff::tags::Tag>,
    TypeId::of::<zune_jpeg::errors::DecodeErrors>,
];

/// The libraries that do arithmetic on vectors and colours.
pub const MATH_LIBRARIES: &[Library] = &[TypeId::of::<glam::Vec3>, TypeId::of::<libm::Libm<f32>>];

/// The libraries that read and write the text of a glTF.
pub const GLTF_LIBRARIES: &[Library] = &[
    TypeId::of::<base64::DecodeError>,
    TypeId::of::<encoding_rs::Encoding>,
    TypeId::of::<percent_encoding::AsciiSet>,
    TypeId::of::<serde_json::Value>,
];

/// One state of a converter or a cook. All of it is in the key of each result.
#[derive(Clone, Copy)]
pub struct Revision {
    pub name: &'static str,
    /// Raise it for a change of the results that `golden` does not show.
    pub number: u32,
    /// The digest of the results for the samples in its test. That test passes again only once this is
    /// updated, which changes the key. It is empty if the results are an outside program's.
    pub golden: &'static str,
    /// The libraries that shape the results, in groups.
    pub libraries: &'static [&'static [Library]],
}

impl Revision {
    pub fn identity(&self) -> String {
        let libraries = self.libraries.iter().copied().flatten();
        let libraries = Vec::from_iter(libraries.map(|library| library()));
        format!(
            "{} {} {} {libraries:?}",
            self.name, self.number, self.golden
        )
    }

    /// What to tell the developer, if `results` are not the golden ones.
    pub fn golden_mismatch(&self, results: &[crate::Converted]) -> Option<String> {
        let mut hasher = blake3::Hasher::new();
        for result in results {
            for output in &result.outputs {
                hasher.update(output.path.as_str().as_bytes());
                hasher.update(blake3::hash(&output.bytes).as_bytes());
            }
            hasher.update(&serde_json::to_vec(&result.warnings).unwrap_or_default());
        }
        let (name, digest) = (self.name, &hasher.finalize().to_hex()[..16]);
        (digest != self.golden).then(|| {
            format!(
                "the results of `{name}` changed; if they should, set its `golden` to {digest:?}"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_part_of_a_revision_is_in_its_identity() {
        let first = Revision {
            name: "a",
            number: 1,
            golden: "00",
            libraries: &[&[TypeId::of::<glam::Vec3>]],
        };
        let revisions = [
            first,
            Revision { name: "b", ..first },
            Revision { number: 2, ..first },
            Revision {
                golden: "01",
                ..first
            },
            Revision {
                libraries: &[&[TypeId::of::<png::BitDepth>]],
                ..first
            },
        ];
        let identities: HashSet<_> = revisions.iter().map(Revision::identity).collect();
        assert_eq!(identities.len(), revisions.len());
    }
}
