//! A static host on loopback that misbehaves on request, when it is asked for a pack.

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
    /// It cuts out the range and then compresses it, as Express does.
    GzipEachRange,
    /// It holds the file compressed at this level and serves ranges of that, whatever the client accepts.
    /// At level 0 the file grows, so no range lies past its end.
    RangesOfGzip(u32),
    /// The same for a client that accepts gzip, and plain ranges for any other, as on GitHub Pages and Firebase.
    RangesOfGzipIfAccepted,
    /// It has a longer file under the same name.
    Replaced,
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
    /// The target and the status of every request.
    pub log: Vec<(String, u16)>,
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

    /// The requests for packs and their bytes since the last call.
    pub fn traffic(&self) -> (usize, usize) {
        let mut state = self.state();
        (
            std::mem::take(&mut state.requests),
            std::mem::take(&mut state.bytes),
        )
    }
}

fn gzip(bytes: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The status with the headers, and the body, for a request of `file`.
fn serve(file: &[u8], headers: &[String], fault: Option<Fault>) -> (String, Vec<u8>) {
    const GZIPPED: &str = "\r\nContent-Encoding: gzip";
    let header = |name: &str| headers.iter().find_map(|line| line.strip_prefix(name));
    let accepts_gzip = header("accept-encoding:").is_some_and(|it| it.contains("gzip"));
    let (encoding, file) = match fault {
        Some(Fault::Gzip) => (GZIPPED, gzip(file, 1)),
        Some(Fault::RangesOfGzip(level)) => (GZIPPED, gzip(file, level)),
        Some(Fault::RangesOfGzipIfAccepted) if accepts_gzip => (GZIPPED, gzip(file, 1)),
        Some(Fault::Replaced) => ("", file.repeat(2)),
        _ => ("", file.to_vec()),
    };
    let range = header("range: bytes=").and_then(|it| it.split_once('-'));
    let range = range.filter(|_| !matches!(fault, Some(Fault::NoRanges | Fault::Gzip)));
    let Some((first, last)) = range else {
        return (format!("200 OK{encoding}"), file);
    };
    let [first, last] = [first, last].map(|it| it.parse::<usize>().unwrap());
    let len = file.len();
    if first >= len {
        let head = format!("416 Range Not Satisfiable\r\nContent-Range: bytes */{len}");
        return (head, Vec::new());
    }
    let last = last.min(len - 1);
    let mut head = format!("206 Partial Content{encoding}");
    if fault != Some(Fault::NoContentRange) {
        head += &format!("\r\nContent-Range: bytes {first}-{last}/{len}");
    }
    match fault {
        Some(Fault::GzipEachRange) => (head + GZIPPED, gzip(&file[first..=last], 1)),
        _ => (head, file[first..=last].to_vec()),
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
    // A browser opens connections that it never uses.
    let Some(request) = lines.next() else { return };
    let headers = lines.take_while(|line| !line.is_empty());
    let headers = Vec::from_iter(headers.map(|line| line.to_lowercase()));
    let target = request.split(' ').nth(1).unwrap();
    let path = target.split('?').next().unwrap();
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let is_pack = path.ends_with(".rpak");

    let mut state = state.lock().unwrap();
    let fault = is_pack
        .then(|| state.once.pop_front().or(state.always))
        .flatten();
    let (head, mut body) = match (fault, state.files.get(path.trim_start_matches("/moved"))) {
        (Some(Fault::Status(status)), _) => (format!("{status} No\r\nRetry-After: 0"), Vec::new()),
        (Some(Fault::Redirect), _) if !path.starts_with("/moved") => {
            (format!("302 Found\r\nLocation: /moved{path}"), Vec::new())
        }
        (_, None) => ("404 Not Found".into(), Vec::new()),
        (_, Some(file)) => serve(file, &headers, fault),
    };
    let len = body.len();
    match fault {
        Some(Fault::Dropped | Fault::Stalled) => body.truncate(len / 2),
        Some(Fault::Flipped) => body[len / 2] ^= 1,
        _ => {}
    }
    if is_pack {
        state.requests += 1;
        state.bytes += body.len();
    }
    state.log.push((target.into(), head[..3].parse().unwrap()));
    drop(state);
    _ = write!(
        stream,
        "HTTP/1.1 {head}\r\nContent-Type: {kind}\r\nContent-Length: {len}\r\n\
         Access-Control-Allow-Origin: *\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
    );
    _ = stream.write_all(&body);
    if fault == Some(Fault::Stalled) {
        thread::sleep(Duration::from_secs(600));
    }
}
