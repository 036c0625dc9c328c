//! A team's cache, in a folder or a bucket. Whatever goes wrong with it costs time and a warning.

#[cfg(feature = "s3")]
mod s3;

use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rpak_archive::Message;
use rpak_importer::SharedCache;

use crate::files::write_whole;
use crate::{Diagnostic, code};

enum Store {
    Folder(PathBuf),
    #[cfg(feature = "s3")]
    Bucket(Box<s3::Bucket>),
}

impl Store {
    fn open(url: &str, base: &Path, read_only: bool) -> Result<Self, Message> {
        match url.split_once("://") {
            #[cfg(feature = "s3")]
            Some(("s3", place)) => Ok(Self::Bucket(s3::Bucket::open(place)?.into())),
            Some(_) => Err(Message::new(
                "this is no place for a cache",
                "give a folder, or with rpak's `s3` feature s3://BUCKET/PREFIX",
            )),
            None if read_only && !base.join(url).is_dir() => Err("there is no such folder".into()),
            None => Ok(Self::Folder(base.join(url))),
        }
    }
}

pub(crate) struct Team {
    url: String,
    /// Or the mistake in its settings.
    store: Result<Store, Message>,
    pub read_only: bool,
    /// After one failure it is not asked again, so that a dead server costs one timeout.
    unreadable: OnceLock<Message>,
    unwritable: OnceLock<String>,
    damaged: OnceLock<String>,
}

impl Team {
    /// A folder is relative to `base`. The empty `url` is no cache.
    pub fn open(url: &str, base: &Path, read_only: bool) -> Option<Self> {
        (!url.is_empty()).then(|| Self {
            url: url.into(),
            store: Store::open(url, base, read_only),
            read_only,
            unreadable: OnceLock::new(),
            unwritable: OnceLock::new(),
            damaged: OnceLock::new(),
        })
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let mut warnings = Vec::new();
        if let Some(cause) = self.store.as_ref().err().or(self.unreadable.get()) {
            let start = "cannot be read, so the work is done here: ";
            warnings.push(cause.clone().after(start));
        }
        if let Some(cause) = self.unwritable.get() {
            let fix = format!("pass --cache-read-only if that is meant: {cause}");
            warnings.push(Message::new("cannot be written", fix));
        }
        if let Some(name) = self.damaged.get() {
            let cause = format!("has damaged files, such as {name}, so their work is done here");
            warnings.push(cause.into());
        }
        #[cfg(feature = "s3")]
        if let Ok(Store::Bucket(bucket)) = &self.store {
            warnings.extend(bucket.warnings());
        }
        let named = |warning: Message| {
            Diagnostic::warning(code::CACHE, warning.after("the team's cache ")).about(&self.url)
        };
        warnings.into_iter().map(named)
    }
}

impl SharedCache for Team {
    fn get(&self, name: &str) -> Option<Vec<u8>> {
        if self.unreadable.get().is_some() {
            return None;
        }
        let found = match self.store.as_ref().ok()? {
            Store::Folder(folder) => match fs::read(folder.join(name)) {
                Err(cause) if cause.kind() == NotFound => Ok(None),
                read => read.map(Some).map_err(Message::from),
            },
            #[cfg(feature = "s3")]
            Store::Bucket(bucket) => bucket.get(name).map_err(Message::from),
        };
        found.map_err(|cause| self.unreadable.set(cause)).ok()?
    }

    fn is_writable(&self) -> bool {
        !self.read_only
            && self.store.is_ok()
            && self.unreadable.get().is_none()
            && self.unwritable.get().is_none()
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> bool {
        let Ok(store) = &self.store else {
            return false;
        };
        let put = || match store {
            Store::Folder(folder) => {
                write_whole(&folder.join(name), &bytes).map_err(|it| it.to_string())
            }
            #[cfg(feature = "s3")]
            Store::Bucket(bucket) => bucket.put(name, bytes),
        };
        self.is_writable() && put().map_err(|cause| self.unwritable.set(cause)).is_ok()
    }

    fn damaged(&self, name: &str) {
        _ = self.damaged.set(name.into());
    }
}
