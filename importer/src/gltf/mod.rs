//! The glTF document and its fix-ups.
//!
//! An authored document is edited in place and nothing that an extension may refer to is
//! renumbered, so every extension and extra stays right, known or not.
//! A file that needs no edit ships byte for byte.

pub mod accessor;
pub(crate) mod clips;
pub mod document;
mod fixups;
mod geometry;
mod images;
mod look;
mod prune;
mod rewrite;
mod roots;
mod tree;
pub mod usage;

use rpak_archive::Message;
use serde_json::Value;

use crate::conversion::{Conversion, Job};
use crate::scene::{Scene, space};
use crate::warning::{WarningKind, Warnings};
use crate::{ErrorKind, Output, formats};
use document::Gltf;
use rewrite::Rewriter;

/// Checks the glTF or GLB `file`, applies the settings and the `selected` passes, and adds the outputs.
pub(crate) fn repack(
    file: Vec<u8>,
    selected: &[usize],
    conversion: &mut Conversion<'_>,
) -> Result<(), ErrorKind> {
    let Job {
        source,
        settings,
        passes,
        ..
    } = *conversion.job;
    let mut document = Gltf::parse(&file, conversion.inputs)?;
    let as_authored = document.json.clone();
    if settings.mend {
        fixups::apply(&mut document, settings.flip_uvs, conversion)?;
    }
    look::apply(&mut document.json, settings);
    let is_fixed = document.json != as_authored;
    let mut scene = geometry::read(&document)?;
    scene.check().map_err(ErrorKind::Malformed)?;
    fixups::limits::warn(&document.json, &mut conversion.warnings);
    warn_of_wrong_types(&document.json, &mut conversion.warnings);

    let mut original = Vec::new();
    let mut derived = Vec::new();
    if settings.flip_uvs || !selected.is_empty() {
        if scene
            .primitives_mut()
            .any(|primitive| primitive.positions.is_empty())
        {
            conversion.warnings.add(
                WarningKind::NotApplied,
                Message::new(
                    "passes and UV flips skip its compressed meshes",
                    "export it uncompressed",
                ),
            );
        }
        original.clone_from(&scene.meshes);
        if settings.flip_uvs {
            space::flip_uvs(&mut scene);
        }
        derived = passes.run(selected, &mut scene, settings, &mut conversion.warnings)?;
    } else {
        scene = Scene::default();
    }

    let images = images::place_all(&document, conversion)?;
    let rewriter = Rewriter {
        document: &document,
        original: &original,
        images: &images,
    };
    let keeps_path = conversion.inputs.is_in_project() && formats::is_authored(source);
    let path = if keeps_path {
        source.clone()
    } else {
        conversion.glb_path("")?
    };
    let first = conversion.models.len();
    let reusable = (keeps_path && !is_fixed).then_some(file.as_slice());
    let edited = rewriter.emit(&mut scene, &path, reusable, conversion)?;
    let as_it_is = edited.is_none();
    let bytes = edited.unwrap_or_default();
    conversion.models.push(Output { path, bytes });
    for (suffix, mut scene) in derived {
        let path = conversion.glb_path(&suffix)?;
        let bytes = rewriter
            .emit(&mut scene, &path, None, conversion)?
            .unwrap_or_default();
        conversion.models.push(Output { path, bytes });
    }
    if as_it_is {
        conversion.models[first].bytes = file;
    }
    Ok(())
}

/// Passes a GLB from rpak's own writer through the fix-ups. It keeps its bytes if it needs none.
pub(crate) fn fix_converted(
    glb: Vec<u8>,
    conversion: &mut Conversion<'_>,
) -> Result<Vec<u8>, ErrorKind> {
    let mut document = Gltf::parse(&glb, conversion.inputs)?;
    let as_written = document.json.clone();
    // The UVs were flipped before they were written.
    fixups::apply(&mut document, false, conversion)?;
    look::apply(&mut document.json, conversion.job.settings);
    fixups::limits::warn(&document.json, &mut conversion.warnings);
    if document.json == as_written {
        return Ok(glb);
    }
    let mut json = document.json.clone();
    prune::live_data(&document, &mut json)?.into_whole_glb(json)
}

/// Asks the parser that Bevy uses, which refuses a whole file for one value of the wrong type.
fn warn_of_wrong_types(json: &Value, warnings: &mut Warnings) {
    if let Err(cause) = <gltf_json::Root as serde::Deserialize>::deserialize(json) {
        let text = Message::new(
            format!("Bevy cannot read its JSON ({cause})"),
            "export the model again",
        );
        warnings.add(WarningKind::EngineLimit, text);
    }
}
