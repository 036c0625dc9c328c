//! The cook that codes a model's geometry and animation with meshopt.

use std::any::TypeId;
use std::path::Path;

use rpak_archive::glb::Header;
use rpak_archive::{AssetPath, Message};
use rpak_codecs::model::{Array, encode};
use rpak_importer::gltf::document::list;
use rpak_importer::gltf::usage::file_of;
use rpak_importer::revision::{GLTF_LIBRARIES, Revision};
use rpak_importer::{Buffer, ContentHash, ErrorKind, Project, is_authored};
use serde::{Deserialize, Serialize};

use super::arrays::{self, packed_len};
use super::images::Model;
use crate::task::{Cook, CookedFile, Counted, Request, Task, check_as};

pub const COOK: Cook = Cook {
    revision: Revision {
        name: "geometry",
        number: 3,
        golden: "afc2564258c4e282",
        libraries: &[GLTF_LIBRARIES, &[TypeId::of::<rpak_codecs::Error>]],
    },
    keys: &["round_geometry"],
    check: check_as::<Settings>,
    suits: |request| request.platform.is_some() && is_authored(request.path) && !request.is_exact(),
    plan,
    counted: Counted::IfChanged,
    needs_usage: false,
    runs_program: false,
    is_final: true,
};

/// zstd's level under the profiles that code models.
const PACK_LEVEL: i32 = 19;

#[derive(Deserialize)]
struct Settings {
    #[serde(default)]
    round_geometry: bool,
}

/// A buffer that only this model uses.
#[derive(Serialize)]
struct OwnBuffer {
    path: String,
    hash: [u8; 32],
    #[serde(skip)]
    place: Box<Path>,
}

fn plan<'a>(request: &Request<'a>, project: &Project) -> Result<Task<'a>, ErrorKind> {
    let mut buffers = Vec::new();
    for path in request.own_buffers {
        if let Some(place) = (request.locate)(path.as_str()) {
            let hash = project.hash_of(&place).map_err(ErrorKind::Io)?;
            buffers.push(OwnBuffer {
                path: path.to_string(),
                hash: *hash.as_bytes(),
                place,
            });
        }
    }
    let rounds = request.settings::<Settings>()?.round_geometry;
    Ok(Task::new((buffers, rounds), |(buffers, rounds), asset| {
        code(buffers, *rounds, asset)
    }))
}

impl OwnBuffer {
    fn read(&self) -> Result<Vec<u8>, Message> {
        let path = &self.path;
        match std::fs::read(&self.place) {
            Ok(bytes) if *ContentHash::of(&bytes).as_bytes() == self.hash => Ok(bytes),
            Ok(_) => Err(Message::new(
                format!("{path} changed meanwhile"),
                "build again",
            )),
            Err(cause) => Err(format!("{path} cannot be read: {cause}").into()),
        }
    }
}

/// The coded form of `file`, unless that is no smaller a download. Rounded arrays are always coded, since
/// the model already has their bounds.
fn coded(file: &[u8], arrays: &[Array], rounds: bool) -> Result<Option<Vec<u8>>, Message> {
    if arrays.is_empty() {
        return Ok(None);
    }
    let coded = encode(file, arrays).ok_or_else(|| {
        Message::new(
            "it is over 1 GiB",
            "split it, or give its rule `exact = true`",
        )
    })?;
    let is_kept = rounds || packed_len(&coded, PACK_LEVEL) < packed_len(file, PACK_LEVEL);
    Ok(is_kept.then_some(coded))
}

fn code(own: &[OwnBuffer], rounds: bool, asset: &mut CookedFile) -> Result<(), Message> {
    let file = std::mem::take(&mut asset.bytes);
    let Model { mut json, binary } = Model::read(&file)?;
    let mut files = Vec::new();
    for buffer in list(&json["buffers"]) {
        let path = file_of(asset.path, buffer);
        let path = path.as_ref().map(AssetPath::as_str);
        files.push(match own.iter().find(|it| Some(&*it.path) == path) {
            Some(own) => Some((&own.path, own.read()?)),
            None => None,
        });
    }
    let mut buffers = Vec::from_iter(files.iter().map(|it| it.as_ref().map(|it| &it.1[..])));
    let is_binary_used = binary.is_some() && json["buffers"][0]["uri"].is_null();
    if let Some(first) = buffers.first_mut().filter(|_| is_binary_used) {
        *first = binary;
    }
    let mut arrays = if rounds {
        arrays::with_rounding(&mut json, &buffers)
    } else {
        arrays::exact(&json, &buffers)
    };
    if arrays.iter().all(Vec::is_empty) {
        asset.bytes = file;
        return Ok(());
    }

    for (file, arrays) in files.iter().zip(&arrays) {
        if let Some((path, bytes)) = file
            && let Some(coded) = coded(bytes, arrays, rounds)?
        {
            asset.add_output(path, coded)?;
        }
    }
    // Only rounding changes the JSON.
    asset.bytes = match binary {
        _ if !rounds => file,
        None => json.to_string().into_bytes(),
        Some(binary) => {
            let mut chunk = Buffer::default();
            chunk.append(binary.into());
            chunk.into_glb(&json).map_err(|cause| cause.message())?
        }
    };
    if is_binary_used && let Some(header) = Header::parse(&asset.bytes) {
        for array in &mut arrays[0] {
            array.offset += header.binary_start() as usize;
        }
        if let Some(coded) = coded(&asset.bytes, &arrays[0], rounds)? {
            asset.bytes = coded;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_results_get_a_new_key() {
        let model = include_bytes!("../../../fixtures/models/buoy.glb");
        let results = [true, false].map(|rounds| {
            let task = Task::new(rounds, |rounds, asset| code(&[], *rounds, asset));
            task.run(&"a.glb".parse().unwrap(), model.into()).unwrap()
        });
        assert!(rpak_codecs::is_coded(&results[0].outputs[0].bytes));
        assert!(rpak_codecs::decode(&results[1].outputs[0].bytes).unwrap() == model);
        assert_eq!(COOK.revision.golden_mismatch(&results), None);
    }
}
