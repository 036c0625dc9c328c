//! Finds shipped files by a path that is partial, or nearly right. No search reads the whole list, and
//! each index is made when it is first needed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use rpak_archive::AssetPath;
use rpak_registry::Kind;

use super::fuzzy::{FuzzySearch, shared_end};
use crate::files::stem;
use crate::shipped::Shipped;

/// The most files of one name among which the likeliest is looked for.
const NAMESAKES: usize = 100;

pub(super) struct Lookup<'a> {
    pub files: &'a [Shipped],
    /// Each path, whole and up to each dot in its name, with its file. Those that end alike lie together.
    endings: OnceLock<Vec<(&'a str, usize)>>,
    by_lower_case: OnceLock<HashMap<String, &'a AssetPath>>,
    by_stem: OnceLock<HashMap<(String, Kind), Vec<&'a AssetPath>>>,
}

/// The file name up to its first dot, in lower case, and the kind of file.
fn stem_and_kind(path: &AssetPath) -> (String, Kind) {
    (stem(path).to_lowercase(), Kind::of(path))
}

/// What the paths inside `folder` start with.
pub(super) fn with_slash(folder: &AssetPath) -> String {
    let slash = if folder.is_root() { "" } else { "/" };
    format!("{folder}{slash}")
}

/// Whether `path` ends in the whole parts of `end`.
fn ends_with(path: &str, end: &str) -> bool {
    path.strip_suffix(end)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// With the slash, a whole path sorts among the longer ones that end in it.
fn backwards(path: &str) -> impl Iterator<Item = u8> {
    path.bytes().rev().chain([b'/'])
}

impl<'a> Lookup<'a> {
    pub fn new(files: &'a [Shipped]) -> Self {
        Self {
            files,
            endings: OnceLock::new(),
            by_lower_case: OnceLock::new(),
            by_stem: OnceLock::new(),
        }
    }

    fn paths(&self) -> impl Iterator<Item = &'a AssetPath> {
        self.files.iter().map(|file| &file.path)
    }

    fn endings(&self) -> &[(&'a str, usize)] {
        self.endings.get_or_init(|| {
            let mut endings = Vec::new();
            for (at, path) in self.paths().enumerate() {
                if path.extension() == Some("meta") {
                    continue;
                }
                let (text, name) = (path.as_str(), path.file_name());
                let folder = text.len() - name.len();
                let dots = name.match_indices('.').map(|(dot, _)| folder + dot);
                endings.extend(dots.chain([text.len()]).map(|end| (&text[..end], at)));
            }
            endings.sort_unstable_by(|a, b| backwards(a.0).cmp(backwards(b.0)));
            endings
        })
    }

    /// Where `text` is, or would be, among the endings.
    fn place_of_ending(&self, text: &str) -> usize {
        self.endings()
            .partition_point(|it| backwards(it.0).lt(backwards(text)))
    }

    /// The file at each position that [`Self::completions`] has given.
    pub fn completed_files(&self) -> Vec<usize> {
        let endings = self.endings.get().into_iter().flatten();
        endings.map(|it| it.1).collect()
    }

    pub fn starting_with(&self, start: &str) -> Range<usize> {
        let from = self.files.partition_point(|it| it.path.as_str() < start);
        from..from + self.files[from..].partition_point(|it| it.path.as_str().starts_with(start))
    }

    /// What an engine finds that adds a folder of its own before `part`, or an extension after it,
    /// as positions in [`Self::completed_files`].
    pub fn completions(&self, part: &AssetPath) -> Range<usize> {
        let from = self.place_of_ending(part.as_str());
        from..from + self.endings()[from..].partition_point(|it| ends_with(it.0, part.as_str()))
    }

    /// Whether a file's name ends in a dot and `text`.
    pub fn has_extension(&self, text: &str) -> bool {
        let end = format!(".{text}");
        let endings = self.endings();
        let at = endings.partition_point(|it| backwards(it.0).lt(end.bytes().rev()));
        endings.get(at).is_some_and(|it| it.0.ends_with(&end))
    }

    pub fn in_other_case(&self, path: &AssetPath) -> Option<&'a AssetPath> {
        let index = self.by_lower_case.get_or_init(|| {
            let mut index = HashMap::new();
            for path in self.paths() {
                index.entry(path.as_str().to_lowercase()).or_insert(path);
            }
            index
        });
        index.get(&path.as_str().to_lowercase()).copied()
    }

    /// The likeliest of the files with the same name, and those in the folder that are spelt nearly alike.
    pub fn near(&self, path: &AssetPath) -> Option<&'a AssetPath> {
        let namesakes = self.namesakes(path).iter().copied();
        namesakes
            .chain(self.misspelling(path))
            .min_by_key(|other| strsim::osa_distance(path.as_str(), other.as_str()))
    }

    fn namesakes(&self, path: &AssetPath) -> &[&'a AssetPath] {
        let index = self.by_stem.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for path in self.paths() {
                let namesakes = index.entry(stem_and_kind(path)).or_default();
                if namesakes.len() < NAMESAKES {
                    namesakes.push(path);
                }
            }
            index
        });
        index.get(&stem_and_kind(path)).map_or(&[], Vec::as_slice)
    }

    /// The first file in the folder that is one edit away, or else two.
    fn misspelling(&self, path: &AssetPath) -> Option<&'a AssetPath> {
        let (text, name) = (path.as_str(), path.file_name());
        let folder = &text[..text.len() - name.len()];
        let search = FuzzySearch::new(name, self.longest_shared_end(path), |at| {
            &self.files[at].path.as_str()[folder.len()..]
        });
        let beside = self.starting_with(folder);
        let found = (1..=2).find_map(|edits| search.first(beside.clone(), edits))?;
        Some(&self.files[found].path)
    }

    /// At least as many bytes as any file shares with `path` at its end.
    fn longest_shared_end(&self, path: &AssetPath) -> usize {
        let text = path.as_str();
        // The endings leave out `.meta` files.
        if path.extension() == Some("meta") {
            return text.len();
        }
        let before = self.place_of_ending(text).saturating_sub(1);
        let neighbours = self.endings().iter().skip(before).take(2);
        let shared = neighbours.map(|it| shared_end(it.0, text));
        shared.fold(shared_end(".meta", text), usize::max)
    }
}
