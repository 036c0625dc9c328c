//! The name of an asset, checked once.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Message;
use crate::error::Fault;

/// A path relative to the asset root: UTF-8, NFC, `/` between parts, no `..`, case-sensitive.
///
/// Paths order by their bytes, and a clone is a reference count. The empty path is the root.
///
/// ```
/// use rpak_archive::AssetPath;
///
/// let path = AssetPath::new(r".\models\old\..\hero.glb")?;
/// assert_eq!(path.as_str(), "models/hero.glb");
/// assert!(AssetPath::new("../secrets.txt").is_err());
/// # Ok::<(), rpak_archive::PathError>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetPath(Arc<str>);

/// Why a text is not an [`AssetPath`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum PathError {
    /// It starts with a separator or a drive.
    Absolute(String),
    /// A `..` climbs above the root.
    Escapes(String),
    /// It holds a NUL, which no file system takes.
    Nul(String),
    /// It is longer than [`AssetPath::MAX_LEN`]. The text is its beginning.
    TooLong(String),
}

impl PathError {
    /// The cause and the fix.
    pub fn message(&self) -> Message {
        match self {
            Self::Absolute(text) => Message::new(
                format!("{text:?} is an absolute path"),
                "give it relative to the asset root",
            ),
            Self::Escapes(text) => Message::new(
                format!("{text:?} leaves the asset root"),
                "keep `..` inside it",
            ),
            Self::Nul(text) => Message::new(format!("{text:?} holds a NUL character"), "remove it"),
            Self::TooLong(text) => Message::new(
                format!("{text:?}… is longer than {} bytes", AssetPath::MAX_LEN),
                "shorten it",
            ),
        }
    }
}

impl AssetPath {
    /// The longest path, in bytes.
    pub const MAX_LEN: usize = 4096;

    /// Checks and normalises `text`. It accepts `\`, `./`, doubled separators and a `..` that stays
    /// inside the root.
    pub fn new(text: &str) -> Result<Self, PathError> {
        if text.contains('\0') {
            return Err(PathError::Nul(text.into()));
        }
        let path: Arc<str> = if is_normal(text) {
            text.into()
        } else {
            normalise(text)?.into()
        };
        if is_absolute(text) || is_absolute(&path) {
            return Err(PathError::Absolute(text.into()));
        }
        if path.len() > Self::MAX_LEN {
            return Err(PathError::TooLong(path.chars().take(60).collect()));
        }
        Ok(Self(path))
    }

    /// The asset root itself, for listing its children.
    pub fn root() -> Self {
        Self("".into())
    }

    /// Whether this is the asset root.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last part.
    pub fn file_name(&self) -> &str {
        // On so short a text, a plain loop is several times as fast as `rsplit_once`.
        let slash = self.0.bytes().rposition(|it| it == b'/');
        &self.0[slash.map_or(0, |at| at + 1)..]
    }

    /// What follows the last dot of the file name, as written. A leading dot starts no extension.
    pub fn extension(&self) -> Option<&str> {
        let name = self.file_name();
        let dot = name.bytes().rposition(|it| it == b'.')?;
        (dot > 0).then(|| &name[dot + 1..])
    }

    /// Whether its extension is one of these, in any letter case.
    pub fn has_extension(&self, among: &[&str]) -> bool {
        self.extension()
            .is_some_and(|own| among.iter().any(|other| own.eq_ignore_ascii_case(other)))
    }

    /// The folder that holds this path. The root has none.
    pub fn parent(&self) -> Option<Self> {
        let folder = self.0.rsplit_once('/').map_or("", |(folder, _)| folder);
        (!self.is_root()).then(|| Self(folder.into()))
    }

    /// `relative`, read from this folder.
    pub fn join(&self, relative: &str) -> Result<Self, PathError> {
        if self.is_root() || is_absolute(relative) {
            return Self::new(relative);
        }
        Self::new(&[&self.0, "/", relative].concat())
    }

    /// A name as a version 3 index holds it, which must be in normal form already.
    pub(crate) fn stored(name: &[u8]) -> Result<Self, Fault> {
        match str::from_utf8(name).map(Self::new) {
            Ok(Ok(path)) if path.0.as_bytes() == name && !path.is_root() => Ok(path),
            _ => Err(not_inside(name)),
        }
    }
}

pub(crate) fn not_inside(name: &[u8]) -> Fault {
    let name = String::from_utf8_lossy(name);
    Fault::Corrupt(format!(
        "the entry name {name:?} is unsafe: it is not a plain path, or leads outside the pack's folder"
    ))
}

/// The first of `sorted` whose name is also the folder of another.
#[cfg(feature = "write")]
pub(crate) fn file_with_children<T>(sorted: &[T], name: impl Fn(&T) -> &str) -> Option<&T> {
    let extended = sorted
        .windows(2)
        .filter(|pair| name(&pair[1]).starts_with(name(&pair[0])));
    extended.map(|pair| &pair[0]).find(|file| {
        let folder = format!("{}/", name(file));
        let after = sorted.get(sorted.partition_point(|other| name(other) < folder.as_str()));
        after.is_some_and(|other| name(other).starts_with(&folder))
    })
}

fn is_absolute(text: &str) -> bool {
    match text.as_bytes() {
        [b'/' | b'\\', ..] => true,
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

fn is_normal(text: &str) -> bool {
    !text.contains('\\')
        && text.split('/').all(|part| !matches!(part, "" | "." | ".."))
        && (text.is_ascii() || is_nfc(text))
}

fn normalise(text: &str) -> Result<String, PathError> {
    let mut parts = Vec::new();
    for part in text.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(|| PathError::Escapes(text.into()))?,
            name => parts.push(name),
        }
    }
    Ok(parts.join("/").nfc().collect())
}

impl FromStr for AssetPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        Self::new(text)
    }
}

impl AsRef<str> for AssetPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for AssetPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_are_equal() {
        for text in [
            "a/é.png",
            r"a\é.png",
            "./a//é.png",
            "a/b/../e\u{301}.png",
            "a/é.png/",
        ] {
            assert_eq!(AssetPath::new(text).unwrap().as_str(), "a/é.png", "{text}");
        }
        assert!(AssetPath::new(".").unwrap().is_root());
    }

    #[test]
    fn paths_outside_the_root_are_refused() {
        for text in ["/etc/passwd", r"\\host\share", r"C:\x", "c:/x", "./C:/x"] {
            assert_eq!(AssetPath::new(text), Err(PathError::Absolute(text.into())));
        }
        for text in ["..", "../x", r"a\..\..\x"] {
            assert_eq!(AssetPath::new(text), Err(PathError::Escapes(text.into())));
        }
        assert!(matches!(AssetPath::new("a\0"), Err(PathError::Nul(_))));
        assert!(matches!(
            AssetPath::new(&"a".repeat(4097)),
            Err(PathError::TooLong(_))
        ));
    }

    #[test]
    fn parts() {
        let path = AssetPath::new("a/b.tar.GZ").unwrap();
        assert_eq!(
            (path.file_name(), path.extension()),
            ("b.tar.GZ", Some("GZ"))
        );
        assert_eq!(AssetPath::new("a/.hidden").unwrap().extension(), None);
        let folder = path.parent().unwrap();
        assert_eq!(folder.join("../c").unwrap().as_str(), "c");
        assert!(folder.join("/c").is_err());
        assert_eq!(folder.parent(), Some(AssetPath::root()));
        assert_eq!(AssetPath::root().parent(), None);
    }
}
