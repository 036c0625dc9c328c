//! Says what is wrong with a reference that leads to no shipped file. In doubt, it is no error.

use std::collections::HashMap;
use std::sync::OnceLock;

use rpak_archive::{AssetPath, Message};
use rpak_references::{Kind, Reference};
use rpak_registry::{Index, Kind as FileKind};

use super::lookup::Lookup;
use super::origin::{HOLES, Origin, Style};
use super::outside;
use super::written::Written;
use crate::setup::Setup;
use crate::{Diagnostic, code};

const LUA_LIBRARIES: [&str; 11] = [
    "bit",
    "coroutine",
    "debug",
    "ffi",
    "io",
    "math",
    "os",
    "package",
    "string",
    "table",
    "utf8",
];

pub(super) struct Broken<'a> {
    setup: &'a Setup,
    sources: &'a Index,
    lookup: &'a Lookup<'a>,
    /// The first source with each path in ASCII lower case.
    lower_case_sources: OnceLock<HashMap<String, &'a AssetPath>>,
    written: OnceLock<Written<'a>>,
}

impl<'a> Broken<'a> {
    pub fn new(setup: &'a Setup, sources: &'a Index, lookup: &'a Lookup<'a>) -> Self {
        Self {
            setup,
            sources,
            lookup,
            lower_case_sources: OnceLock::new(),
            written: OnceLock::new(),
        }
    }

    /// `has_sound_paths` says whether another reference of the same file leads to a file.
    pub fn problem(
        &self,
        origin: &Origin,
        reference: &Reference,
        has_sound_paths: bool,
    ) -> Option<Diagnostic> {
        let (config, profile) = (&self.setup.config, &self.setup.profile);
        let Reference { text, places, .. } = reference;
        let problem = |code, is_error, cause: Message| {
            let text = cause.after(format_args!("{text:?} "));
            let problem = if is_error {
                Diagnostic::error(code, text)
            } else {
                Diagnostic::warning(code, text)
            };
            problem.in_asset(&origin.path).on_line(Some(reference.line))
        };
        let in_sources = places.iter().find(|it| self.sources.get(it).is_some());
        if in_sources.is_some_and(|it| profile.drops_data(it)) {
            return Some(problem(code::DROPPED_DATA, false, dropped_data()));
        }
        // Import has converted what a glTF names, or has said why not.
        let is_imported =
            origin.style == Style::Model && (in_sources.is_some() || places.is_empty());
        let is_dropped = |place| {
            // A recording shows that the game asks for it whatever the profile says.
            let may_drop = origin.style != Style::Recording || profile.is_server();
            may_drop && !profile.ships(place)
        };
        let is_meant = |place| config.allow_missing.matches(place) || is_dropped(place);
        let is_silent = matches!(reference.kind, Kind::Guess | Kind::Pattern | Kind::Template);
        if is_silent
            || is_imported
            || self.is_opened_on_disk(origin, reference)
            || in_sources.or(places.first()).is_some_and(is_meant)
        {
            return None;
        }

        let mut other_case = places.iter().find_map(|it| self.lookup.in_other_case(it));
        if other_case.is_none() && origin.style == Style::Model {
            other_case = self.source_in_other_case(places);
        }
        let is_error = match reference.kind {
            Kind::Certain | Kind::Folder | Kind::Inherits => true,
            _ if other_case.is_some() => origin.style != Style::Rust,
            Kind::Module if !LUA_LIBRARIES.contains(&text.as_str()) => false,
            // Its texture may lie in a WAD file.
            Kind::Stem => false,
            Kind::Possible => {
                // A path on its author's machine is judged by its end.
                let end =
                    || AssetPath::new(text.get(3..).filter(|_| text.as_bytes()[1] == b':')?).ok();
                let path = places.first().cloned().or_else(end)?;
                if !looks_like_a_path(text, &path)
                    || self.is_an_extension(origin, text)
                    || self.is_written(origin, reference, &path)
                {
                    return None;
                }
                self.is_surely_a_path(origin, text, &path, has_sound_paths)
            }
            _ => return None,
        };

        let (mut cause, near) = match other_case {
            Some(near) => {
                let cause = "differs in letter case from the file, which a pack does not forgive";
                (cause.into(), Some(near.clone()))
            }
            None => self.cause(places, in_sources, is_error),
        };
        if let Some(near) = &near {
            let near = spelled(near, origin, reference);
            cause.fix = Some(format!("did you mean {near}?"));
        }
        let code = match other_case {
            Some(_) => code::LETTER_CASE,
            None if is_error => code::MISSING_FILE,
            None => code::POSSIBLY_MISSING_FILE,
        };
        let mut problem = problem(code, is_error, cause);
        problem.near = near;
        Some(problem)
    }

    /// Why none of `places` ships, and the file that may be meant. `source` is the first of them among the sources.
    fn cause(
        &self,
        places: &[AssetPath],
        source: Option<&AssetPath>,
        is_error: bool,
    ) -> (Message, Option<AssetPath>) {
        let config = &self.setup.config;
        let converted = source.filter(|it| config.imports(it));
        let converted = converted.map(|it| config.shipped_path(it));
        if converted.is_some() && converted.as_ref() != source {
            return ("is a source, which ships converted".into(), converted);
        }
        if places.iter().any(|it| self.setup.is_on_disk(it)) {
            let fix = "name it in `keep`, or stop excluding it";
            return (Message::new("is left out of the build", fix), None);
        }
        if places.is_empty() {
            return (
                Message::new("is outside the asset root", "move it in"),
                None,
            );
        }
        let near = places.iter().take(2).find_map(|it| self.lookup.near(it));
        let cause = if is_error {
            "does not exist"
        } else {
            "may name a file that does not exist"
        };
        (cause.into(), near.cloned())
    }

    /// As `assets/level.ron` is, in code that does not give it to the asset server.
    fn is_opened_on_disk(&self, origin: &Origin, reference: &Reference) -> bool {
        let is_there = |place: &AssetPath| {
            let folder = outside::asset_folder(self.setup)?;
            let below = place.as_str().strip_prefix(&format!("{folder}/"))?;
            self.sources.get(&below.parse().ok()?)
        };
        (origin.style, reference.kind) == (Style::Rust, Kind::Possible)
            && reference.places.iter().any(|it| is_there(it).is_some())
    }

    /// As `save.json` is, in code that writes it.
    fn is_written(&self, origin: &Origin, reference: &Reference, path: &AssetPath) -> bool {
        if origin.style != Style::Rust || reference.is_loaded {
            return false;
        }
        let find = || Written::new(self.setup, self.lookup);
        !self.setup.is_on_disk(path) && self.written.get_or_init(find).includes(path)
    }

    /// As `level.ron` is, for a loader of `one.level.ron`.
    fn is_an_extension(&self, origin: &Origin, text: &str) -> bool {
        origin.style == Style::Rust && self.lookup.has_extension(text)
    }

    fn source_in_other_case(&self, places: &[AssetPath]) -> Option<&AssetPath> {
        let lower = |path: &AssetPath| path.as_str().to_ascii_lowercase();
        let index = self.lower_case_sources.get_or_init(|| {
            let paths = self.sources.files.iter().rev().map(|file| &file.path);
            paths.map(|path| (lower(path), path)).collect()
        });
        let found = places.iter().filter_map(|place| index.get(&lower(place)));
        found.min().copied()
    }

    fn is_surely_a_path(
        &self,
        origin: &Origin,
        text: &str,
        path: &AssetPath,
        has_sound_paths: bool,
    ) -> bool {
        let is_media = !matches!(FileKind::of(path), FileKind::Other | FileKind::Scene);
        // A game may write a scene or data of its own, but not into a folder that ships.
        let top = path.as_str().split_inclusive('/').next();
        let top = top.unwrap_or_default();
        let is_shipped_kind = is_media || !self.lookup.starting_with(top).is_empty();
        let is_in_folder = text.contains(['/', '\\']) && is_shipped_kind && !top.contains(' ');
        match origin.style {
            Style::Scene => is_in_folder,
            Style::Yaml => is_in_folder || !top.contains(' ') && (is_media || has_sound_paths),
            _ => false,
        }
    }
}

/// `path` as it would have to be written in place of `reference`, which may start from its file's folder.
fn spelled(path: &AssetPath, origin: &Origin, reference: &Reference) -> String {
    let mut folders = std::iter::successors(origin.path.parent(), AssetPath::parent);
    let leads_there = |folder: &AssetPath| {
        let place = folder.join(&reference.text);
        place.is_ok_and(|it| reference.places == [it])
    };
    let is_from_root = leads_there(&AssetPath::root());
    let Some(folder) = folders.find(leads_there).filter(|_| !is_from_root) else {
        return path.to_string();
    };
    let (from, to) = (folder.as_str().split('/'), path.as_str().split('/'));
    let pairs = from.clone().zip(to.clone());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    Vec::from_iter(from.skip(shared).map(|_| "..").chain(to.skip(shared))).join("/")
}

pub(super) fn dropped_data() -> Message {
    Message::new(
        "is data that the server profile leaves out",
        "if the server reads it, add it to `include` under [rpak.profile.server]",
    )
}

fn looks_like_a_path(text: &str, path: &AssetPath) -> bool {
    const DATA: [&str; 14] = [
        "ftl", "json", "ldtk", "map", "tmj", "tmx", "toml", "tsj", "tx", "world", "xml", "yaml",
        "yarn", "yml",
    ];
    let is_named = FileKind::of(path) != FileKind::Other || path.has_extension(&DATA);
    // In a script, such a start follows a part that is worked out. A dot starts a bare extension.
    let is_whole = !text.contains(HOLES)
        && !text.starts_with(['_', '-'])
        && !path.file_name().starts_with('.');
    // `pos.x`, `light.comp` and `Could not load a.json` are no files.
    let ambiguous = [
        "x", "off", "ts", "py", "abc", "comp", "map", "mat", "material", "scene", "tx", "vert",
        "world",
    ];
    let is_plain =
        text.contains(['/', '\\']) || !text.contains(' ') && !path.has_extension(&ambiguous);
    is_named && is_whole && is_plain
}
