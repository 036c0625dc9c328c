//! The pack that a platform hands to the game, where it has no path: in an APK, or in a page.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use rpak_archive::{Opener, Pack, Source};

use crate::Error;

#[derive(Clone, Debug)]
pub(crate) enum Bundle {
    Descriptor {
        file: Arc<File>,
        offset: u64,
        len: u64,
    },
    Injected(Source),
    /// The page's loader fetches it as it is needed.
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    Streamed,
}

impl Bundle {
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    pub fn of_page() -> Option<Self> {
        let whole = crate::page::whole_pack().map(Self::Injected);
        whole.or(crate::page::is_streamed().then_some(Self::Streamed))
    }

    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn of_page() -> Option<Self> {
        None
    }

    pub fn open(&self, opener: &Opener) -> Result<Pack, Error> {
        let (name, source) = match self {
            Self::Injected(source) => ("the injected bytes", source.clone()),
            #[cfg(all(target_family = "wasm", target_os = "unknown"))]
            Self::Streamed => return crate::page::open(opener),
            Self::Descriptor { file, offset, len } => {
                let name = "the app's bundle";
                // A 32-bit process may have no room to map a whole APK.
                let whole = if opener.unmapped || usize::BITS < 64 {
                    file.try_clone().and_then(Source::positioned)
                } else {
                    Source::map(file)
                };
                let failed = |cause| Error::io(Path::new(name), cause);
                let Some(source) = whole.map_err(failed)?.range(*offset, *len) else {
                    return Err(failed(std::io::Error::other(format!(
                        "corrupt: the pack's {len} bytes at {offset} reach past its end; install the app again"
                    ))));
                };
                (name, source)
            }
        };
        Ok(opener.open_source(name, source)?)
    }
}
