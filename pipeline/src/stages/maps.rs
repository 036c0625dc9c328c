//! Has an LDtk or Tiled file name the PNG in place of a drawing that `to_png` converts.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rpak_archive::AssetPath;
use rpak_importer::revision::Revision;
use rpak_importer::{
    Converted, Dependencies, Error, ErrorKind, Imported, Output, Project, drawing_outputs,
};
use rpak_references::maps::drawings_in;
use rpak_registry::Index;

use crate::config::Config;

/// Raise its number whenever the same map gives another result.
const REVISION: Revision = Revision {
    name: "map",
    number: 1,
    golden: "",
    libraries: &[],
};

/// The map `path` is at `file`. One that names no such drawing ships as it is.
pub(super) fn import(
    config: &Config,
    project: &Project,
    sources: &Index,
    path: &AssetPath,
    file: &Path,
) -> Result<Imported, Error> {
    let failed = |kind| Error::new(file, kind);
    let bytes = fs::read(file).map_err(|cause| failed(ErrorKind::Io(cause)))?;
    let mut extensions = BTreeMap::new();
    let (mut frames, mut drawings) = (Vec::new(), Vec::new());
    for (drawing, _) in drawings_in(path, &bytes) {
        if !config.is_drawing(&drawing) || extensions.contains_key(drawing.as_str()) {
            continue;
        }
        drawings.push(sources.root.join(drawing.as_str()));
        let Some(source) = sources.get(&drawing) else {
            // The drawing may be excluded in favour of its export.
            let outputs = drawing_outputs(&drawing);
            if let Some(png) = outputs.first().filter(|it| sources.get(it).is_some()) {
                extensions.insert(drawing.to_string(), "png".into());
                drawings.push(sources.root.join(png.as_str()));
            }
            continue;
        };
        // An editor shows only the first frame, and counts its tiles by that one's width. The
        // drawing's own import says why one cannot be converted.
        let frame = project.import_first_frame(&drawing, &sources.location(source));
        let frame = frame.ok().and_then(|mut it| it.outputs.pop());
        let own = drawing.extension().filter(|_| frame.is_some());
        let extension = own.map_or("png".into(), |it| format!("{it}.png"));
        extensions.insert(drawing.to_string(), extension);
        frames.extend(frame);
    }

    let mut imported = Imported::unchanged();
    if !extensions.is_empty() {
        let work = |bytes| Ok(renamed(path, bytes, &extensions));
        let settings = format!("{extensions:?}");
        imported = project
            .derive(&REVISION, Some(&settings), (path, file), work)
            .map_err(failed)?;
    }
    imported.outputs.extend(frames);
    imported.dependencies.missed = drawings;
    Ok(imported)
}

/// The map with each drawing's new extension in place of its own. Its lines stay where they are.
fn renamed(
    path: &AssetPath,
    mut bytes: Vec<u8>,
    extensions: &BTreeMap<String, String>,
) -> Converted {
    for (drawing, place) in drawings_in(path, &bytes).into_iter().rev() {
        if let Some(new) = extensions.get(drawing.as_str()) {
            bytes.splice(place, new.bytes());
        }
    }
    Converted {
        outputs: vec![Output {
            path: path.clone(),
            bytes,
        }],
        warnings: Vec::new(),
        dependencies: Dependencies::default(),
    }
}
