//! References from outside the assets: the game's code, and recorded plays.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rpak_archive::{AssetPath, Message};
use rpak_references::{Kind, Outline, Reference};

use super::origin::{Origin, Style};
use super::read::{Read, unreadable};
use crate::cargo::{self, Role, RustFile};
use crate::files::read_text;
use crate::setup::Setup;
use crate::{BuildOptions, Error, code};

pub(super) struct Outside {
    pub origin: Origin,
    pub place: PathBuf,
    /// Empty for a recording.
    pub outline: Arc<Outline>,
    pub references: Read,
    /// Those of the references that the game opens on disk.
    pub opened: Vec<Reference>,
}

/// The asset root as the game's code would spell it.
pub(crate) fn asset_folder(setup: &Setup) -> Option<AssetPath> {
    let root = setup.project.asset_root();
    let below = root.strip_prefix(setup.project.dir()).ok();
    match below.and_then(|it| AssetPath::new(it.to_str()?).ok()) {
        Some(path) if !path.is_root() => Some(path),
        _ if root.ends_with("assets") => AssetPath::new("assets").ok(),
        _ => None,
    }
}

/// The code that ships, without tests, examples and build scripts.
pub(super) fn of_game(setup: &Setup) -> Vec<Outside> {
    let files = setup.rust_files().iter();
    read_code(setup, files.filter(|it| it.role == Role::Game).collect())
}

/// All the code. A pattern that it has several times is listed only where it first stands.
pub(super) fn code(setup: &Setup) -> Vec<Outside> {
    let mut code = read_code(setup, setup.rust_files().iter().collect());
    let mut patterns = HashSet::new();
    for references in code.iter_mut().flat_map(|file| &mut file.references) {
        references.retain(|it| it.kind != Kind::Pattern || patterns.insert(it.places.clone()));
    }
    code
}

fn read_code(setup: &Setup, files: Vec<&RustFile>) -> Vec<Outside> {
    let texts = files.iter().map(|it| it.text.as_deref());
    let code = Vec::from_iter(texts.map(Result::unwrap_or_default));
    let found = rpak_references::in_rust(&code);
    let is_games = |(file, code): (&&RustFile, _)| if file.role == Role::Game { code } else { "" };
    let code = Vec::from_iter(files.iter().zip(code).map(is_games));
    let opened = match asset_folder(setup) {
        Some(folder) => rpak_references::opened_in_rust(&code, folder.as_str()),
        None => vec![Vec::new(); files.len()],
    };
    let mut outside = Vec::new();
    for ((file, found), opened) in files.into_iter().zip(found).zip(opened) {
        let text = file.text.as_ref().map_err(|cause| cause.as_str().into());
        let references = match (text.and(found), file.role) {
            (Ok(found), role) => {
                let found = found.into_iter().map(|it| as_sure_as(it, role));
                // What a file on disk names may be loaded from the pack.
                Ok(found.chain(opened.clone()).collect())
            }
            (Err(cause), Role::Game) => Err(unreadable(&file.path, cause)),
            (Err(_), _) => continue,
        };
        outside.push(Outside {
            origin: Origin {
                path: file.path.clone(),
                style: Style::Rust,
            },
            place: file.place.clone(),
            outline: file.outline.clone(),
            references,
            opened,
        });
    }
    outside
}

fn as_sure_as(mut reference: Reference, role: Role) -> Reference {
    reference.kind = match (role, reference.kind) {
        (Role::Game, kind) | (_, kind @ Kind::Pattern) => kind,
        (Role::Example, Kind::Certain | Kind::Possible) => Kind::Possible,
        _ => Kind::Guess,
    };
    reference
}

/// Those of project.toml, and then the caller's.
pub(super) fn recordings(setup: &Setup, options: &BuildOptions) -> Result<Vec<Outside>, Error> {
    let configured = setup.config.recorded.iter();
    let configured = configured.map(|it| setup.project.dir().join(it));
    let files = configured.chain(options.recorded.iter().cloned());
    files.map(|file| recording(setup, &file)).collect()
}

/// Each line of a recording is a path, or with a slash at its end a folder.
fn recording(setup: &Setup, file: &Path) -> Result<Outside, Error> {
    let text = read_text(file).map_err(|cause| {
        let fix = "record a play by running the game with RPAK_RECORD set to this file";
        Error::at(code::IO, file, Message::new(cause, fix))
    })?;
    if text.contains(['\0', '\u{fffd}']) {
        let cause = Message::new("this is not UTF-8 text", "save it as UTF-8");
        return Err(Error::at(code::UNREADABLE, file, cause));
    }
    let mut references = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line.trim();
        // No asset that Bevy can load has a `#` in its path.
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (kind, place) = match line.strip_suffix('/') {
            Some(folder) => (Kind::Folder, AssetPath::new(folder)),
            None => (Kind::Certain, AssetPath::new(line)),
        };
        references.push(Reference::new(line, number, kind, Vec::from_iter(place)));
    }
    let absolute = std::path::absolute(file).map_err(Error::io(file))?;
    let path = cargo::name_in(setup.project.dir(), &absolute).ok_or_else(|| {
        let cause = Message::new("the name is not valid UTF-8", "rename it");
        Error::at(code::BAD_NAME, file, cause)
    })?;
    Ok(Outside {
        origin: Origin {
            path,
            style: Style::Recording,
        },
        place: absolute,
        outline: Arc::default(),
        references: Ok(references),
        opened: Vec::new(),
    })
}
