//! Tells which paths changed under some folders, once the programs that write them are done.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;
use std::{fmt, thread};

use notify::EventKind;
use notify::event::ModifyKind;

use super::links::{Links, below};
use super::roots::Roots;
use super::settle::{FolderChanges, Settling};
use super::watch_set::WatchSet;
use crate::Error;

/// Watches paths on disk until it is dropped. It does no work while nothing changes.
pub struct FolderWatcher(Sender<Message>);

enum Message {
    Event(notify::Result<notify::Event>),
    /// From where a link leads, by its real path.
    Linked(notify::Result<notify::Event>),
    Stop,
}

impl FolderWatcher {
    /// Watches `roots`, which are absolute and may be files or not exist yet, apart from the paths
    /// that `skip` names. A change behind a link comes under the link's name. `on_change` runs on
    /// the watcher's own thread.
    pub fn start(
        roots: &[PathBuf],
        skip: impl Fn(&Path) -> bool + Send + 'static,
        on_change: impl FnMut(FolderChanges) + Send + 'static,
    ) -> Result<Self, Error> {
        let first = roots.first().cloned().unwrap_or_default();
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        let mut watches = Watches {
            own: WatchSet::new(&first, move |event| _ = events.send(Message::Event(event)))?,
            linked: None,
            sender: sender.clone(),
            roots: Roots {
                paths: roots.into(),
                skip: Box::new(skip),
            },
            links: Links::default(),
            moved_targets: BTreeSet::new(),
        };
        watches.own.sync(|| watches.roots.folders())?;
        watches.follow_links(roots)?;
        thread::Builder::new()
            .name("rpak watcher".into())
            .spawn(move || watches.run(&messages, on_change))
            .map_err(|cause| Error::io(&first, cause))?;
        Ok(Self(sender))
    }
}

impl Drop for FolderWatcher {
    fn drop(&mut self) {
        _ = self.0.send(Message::Stop);
    }
}

impl fmt::Debug for FolderWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FolderWatcher").finish_non_exhaustive()
    }
}

struct Watches {
    own: WatchSet,
    /// For where links lead, once there is one. It is apart, since a folder may be in both under two names.
    linked: Option<WatchSet>,
    sender: Sender<Message>,
    roots: Roots,
    links: Links,
    /// The folders at or above a link's target that were made, replaced or removed.
    moved_targets: BTreeSet<PathBuf>,
}

impl Watches {
    fn run(mut self, messages: &Receiver<Message>, mut on_change: impl FnMut(FolderChanges)) {
        let mut settling = Settling::default();
        loop {
            let message = match settling.due() {
                Some(due) => messages.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => messages.recv().map_err(RecvTimeoutError::from),
            };
            match message {
                Ok(Message::Event(Ok(event))) if !event.need_rescan() => {
                    for path in event.paths.iter().filter(|it| self.roots.concern(it)) {
                        settling.note(path, event.kind, Instant::now());
                    }
                }
                Ok(Message::Linked(Ok(event))) if !event.need_rescan() => {
                    self.note_moved_targets(&event);
                    let names = event.paths.iter().flat_map(|it| self.links.names_of(it));
                    for path in names.filter(|it| self.roots.concern(it)) {
                        settling.note(&path, event.kind, Instant::now());
                    }
                }
                Ok(Message::Event(_) | Message::Linked(_)) => settling.lose_events(Instant::now()),
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            }
            if let Some(changes) = settling.take(Instant::now()) {
                // First, so that what is saved into a new folder is either listed or reported.
                self.follow(&changes);
                on_change(changes);
            }
        }
    }

    fn note_moved_targets(&mut self, event: &notify::Event) {
        let moves = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let Some(linked) = self.linked.as_ref().filter(|_| moves) else {
            return;
        };
        for path in &event.paths {
            let is_watched = below(&linked.active, path).next().is_some();
            if is_watched || path.is_dir() && self.links.leads_into(path) {
                self.moved_targets.insert(path.clone());
            }
        }
    }

    /// Renews the watches on folders that were made, replaced or removed. The system's limit was not
    /// reached at the start, so what it leaves out now is tried again later.
    fn follow(&mut self, changes: &FolderChanges) {
        let is_watch = |path: &&PathBuf| {
            let near = |root: &PathBuf| root.starts_with(path) || path.parent() == Some(root);
            self.roots.paths.iter().any(near)
                && (path.is_dir() || self.own.active.contains_key(*path))
        };
        let moved: Vec<_> = changes.paths.iter().filter(is_watch).collect();
        if changes.lost_events || !moved.is_empty() {
            self.own.retain(|path, _| {
                !changes.lost_events && !moved.iter().any(|moved| path.starts_with(moved))
            });
            _ = self.own.sync(|| self.roots.folders());
        }
        if changes.lost_events {
            (self.linked, self.links) = (None, Links::default());
            _ = self.follow_links(&self.roots.paths.clone());
        } else {
            _ = self.follow_links(&changes.paths);
        }
    }

    /// Finds the links at and below the paths that `changed`, and watches where they lead.
    fn follow_links(&mut self, changed: &[PathBuf]) -> Result<(), Error> {
        let (roots, moved) = (&self.roots, std::mem::take(&mut self.moved_targets));
        let mut differs = !moved.is_empty();
        for path in changed {
            // Of a folder above the roots, only they are searched.
            let is_inside = roots.paths.iter().any(|root| path.starts_with(root));
            let inner = roots
                .paths
                .iter()
                .filter(|root| *root != path && root.starts_with(path));
            for place in inner.chain(is_inside.then_some(path)) {
                differs |= self.links.renew(place, roots);
            }
        }
        if self.linked.is_none() && !self.links.is_empty() {
            let sender = self.sender.clone();
            let on_event = move |event| _ = sender.send(Message::Linked(event));
            self.linked = Some(WatchSet::new(&roots.paths[0], on_event)?);
            differs = true;
        }
        if let Some(linked) = self.linked.as_mut().filter(|_| differs) {
            linked.retain(|path, _| !path.ancestors().any(|up| moved.contains(up)));
            linked.sync(|| self.links.folders())?;
        }
        Ok(())
    }
}
