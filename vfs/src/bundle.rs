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
}

impl Bundle {
    /// The bytes that the page's loader put in `globalThis.rpakBytes`. They stay in JavaScript's
    /// memory, since WebAssembly's never shrinks.
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    pub fn of_page() -> Option<Self> {
        use js_sys::wasm_bindgen::JsCast;
        use js_sys::{Reflect, Uint8Array, global};

        fn bytes() -> Option<Uint8Array> {
            let value = Reflect::get(&global(), &"rpakBytes".into()).ok()?;
            value.dyn_into().ok()
        }
        struct Page;
        impl rpak_archive::ReadAt for Page {
            fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<()> {
                let (start, len) = (offset as u32, buffer.len() as u32);
                let part = bytes().map(|all| all.subarray(start, start + len));
                let part = part.filter(|part| part.length() == len);
                part.ok_or(std::io::ErrorKind::UnexpectedEof)?
                    .copy_to(buffer);
                Ok(())
            }
        }
        Some(Self::Injected(Source::custom(
            Page,
            bytes()?.length().into(),
        )))
    }

    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn of_page() -> Option<Self> {
        None
    }

    pub fn open(&self, opener: &Opener) -> Result<Pack, Error> {
        let (name, source) = match self {
            Self::Injected(source) => ("the injected bytes", source.clone()),
            Self::Descriptor { file, offset, len } => {
                let name = "the app's bundle";
                // A 32-bit process may have no room to map a whole APK.
                let whole = if opener.unmapped || usize::BITS < 64 {
                    file.try_clone().and_then(Source::positioned)
                } else {
                    Source::map(file)
                };
                let range = whole.and_then(|whole| {
                    whole.range(*offset, *len).ok_or_else(|| {
                        std::io::Error::other(format!(
                            "corrupt: the pack's {len} bytes at {offset} reach past its end; install the app again"
                        ))
                    })
                });
                (
                    name,
                    range.map_err(|cause| Error::io(Path::new(name), cause))?,
                )
            }
        };
        Ok(opener.open_source(name, source)?)
    }
}
