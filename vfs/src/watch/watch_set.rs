//! One of the system's watchers, and the folders that it has been given.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use notify::{Config, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rpak_archive::Message;

use crate::Error;

pub(super) type Folders = BTreeMap<PathBuf, RecursiveMode>;

/// It follows no link inside a folder, since only some systems would, and only those there at the start.
pub(super) struct WatchSet {
    watcher: RecommendedWatcher,
    pub active: Folders,
}

impl WatchSet {
    /// `first` is the path that an error names.
    pub fn new(first: &Path, on_event: impl EventHandler) -> Result<Self, Error> {
        let config = Config::default()
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE)
            .with_follow_symlinks(false);
        Ok(Self {
            watcher: RecommendedWatcher::new(on_event, config)
                .map_err(|cause| cannot_watch(first, cause))?,
            active: Folders::new(),
        })
    }

    pub fn retain(&mut self, keep: impl Fn(&Path, RecursiveMode) -> bool) {
        self.active.retain(|path, mode| {
            let kept = keep(path, *mode);
            if !kept {
                // It fails for a folder that took its watch with it.
                _ = self.watcher.unwatch(path);
            }
            kept
        });
    }

    /// Watching a folder can reveal one that was made in it meanwhile, hence the rounds.
    pub fn sync(&mut self, wanted: impl Fn() -> Folders) -> Result<(), Error> {
        loop {
            let wanted = wanted();
            if wanted == self.active {
                return Ok(());
            }
            self.retain(|path, mode| wanted.get(path) == Some(&mode));
            for (path, mode) in wanted {
                if self.active.contains_key(&path) {
                    continue;
                }
                match self.watcher.watch(&path, mode) {
                    Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => {
                        return Err(cannot_watch(&path, cause));
                    }
                    // A folder that has just gone or cannot be read serves nothing either.
                    _ => self.active.insert(path, mode),
                };
            }
        }
    }
}

/// The fewest watches that cover the children of `flat` and all that is below `deep`.
pub(super) fn cover(flat: Vec<PathBuf>, deep: Vec<PathBuf>) -> Folders {
    let flat = flat.into_iter().map(|it| (it, RecursiveMode::NonRecursive));
    let deep = deep.into_iter().map(|it| (it, RecursiveMode::Recursive));
    let all: Folders = flat.chain(deep).collect();
    let covered = |path: &Path| {
        (path.ancestors().skip(1)).any(|up| all.get(up) == Some(&RecursiveMode::Recursive))
    };
    let needed = all.iter().filter(|(path, _)| !covered(path));
    needed.map(|(path, mode)| (path.clone(), *mode)).collect()
}

fn cannot_watch(path: &Path, cause: notify::Error) -> Error {
    let fix = "close other watchers, or on Linux raise the fs.inotify limits with sysctl";
    Error::io(
        path,
        io::Error::other(Message::new(format!("cannot be watched ({cause})"), fix)),
    )
}
