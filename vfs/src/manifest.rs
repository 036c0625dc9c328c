//! `project.toml`, as far as the layout depends on it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use rpak_archive::Message;

use crate::ProjectError;

/// A project's `project.toml`, decoded.
#[derive(Clone, Debug)]
pub struct Manifest {
    path: PathBuf,
    text: String,
}

/// The keys that shape the layout, each with its place in the text.
#[derive(Default)]
pub(crate) struct Keys {
    pub name: Option<Spanned<String>>,
    pub main_scene: Option<Spanned<String>>,
    pub root: Option<Spanned<String>>,
}

impl Manifest {
    /// The file's name, which is also the asset path that serves it.
    pub const FILE_NAME: &str = "project.toml";

    pub(crate) fn read(dir: &Path) -> Result<Option<Self>, ProjectError> {
        let path = dir.join(Self::FILE_NAME);
        // Reading a pipe would wait for ever.
        if path.exists() && !path.is_file() {
            let cause = io::Error::other("a folder, pipe or device, where a file is needed");
            return Err(ProjectError::Io { path, cause });
        }
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                return Self::in_other_case(dir).map_or(Ok(None), Err);
            }
            Err(cause) => return Err(ProjectError::Io { path, cause }),
        };
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = text.into_owned();
        let manifest = Self { path, text };
        if malformed || manifest.text.contains('\0') {
            let at = manifest.text.find('\u{fffd}').unwrap_or(0);
            let cause = Message::new("this is not UTF-8 text", "save the file as UTF-8");
            return Err(manifest.error(at..at, cause));
        }
        Ok(Some(manifest))
    }

    /// Windows and macOS read `Project.toml`, so a project that has one must not build without it here.
    fn in_other_case(dir: &Path) -> Option<ProjectError> {
        let mut items = dir.read_dir().ok()?.flatten();
        let found = items.find(|item| item.file_name().eq_ignore_ascii_case(Self::FILE_NAME))?;
        let cause = io::Error::other(Message::new(
            "letter case matters on this system",
            "rename it to project.toml",
        ));
        Some(ProjectError::Io {
            path: found.path(),
            cause,
        })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text, which is valid TOML, with no byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it sets `root` under `[rpak]`.
    pub fn names_root(&self) -> bool {
        self.keys().is_ok_and(|keys| keys.root.is_some())
    }

    /// An error about these bytes of [`text`](Self::text), which names the file and the line.
    pub fn error(&self, span: Range<usize>, cause: impl Into<Message>) -> ProjectError {
        let before = self.text.bytes().take(span.start);
        ProjectError::Manifest {
            path: self.path.clone(),
            line: 1 + before.filter(|&byte| byte == b'\n').count(),
            cause: cause.into(),
        }
    }

    pub(crate) fn keys(&self) -> Result<Keys, ProjectError> {
        let top = DeTable::parse(&self.text)
            .map_err(|error| self.error(error.span().unwrap_or_default(), error.message()))?
            .into_inner();
        let mut root = None;
        if let Some(rpak) = top.get("rpak") {
            let DeValue::Table(table) = rpak.get_ref() else {
                let cause = Message::new("`rpak` must be a table", "write [rpak]");
                return Err(self.error(rpak.span(), cause));
            };
            root = self.string(table, "root")?;
        }
        Ok(Keys {
            name: self.string(&top, "name")?,
            main_scene: self.string(&top, "main_scene")?,
            root,
        })
    }

    fn string(&self, table: &DeTable, key: &str) -> Result<Option<Spanned<String>>, ProjectError> {
        let Some(value) = table.get(key) else {
            return Ok(None);
        };
        let Some(text) = value.get_ref().as_str() else {
            let found = value.get_ref().type_str();
            let cause = format!("`{key}` must be a string in quotes, found {found}");
            return Err(self.error(value.span(), cause));
        };
        Ok(Some(Spanned::new(value.span(), text.into())))
    }
}
