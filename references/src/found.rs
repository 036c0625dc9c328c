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
    references: Vec<Reference>,
    /// The strings so far, unless repeats are kept. A map may name one tree ten thousand times.
    seen: Option<foldhash::HashSet<String>>,
}

impl<'a> Found<'a> {
    pub fn new(path: &'a AssetPath, text: &'a str) -> Self {
        Self {
            path,
            folder: path.parent().unwrap_or_else(AssetPath::root),
            line_at: Box::new(line_counter(text)),
            references: Vec::new(),
            seen: Some(Default::default()),
        }
    }

    pub fn into_references(self) -> Vec<Reference> {
        self.references
    }

    /// Makes [`string`](Self::string) report each mention of a path, and not only the first.
    pub fn keep_repeats(&mut self) {
        self.seen = None;
    }

    /// A reference whose `places` the scanner has worked out.
    pub fn add(&mut self, at: usize, text: &str, kind: Kind, places: Vec<AssetPath>) {
        self.references.push(Reference {
            text: text.into(),
            line: (self.line_at)(at),
            kind,
            places,
        });
    }

    /// The folder of the file, and each above it.
    pub fn folders(&self) -> impl Iterator<Item = AssetPath> + use<> {
        std::iter::successors(Some(self.folder.clone()), AssetPath::parent)
    }

    /// A path from the asset root, or else from the file's folder.
    pub fn string(&mut self, at: usize, string: &str, kind: Kind) {
        let has_extension = |text: &str| {
            let end = text.rsplit_once('.').map_or("", |it| it.1);
            end.bytes().all(|it| it.is_ascii_alphanumeric()) && end.contains(char::is_alphabetic)
        };
        // No portable name has these, so what comes before one is an engine's own prefix, unless it is a drive.
        let string = match string.rsplit_once(['|', ':']) {
            Some((_, path)) if !path.starts_with(['/', '\\']) => path,
            _ => string,
        };
        let text = string.rsplit_once('#').map_or(string, |it| it.0);
        let is_path = kind == Kind::Certain || has_extension(text) || text.contains(['/', '\\']);
        // Bevy reads `NAME://` as another source of assets.
        if !is_path
            || text.is_empty()
            || text.len() > LONGEST
            || text.contains('\n')
            || text.contains("://")
        {
            return;
        }
        if let Some(seen) = &mut self.seen
            && (seen.contains(text) || !seen.insert(text.into()))
        {
            return;
        }
        let bases = [AssetPath::root(), self.folder.clone()];
        let mut places = Vec::new();
        for spelling in spellings(text).iter().rev() {
            places.extend(bases.iter().filter_map(|base| base.join(spelling).ok()));
        }
        places.dedup();
        self.add(at, text, kind, places);
    }
}
