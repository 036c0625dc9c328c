//! Keeps `.rpak/imported/` fresh while artists work.

mod event;
mod round;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use rpak_vfs::{FolderChanges, FolderWatcher};

use crate::{Diagnostic, Error, Progress};
pub use event::{Event, WatchOptions};
use round::Watched;

/// Converts each model or drawing whose files change. As an iterator it never ends, and waits for each event.
pub struct Watch {
    project: Watched,
    events: VecDeque<Event>,
    changes: (Sender<FolderChanges>, Receiver<FolderChanges>),
    watcher: Option<(Vec<PathBuf>, FolderWatcher)>,
}

impl Watch {
    /// Brings the project in `folder` up to date. The first events are that round's failures and
    /// warnings, then [`Event::Ready`].
    pub fn start(folder: &Path, options: WatchOptions) -> Result<Self, Error> {
        let progress = options.progress.clone();
        let project = Watched::open(folder, options)?;
        let mut watch = Self {
            project,
            events: VecDeque::new(),
            changes: mpsc::channel(),
            watcher: None,
        };
        // Before the first round, so that a save during it is not lost.
        watch.follow_folders()?;
        let events = watch.project.update(None, &progress)?.into_iter();
        watch.events.extend(
            events.filter(|event| matches!(event, Event::Failed { .. } | Event::Warning(_))),
        );
        watch.events.push_back(Event::Ready);
        Ok(watch)
    }

    /// Starts watching, or starts anew if project.toml now names other folders.
    fn follow_folders(&mut self) -> Result<(), Error> {
        let folders = self.project.folders();
        if self.watcher.as_ref().is_none_or(|it| it.0 != folders) {
            let sender = self.changes.0.clone();
            let watcher = FolderWatcher::start(&folders, self.project.noise(), move |changes| {
                _ = sender.send(changes)
            });
            self.watcher = Some((folders, watcher.map_err(|cause| Diagnostic::from(&cause))?));
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<Vec<Event>, Error> {
        // What piled up during a long conversion is handled in one round.
        let receiver = &self.changes.1;
        let batches = Vec::from_iter(receiver.recv().into_iter().chain(receiver.try_iter()));
        let lost = batches.iter().any(|batch| batch.lost_events);
        let paths = Vec::from_iter(batches.into_iter().flat_map(|batch| batch.paths));
        let changed = (!lost).then_some(&*paths);
        let events = self.project.update(changed, &Progress::default())?;
        self.follow_folders().map(|()| events)
    }
}

impl Iterator for Watch {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        while self.events.is_empty() {
            match self.wait() {
                Ok(events) => self.events.extend(events),
                Err(error) => {
                    let errors = error.diagnostics.iter().filter(|it| it.is_error());
                    self.events
                        .extend(errors.map(|it| Event::Warning(it.to_string())));
                }
            }
        }
        self.events.pop_front()
    }
}

impl std::fmt::Debug for Watch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}
