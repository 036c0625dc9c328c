//! References from outside the assets: the game's code, and recorded plays.

use std::fs;
use std::path::Path;

use rpak_archive::AssetPath;
use rpak_references::{Kind, Reference};

use super::origin::{Origin, Style};
use crate::cargo::{self, Role};
use crate::setup::Setup;
use crate::{BuildOptions, Error, Problem, code};

pub(super) struct Outside {
    pub origin: Origin,
    pub text: String,
    pub references: Result<Vec<Reference>, Problem>,
}

pub(super) fn code(setup: &Setup) -> Vec<Outside> {
    let files = cargo::rust_files(&setup.project);
    let read = |file: &cargo::RustFile| {
        fs::read(&file.place).map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    };
    let texts = Vec::from_iter(files.iter().map(read));
    let found = rpak_references::in_rust(&Vec::from_iter(
        texts.iter().map(|it| it.as_deref().unwrap_or_default()),
    ));
    let mut outside = Vec::new();
    for ((file, text), found) in files.into_iter().zip(texts).zip(found) {
        let found = text.as_ref().map_err(ToString::to_string).and(found);
        let references = match (found, file.role) {
            (Ok(found), role) => Ok(found.into_iter().map(|it| as_sure_as(it, role)).collect()),
            (Err(cause), Role::Game) => Err(Problem::error(
                code::UNREADABLE,
                &file.path,
                None,
                format!("cannot be read: {cause}"),
            )),
            (Err(_), _) => continue,
        };
        outside.push(Outside {
            origin: Origin {
                path: file.path,
                style: Style::Rust,
            },
            text: text.unwrap_or_default(),
            references,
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
    let configured = setup
        .config
        .recorded
        .iter()
        .map(|it| setup.project.dir().join(it));
    let files = configured.chain(options.recorded.iter().cloned());
    files.map(|file| recording(setup, &file)).collect()
}

/// Each line of a recording is a path, or with a slash at its end a folder.
fn recording(setup: &Setup, file: &Path) -> Result<Outside, Error> {
    let bytes = fs::read(file).map_err(|cause| {
        Error::at(
            code::IO,
            file,
            format!("{cause}; record a play by running the game with RPAK_RECORD set to this file"),
        )
    })?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains(['\0', '\u{fffd}']) {
        return Err(Error::at(
            code::UNREADABLE,
            file,
            "this is not UTF-8 text; save it as UTF-8",
        ));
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
        Error::at(
            code::BAD_NAME,
            file,
            "the name is not valid UTF-8; rename it",
        )
    })?;
    Ok(Outside {
        origin: Origin {
            path,
            style: Style::Recording,
        },
        text: text.into_owned(),
        references: Ok(references),
    })
}
