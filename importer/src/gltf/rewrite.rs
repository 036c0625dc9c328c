//! Writes an authored document again, with its changes.

use rpak_archive::{AssetPath, Message};
use serde_json::{Value, json};

use super::document::{Gltf, MESHOPT, OCTET_STREAM, data_uri, index, list, remove, spellings};
use super::{prune, roots};
use crate::ErrorKind;
use crate::conversion::Conversion;
use crate::scene::{Mesh, Scene};
use crate::write::buffer::Buffer;
use crate::write::textures::{self, PlacedImage};
use crate::write::{self, put};

/// The members of a primitive that a pass may change.
const REWRITTEN: [&str; 5] = ["attributes", "indices", "material", "mode", "targets"];

/// What all outputs of one document share.
pub(super) struct Rewriter<'a> {
    pub(super) document: &'a Gltf<'a>,
    /// The meshes before the passes ran.
    pub(super) original: &'a [Mesh],
    pub(super) images: &'a [(usize, PlacedImage)],
}

impl Rewriter<'_> {
    /// The file `path` with the meshes of `scene`, or nothing if the `source` file will do.
    pub(super) fn emit(
        &self,
        scene: &mut Scene,
        path: &AssetPath,
        source: Option<&[u8]>,
        conversion: &mut Conversion<'_>,
    ) -> Result<Option<Vec<u8>>, ErrorKind> {
        let document = self.document;
        let changed = self.changed_primitives(scene)?;
        let binary = path.has_extension(&["glb"]);
        let sound = |file: &[u8]| {
            if binary {
                rpak_archive::glb::is_glb(file)
            } else {
                file.trim_ascii_start().starts_with(b"{")
            }
        };
        let mut json = document.json.clone();
        roots::transform(&mut json, conversion.job.settings);

        let mut buffer = Buffer::adding_to(&json);
        let mut linked = true;
        for (at, data) in document.buffers.iter().enumerate() {
            let entry = &mut json["buffers"][at];
            let external = entry["uri"]
                .as_str()
                .map_or(!binary, |uri| !uri.starts_with("data:"));
            match (&data.asset, &data.bytes) {
                (Some(asset), _) => link(entry, path, asset),
                (None, Some(_)) if external && binary => linked = false,
                (None, Some(bytes)) if external => {
                    entry["uri"] = data_uri(OCTET_STREAM, bytes).into();
                }
                _ => {}
            }
        }
        for (at, placed) in self.images {
            match placed {
                PlacedImage::Shipped(asset, format) => {
                    let image = &mut json["images"][*at];
                    link(image, path, asset);
                    if let Some(mime) = image.get_mut("mimeType") {
                        *mime = format.mime.into();
                    }
                }
                PlacedImage::Embedded(_) => linked = false,
            }
        }
        let untouched =
            source.is_some_and(sound) && linked && changed.is_empty() && json == document.json;
        let replaces_data = !changed.is_empty() || document.has_new_data();
        let prunes = replaces_data && prune::is_safe(document);
        if untouched || !(binary || prunes) {
            let assets = document.buffers.iter().filter_map(|it| it.asset.clone());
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
            buffer = prune::live_data(document, &mut json)?;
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
            if let PlacedImage::Embedded(encoded) = placed {
                let image = &mut json["images"][*at];
                remove(image, "uri");
                image["bufferView"] = buffer.view(encoded.bytes.as_slice().into(), None).into();
                image["mimeType"] = encoded.format.mime.into();
            }
        }
        if !buffer.is_empty() {
            let mut entry = json!({"byteLength": buffer.len()});
            let first = document.buffers.first();
            if !binary {
                entry["uri"] = data_uri(OCTET_STREAM, &buffer.to_vec()).into();
            } else if first.is_some_and(|it| it.bytes.is_some()) {
                for key in ["name", "extras", "extensions"] {
                    put(&mut entry, key, document.json["buffers"][0][key].clone());
                }
            }
            buffers.insert(buffer.index, entry);
        }
        put(&mut json, "buffers", buffers);
        buffer.move_lists_to(&mut json);
        Ok(Some(if binary {
            buffer.into_glb(&json)?
        } else {
            json.to_string().into_bytes()
        }))
    }

    /// The mesh and position of each primitive that the passes changed, made ready to write.
    fn changed_primitives(&self, scene: &mut Scene) -> Result<Vec<(usize, usize)>, ErrorKind> {
        let shape = |meshes: &[Mesh]| Vec::from_iter(meshes.iter().map(|it| it.primitives.len()));
        if shape(&scene.meshes) != shape(self.original) {
            return Err(ErrorKind::Setting(Message::new(
                "a pass added or removed a primitive, which a glTF's extensions may refer to",
                "switch it off for this model",
            )));
        }
        let mut changed = Vec::new();
        for (at, (mesh, original)) in scene.meshes.iter_mut().zip(self.original).enumerate() {
            let pairs = mesh.primitives.iter_mut().zip(&original.primitives);
            for (part, (now, before)) in pairs.enumerate() {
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
        let entries = list(&self.document.json["buffers"]);
        for (data, entry) in self.document.buffers.iter().zip(entries) {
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
    let meant = |uri: &str| spellings(uri.trim_start_matches("./")).swap_remove(0);
    if entry["uri"]
        .as_str()
        .is_none_or(|written| meant(written) != meant(&uri))
    {
        entry["uri"] = uri.into();
    }
}
