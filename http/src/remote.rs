//! One file on a host, as storage for the reader. What it fetched last stays in memory, and reads that follow
//! each other fetch ever more ahead, so that neighbours share a request.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use rpak_archive::{Message, Piece, ReadAt, Source};

use crate::cache::Cache;
use crate::host::{Answer, Host};
use crate::lock;
use crate::permit::Permit;

/// The header of a pack, which is all that a second visit needs.
const FIRST_REQUEST: Range<u64> = 0..160;
const MOST_AHEAD: u64 = 8 << 20;
/// A read follows another across a gap of this size, which is the most that a pack pads.
const GAP: u64 = 1 << 16;
const MOST_IN_MEMORY: usize = 48 << 20;

pub(crate) struct Remote {
    url: String,
    len: u64,
    host: Arc<Host>,
    cache: Option<Arc<Cache>>,
    spans: Mutex<Spans>,
    arrived: Condvar,
    /// From a host that serves no ranges.
    whole: OnceLock<File>,
}

#[derive(Default)]
struct Spans {
    /// The oldest first.
    fetched: VecDeque<(Range<u64>, Arc<Vec<u8>>)>,
    coming: Vec<Range<u64>>,
}

impl Remote {
    /// There is none if the host has no such file.
    pub fn open(
        url: String,
        host: Arc<Host>,
        cache: Option<Arc<Cache>>,
    ) -> io::Result<Option<Source>> {
        let (mut spans, whole, _permit) = (Spans::default(), OnceLock::new(), Permit::wait());
        let len = match host.get(&url, FIRST_REQUEST)? {
            Answer::Absent(_) => return Ok(None),
            Answer::Whole(file) => whole.get_or_init(|| file).metadata()?.len(),
            Answer::Range(bytes, len) => {
                spans
                    .fetched
                    .push_back((0..bytes.len() as u64, bytes.into()));
                len
            }
        };
        let remote = Self {
            url,
            len,
            host,
            cache,
            spans: spans.into(),
            arrived: Condvar::new(),
            whole,
        };
        Ok(Some(Source::custom(remote, len)))
    }

    fn fill(&self, mut buffer: &mut [u8], mut offset: u64, around: &Range<u64>) -> io::Result<()> {
        let end = offset + buffer.len() as u64;
        let wanted = if around.contains(&offset) {
            around.start..around.end.max(end)
        } else {
            offset..end
        };
        while !buffer.is_empty() {
            if let Some(file) = self.whole.get() {
                return file.read_exact_at(buffer, offset);
            }
            if let Some((start, bytes)) = self.span_at(offset, &wanted)? {
                offset +=
                    io::Write::write(&mut buffer, &bytes[(offset - start) as usize..])? as u64;
            }
        }
        Ok(())
    }

    /// Bytes that hold the one at `offset`, with where they start. There are none once the file is whole.
    fn span_at(&self, offset: u64, wanted: &Range<u64>) -> io::Result<Option<(u64, Arc<Vec<u8>>)>> {
        let is_coming = |spans: &mut Spans| spans.coming.iter().any(|it| it.contains(&offset));
        let waited = self.arrived.wait_while(lock(&self.spans), is_coming);
        let mut spans = waited.unwrap_or_else(PoisonError::into_inner);
        if let Some((range, bytes)) = spans.fetched.iter().find(|it| it.0.contains(&offset)) {
            return Ok(Some((range.start, bytes.clone())));
        }
        let range = spans.to_fetch(offset, wanted, self.len);
        spans.coming.push(range.clone());
        drop(spans);

        let fetched = self.fetch(range.clone());
        let mut spans = lock(&self.spans);
        spans.coming.retain(|other| *other != range);
        if let Ok(Some(bytes)) = &fetched {
            spans.keep(range.clone(), bytes.clone());
        }
        self.arrived.notify_all();
        Ok(fetched?.map(|bytes| (range.start, bytes)))
    }

    fn fetch(&self, range: Range<u64>) -> io::Result<Option<Arc<Vec<u8>>>> {
        let _permit = Permit::wait();
        if self.whole.get().is_some() {
            return Ok(None);
        }
        match self.host.get(&self.url, range)? {
            Answer::Range(bytes, len) if len == self.len => Ok(Some(bytes.into())),
            Answer::Whole(file) if file.metadata()?.len() == self.len => {
                _ = self.whole.set(file);
                Ok(None)
            }
            Answer::Absent(status) => Err(io::Error::other(Message::new(
                format!("the host no longer serves the pack ({status})"),
                "open it again to get the current one",
            ))),
            Answer::Range(..) | Answer::Whole(_) => Err(io::Error::other(Message::new(
                "the pack was replaced on the host while it was open",
                "open it again to get the new one",
            ))),
        }
    }
}

impl Spans {
    /// What to ask for to get the byte at `offset`. It stops short of all that is here or coming.
    fn to_fetch(&self, offset: u64, wanted: &Range<u64>, len: u64) -> Range<u64> {
        let known = || self.fetched.iter().map(|it| &it.0).chain(&self.coming);
        let before = known()
            .filter(|it| it.end <= offset)
            .max_by_key(|it| it.end);
        let start = before.map_or(0, |it| it.end).max(wanted.start);
        let followed = before.filter(|it| start - it.end <= GAP);
        let ahead = followed.map_or(0, |it| (2 * (it.end - it.start)).min(MOST_AHEAD));
        let next = known().map(|it| it.start).filter(|it| *it > offset).min();
        start..(wanted.end + ahead).min(next.unwrap_or(len))
    }

    fn keep(&mut self, range: Range<u64>, bytes: Arc<Vec<u8>>) {
        const MOST_SPANS: usize = 256;
        self.fetched.push_back((range, bytes));
        let size = |spans: &Self| spans.fetched.iter().map(|it| it.1.len()).sum::<usize>();
        while self.fetched.len() > MOST_SPANS || size(self) > MOST_IN_MEMORY {
            self.fetched.pop_front();
        }
    }
}

impl ReadAt for Remote {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.fill(buffer, offset, &(0..0))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn read_piece(&self, buffer: &mut [u8], piece: &Piece) -> io::Result<()> {
        let cache = self.cache.as_ref().filter(|_| !buffer.is_empty());
        if cache.is_some_and(|cache| cache.read(piece.key, buffer) && (piece.is_sound)(buffer)) {
            return Ok(());
        }
        // Bytes may have been damaged on their way. If they are wrong twice, the reader says so.
        for _ in 0..2 {
            self.fill(buffer, piece.offset, &piece.around)?;
            if (piece.is_sound)(buffer) {
                cache.inspect(|cache| cache.write(piece.key, buffer));
                break;
            }
            let end = piece.offset + buffer.len() as u64;
            (lock(&self.spans).fetched).retain(|(it, _)| it.end <= piece.offset || end <= it.start);
        }
        Ok(())
    }
}
