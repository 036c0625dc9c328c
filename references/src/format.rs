//! Reads one file with the scanner of a format.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rpak_archive::{AssetPath, Message};

use crate::components::SCENES;
use crate::found::Found;
use crate::scanners::{SCANNERS, Scanner};
use crate::{Components, Reference};

/// A kind of file that can be read for references.
#[derive(Clone, Copy)]
pub struct ScannedFormat(pub(crate) &'static Scanner);

impl ScannedFormat {
    /// The format of the files with this extension, in any letter case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        let is_it = |name: &&str| name.eq_ignore_ascii_case(extension);
        let scanner = SCANNERS.iter().find(|it| it.extensions.iter().any(is_it));
        scanner.map(Self)
    }

    /// The format of the asset `path`, by its extension.
    pub fn of_path(path: &AssetPath) -> Option<Self> {
        Self::of_extension(path.extension()?)
    }

    /// Every extension that has a format.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        SCANNERS.iter().flat_map(|it| it.extensions).copied()
    }

    /// Text of no known grammar. A binary file has no references in this format.
    pub fn plain_text() -> Self {
        Self::of_extension("txt").expect("it is in the table")
    }

    /// Whether this is that format, whose references are all guesses.
    pub fn is_plain_text(self) -> bool {
        std::ptr::eq(self.0, Self::plain_text().0)
    }

    /// The references of the asset `path`, which is at `file`. In a scene, only the components that
    /// `kept` keeps count, and brackets that do not pair are an error.
    pub fn read(
        self,
        path: &AssetPath,
        file: &Path,
        kept: &Components,
    ) -> io::Result<Vec<Reference>> {
        if self.0.may_be_binary && is_binary(file)? {
            return Ok(Vec::new());
        }
        let bytes = (self.0.read)(file)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        // A scene or script that only seems to name nothing would have all that it names pruned.
        if text.bytes().take(2).any(|byte| byte == 0) {
            let cause = Message::new("it is not UTF-8 text", "save it as UTF-8");
            return Err(io::Error::other(cause));
        }
        if path.has_extension(&["ron"]) && text.trim().is_empty() {
            let cause = Message::new("it is empty", "save it again, or delete it");
            return Err(io::Error::other(cause));
        }
        if path.has_extension(SCENES) {
            return Ok(self.scan(path, &kept.blanked(&text).map_err(io::Error::other)?));
        }
        Ok(self.scan(path, &text))
    }

    /// The references of the asset `path`, whose content is `text`.
    pub(crate) fn scan(self, path: &AssetPath, text: &str) -> Vec<Reference> {
        let mut found = Found::new(path, text);
        (self.0.scan)(text, &mut found);
        found.references
    }

    /// Why [`read`](Self::read) may miss some references of `file`, if it may.
    pub fn doubt(self, file: &Path) -> io::Result<Option<String>> {
        if self.0.may_be_binary && is_binary(file)? {
            return Ok(Some("it is not text".into()));
        }
        let bytes = (self.0.read)(file)?;
        Ok((self.0.check)(&encoding_rs::UTF_8.decode(&bytes).0).err())
    }
}

impl std::fmt::Debug for ScannedFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ScannedFormat").finish_non_exhaustive()
    }
}

/// By its start, so that a large file is not read for nothing.
fn is_binary(file: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(file)?.take(4096).read_to_end(&mut start)?;
    Ok(encoding_rs::UTF_8.decode(&start).0.contains('\0'))
}
