//! Writes down the paths that a game asks for, for `rpak build --prune` and `rpak check`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rpak_archive::AssetPath;

use crate::{Error, lock};

pub(crate) struct Recorder {
    path: PathBuf,
    /// A page has none, and hands each line to `rpak test`.
    file: Option<File>,
    lines: Mutex<HashSet<String>>,
}

impl Recorder {
    pub fn open(path: PathBuf) -> Result<Self, Error> {
        match open_for_adding(&path) {
            Ok((file, lines)) => Ok(Self {
                path,
                file: Some(file),
                lines: lines.into(),
            }),
            Err(cause) => Err(Error::Record { path, cause }),
        }
    }

    /// The recorder of a page that `rpak test` has opened.
    pub fn of_page() -> Option<Self> {
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        if crate::page::is_tested() {
            return Some(Self {
                path: PathBuf::new(),
                file: None,
                lines: Mutex::default(),
            });
        }
        None
    }

    pub fn file(&self, text: &str) -> Result<(), Error> {
        if Path::new(text).is_absolute() {
            return Ok(());
        }
        match AssetPath::new(text) {
            Ok(path) if !path.is_root() && !path.has_extension(&["meta"]) => {
                self.add(path.as_str())
            }
            _ => Ok(()),
        }
    }

    pub fn folder(&self, path: &AssetPath) -> Result<(), Error> {
        self.add(&format!("{}/", path.as_str()))
    }

    fn add(&self, line: &str) -> Result<(), Error> {
        let mut lines = lock(&self.lines);
        // A name with a line break would read back as two other paths.
        if lines.contains(line) || line.contains(['\n', '\r']) {
            return Ok(());
        }
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        crate::page::record(line);
        if let Some(mut file) = self.file.as_ref() {
            // One write, so that two games that share the file do not mix their lines.
            let written = file.write_all(format!("{line}\n").as_bytes());
            written.map_err(|cause| Error::Record {
                path: self.path.clone(),
                cause,
            })?;
        }
        lines.insert(line.into());
        Ok(())
    }
}

/// The file, with its last line ended, and the lines that it has.
fn open_for_adding(path: &Path) -> io::Result<(File, HashSet<String>)> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut file = (File::options().read(true).append(true).create(true)).open(path)?;
    // Reading a pipe or a device might never end.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    if !text.is_empty() && !text.ends_with('\n') {
        file.write_all(b"\n")?;
    }
    let lines = text.trim_start_matches('\u{feff}').lines();
    Ok((file, lines.map(Into::into).collect()))
}
