//! Asks a host for a range of a file, again and again within limits, and takes what it really sends.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::Duration;

use rpak_archive::Message;
use ureq::Agent;
use ureq::http::response::Parts;
use ureq::tls::{RootCerts, TlsConfig};

/// How often a request may fail in a row without bringing a byte.
const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub(crate) struct Host {
    agent: Agent,
    timeout: Duration,
}

pub(crate) enum Answer {
    /// The bytes, fewer only at the end of the file, and the length of the file.
    Range(Vec<u8>, u64),
    /// The host serves no ranges, so this is all of the file.
    Whole(File),
    /// The status, which is 403 on many hosts.
    Absent(u16),
}

enum Failure {
    /// Another attempt may work, perhaps after a time that the host has named.
    Transient(String, Option<Duration>),
    /// The host sent a range, but not in a form that can be used.
    UnusableRange,
    Permanent(io::Error),
}

fn transient(cause: impl ToString) -> Failure {
    Failure::Transient(cause.to_string(), None)
}

impl Host {
    pub fn new(timeout: Duration) -> Self {
        let roots = if cfg!(target_os = "android") {
            RootCerts::WebPki
        } else {
            RootCerts::PlatformVerifier
        };
        #[allow(
            deprecated,
            reason = "the other provider needs more than a C compiler to build"
        )]
        let tls = TlsConfig::builder()
            .root_certs(roots)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .timeout_connect(Some(timeout))
            .max_idle_connections_per_host(6)
            .user_agent(concat!("rpak/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        Self {
            agent: config.build().into(),
            timeout,
        }
    }

    /// After a dropped connection, it asks only for what is left.
    pub fn get(&self, url: &str, range: Range<u64>) -> io::Result<Answer> {
        let (mut bytes, mut asks_for_range, mut failures) = (Vec::new(), true, 0);
        loop {
            let before = bytes.len();
            let rest = asks_for_range.then(|| range.start + before as u64..range.end);
            let (cause, pause) = match self.attempt(url, rest, &mut bytes) {
                Ok(answer) => return Ok(answer),
                Err(Failure::Permanent(error)) => return Err(error),
                Err(Failure::UnusableRange) => {
                    asks_for_range = false;
                    continue;
                }
                Err(Failure::Transient(cause, pause)) => (cause, pause),
            };
            if bytes.len() > before {
                failures = 0;
                continue;
            }
            failures += 1;
            if failures == ATTEMPTS {
                return Err(io::Error::other(Message::new(
                    format!("{cause}, {ATTEMPTS} times in a row"),
                    "check the connection and try again",
                )));
            }
            thread::sleep(
                pause
                    .unwrap_or(FIRST_PAUSE * (1 << (failures - 1)))
                    .min(LONGEST_PAUSE),
            );
        }
    }

    /// Appends what arrives of `range` to `bytes`.
    fn attempt(
        &self,
        url: &str,
        range: Option<Range<u64>>,
        bytes: &mut Vec<u8>,
    ) -> Result<Answer, Failure> {
        let (head, mut body) = self.request(url, range.as_ref())?;
        let header = |name: &str| head.headers.get(name)?.to_str().ok();
        let encoding = header("content-encoding").filter(|it| *it != "identity");
        match (head.status.as_u16(), range) {
            (200, _) => download(body, encoding).map(Answer::Whole),
            (206, Some(range)) => {
                let stated = header("content-range").and_then(start_and_length);
                let Some((_, len)) = stated.filter(|it| it.0 == range.start && encoding.is_none())
                else {
                    return Err(Failure::UnusableRange);
                };
                let left = range.end.min(len).saturating_sub(range.start);
                let read = body
                    .by_ref()
                    .take(left)
                    .read_to_end(bytes)
                    .map_err(transient)?;
                if (read as u64) < left {
                    return Err(transient("the answer was cut short"));
                }
                Ok(Answer::Range(std::mem::take(bytes), len))
            }
            (416, Some(_)) => Err(Failure::UnusableRange),
            (status @ (403 | 404 | 410), _) => Ok(Answer::Absent(status)),
            (408 | 429 | 500..=599, _) => {
                let seconds = header("retry-after").and_then(|it| it.parse().ok());
                let cause = format!("the host answered {}", head.status);
                Err(Failure::Transient(cause, seconds.map(Duration::from_secs)))
            }
            _ => Err(Failure::Permanent(io::Error::other(Message::new(
                format!("the host answered {}", head.status),
                "check the address",
            )))),
        }
    }

    /// The client has no limit on silence, so a thread makes the request and this one keeps the time.
    fn request(&self, url: &str, range: Option<&Range<u64>>) -> Result<(Parts, Body), Failure> {
        let mut request = self.agent.get(url).header("accept-encoding", "identity");
        if let Some(Range { start, end }) = range {
            request = request.header("range", format!("bytes={start}-{}", end - 1));
        }
        let ((send_head, head), (send_chunk, chunks)) = (sync_channel(1), sync_channel(8));
        let started = thread::Builder::new().spawn(move || {
            let (head, body) = match request.call() {
                Ok(response) => response.into_parts(),
                Err(error) => {
                    _ = send_head.send(Err(error));
                    return;
                }
            };
            _ = send_head.send(Ok(head));
            let mut reader = body.into_reader();
            loop {
                let mut chunk = vec![0; 1 << 16];
                let read = reader.read(&mut chunk).inspect(|len| chunk.truncate(*len));
                let is_last = !matches!(read, Ok(1..));
                if send_chunk.send(read.map(|_| chunk)).is_err() || is_last {
                    return;
                }
            }
        });
        started.map_err(Failure::Permanent)?;
        let body = Body {
            chunks,
            chunk: Default::default(),
            is_over: false,
            timeout: self.timeout,
        };
        match head.recv_timeout(self.timeout) {
            Ok(Ok(head)) => Ok((head, body)),
            Ok(Err(
                error @ (ureq::Error::Io(_) | ureq::Error::Timeout(_) | ureq::Error::Protocol(_)),
            )) => Err(transient(error)),
            Ok(Err(error)) => Err(Failure::Permanent(io::Error::other(Message::new(
                error,
                "check the address and the connection",
            )))),
            Err(_) => Err(transient(SILENCE)),
        }
    }
}

const SILENCE: &str = "the host stopped answering";

/// From `bytes START-END/LENGTH`.
fn start_and_length(content_range: &str) -> Option<(u64, u64)> {
    let (range, len) = content_range.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, len.parse().ok()?))
}

fn download(body: Body, encoding: Option<&str>) -> Result<File, Failure> {
    let mut reader: Box<dyn Read> = match encoding {
        None => Box::new(body),
        Some("gzip") => Box::new(flate2::read::MultiGzDecoder::new(body)),
        Some(other) => {
            let cause = Message::new(
                format!("the host compresses it as {other} unasked"),
                "have it serve the file as it is",
            );
            return Err(Failure::Permanent(io::Error::other(cause)));
        }
    };
    let no_room = |cause| {
        let text =
            format!("the host serves no ranges, and no temporary file can hold the pack ({cause})");
        Failure::Permanent(io::Error::other(text))
    };
    let mut file = tempfile::tempfile().map_err(no_room)?;
    match io::copy(&mut reader, &mut file) {
        Ok(_) => Ok(file),
        Err(cause) if cause.kind() == io::ErrorKind::StorageFull => Err(no_room(cause)),
        Err(cause) => Err(transient(cause)),
    }
}

/// The body of an answer. A read fails when nothing has arrived for too long.
struct Body {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: io::Cursor<Vec<u8>>,
    is_over: bool,
    timeout: Duration,
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_over && self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let next = self.chunks.recv_timeout(self.timeout);
            let chunk = next.map_err(|_| io::Error::other(SILENCE))??;
            self.is_over = chunk.is_empty();
            self.chunk = io::Cursor::new(chunk);
        }
        self.chunk.read(buffer)
    }
}
