//! Packs that are named by a URL in place of a path.

use std::path::{Path, PathBuf};

use rpak_archive::{Opener, Pack};

use crate::Error;

pub(crate) fn as_url(place: &Path) -> Option<&str> {
    let text = place.to_str()?;
    let scheme = text.split_once("://")?.0.to_ascii_lowercase();
    matches!(scheme.as_str(), "http" | "https").then_some(text)
}

/// `place` from `base`, unless it is a URL.
pub(crate) fn anchored(base: &Path, place: &Path) -> PathBuf {
    match as_url(place) {
        Some(_) => place.into(),
        None => base.join(place).components().collect(),
    }
}

/// How URLs are fetched.
#[derive(Clone, Debug, Default)]
pub(crate) struct Downloads {
    /// The default has the user's cache folder.
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    pub client: Option<rpak_http::Client>,
}

impl Downloads {
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    pub fn open(&self, opener: &Opener, url: &str) -> Result<Pack, Error> {
        let client = self.client.clone();
        Ok((client.unwrap_or_else(rpak_http::Client::with_user_cache)).open(opener, url)?)
    }

    #[cfg(not(all(feature = "http", not(target_family = "wasm"))))]
    pub fn open(&self, _: &Opener, url: &str) -> Result<Pack, Error> {
        let cause = "a URL needs the feature `http` of bevy_rpak or rpak-vfs, and a page mounts only its own pack";
        Err(Error::io(url.as_ref(), std::io::Error::other(cause)))
    }
}

#[test]
fn a_scheme_is_known_in_any_letter_case() {
    for text in ["http://host/a.rpak", "HTTPS://host/a.rpak"] {
        assert_eq!(as_url(text.as_ref()), Some(text));
    }
    assert_eq!(as_url("packs/http://a.rpak".as_ref()), None);
}
