//! Collects the references of one file, and works out the paths that each may mean.

use rpak_archive::AssetPath;

use crate::gltf::spellings;
use crate::tokens::line_counter;
use crate::{Kind, Reference};

/// Longer strings are prose or data.
pub(crate) const LONGEST: usize = 512;

/// A scanner reports to this in the order of the text. Each `at` is a byte offset there.
pub(crate) struct Found<'a> {
    pub path: &'a AssetPath,
    pub folder: AssetPath,
    line_at: Box<dyn FnMut(usize) -> usize + 'a>,
    pub references: Vec<Reference>,
    /// Where each of them is in the text.
    pub offsets: Vec<usize>,
    /// The strings so far, unless repeats are kept. A map may name one tree ten thousand times.
    seen: Option<foldhash::HashMap<String, Kind>>,
}

impl<'a> Found<'a> {
    pub fn new(path: &'a AssetPath, text: &'a str) -> Self {
        Self {
            path,
            folder: path.parent().unwrap_or_else(AssetPath::root),
            line_at: Box::new(line_counter(text)),
            references: Vec::new(),
            offsets: Vec::new(),
            seen: Some(Default::default()),
        }
    }

    /// Makes [`string`](Self::string) report each mention of a path, and not only the first.
    pub fn keep_repeats(&mut self) {
        self.seen = None;
    }

    /// A reference whose `places` the scanner has worked out.
    pub fn add(&mut self, at: usize, text: &str, kind: Kind, places: Vec<AssetPath>) {
        let line = (self.line_at)(at);
        self.offsets.push(at);
        let reference = Reference::new(text, line, kind, places);
        self.references.push(reference);
    }

    /// The folder of the file, and each above it.
    pub fn folders(&self) -> impl Iterator<Item = AssetPath> + use<> {
        std::iter::successors(Some(self.folder.clone()), AssetPath::parent)
    }

    /// A path from the asset root, or else from the file's folder.
    pub fn string(&mut self, at: usize, string: &str, kind: Kind) {
        // No portable name has these, so what comes before one is an engine's own prefix, unless it is a drive.
        let string = match string.rsplit_once(['|', ':']) {
            Some((_, path)) if !path.starts_with(['/', '\\']) => path,
            _ => string,
        };
        let text = string.rsplit_once('#').map_or(string, |it| it.0);
        let is_path = kind != Kind::Possible || has_extension(text) || text.contains(['/', '\\']);
        // Bevy reads `NAME://` as another source of assets.
        if !is_path
            || text.is_empty()
            || text.len() > LONGEST
            || text.contains('\n')
            || text.contains("://")
            || self.is_repeat(text, kind)
        {
            return;
        }
        let bases = [AssetPath::root(), self.folder.clone()];
        let mut places = Vec::new();
        for spelling in spellings(text).iter().rev() {
            match spelling.strip_prefix('/') {
                Some(from_root) => places.extend(AssetPath::new(from_root)),
                None => places.extend(bases.iter().filter_map(|base| base.join(spelling).ok())),
            }
        }
        places.dedup();
        self.add(at, text, kind, places);
    }

    /// A file that the syntax names from the file's own folder.
    pub fn relative(&mut self, at: usize, path: &str) {
        if !path.is_empty() && !path.contains("://") && !self.is_repeat(path, Kind::Certain) {
            let place = self.folder.join(path).ok();
            let place = place.or_else(|| AssetPath::new(path.strip_prefix('/')?).ok());
            self.add(at, path, Kind::Certain, Vec::from_iter(place));
        }
    }

    /// The value of `key` in a data file of no particular layout.
    pub fn value(&mut self, at: usize, key: &str, value: &str) {
        if value.contains("${name}") {
            self.add(at, value, Kind::Template, Vec::new());
        } else if key == "inherits" && has_extension(value) {
            self.string(at, value, Kind::Inherits);
        } else if !has_extension(value) && !value.contains('/') && names_folder(key) {
            self.string(at, value, Kind::Guess);
        } else {
            self.string(at, value, Kind::Possible);
        }
    }

    fn is_repeat(&mut self, text: &str, kind: Kind) -> bool {
        let Some(seen) = &mut self.seen else {
            return false;
        };
        seen.get(text) == Some(&kind) || seen.insert(text.into(), kind) == Some(kind)
    }
}

pub(crate) fn has_extension(text: &str) -> bool {
    let end = text.rsplit_once('.').map_or("", |it| it.1);
    end.bytes().all(|it| it.is_ascii_alphanumeric()) && end.contains(char::is_alphabetic)
}

/// Whether a key or a function of this name may take a folder's name.
pub(crate) fn names_folder(name: &str) -> bool {
    let has = |word: &&str| {
        let mut pieces = name.as_bytes().windows(word.len());
        pieces.any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    ["dir", "folder", "path"].iter().any(has)
}
