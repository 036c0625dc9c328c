//! Patterns of project.toml that match nothing.

use std::collections::BTreeSet;

use rpak_archive::AssetPath;
use rpak_registry::{Index, nearest};
use rpak_vfs::Manifest;

use crate::globs::Pattern;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Problem, code};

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
        let config = &self.setup.config;
        self.patterns.retain(|(key, pattern)| {
            // `exclude` sees only what is on disk.
            let as_converted = |path: &AssetPath| {
                *key != "`exclude`"
                    && config.imports(path)
                    && config
                        .shipped_paths(path)
                        .iter()
                        .any(|it| pattern.matches(it))
            };
            !paths
                .clone()
                .any(|path| pattern.matches(path) || as_converted(path))
        });
    }

    pub fn strike_shipped(&mut self, files: &[Shipped]) {
        self.patterns.retain(|(key, pattern)| {
            *key == "`exclude`" || !files.iter().any(|file| pattern.matches(&file.path))
        });
    }

    /// For when outside steps did not run, whose results a budget may be for.
    pub fn excuse_budgets(&mut self) {
        self.patterns.retain(|(key, _)| *key != "budget");
    }

    pub fn problems(mut self) -> Vec<Problem> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        // Only now is it worth looking inside the excluded folders.
        let project = &self.setup.project;
        let all = Index::scan(project.asset_root(), |path| project.skips(path));
        let paths = all
            .files
            .iter()
            .map(|it| &it.path)
            .chain(&all.empty_folders);
        self.strike_sources(paths.clone());
        let names = BTreeSet::from_iter(paths.flat_map(|it| it.as_str().split('/')));

        let manifest = Manifest::FILE_NAME.parse().expect("it is a path");
        let problem = |(key, pattern): &(&str, &Pattern)| {
            let fix = match corrected(&pattern.text, &names, &all) {
                Some(near) => format!("did you mean {near:?}?"),
                // Such a pattern guards against what may come.
                None if *key == "`exclude`" && pattern.text.starts_with('*') => return None,
                None => "patterns start at the asset root, so correct it or remove it".into(),
            };
            let text = format!(
                "the {key} pattern {:?} matches no file; {fix}",
                pattern.text
            );
            Some(
                Problem::error(code::UNMATCHED_PATTERN, &manifest, pattern.line, text)
                    .into_warning(),
            )
        };
        self.patterns.iter().filter_map(problem).collect()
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
            let is_reordered = |it: &&&str| {
                it.len() == end.len()
                    && end
                        .to_lowercase()
                        .chars()
                        .all(|letter| it.to_lowercase().contains(letter))
            };
            format!(
                "*.{}",
                extensions.iter().find(is_reordered).map_or(end, |it| *it)
            )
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
    let shorter = text
        .split_once('/')
        .filter(|it| it.0 == "assets")
        .map(|it| it.1.to_owned());
    let respelled = Vec::from_iter(text.split('/').map(respell)).join("/");
    let near = shorter.into_iter().chain([respelled]).find(|text| {
        Pattern::new(text).is_ok_and(|it| all.files.iter().any(|file| it.matches(&file.path)))
    })?;
    Some(format!("{mark}{near}"))
}
