//! Folder listings, each read once, in which a name matches in any letter case or Unicode form.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind::PermissionDenied;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use unicode_normalization::UnicodeNormalization;

/// The real names for each folded one. A folder that may be entered but not listed has none.
type Listing = Option<HashMap<String, Vec<OsString>>>;

/// Links that loop could otherwise double the matches at each part of a path.
const MATCHES: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Folders(Mutex<HashMap<PathBuf, Arc<OnceLock<Listing>>>>);

impl Folders {
    /// The file that `below` names in `base`, as it is spelled on disk. At each part the exact name
    /// is preferred, then one in the same case, then the first by name.
    pub(crate) fn locate(&self, base: &Path, below: &Path) -> Option<PathBuf> {
        let mut matches = vec![base.to_path_buf()];
        for part in below {
            let inside = matches.iter().flat_map(|folder| self.entries(folder, part));
            matches = inside.take(MATCHES).collect();
        }
        matches.into_iter().find(|file| file.is_file())
    }

    fn entries(&self, folder: &Path, name: &OsStr) -> Vec<PathBuf> {
        let cell = {
            let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(known.entry(folder.into()).or_default())
        };
        let Some(listing) = cell.get_or_init(|| list(folder)) else {
            return vec![folder.join(name)];
        };
        let composed = |name: &OsStr| name.to_string_lossy().nfc().collect::<String>();
        let mut names = Vec::from_iter(listing.get(&fold(name)).into_iter().flatten());
        names.sort_by_cached_key(|&real| {
            let form = composed(real);
            (real != name, form != composed(name), form, real)
        });
        names.into_iter().map(|real| folder.join(real)).collect()
    }
}

fn list(folder: &Path) -> Listing {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == PermissionDenied => return None,
        entries => entries.into_iter().flatten().flatten(),
    };
    let mut names = HashMap::<_, Vec<_>>::new();
    for name in entries.map(|entry| entry.file_name()) {
        names.entry(fold(&name)).or_default().push(name);
    }
    Some(names)
}

fn fold(name: &OsStr) -> String {
    let name = name.to_string_lossy();
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfd().flat_map(char::to_lowercase).nfc().collect()
    }
}

/// Whether `changed` is one of `files` or a folder above one, in any case or Unicode form.
pub(crate) fn covers<'a>(changed: &Path, mut files: impl Iterator<Item = &'a PathBuf>) -> bool {
    let changed = absolute(changed);
    files.any(|file| {
        let mut parts = file.iter();
        let mut same = |own| {
            parts
                .next()
                .is_some_and(|part| part == own || fold(part) == fold(own))
        };
        changed.iter().all(&mut same)
    })
}

/// `path` made absolute, with `..` resolved by name. Links stay as they are, as they do in a build.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    };
    let mut plain = PathBuf::new();
    let whole = std::path::absolute(path);
    for part in whole.as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
