//! Reads packs from any static web host. Only the bytes that a read needs are fetched, and each is checked
//! as it is in a local pack.
//!
//! ```no_run
//! use rpak_archive::Opener;
//!
//! let pack = rpak_http::Client::default().open(&Opener::default(), "https://example.com/game.rpak")?;
//! let entry = pack.entry(&"music/tide.ogg".parse()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod address;
mod cache;
mod host;
mod permit;
mod remote;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rpak_archive::{Error, Message, Opener, Pack};

use address::Address;
use cache::Cache;
use host::Host;
pub use permit::in_background;
use remote::Remote;

/// How packs are fetched. The default keeps nothing on disk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Client {
    /// The folder that keeps what was fetched, by its content. If it cannot be used, that costs only time.
    pub cache: Option<PathBuf>,
    /// The bytes that it may hold. What was used longest ago goes first.
    pub cache_size: u64,
    /// How long a host may send nothing before it is asked again.
    pub timeout: Duration,
}

impl Default for Client {
    fn default() -> Self {
        Self {
            cache: None,
            cache_size: 2 << 30,
            timeout: Duration::from_secs(10),
        }
    }
}

impl Client {
    /// With `rpak/downloads` in the user's cache folder, where the system has one.
    pub fn with_user_cache() -> Self {
        use etcetera::BaseStrategy;

        let folders = etcetera::base_strategy::choose_native_strategy();
        Self {
            cache: folders.ok().map(|it| it.cache_dir().join("rpak/downloads")),
            ..Self::default()
        }
    }

    /// Opens the pack at `url`, with the parts beside it. A `#` and a root hash at the end of `url` pin it:
    /// any other pack is refused.
    pub fn open(&self, opener: &Opener, url: &str) -> Result<Pack, Error> {
        let address = Address::new(url);
        let failed = |cause| Error::io(address.name().as_ref())(cause);
        let host = Arc::new(Host::new(self.timeout));
        let cache = (self.cache.clone()).map(|it| Arc::new(Cache::open(it, self.cache_size)));
        let open = |address: &Address| Remote::open(address.url(), host.clone(), cache.clone());

        let missing = || {
            io::Error::other(Message::new(
                "the host has no such file, or denies it",
                "check the address",
            ))
        };
        let main = open(&address).and_then(|it| it.ok_or_else(missing));
        let pack = opener.open_split_source(address.name(), main.map_err(failed)?, |name| {
            let part = address.of_part(name);
            (part.name(), open(&part))
        })?;
        let found = pack.root_hash().map_or("none".into(), |it| it.to_string());
        match address.pin {
            Some(pin) if !pin.eq_ignore_ascii_case(&found) => Err(failed(io::Error::other(
                format!("not trusted: its root hash is {found}, and the address asks for {pin}"),
            ))),
            _ => Ok(pack),
        }
    }
}

/// The text of `place`, if it is an `http` or `https` address and not a file's path.
pub fn as_url(place: &std::path::Path) -> Option<&str> {
    let text = place.to_str()?;
    let (scheme, _) = text.split_once("://")?;
    ["http", "https"]
        .contains(&&*scheme.to_ascii_lowercase())
        .then_some(text)
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
