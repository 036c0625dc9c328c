//! Sends a request, with retries and a time limit that grows with its size.

use std::io::Read;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ureq::http::request::Builder;
use ureq::http::{Request, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

/// For an answer to start, and then for each further megabyte.
const TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(300)];

pub(super) struct Client(Agent);

impl Client {
    pub fn new() -> Self {
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds with no CMake"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // A signature is good for one address, and a token is meant for one host.
            .max_redirects(0)
            .max_idle_connections(64)
            .max_idle_connections_per_host(64)
            // This ends a request that `within` has given up on.
            .timeout_global(Some(Duration::from_secs(3600)))
            .tls_config(tls.build());
        Self(config.build().into())
    }

    pub fn send(&self, request: Builder, body: Vec<u8>) -> Result<Answer, String> {
        let (agent, size) = (self.0.clone(), body.len() as u64);
        let request = request.body(()).map_err(|cause| cause.to_string())?;
        let response = within(size, move || run_with_retries(&agent, &request, &body))?;
        let (head, body) = response.map_err(|cause| cause.to_string())?.into_parts();
        let body = within(body.content_length().unwrap_or(0), move || {
            let mut bytes = Vec::new();
            body.into_reader().read_to_end(&mut bytes).map(|_| bytes)
        })?;
        Ok(Answer {
            status: head.status,
            body: body.map_err(|cause| cause.to_string())?,
        })
    }
}

fn run_with_retries(
    agent: &Agent,
    request: &Request<()>,
    body: &[u8],
) -> Result<Response<Body>, ureq::Error> {
    let run = || match request.method().as_str() {
        "GET" | "HEAD" => agent.run(request.clone()),
        _ => agent.run(request.clone().map(|()| body)),
    };
    for pause in RETRY_PAUSES {
        match run() {
            Ok(response) if !matches!(response.status().as_u16(), 429 | 500..) => {
                return Ok(response);
            }
            _ => thread::sleep(pause),
        }
    }
    run()
}

/// Waits for work that moves about `size` bytes. `ureq` takes its limits before the size is known.
fn within<T: Send + 'static>(
    size: u64,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    let limit = TIMEOUT * (1 + (size >> 20).min(1000) as u32);
    let (sender, receiver) = mpsc::channel();
    let started = thread::Builder::new().spawn(move || _ = sender.send(work()));
    started.map_err(|cause| cause.to_string())?;
    let result = receiver.recv_timeout(limit);
    result.map_err(|_| format!("no answer in {} s", limit.as_secs()))
}

pub(super) struct Answer {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn successful(self) -> Result<Self, String> {
        if self.status.is_success() {
            Ok(self)
        } else {
            Err(self.refusal())
        }
    }

    /// The rest of an error's body is left out, since it can repeat the request's token.
    pub fn refusal(&self) -> String {
        let mut text = format!("the server answered {}", self.status);
        for part in ["Code", "Message"].map(|name| self.element(name)) {
            text.extend(part.map(|part| format!(": {part}")));
        }
        text
    }

    /// The text of the first XML element of that name.
    pub fn element(&self, name: &str) -> Option<String> {
        let document = roxmltree::Document::parse(str::from_utf8(&self.body).ok()?).ok()?;
        let element = document.descendants().find(|it| it.has_tag_name(name))?;
        element.text().map(String::from)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).trim().into()
    }
}
