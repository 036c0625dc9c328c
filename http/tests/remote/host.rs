//! A static host on loopback that misbehaves on request.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    NoRanges,
    NoContentRange,
    /// It ignores the range, and compresses the whole file.
    Gzip,
    /// It compresses the range, or the whole file.
    GzipRanges,
    Redirect,
    Status(u16),
    Dropped,
    Stalled,
    Flipped,
}

#[derive(Default)]
pub struct State {
    pub files: HashMap<String, Vec<u8>>,
    /// For the next requests, one each.
    pub once: VecDeque<Fault>,
    pub always: Option<Fault>,
    pub requests: usize,
    pub bytes: usize,
}

pub struct Host {
    state: Arc<Mutex<State>>,
    port: u16,
}

impl Host {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, state) = (listener.local_addr().unwrap().port(), Arc::default());
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                thread::spawn(move || answer(stream, &state));
            }
        });
        Self { state, port }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Serves `bytes` under this name, and gives the URL.
    pub fn put(&self, name: &str, bytes: Vec<u8>) -> String {
        self.state().files.insert(format!("/{name}"), bytes);
        format!("http://127.0.0.1:{}/{name}", self.port)
    }

    /// The requests and the bytes since the last call.
    pub fn traffic(&self) -> (usize, usize) {
        let mut state = self.state();
        (
            std::mem::take(&mut state.requests),
            std::mem::take(&mut state.bytes),
        )
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let target = lines[0].split([' ', '?']).nth(1).unwrap();
    let range = lines
        .iter()
        .find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let range = range.map(|(first, last)| [first, last].map(|it| it.parse::<usize>().unwrap()));

    let mut state = state.lock().unwrap();
    let fault = state.once.pop_front().or(state.always);
    let file = state.files.get(target.trim_start_matches("/moved"));
    let (mut head, mut body) = match (fault, file, range) {
        (Some(Fault::Status(status)), ..) => (format!("{status} No\r\nRetry-After: 0"), Vec::new()),
        (Some(Fault::Redirect), ..) if !target.starts_with("/moved") => {
            (format!("302 Found\r\nLocation: /moved{target}"), Vec::new())
        }
        (_, None, _) => ("404 Not Found".into(), Vec::new()),
        (Some(Fault::NoRanges | Fault::Gzip), Some(file), _) | (_, Some(file), None) => {
            ("200 OK".into(), file.clone())
        }
        (_, Some(file), Some([first, last])) => {
            let (last, len) = (last.min(file.len() - 1), file.len());
            let mut head = "206 Partial Content".to_owned();
            if fault != Some(Fault::NoContentRange) {
                head += &format!("\r\nContent-Range: bytes {first}-{last}/{len}");
            }
            (head, file[first..=last].to_vec())
        }
    };
    if let Some(Fault::Gzip | Fault::GzipRanges) = fault {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&body).unwrap();
        (head, body) = (
            head + "\r\nContent-Encoding: gzip",
            encoder.finish().unwrap(),
        );
    }
    let len = body.len();
    match fault {
        Some(Fault::Dropped | Fault::Stalled) => body.truncate(len / 2),
        Some(Fault::Flipped) => body[len / 2] ^= 1,
        _ => {}
    }
    state.requests += 1;
    state.bytes += body.len();
    drop(state);
    _ = write!(
        stream,
        "HTTP/1.1 {head}\r\nContent-Length: {len}\r\nConnection: close\r\n\r\n"
    );
    _ = stream.write_all(&body);
    if fault == Some(Fault::Stalled) {
        thread::sleep(Duration::from_secs(600));
    }
}
