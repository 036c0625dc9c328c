//! Serves the files of one folder, with ranges, as slowly as a given line would.

use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CACHE_CONTROL, HOST, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, sleep, sleep_until};
use tower_http::services::ServeDir;

type Answer = Response<UnsyncBoxBody<Bytes, io::Error>>;

/// A static web host.
pub struct Site {
    root: PathBuf,
    bytes_a_second: Option<f64>,
    delay: Duration,
    /// When all that was given to the line will have left it.
    free_at: Mutex<Instant>,
    on_missing: Box<dyn Fn(&str) + Send + Sync>,
}

/// A host stops when this is dropped.
pub(crate) struct Serving(Option<Runtime>);

impl Drop for Serving {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Site {
    /// `root` is a canonical path. Each answer starts after the `delay`.
    pub fn new(root: PathBuf, bytes_a_second: Option<f64>, delay: Duration) -> Self {
        Self {
            root,
            bytes_a_second,
            delay,
            free_at: Instant::now().into(),
            on_missing: Box::new(|_| {}),
        }
    }

    /// Has it tell `listener` each path that it is asked for and lacks.
    pub(crate) fn on_missing(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_missing = Box::new(listener);
        self
    }

    /// It returns only on an error.
    pub fn serve(self, listener: TcpListener) -> io::Result<()> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(self.accept(listener))
    }

    pub(crate) fn serve_in_background(self, listener: TcpListener) -> io::Result<Serving> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        runtime.spawn(self.accept(listener));
        Ok(Serving(Some(runtime)))
    }

    async fn accept(self, listener: TcpListener) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let (listener, site) = (tokio::net::TcpListener::from_std(listener)?, Arc::new(self));
        loop {
            let (stream, site) = (listener.accept().await?.0, site.clone());
            _ = stream.set_nodelay(true);
            let service = service_fn(move |request| site.clone().answer(request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> io::Result<Answer> {
        sleep(self.delay).await;
        let path = percent_decode_str(request.uri().path()).decode_utf8_lossy();
        let path = path.trim_start_matches('/');
        if !is_for_this_machine(&request) || !self.holds(path.as_ref()) {
            (self.on_missing)(path);
            let mut refusal = Answer::default();
            *refusal.status_mut() = StatusCode::NOT_FOUND;
            return Ok(refusal);
        }
        let mut files = ServeDir::new(&self.root).with_buf_chunk_size(16 << 10);
        let mut response = files.try_call(request).await?;
        // The next export has other files under the same names.
        (response.headers_mut()).insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        Ok(response.map(|body| {
            let frames = BodyStream::new(body).then(move |frame| {
                let data = frame.as_ref().ok().and_then(|it| it.data_ref());
                let sent = self.send(data.map_or(0, Bytes::len));
                async move {
                    if let Some(time) = sent {
                        sleep_until(time).await;
                    }
                    frame
                }
            });
            StreamBody::new(frames).boxed_unsync()
        }))
    }

    /// Whether `path` leads to something in the folder, after all links, and by no dot file or dot folder.
    fn holds(&self, path: &Path) -> bool {
        let mut file = self.root.join(path);
        if file.is_dir() {
            file.push("index.html");
        }
        let Ok(file) = file.canonicalize() else {
            return false;
        };
        let below = file.strip_prefix(&self.root);
        !is_hidden(path) && below.is_ok_and(|it| !is_hidden(it))
    }

    /// When `len` more bytes will have left the line, if it is slow.
    fn send(&self, len: usize) -> Option<Instant> {
        // Timers are late by up to a millisecond, and the line must not stand idle for that.
        const SLACK: Duration = Duration::from_millis(3);
        let time = Duration::from_secs_f64(len as f64 / self.bytes_a_second?);
        let mut free_at = self.free_at.lock().unwrap_or_else(PoisonError::into_inner);
        *free_at = (Instant::now() - SLACK).max(*free_at) + time;
        Some(*free_at)
    }
}

fn is_hidden(path: &Path) -> bool {
    path.iter()
        .any(|part| part.as_encoded_bytes().starts_with(b"."))
}

/// Another site's page could reach this server by pointing a name of its own at this machine.
fn is_for_this_machine(request: &Request<Incoming>) -> bool {
    let host = request.headers().get(HOST).and_then(|it| it.to_str().ok());
    let name = host.and_then(|it| it.split(':').next());
    name.is_none_or(|name| ["127.0.0.1", "localhost"].contains(&name))
}
