//! What changed in the assets that a VFS serves, and who hears of it.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use rpak_archive::AssetPath;

use crate::lock;

/// One difference in what a [`Vfs`](crate::Vfs) serves. It displays as a line for a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The path was absent, and is now served.
    Added(AssetPath),
    /// The path may give other bytes.
    Modified(AssetPath),
    /// The path is no longer served.
    Removed(AssetPath),
    /// A file was saved, but a pack with other content outranks it.
    #[non_exhaustive]
    Hidden {
        /// The saved file.
        path: AssetPath,
        /// The pack's name.
        pack: String,
    },
    /// A pack changed on disk and could not be mounted. The text names it and the cause.
    Failed(String),
}

impl Change {
    /// What a game notices when the file at `path` is touched.
    pub(crate) fn of(path: AssetPath, was_served: bool, is_served: bool) -> Option<Self> {
        match (was_served, is_served) {
            (true, true) => Some(Self::Modified(path)),
            (false, true) => Some(Self::Added(path)),
            (true, false) => Some(Self::Removed(path)),
            (false, false) => None,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Added(path) => write!(f, "{path} was added"),
            Self::Modified(path) => write!(f, "{path} was modified"),
            Self::Removed(path) => write!(f, "{path} was removed"),
            Self::Hidden { path, pack } => write!(
                f,
                "{path} was saved, but the game reads it from the pack {pack}; \
                 build that again, or start the game with --no-rpak"
            ),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

pub(crate) type Listener = Mutex<dyn FnMut(&[Change]) + Send>;

#[derive(Default)]
pub(crate) struct Listeners(Mutex<Vec<Weak<Listener>>>);

/// Keeps a listener hearing until it is dropped.
pub struct Subscription(
    #[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "it is only held"))]
    pub(crate)  Arc<Listener>,
);

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Subscription")
    }
}

impl Listeners {
    pub fn add(&self, on_change: impl FnMut(&[Change]) + Send + 'static) -> Subscription {
        let listener: Arc<Listener> = Arc::new(Mutex::new(on_change));
        let mut all = lock(&self.0);
        all.retain(|listener| listener.strong_count() > 0);
        all.push(Arc::downgrade(&listener));
        Subscription(listener)
    }

    pub fn tell(&self, changes: &[Change]) {
        let all = lock(&self.0).clone();
        for listener in all.iter().filter_map(Weak::upgrade) {
            tell(&listener, changes);
        }
    }
}

pub(crate) fn tell(listener: &Listener, changes: &[Change]) {
    if !changes.is_empty() {
        lock(listener)(changes);
    }
}
