//! The fix-ups for Bevy, which rewrite what it would refuse or misread. Every model passes them,
//! authored or converted.
//!
//! Items keep their indices, and new ones go last, so Bevy's labels stay. A fix-up with nothing to
//! do leaves the document untouched.

mod accessors;
mod draco;
mod extensions;
mod instances;
mod joints;
pub(super) mod limits;
mod materials;
mod meshopt;
mod nodes;
mod pointers;
mod store;
mod topology;
pub(super) mod twins;
mod unskinned;
mod weights;

use serde_json::Value;

use super::document::{Gltf, list};
use crate::ErrorKind;
use crate::conversion::Conversion;
use crate::warning::Warnings;

/// Runs every fix-up, in order. `will_flip_uvs` says that the caller turns the UVs over afterwards.
pub(super) fn apply(
    document: &mut Gltf<'_>,
    will_flip_uvs: bool,
    conversion: &mut Conversion<'_>,
) -> Result<(), ErrorKind> {
    meshopt::decode(document)?;
    draco::decode(document)?;
    if !is_compressed(document) {
        pointers::resolve(document, &mut conversion.warnings)?;
        accessors::convert(document)?;
        topology::unroll(document, &mut conversion.warnings)?;
        weights::keep_four(document, &mut conversion.warnings)?;
        unskinned::copy_meshes(&mut document.json);
        joints::split_skins(document)?;
        instances::expand(document, &mut conversion.warnings)?;
        nodes::fill_empty_scenes(&mut document.json);
    }
    twins::rename(&mut document.json, &mut conversion.warnings);
    materials::images::adopt(&mut document.json);
    materials::gloss::convert(document, conversion)?;
    materials::images::convert_embedded(document, conversion)?;
    materials::transforms::bake(document, will_flip_uvs, &mut conversion.warnings)?;
    extensions::relax(&mut document.json, &mut conversion.warnings);
    Ok(())
}

/// Runs those that a file needs if only its clips are wanted.
pub(super) fn make_clips_readable(
    document: &mut Gltf<'_>,
    warnings: &mut Warnings,
) -> Result<(), ErrorKind> {
    meshopt::decode(document)?;
    pointers::resolve(document, warnings)
}

/// Whether a compression that rpak does not know hides the data, which only looks absent.
fn is_compressed(document: &Gltf<'_>) -> bool {
    let required = list(&document.json["extensionsRequired"]).iter();
    required
        .filter_map(Value::as_str)
        .any(|name| name.contains("compression"))
        || document.buffers.iter().any(|data| data.bytes.is_none())
}

/// Each primitive that has attributes, with its mesh and its position there.
fn primitives(json: &Value) -> impl Iterator<Item = (usize, usize, &Value)> {
    let meshes = list(&json["meshes"]).iter().enumerate();
    let all = meshes.flat_map(|(mesh, entry)| {
        let parts = list(&entry["primitives"]).iter().enumerate();
        parts.map(move |(part, primitive)| (mesh, part, primitive))
    });
    all.filter(|(.., primitive)| primitive["attributes"].is_object())
}

/// A copy of each of the [`primitives`] that `is_wanted`, for a fix-up that changes the document as it goes.
fn copies(json: &Value, is_wanted: impl Fn(&Value) -> bool) -> Vec<(usize, usize, Value)> {
    let wanted = primitives(json).filter(|(.., primitive)| is_wanted(primitive));
    Vec::from_iter(wanted.map(|(mesh, part, primitive)| (mesh, part, primitive.clone())))
}

/// How a warning names a mesh.
fn mesh_name(json: &Value, mesh: usize) -> String {
    match json["meshes"][mesh]["name"].as_str() {
        Some(name) => format!("mesh {name:?}"),
        None => format!("mesh {mesh}"),
    }
}
