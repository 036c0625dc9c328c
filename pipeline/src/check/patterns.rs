//! Patterns of project.toml that match nothing.

use std::collections::BTreeSet;

use rpak_archive::{AssetPath, Message};
use rpak_registry::{Index, nearest};
use rpak_vfs::Manifest;

use crate::globs::Pattern;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::shortlist::Shortlist;
use crate::{Diagnostic, code};

/// Each search for a correction reads every path, so only this many patterns get one.
const MOST_CORRECTED: usize = 25;

/// The patterns that no path has matched so far, each with the name of its setting.
pub(crate) struct Unmatched<'a> {
    setup: &'a Setup,
    patterns: Vec<(&'static str, &'a Pattern)>,
}

impl<'a> Unmatched<'a> {
    /// `left_out` are the files and folders that the scan skipped.
    pub fn among(
        setup: &'a Setup,
        sources: &Index,
        left_out: &[AssetPath],
        files: &[Shipped],
    ) -> Self {
        let lists = setup.config.pattern_lists(&setup.profile);
        let patterns =
            lists.flat_map(|(key, globs)| globs.patterns().iter().map(move |it| (key, it)));
        let mut unmatched = Self {
            setup,
            patterns: patterns.collect(),
        };
        unmatched.strike_sources(sources.files.iter().map(|it| &it.path).chain(left_out));
        unmatched.strike_shipped(files);
        unmatched
    }

    fn strike_sources<'p>(&mut self, paths: impl Iterator<Item = &'p AssetPath> + Clone) {
        self.strike(&mut paths.clone().cloned(), true);
        let config = &self.setup.config;
        let converted = paths.filter(|path| config.imports(path));
        self.strike(
            &mut converted.flat_map(|it| config.shipped_paths(it)),
            false,
        );
    }

    pub fn strike_shipped(&mut self, files: &[Shipped]) {
        self.strike(&mut files.iter().map(|file| file.path.clone()), false);
    }

    /// Strikes the patterns that match any of `paths`. `exclude` sees only those that are on disk.
    fn strike(&mut self, paths: &mut dyn Iterator<Item = AssetPath>, are_on_disk: bool) {
        if self.patterns.is_empty() {
            return;
        }
        let open = self.patterns.iter().enumerate();
        let open = open.filter(|(_, (key, _))| are_on_disk || *key != "`exclude`");
        let shortlist = Shortlist::new(open.map(|(at, (_, pattern))| (at, pattern.outline())));
        let mut is_matched = vec![false; self.patterns.len()];
        for path in paths {
            for at in shortlist.of(path.as_str()) {
                is_matched[at] = is_matched[at] || self.patterns[at].1.matches(&path);
            }
        }
        let mut is_matched = is_matched.into_iter();
        self.patterns.retain(|_| is_matched.next() == Some(false));
    }

    /// For when outside steps did not run, whose results a budget may be for.
    pub fn excuse_budgets(&mut self) {
        self.patterns.retain(|(key, _)| *key != "budget");
    }

    pub fn problems(mut self) -> Vec<Diagnostic> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        // Only now is it worth looking inside the excluded folders.
        let project = &self.setup.project;
        let all = Index::scan(project.asset_root(), |path| project.skips(path));
        let files = all.files.iter().map(|it| &it.path);
        let paths = files.chain(&all.empty_folders);
        self.strike_sources(paths.clone());
        let names = BTreeSet::from_iter(paths.flat_map(|it| it.as_str().split('/')));

        let mut problems = Vec::new();
        for (number, (key, pattern)) in self.patterns.into_iter().enumerate() {
            let near = (number < MOST_CORRECTED).then(|| corrected(&pattern.text, &names, &all));
            let fix = match near.flatten() {
                Some(near) => format!("did you mean {near:?}?"),
                // Such a pattern guards against what may come.
                None if key == "`exclude`" && pattern.text.starts_with('*') => continue,
                None => "patterns start at the asset root, so correct it or remove it".into(),
            };
            let cause = format!("the {key} pattern {:?} matches no file", pattern.text);
            let warning = Diagnostic::warning(code::UNMATCHED_PATTERN, Message::new(cause, fix));
            problems.push(warning.about(Manifest::FILE_NAME).on_line(pattern.line));
        }
        problems
    }
}

/// A pattern near `text` that does match: with its names respelled, or without its first folder.
fn corrected(text: &str, names: &BTreeSet<&str>, all: &Index) -> Option<String> {
    let (mark, text) = text
        .strip_prefix('!')
        .map_or(("", text), |rest| ("!", rest));
    let extensions = BTreeSet::from_iter(all.files.iter().filter_map(|it| it.path.extension()));
    let respell = |part: &str| match part.strip_prefix("*.") {
        Some(end) => {
            let letters = end.to_lowercase();
            let has_letters = |it: &str| letters.chars().all(|own| it.to_lowercase().contains(own));
            let mut as_long = extensions.iter().filter(|it| it.len() == end.len());
            format!("*.{}", as_long.find(|it| has_letters(it)).unwrap_or(&end))
        }
        None if part.len() < 2 || part.contains(['*', '?', '[', '{']) || names.contains(part) => {
            part.into()
        }
        // So short a name is near to many others.
        None if part.len() < 4 => names
            .iter()
            .find(|it| it.eq_ignore_ascii_case(part))
            .map_or(part, |it| *it)
            .into(),
        None => nearest(part, names).map_or(part, |it| *it).into(),
    };
    let shorter = text.strip_prefix("assets/").map(String::from);
    let respelled = Vec::from_iter(text.split('/').map(respell)).join("/");
    let near = shorter.into_iter().chain([respelled]).find(|text| {
        Pattern::new(text).is_ok_and(|it| all.files.iter().any(|file| it.matches(&file.path)))
    })?;
    Some(format!("{mark}{near}"))
}
