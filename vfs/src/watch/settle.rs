//! Decides when a save is over: raw events go in, batches of finished paths come out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};

/// Only Linux says when a writer closes its file.
const SEES_CLOSE: bool = cfg!(any(target_os = "linux", target_os = "android"));
/// The silence that ends a save, long enough to span "rename away, write anew".
const QUIET: Duration = Duration::from_millis(if SEES_CLOSE { 20 } else { 60 });
/// The silence after which a file that is still open counts as saved.
const STALLED: Duration = Duration::from_secs(3);
/// How long a steady stream of events can hold back the paths that are done.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

/// One batch of changes on disk.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FolderChanges {
    /// What was written, made, renamed or removed. A folder stands for all that is or was in it.
    pub paths: Vec<PathBuf>,
    /// The system dropped events, so anything may have changed.
    pub lost_events: bool,
}

#[derive(Default)]
pub(super) struct Settling {
    paths: BTreeMap<PathBuf, Activity>,
    lost_events: bool,
    /// When the batch began, and its latest event.
    span: Option<(Instant, Instant)>,
}

struct Activity {
    last: Instant,
    is_open: bool,
}

impl Activity {
    fn done_at(&self) -> Instant {
        self.last + if self.is_open { STALLED } else { QUIET }
    }
}

impl Settling {
    pub fn note(&mut self, path: &Path, kind: EventKind, now: Instant) {
        let is_open = match kind {
            EventKind::Create(CreateKind::File) => SEES_CLOSE && !path.is_symlink(),
            EventKind::Modify(ModifyKind::Data(_)) => SEES_CLOSE,
            EventKind::Modify(ModifyKind::Metadata(_)) => {
                self.paths.get(path).is_some_and(|known| known.is_open)
            }
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => false,
            EventKind::Access(_) => return,
            _ => false,
        };
        self.paths
            .insert(path.into(), Activity { last: now, is_open });
        self.touch(now);
    }

    pub fn lose_events(&mut self, now: Instant) {
        self.lost_events = true;
        self.touch(now);
    }

    fn touch(&mut self, now: Instant) {
        self.span = Some((self.span.map_or(now, |(first, _)| first), now));
    }

    /// When [`take`](Self::take) may next have something.
    pub fn due(&self) -> Option<Instant> {
        match self.span {
            Some((first, last)) => Some((last + QUIET).min(first + LONGEST_HOLD)),
            None => self.paths.values().map(Activity::done_at).min(),
        }
    }

    pub fn take(&mut self, now: Instant) -> Option<FolderChanges> {
        self.due().filter(|due| *due <= now)?;
        self.span = None;
        let done = self.paths.extract_if(.., |_, it| it.done_at() <= now);
        let changes = FolderChanges {
            paths: done.map(|(path, _)| path).collect(),
            lost_events: std::mem::take(&mut self.lost_events),
        };
        (changes.lost_events || !changes.paths.is_empty()).then_some(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use notify::event::RemoveKind;

    #[test]
    fn a_burst_is_one_batch_and_an_endless_one_does_not_starve_the_rest() {
        let (start, mut settling) = (Instant::now(), Settling::default());
        let kind = EventKind::Remove(RemoveKind::File);
        settling.note("once".as_ref(), kind, start);
        let mut times = (0..).map(|step| start + QUIET / 2 * step);
        let batch = times.find_map(|now| {
            settling.note("log".as_ref(), kind, now);
            settling.take(now).map(|changes| (now, changes.paths))
        });
        let (now, paths) = batch.unwrap();
        assert!((LONGEST_HOLD..LONGEST_HOLD + QUIET).contains(&(now - start)));
        assert_eq!(paths, [Path::new("once")]);
        assert_eq!(
            settling.take(now + QUIET).unwrap().paths,
            [Path::new("log")]
        );
        assert_eq!(settling.due(), None);
    }
}
