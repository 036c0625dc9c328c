//! An S3 bucket, set up by the usual `AWS_*` environment variables.

mod client;
mod credentials;
mod settings;
mod signature;

use std::env;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rpak_archive::Message;
use time::OffsetDateTime;
use ureq::http::{Method, Request};

use client::{Answer, Client};
use credentials::Provider;
use settings::Settings;

/// What a signed URL has to escape.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) struct Bucket {
    client: Client,
    /// The bucket's address.
    url: String,
    prefix: String,
    region: String,
    /// Without one, requests are anonymous.
    provider: Option<Provider>,
    /// Without `s3:ListBucket`, S3 denies the read of an absent object as it does a forbidden one.
    /// Only a read that succeeds tells the two apart.
    was_denied: AtomicBool,
    was_read: AtomicBool,
}

impl Bucket {
    /// `place` is `BUCKET/PREFIX`. Nothing is sent yet.
    pub fn open(place: &str) -> Result<Self, Message> {
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        let settings = Settings::read(bucket, |name| env::var_os(name))?;
        Ok(Self {
            client: Client::new(),
            url: settings.url,
            prefix: prefix.into(),
            region: settings.region,
            provider: settings.source.map(Provider::new),
            was_denied: AtomicBool::new(false),
            was_read: AtomicBool::new(false),
        })
    }

    /// Each is the end of a sentence about the cache.
    pub fn warnings(&self) -> Vec<Message> {
        let mut warnings = Vec::new();
        if env::var_os("AWS_PROFILE").is_some_and(|name| !name.is_empty()) {
            warnings.push(Message::new(
                "does not use AWS_PROFILE",
                "unset it, and set the variables that \
                 `aws configure export-credentials --format env` prints",
            ));
        }
        if self.may_be_forbidden() {
            warnings.push(Message::new(
                "denied every read, so the work is done here",
                "allow s3:GetObject, and \
                 s3:ListBucket so that an absent file is not denied too",
            ));
        }
        warnings
    }

    fn may_be_forbidden(&self) -> bool {
        self.was_denied.load(Relaxed) && !self.was_read.load(Relaxed)
    }

    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let answer = self.send(Method::GET, name, Vec::new())?;
        if answer.status.is_success() {
            self.was_read.store(true, Relaxed);
            return Ok(Some(answer.body));
        }
        let code = answer.element("Code").unwrap_or_default();
        match answer.status.as_u16() {
            404 if code != "NoSuchBucket" => Ok(None),
            // Wrong and expired keys have codes of their own.
            403 if code == "AccessDenied" => {
                self.was_denied.store(true, Relaxed);
                Ok(None)
            }
            _ => Err(answer.refusal()),
        }
    }

    pub fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        self.send(Method::PUT, name, bytes)?.successful()?;
        if self.may_be_forbidden() {
            let read = self.send(Method::HEAD, name, Vec::new());
            let was_read = read.is_ok_and(|answer| answer.status.is_success());
            self.was_read.fetch_or(was_read, Relaxed);
        }
        Ok(())
    }

    fn send(&self, method: Method, name: &str, body: Vec<u8>) -> Result<Answer, String> {
        let mut url = self.url.clone();
        let parts = self.prefix.split('/').chain(name.split('/'));
        for part in parts.filter(|part| !part.is_empty()) {
            url.push('/');
            url.extend(utf8_percent_encode(part, RESERVED));
        }
        let mut request = Request::builder().method(method).uri(url);
        if let Some(provider) = &self.provider {
            let keys = provider.keys(&self.client)?;
            let now = OffsetDateTime::now_utc();
            request = signature::sign(request, &body, &keys, &self.region, now);
        }
        self.client.send(request, body)
    }
}
