//! The cook that moves the images of a model to files of their own. An image that many models embed is
//! then cooked, downloaded and loaded once.

use std::collections::BTreeSet;

use rpak_archive::Message;
use rpak_importer::gltf::document::{index, list, lookup};
use rpak_importer::gltf::usage::{self, ImageUse, Usage};
use rpak_importer::pixels::encode::{KTX2, core_format, extension_format};
use rpak_importer::revision::{GLTF_LIBRARIES, Revision};
use rpak_importer::{ContentHash, is_authored};
use serde_json::{Value, json};

use super::images::{Change, Model};
use crate::task::{Cook, CookedFile, Counted, Task};
use crate::texture::settings::Settings;

pub const COOK: Cook = Cook {
    revision: Revision {
        name: "unembed",
        number: 1,
        golden: "058b583d82f26da3",
        libraries: &[GLTF_LIBRARIES],
    },
    keys: &[],
    check: |_| Ok(()),
    suits: |request| {
        let may_change = !request.has_texture_labels && !request.is_exact();
        request.platform.is_some() && is_authored(request.path) && may_change
    },
    plan: |request, _| Ok(Task::new(request.settings::<Settings>()?, unembed)),
    counted: Counted::Never,
    needs_usage: false,
    runs_program: false,
    is_final: false,
};

/// How the path of an image with these bytes starts, once it is moved.
pub fn path_start(image: &[u8]) -> String {
    format!("shared-textures/{:.24}-", ContentHash::of(image))
}

fn unembed(rules: &Settings, asset: &mut CookedFile) -> Result<(), Message> {
    let file = std::mem::take(&mut asset.bytes);
    let (model, mut changes) = (Model::read(&file)?, Vec::new());
    let (slots, mut paths) = (usage::slots(&model.json), BTreeSet::new());
    let to_root = "../".repeat(asset.path.as_str().matches('/').count());
    for (at, bytes) in model.images() {
        let format = core_format(&bytes).or(extension_format(&bytes).filter(|it| *it == KTX2));
        let Some((format, loading)) = format.zip(loading(&model.json, &slots, at)) else {
            continue;
        };
        // Bevy loads a path once, so models share a file only if they load it alike.
        let variant = ContentHash::of(json!([loading, rules]).to_string().as_bytes());
        let (start, extension) = (path_start(&bytes), format.extensions[0]);
        let path = format!("{start}{variant:.8}.{extension}");
        changes.push((at, Change::File(format!("{to_root}{path}"))));
        if paths.insert(path.clone()) {
            asset.add_output(&path, bytes.into())?;
        }
    }
    asset.bytes = if changes.is_empty() {
        file
    } else {
        model.changed(changes)?
    };
    Ok(())
}

/// The sampler and the colour space that Bevy loads an image with, if it has just one of each.
fn loading(json: &Value, slots: &[(usize, ImageUse)], image: usize) -> Option<Value> {
    let textures = list(&json["textures"]).iter();
    let users = textures.filter(|texture| index(&texture["source"]) == Some(image));
    let sampler = only(users.map(|texture| {
        let sampler = lookup(json, "samplers", &texture["sampler"]);
        ["magFilter", "minFilter", "wrapS", "wrapT"].map(|key| &sampler[key])
    }))?;
    let usages = slots.iter().filter(|slot| slot.0 == image);
    let is_color = only(usages.map(|slot| slot.1.usage >= Usage::Color))?;
    Some(json!([sampler, is_color]))
}

/// The value that all of `values` are.
fn only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|it| it == *first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_results_get_a_new_key() {
        let model = include_bytes!("../../../fixtures/models/buoy.glb");
        let task = Task::new(Settings::default(), unembed);
        let result = task.run(&"a/b.glb".parse().unwrap(), model.into()).unwrap();
        assert!(result.outputs.len() > 1);
        assert_eq!(COOK.revision.golden_mismatch(&[result]), None);
    }
}
