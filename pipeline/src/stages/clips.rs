//! Which files give their clips to which character.

use std::collections::{BTreeMap, BTreeSet};

use rpak_archive::{AssetPath, Message};
use rpak_importer::{ClipFile, is_model, shipped_path};
use rpak_registry::{File, Index};

use crate::diagnostic::Findings;
use crate::links::named;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{BuildOptions, code};

#[derive(Default)]
pub(crate) struct Clips {
    /// Each character's, in the order of their paths.
    of_character: BTreeMap<AssetPath, Vec<ClipFile>>,
    /// The files that do not ship, since they only give clips.
    spent: BTreeSet<AssetPath>,
}

impl Clips {
    pub fn find(
        setup: &Setup,
        options: &BuildOptions,
        sources: &Index,
        findings: &mut Findings,
    ) -> Self {
        let config = &setup.config;
        let models = Vec::from_iter(sources.files.iter().filter(|it| is_model(&it.path)));
        let mut by_rule = BTreeMap::new();
        for model in &models {
            if let Some((rule, globs)) = config.clips_of(&model.path) {
                let (_, characters) = by_rule.entry(rule).or_insert((globs, Vec::new()));
                characters.push(&model.path);
            }
        }

        let (mut clips, mut givers) = (Self::default(), BTreeMap::new());
        for (globs, mut characters) in by_rule.into_values() {
            // `match` may take in the clip files too, or `clips` the character.
            if !characters.iter().all(|it| globs.matches(it)) {
                characters.retain(|it| !globs.matches(it));
            }
            let mut files = models.clone();
            files.retain(|it| globs.matches(&it.path) && !characters.contains(&&it.path));
            if files.is_empty() && characters.iter().all(|it| globs.matches(it)) {
                let text = Message::new(
                    "it gets no clips, since its rule's `match` takes in every file of `clips`",
                    "let `match` name the character alone",
                );
                findings.warn(code::UNMATCHED_PATTERN, characters[0], text);
            }
            for character in characters {
                let clip = |file: &&File| ClipFile {
                    path: file.path.clone(),
                    file: sources.location(file),
                    settings: config.clip_settings(character, &file.path),
                };
                let own = files.iter().map(clip).collect();
                clips.of_character.insert(character.clone(), own);
            }
            givers.extend(files.into_iter().map(|it| (&it.path, it)));
        }
        givers.retain(|path, _| !clips.of_character.contains_key(*path));
        clips.spent = unnamed(setup, options, sources, givers.into_values().collect());
        clips
    }

    pub fn of(&self, character: &AssetPath) -> &[ClipFile] {
        self.of_character.get(character).map_or(&[], Vec::as_slice)
    }

    pub fn is_spent(&self, path: &AssetPath) -> bool {
        self.spent.contains(path)
    }
}

/// The paths of those `files` that neither `keep` nor anything else names.
fn unnamed(
    setup: &Setup,
    options: &BuildOptions,
    sources: &Index,
    mut files: Vec<&File>,
) -> BTreeSet<AssetPath> {
    let config = &setup.config;
    files.retain(|it| {
        !config.keep.matches(&it.path) && !config.keep.matches(&shipped_path(&it.path))
    });
    if files.is_empty() {
        return BTreeSet::new();
    }
    let unread = |file: &File, path| Shipped::unhashed(path, sources.location(file), file.stamp);
    let data = sources.files.iter().filter(|it| !is_model(&it.path));
    let data = Vec::from_iter(data.map(|it| unread(it, it.path.clone())));
    let candidates = files.iter().map(|it| unread(it, shipped_path(&it.path)));
    let named = named::among(setup, options, sources, &data, candidates.collect());
    let named = BTreeSet::from_iter(named.into_iter().map(|it| it.path));
    files.retain(|it| !named.contains(&shipped_path(&it.path)));
    files.iter().map(|it| it.path.clone()).collect()
}
