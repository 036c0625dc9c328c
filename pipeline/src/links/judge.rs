//! Decides what one reference means. In doubt, a file is kept and no error is raised.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use rpak_archive::AssetPath;
use rpak_importer::{is_model, shipped_path};
use rpak_references::{Kind, Reference};
use rpak_registry::{Index, Kind as FileKind};

use super::lookup::Lookup;
use super::reach::Targets;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{Problem, code};

/// Where a format string or a pattern has its hole.
const HOLES: [char; 6] = ['%', '{', '$', '*', '?', '<'];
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

pub(super) struct Judge<'a> {
    setup: &'a Setup,
    sources: &'a Index,
    /// The first source with each path in ASCII lower case.
    lower_case_sources: OnceLock<HashMap<String, &'a AssetPath>>,
    pub lookup: Lookup<'a>,
    /// The shader that defines each import path.
    names: BTreeMap<&'a str, usize>,
}

impl<'a> Judge<'a> {
    pub fn new(
        setup: &'a Setup,
        sources: &'a Index,
        files: &'a [Shipped],
        names: BTreeMap<&'a str, usize>,
    ) -> Self {
        Self {
            setup,
            sources,
            lower_case_sources: OnceLock::new(),
            lookup: Lookup::new(files),
            names,
        }
    }

    /// The files that a reference in `file` may mean.
    pub fn targets(&self, file: &Shipped, reference: &Reference) -> Result<Vec<Targets>, Problem> {
        let exact = reference
            .places
            .iter()
            .filter_map(|it| position(self.lookup.files, it.as_str()));
        let mut targets = Vec::from_iter(exact.map(Targets::file));
        match reference.kind {
            Kind::Certain => targets.truncate(1),
            Kind::Possible if targets.is_empty() => targets = self.loosely(file, reference),
            Kind::ImportsName => {
                // The name goes on past the module's, to an item in it.
                let modules = std::iter::successors(Some(&*reference.text), |name| {
                    Some(name.rsplit_once("::")?.0)
                });
                let shaders = modules.filter_map(|name| self.names.get(name));
                targets.extend(shaders.copied().map(Targets::file));
            }
            _ => {}
        }
        if targets.is_empty() {
            self.problem(file, reference).map_or(Ok(targets), Err)
        } else {
            Ok(targets)
        }
    }

    /// What a string means that is a folder, the start of a path, or its end.
    fn loosely(&self, file: &Shipped, reference: &Reference) -> Vec<Targets> {
        let text = &reference.text;
        let mut targets = Vec::new();
        // With a dot in front, a bare name is an extension.
        let is_extension = text.starts_with('.') && !text.contains('/');
        if let Ok(part) = AssetPath::new(text.trim_start_matches(['/', '.']))
            && !is_extension
            && self.in_other_case(reference).is_none()
        {
            targets.push(Targets::Completions(self.lookup.completions(&part)));
        }
        let start = text
            .split(HOLES)
            .next()
            .unwrap_or_default()
            .trim_start_matches("./");
        let is_start = FileKind::of(&file.path) == FileKind::Script || start.len() < text.len();
        if start.trim_start_matches('/').contains('/') {
            let slash = if is_start || start.ends_with('/') {
                ""
            } else {
                "/"
            };
            let is_whole = start.len() == text.len()
                && start
                    .rsplit('/')
                    .next()
                    .is_some_and(|name| name.contains('.'));
            if !is_whole {
                let files = self.lookup.starting_with(&format!("{start}{slash}"));
                targets.push(Targets::Files(files));
            }
        }
        targets.retain(|it| !it.is_empty());
        targets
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

    fn in_other_case(&self, reference: &Reference) -> Option<&AssetPath> {
        reference
            .places
            .iter()
            .find_map(|place| self.lookup.in_other_case(place))
    }

    /// What is wrong with a reference that leads to no shipped file, if anything.
    fn problem(&self, file: &Shipped, reference: &Reference) -> Option<Problem> {
        let (
            Setup {
                config,
                profile,
                project,
                ..
            },
            text,
        ) = (self.setup, &reference.text);
        let (places, source) = (&reference.places, file.names()[1]);
        let in_sources = places
            .iter()
            .find(|place| self.sources.get(place).is_some());
        // Import has converted what a glTF names, or has said why not.
        let is_imported = file.model.is_some() && (in_sources.is_some() || places.is_empty());
        let is_meant = |place| config.allow_missing.matches(place) || !profile.ships(place);
        if is_imported || places.first().is_some_and(is_meant) {
            return None;
        }
        let mut other_case = self.in_other_case(reference);
        if other_case.is_none() && file.model.is_some() {
            other_case = self.source_in_other_case(places);
        }
        let is_error = match reference.kind {
            _ if other_case.is_some() => true,
            Kind::Certain => true,
            Kind::Module if !LUA_LIBRARIES.contains(&text.as_str()) => false,
            Kind::Possible => {
                // A path on its author's machine is judged by its end.
                let end =
                    || AssetPath::new(text.get(3..).filter(|_| text.as_bytes()[1] == b':')?).ok();
                self.is_surely_a_path(source, text, &places.first().cloned().or_else(end)?)?
            }
            _ => return None,
        };
        let converted = in_sources.filter(|it| is_model(it)).map(shipped_path);
        let on_disk = |place: &AssetPath| project.asset_root().join(place.as_str()).is_file();
        let (cause, near) = if let Some(near) = other_case {
            (
                "differs in letter case from the file, which a pack does not forgive",
                Some(near.clone()),
            )
        } else if converted.is_some() && converted.as_ref() != in_sources {
            ("is a source, which ships converted", converted)
        } else if places.iter().any(on_disk) {
            (
                "is left out of the build; name it in `keep`, or stop excluding it",
                None,
            )
        } else if places.is_empty() {
            ("is outside the asset root; move it in", None)
        } else {
            let near = places
                .iter()
                .take(2)
                .find_map(|place| self.lookup.near(place));
            (
                if is_error {
                    "does not exist"
                } else {
                    "may name a file that does not exist"
                },
                near.cloned(),
            )
        };
        let fix = near
            .as_ref()
            .map_or(String::new(), |near| format!("; did you mean {near}?"));
        let code = match other_case {
            Some(_) => code::LETTER_CASE,
            None if is_error => code::MISSING_FILE,
            None => code::POSSIBLY_MISSING_FILE,
        };
        Some(Problem {
            near,
            is_error,
            ..Problem::error(
                code,
                source,
                Some(reference.line),
                format!("{text:?} {cause}{fix}"),
            )
        })
    }

    /// `None` for a string that does not look like an asset's path at all.
    fn is_surely_a_path(&self, source: &AssetPath, text: &str, path: &AssetPath) -> Option<bool> {
        let kind = FileKind::of(path);
        let is_media = !matches!(kind, FileKind::Other | FileKind::Scene);
        let is_named = kind != FileKind::Other || path.has_extension(&["json", "toml", "xml"]);
        // In a script, such a start follows a part that is worked out.
        let is_whole = !text.contains(HOLES) && !text.starts_with(['_', '-']);
        // `pos.x`, `light.comp` and `Could not load a.json` are no files.
        let has_folder = text.contains(['/', '\\']);
        let is_plain = has_folder
            || !path.has_extension(&[
                "x", "off", "ts", "py", "abc", "comp", "mat", "material", "scene", "vert",
            ]);
        let is_prose = !has_folder && text.contains(' ');
        if !is_named || !is_whole || !is_plain || is_prose {
            return None;
        }
        // A game may write a scene or data of its own, but not into a folder that ships.
        let top = path.as_str().split_inclusive('/').next()?;
        let is_shipped_kind = is_media || !self.lookup.starting_with(top).is_empty();
        let in_scene = matches!(FileKind::of(source), FileKind::Scene | FileKind::Material);
        Some(in_scene && has_folder && is_shipped_kind && !top.contains(' '))
    }
}
