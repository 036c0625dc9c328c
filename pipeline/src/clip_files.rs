//! The files that `import` is to take clips from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, Guard, Message};
use rpak_importer::{ClipFile, Settings, is_model};
use rpak_registry::Index;

use crate::globs::Pattern;
use crate::{Error, code};

/// Each that was `asked` for is a file, a folder or a pattern. The `character` and the `output` are never among them.
pub(crate) fn find(
    asked: &[PathBuf],
    settings: &Settings,
    character: &Path,
    output: &Path,
) -> Result<Vec<ClipFile>, Error> {
    let mut files = BTreeSet::new();
    for place in asked {
        let found = models_in(place).map_err(|cause| Error::at(code::ARGUMENT, place, cause))?;
        if found.is_empty() {
            let text = Message::new(
                "no model is there to take clips from",
                "give a file, a folder or a pattern",
            );
            return Err(Error::at(code::ARGUMENT, place, text));
        }
        files.extend(found);
    }
    let mut own = Guard::default();
    own.protect(character).protect(output);
    // The other settings are the character's alone.
    let mut of_clips = Settings::default();
    (of_clips.in_place, of_clips.blender) = (settings.in_place, settings.blender.clone());
    let clip = |file: PathBuf| {
        let name = AssetPath::new(&file.file_name().unwrap_or_default().to_string_lossy());
        let path = name.map_err(|cause| Error::at(code::BAD_NAME, &file, cause.to_string()))?;
        Ok(ClipFile {
            path,
            file,
            settings: of_clips.clone(),
        })
    };
    let mut files = Vec::from_iter(files.into_iter().filter(|it| !own.is_input(it)));
    // As a project has them.
    files.sort_by_cached_key(|it| it.to_string_lossy().replace('\\', "/"));
    files.into_iter().map(clip).collect()
}

fn models_in(place: &Path) -> Result<Vec<PathBuf>, String> {
    if place.is_file() {
        return Ok(vec![place.into()]);
    }
    let folder = place.ancestors().find(|it| it.is_dir());
    let folder = folder.unwrap_or(Path::new("."));
    let rest = place.strip_prefix(folder).unwrap_or(place);
    let rest = rest.to_string_lossy();
    let pattern = Pattern::new(&format!("/{}", if rest.is_empty() { "*" } else { &rest }))?;
    let index = Index::scan(folder, |path| path.file_name().starts_with('.'));
    let models = index.files.iter().filter(|it| is_model(&it.path));
    let models = models.filter(|it| pattern.matches(&it.path));
    Ok(models.map(|it| index.location(it)).collect())
}
