//! Decides which files one reference means. In doubt, a file is kept.

use std::collections::BTreeMap;

use rpak_archive::AssetPath;
use rpak_references::{Kind, Reference};

use super::lookup::{Lookup, with_slash};
use super::origin::{HOLES, Origin, Style};
use super::patterns::{Patterns, in_any_folder};
use super::targets::Targets;
use crate::shipped::position;

pub(super) struct Judge<'a> {
    pub lookup: &'a Lookup<'a>,
    /// The shader that defines each import path.
    pub names: BTreeMap<&'a str, usize>,
    patterns: Patterns<'a>,
}

impl<'a> Judge<'a> {
    /// It is quickest with the patterns that are among the `expected` references.
    pub fn new<'r>(
        lookup: &'a Lookup<'a>,
        expected: impl IntoIterator<Item = &'r Reference>,
    ) -> Self {
        Self {
            lookup,
            names: BTreeMap::new(),
            patterns: Patterns::new(lookup, expected),
        }
    }

    pub fn targets(&self, origin: &Origin, reference: &Reference) -> Vec<Targets> {
        let places = reference.places.iter();
        let exact = places.filter_map(|it| position(self.lookup.files, it.as_str()));
        let mut targets = Vec::from_iter(exact.map(Targets::file));
        match reference.kind {
            Kind::Certain | Kind::Inherits => targets.truncate(1),
            Kind::Pattern => {
                let patterns = reference.places.iter().map(AssetPath::as_str);
                targets = patterns.flat_map(|it| self.matching(it, origin)).collect();
            }
            Kind::ImportsName => {
                // The name goes on past the module's, to an item in it.
                let modules = std::iter::successors(Some(&*reference.text), |name| {
                    Some(name.rsplit_once("::")?.0)
                });
                let shaders = modules.filter_map(|name| self.names.get(name));
                targets.extend(shaders.copied().map(Targets::file));
            }
            _ if !targets.is_empty() => {}
            Kind::Folder => targets.extend(self.folders(reference)),
            Kind::Stem => targets.extend(self.completions(&reference.text)),
            Kind::Possible | Kind::Guess => targets = self.loosely(origin, reference),
            _ => {}
        }
        targets.retain(|it| !it.is_empty());
        targets
    }

    fn folders(&self, reference: &Reference) -> impl Iterator<Item = Targets> {
        // Only a call that surely loads a folder means all of them by the empty string or a dot.
        let places = reference.places.iter();
        let places = places.filter(|it| !it.is_root() || reference.kind == Kind::Folder);
        places.map(|place| Targets::Files(self.lookup.starting_with(&with_slash(place))))
    }

    fn completions(&self, text: &str) -> Option<Targets> {
        let part = AssetPath::new(text.trim_start_matches(['/', '.'])).ok()?;
        Some(Targets::Completions(self.lookup.completions(&part)))
    }

    /// What a string means that is a folder, the start of a path, or its end.
    fn loosely(&self, origin: &Origin, reference: &Reference) -> Vec<Targets> {
        let text = &reference.text;
        let mut targets = Vec::from_iter(self.folders(reference));
        // With a dot in front, a bare name is an extension.
        let is_extension = text.starts_with('.') && !text.contains('/');
        // A path in the wrong letter case is a fault to report, and not the end of another path.
        let has_other_case = |it| self.lookup.in_other_case(it).is_some();
        let is_miscased =
            reference.kind == Kind::Possible && reference.places.iter().any(has_other_case);
        if !is_extension && !is_miscased {
            targets.extend(self.completions(text));
        }
        let start = text.split(HOLES).next().unwrap_or_default();
        let has_hole = start.len() < text.len();
        let start = start.trim_start_matches("./").trim_start_matches('/');
        let name = start.rsplit('/').next().unwrap_or_default();
        let is_whole = !has_hole && name.contains('.');
        let goes_on = has_hole || matches!(origin.style, Style::Script | Style::Rust);
        if goes_on && !is_whole && start.contains('/') {
            targets.push(Targets::Files(self.lookup.starting_with(start)));
        } else if has_hole
            && !start.is_empty()
            && let Some(dot) = text.rfind('.')
            && let Some(folder) = origin.path.parent()
            && let Ok(beside) = folder.join(&format!("{start}*{}", &text[dot..]))
        {
            // Such as `walk_%d.png`, beside the file that names it.
            targets.extend(self.matching(beside.as_str(), origin));
        }
        targets
    }

    /// The files that fit a pattern in which `*` stands for any text.
    fn matching(&self, pattern: &str, origin: &Origin) -> Vec<Targets> {
        let found = self.patterns.fitting(pattern);
        if found.is_empty() && origin.style == Style::Rust {
            // The code may put a folder in front of it later.
            return self.patterns.fitting(&in_any_folder(pattern));
        }
        found
    }
}
