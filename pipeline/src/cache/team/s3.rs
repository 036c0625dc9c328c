//! An S3 bucket, set up by the usual `AWS_*` environment variables.

use std::env;
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3ConfigKey as Key};
use object_store::path::Path;
use object_store::{ObjectStoreExt, RetryConfig};
use tokio::runtime::Runtime;

use super::s3_settings;

/// For an answer to start, and then for each further megabyte.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Bucket {
    store: AmazonS3,
    prefix: String,
    runtime: Runtime,
    /// Without `s3:ListBucket`, S3 denies the read of an absent object as it does a forbidden one.
    /// Only a read that succeeds tells the two apart.
    was_denied: AtomicBool,
    was_read: AtomicBool,
}

impl Bucket {
    /// `place` is `BUCKET/PREFIX`. Nothing is sent yet.
    pub fn open(place: &str) -> Result<Self, String> {
        // A program that links this library may have chosen already.
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds with no CMake"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        let builder = s3_settings::read(bucket, env::vars_os())?;
        let retry = RetryConfig {
            max_retries: 2,
            ..RetryConfig::default()
        };
        let builder = builder
            .with_retry(retry)
            // Only an endpoint that says `http://` is spoken to so.
            .with_allow_http(true)
            .with_config(Key::Client(object_store::ClientConfigKey::Timeout), "1h");
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        Ok(Self {
            store: builder.build().map_err(|error| with_causes(&error))?,
            prefix: prefix.into(),
            runtime: runtime
                .worker_threads(1)
                .enable_all()
                .build()
                .map_err(|error| error.to_string())?,
            was_denied: AtomicBool::new(false),
            was_read: AtomicBool::new(false),
        })
    }

    /// Each is the end of a sentence about the cache.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if env::var_os("AWS_PROFILE").is_some_and(|name| !name.is_empty()) {
            warnings.push(
                "does not use AWS_PROFILE; unset it, and set the variables that \
                 `aws configure export-credentials --format env` prints"
                    .into(),
            );
        }
        if self.may_be_forbidden() {
            warnings.push(
                "denied every read, so the work is done here; allow s3:GetObject, and \
                 s3:ListBucket so that an absent file is not denied too"
                    .into(),
            );
        }
        warnings
    }

    fn may_be_forbidden(&self) -> bool {
        self.was_denied.load(Relaxed) && !self.was_read.load(Relaxed)
    }

    fn path(&self, name: &str) -> Path {
        Path::from(format!("{}/{name}", self.prefix))
    }

    /// Waits for a request that moves about `size` bytes. `None` if the object is absent.
    fn wait<T>(
        &self,
        size: u64,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> Result<Option<T>, String> {
        let limit = PATIENCE * (1 + (size >> 20).min(1000) as u32);
        match self
            .runtime
            .block_on(async { tokio::time::timeout(limit, request).await })
        {
            Ok(Err(object_store::Error::NotFound { source, .. }))
                if !source.to_string().contains("NoSuchBucket") =>
            {
                Ok(None)
            }
            Ok(answer) => answer.map(Some).map_err(|cause| cause.to_string()),
            Err(_) => Err(format!("no answer in {} s", limit.as_secs())),
        }
    }

    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let request = async {
            match self.store.get(&self.path(name)).await {
                // Wrong and expired keys have codes of their own.
                Err(object_store::Error::PermissionDenied { source, .. })
                    if source.to_string().contains("<Code>AccessDenied</Code>") =>
                {
                    self.was_denied.store(true, Relaxed);
                    Ok(None)
                }
                answer => answer.map(Some),
            }
        };
        let Some(object) = self.wait(0, request)?.flatten() else {
            return Ok(None);
        };
        self.was_read.store(true, Relaxed);
        Ok(self.wait(object.meta.size, object.bytes())?.map(Vec::from))
    }

    pub fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        let put = self.wait(
            bytes.len() as u64,
            self.store.put(&self.path(name), bytes.into()),
        )?;
        put.ok_or("there is no such bucket")?;
        if self.may_be_forbidden() {
            let read = self.wait(0, self.store.head(&self.path(name)));
            self.was_read.fetch_or(matches!(read, Ok(Some(_))), Relaxed);
        }
        Ok(())
    }
}

/// The HTTP client's own message is only "builder error".
fn with_causes(error: &dyn Error) -> String {
    let (mut text, mut source) = (error.to_string(), error.source());
    while let Some(cause) = source {
        if !text.contains(&cause.to_string()) {
            text = format!("{text}: {cause}");
        }
        source = cause.source();
    }
    text
}
