//! glTF and GLB. The document is edited in place and nothing that an extension may refer to is
//! renumbered, so every extension and extra stays right, known or not.
//! A file that needs no edit ships byte for byte.

pub mod accessor;
pub mod document;
mod geometry;
mod images;
mod mend;
mod prune;
mod roots;
pub mod usage;

use std::mem::take;

use rpak_archive::AssetPath;
use serde_json::{Value, json};

use crate::conversion::{Conversion, Job};
use crate::scene::{Mesh, Scene, space};
use crate::textures::{self, Placed};
use crate::warning::{WarningKind, Warnings};
use crate::write::buffer::Buffer;
use crate::write::{self, put};
use crate::{ErrorKind, Output, formats};
use document::{Document, index, list};

pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// The members of a primitive that a pass may change.
const REWRITTEN: [&str; 5] = ["attributes", "indices", "material", "mode", "targets"];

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
    } = *conversion.job;
    let mut document = Document::parse(&file, conversion.inputs)?;
    let as_authored = document.json.clone();
    if settings.mend {
        mend::apply(&mut document, settings.flip_uvs, conversion)?;
    }
    let is_mended = document.json != as_authored;
    let mut scene = geometry::read(&document)?;
    scene.check().map_err(ErrorKind::Malformed)?;
    mend::limits::warn(&document.json, &mut conversion.warnings);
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
                "passes and UV flips skip its compressed meshes; export it uncompressed",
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
    let draft = Draft {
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
    let edited = draft.emit(
        &mut scene,
        &path,
        Some(&file)
            .filter(|_| keeps_path && !is_mended)
            .map(Vec::as_slice),
        conversion,
    )?;
    let as_it_is = edited.is_none();
    conversion.models.push(Output {
        path,
        bytes: edited.unwrap_or_default(),
    });
    for (suffix, mut scene) in derived {
        let path = conversion.glb_path(&suffix)?;
        let bytes = draft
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
    let mut document = Document::parse(&glb, conversion.inputs)?;
    let as_written = document.json.clone();
    // The UVs were flipped before they were written.
    mend::apply(&mut document, false, conversion)?;
    mend::limits::warn(&document.json, &mut conversion.warnings);
    if document.json == as_written {
        return Ok(glb);
    }
    let mut json = document.json.clone();
    prune::live_data(&document, &mut json)?.into_whole_glb(json)
}

/// Asks the parser that Bevy uses, which refuses a whole file for one value of the wrong type.
fn warn_of_wrong_types(json: &Value, warnings: &mut Warnings) {
    if let Err(cause) = <gltf_json::Root as serde::Deserialize>::deserialize(json) {
        let text = format!("Bevy cannot read its JSON ({cause}); export the model again");
        warnings.add(WarningKind::EngineLimit, text);
    }
}

/// What all outputs of one document share.
struct Draft<'a> {
    document: &'a Document<'a>,
    /// The meshes before the passes ran.
    original: &'a [Mesh],
    images: &'a [(usize, Placed)],
}

impl Draft<'_> {
    /// The file `path` with the meshes of `scene`, or nothing if the `source` file will do.
    fn emit(
        &self,
        scene: &mut Scene,
        path: &AssetPath,
        source: Option<&[u8]>,
        conversion: &mut Conversion<'_>,
    ) -> Result<Option<Vec<u8>>, ErrorKind> {
        let changed = self.changed_primitives(scene)?;
        let binary = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("glb"));
        let sound = |file: &[u8]| {
            if binary {
                file.starts_with(b"glTF")
            } else {
                file.trim_ascii_start().starts_with(b"{")
            }
        };
        let mut json = self.document.json.clone();
        roots::transform(&mut json, conversion.job.settings);

        let mut buffer = Buffer::default();
        buffer.views = list(&json["bufferViews"]).to_vec();
        buffer.accessors = list(&json["accessors"]).to_vec();
        let mut linked = true;
        for (at, data) in self.document.buffers.iter().enumerate() {
            let entry = &mut json["buffers"][at];
            let external = entry["uri"]
                .as_str()
                .map_or(!binary, |uri| !uri.starts_with("data:"));
            match (&data.asset, &data.bytes) {
                (Some(asset), _) => link(entry, path, asset),
                (None, Some(_)) if external && binary => linked = false,
                (None, Some(bytes)) if external => entry["uri"] = document::data_uri(bytes).into(),
                _ => {}
            }
        }
        for (at, placed) in self.images {
            match placed {
                Placed::Shipped(asset, format) => {
                    let image = &mut json["images"][*at];
                    link(image, path, asset);
                    if let Some(mime) = image.get_mut("mimeType") {
                        *mime = format.mime.into();
                    }
                }
                Placed::Embedded(_) => linked = false,
            }
        }
        let untouched =
            source.is_some_and(sound) && linked && changed.is_empty() && json == self.document.json;
        let replaces_data = !changed.is_empty() || self.document.has_new_data();
        let prunes = replaces_data && prune::is_safe(self.document);
        if untouched || !(binary || prunes) {
            let assets = self
                .document
                .buffers
                .iter()
                .filter_map(|data| data.asset.clone());
            assets.for_each(|asset| conversion.inputs.refer_to(asset));
        }
        if untouched {
            return Ok(None);
        }

        for &(mesh, part) in &changed {
            if let Some(entry) = json["meshes"][mesh]["primitives"][part].as_object_mut() {
                entry.retain(|key, _| !REWRITTEN.contains(&key.as_str()));
            }
        }
        let mut buffers = if prunes {
            buffer = prune::live_data(self.document, &mut json)?;
            Vec::new()
        } else if binary {
            self.merge_buffers(&mut buffer)?
        } else {
            list(&json["buffers"]).to_vec()
        };
        buffer.index = if binary { 0 } else { buffers.len() };
        for (mesh, part) in changed {
            let written = write::mesh::primitive(&scene.meshes[mesh].primitives[part], &mut buffer);
            let entry = &mut json["meshes"][mesh]["primitives"][part];
            for key in REWRITTEN {
                put(entry, key, written[key].clone());
            }
        }
        for (at, placed) in self.images {
            if let (Placed::Embedded(encoded), Some(image)) =
                (placed, json["images"][*at].as_object_mut())
            {
                image.remove("uri");
                image.insert(
                    "bufferView".into(),
                    buffer.view(encoded.bytes.as_slice().into(), None).into(),
                );
                image.insert("mimeType".into(), encoded.format.mime.into());
            }
        }
        if buffer.len() > 0 {
            let mut entry = json!({"byteLength": buffer.len()});
            if binary {
                for key in ["name", "extras", "extensions"].into_iter().filter(|_| {
                    self.document
                        .buffers
                        .first()
                        .is_some_and(|data| data.bytes.is_some())
                }) {
                    put(
                        &mut entry,
                        key,
                        self.document.json["buffers"][0][key].clone(),
                    );
                }
            } else {
                let mut bytes = Vec::new();
                buffer.copy_to(&mut bytes);
                entry["uri"] = document::data_uri(&bytes).into();
            }
            buffers.insert(buffer.index, entry);
        }
        put(&mut json, "buffers", buffers);
        put(&mut json, "bufferViews", take(&mut buffer.views));
        put(&mut json, "accessors", take(&mut buffer.accessors));
        Ok(Some(if binary {
            buffer.into_glb(&json)?
        } else {
            json.to_string().into_bytes()
        }))
    }

    /// The mesh and position of each primitive that the passes changed, made ready to write.
    fn changed_primitives(&self, scene: &mut Scene) -> Result<Vec<(usize, usize)>, ErrorKind> {
        let shape = |meshes: &[Mesh]| {
            meshes
                .iter()
                .map(|mesh| mesh.primitives.len())
                .collect::<Vec<_>>()
        };
        if shape(&scene.meshes) != shape(self.original) {
            return Err(ErrorKind::Setting("a pass added or removed a primitive, which a glTF's extensions may refer to; switch it off for this model".into()));
        }
        let mut changed = Vec::new();
        for (at, (mesh, original)) in scene.meshes.iter_mut().zip(self.original).enumerate() {
            for (part, (now, before)) in mesh
                .primitives
                .iter_mut()
                .zip(&original.primitives)
                .enumerate()
            {
                if now != before && !now.indices.is_empty() {
                    write::conform::primitive(now);
                    changed.push((at, part));
                }
            }
        }
        Ok(changed)
    }

    /// Moves all data into `merged`, the first buffer, and returns those that have none to move.
    fn merge_buffers<'b>(&'b self, merged: &mut Buffer<'b>) -> Result<Vec<Value>, ErrorKind> {
        let mut others = Vec::new();
        let mut places = Vec::new();
        for (data, entry) in self
            .document
            .buffers
            .iter()
            .zip(list(&self.document.json["buffers"]))
        {
            places.push(match &data.bytes {
                Some(bytes) => (0, merged.append(bytes.as_ref().into())),
                None => {
                    others.push(entry.clone());
                    (others.len(), 0)
                }
            });
        }
        let rebase = |range: &mut Value| {
            let &(buffer, start) = places.get(index(&range["buffer"])?)?;
            let offset = index(&range["byteOffset"])
                .unwrap_or(0)
                .checked_add(start)?;
            range["buffer"] = buffer.into();
            put(range, "byteOffset", (start > 0).then_some(offset));
            Some(())
        };
        let rebased = merged.views.iter_mut().try_for_each(|view| {
            rebase(view)?;
            MESHOPT.iter().try_for_each(|name| {
                view.pointer_mut(&format!("/extensions/{name}"))
                    .map_or(Some(()), rebase)
            })
        });
        rebased
            .map(|()| others)
            .ok_or_else(|| ErrorKind::malformed("a buffer view is out of range"))
    }
}

/// Points `entry` at `asset`, unless its URI already does.
fn link(entry: &mut Value, from: &AssetPath, asset: &AssetPath) {
    let uri = textures::uri(from, asset);
    let meant = |uri: &str| document::spellings(uri.trim_start_matches("./")).swap_remove(0);
    if entry["uri"]
        .as_str()
        .is_none_or(|written| meant(written) != meant(&uri))
    {
        entry["uri"] = uri.into();
    }
}
