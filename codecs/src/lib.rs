//! The codings that rpak's profiles give to images, models and sounds, as `docs/format.md` specifies them.
//!
//! A coded file is small on the wire. [`decode`] turns it back into an ordinary PNG, glTF buffer, GLB,
//! WAV or FLAC file, so that any loader reads it. The features `images`, `models` and `sounds` each add
//! one decoder.

#![forbid(unsafe_code)]

#[cfg(any(feature = "images", feature = "models", feature = "sounds"))]
mod fields;
#[cfg(feature = "images")]
pub mod image;
#[doc(hidden)]
pub mod marker;
#[cfg(feature = "models")]
pub mod model;
#[cfg(feature = "sounds")]
pub mod sound;

use std::future::ready;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

const SIGNATURE: &[u8; 7] = b"\x89rpak\r\n";
const IMAGE: u8 = 1;
const FIRST_MODEL: u8 = 2;
const FIRST_SOUND: u8 = 3;
const MODEL: u8 = 4;
const SOUND: u8 = 5;

/// The most bytes that a coded file may decode to: 1 GiB.
pub const MAX_SIZE: usize = 1 << 30;

/// Why a coded file cannot be decoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program was built without this feature.
    #[error("its decoder is not in this build; turn on the feature `{0}` of bevy_rpak or rpak-vfs")]
    NoDecoder(&'static str),
    /// A later release wrote it.
    #[error("it has coding {0}, which needs a newer rpak")]
    Unsupported(u8),
    /// It is not what an encoder writes.
    #[error("corrupt: {0}; build the pack again")]
    Corrupt(&'static str),
    /// There is no room for the result.
    #[error("there is not enough memory to decode it")]
    OutOfMemory,
}

/// Whether a file that starts with these bytes is coded.
pub fn is_coded(start: &[u8]) -> bool {
    start.starts_with(SIGNATURE)
}

/// The ordinary file that `coded` stands for.
pub fn decode(coded: &[u8]) -> Result<Vec<u8>, Error> {
    finish(decode_with_pauses(coded, || ready(())))
}

/// As [`decode`], for a thread that has other work, such as a page's. It awaits `pause()` after each
/// piece of the file, and a piece takes some milliseconds.
#[allow(unused_variables, unused_mut, reason = "with no decoder built in")]
pub async fn decode_with_pauses<F: Future>(
    coded: &[u8],
    mut pause: impl FnMut() -> F,
) -> Result<Vec<u8>, Error> {
    marker::keep();
    let header = coded.strip_prefix(SIGNATURE);
    let Some(([kind, size @ ..], body)) = header.and_then(<[u8]>::split_first_chunk::<5>) else {
        return Err(Error::Corrupt("it has no header"));
    };
    let size = u32::from_le_bytes(*size) as usize;
    if size > MAX_SIZE {
        return Err(Error::Corrupt("it decodes to over 1 GiB"));
    }
    let decoded: Result<Vec<u8>, Error> = match *kind {
        #[cfg(feature = "images")]
        IMAGE => image::decode(body, size, &mut pause).await,
        #[cfg(not(feature = "images"))]
        IMAGE => Err(Error::NoDecoder("decode-images")),
        #[cfg(feature = "models")]
        FIRST_MODEL | MODEL => model::decode(body, size, &mut pause).await,
        #[cfg(not(feature = "models"))]
        FIRST_MODEL | MODEL => Err(Error::NoDecoder("decode-models")),
        #[cfg(feature = "sounds")]
        FIRST_SOUND | SOUND => sound::decode(body, size, *kind == SOUND, &mut pause).await,
        #[cfg(not(feature = "sounds"))]
        FIRST_SOUND | SOUND => Err(Error::NoDecoder("decode-sounds")),
        other => Err(Error::Unsupported(other)),
    };
    let decoded = decoded?;
    if decoded.len() != size {
        return Err(Error::Corrupt("it does not decode to its stated size"));
    }
    Ok(decoded)
}

/// The result of a decoder whose pauses are over at once.
fn finish<T>(decoding: impl Future<Output = T>) -> T {
    match pin!(decoding).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a decoder waits only for its pauses"),
    }
}

/// The coded file with this body. There is none for a file of over [`MAX_SIZE`] bytes.
#[cfg(feature = "encode")]
fn with_header(kind: u8, size: usize, body: &[u8]) -> Option<Vec<u8>> {
    let stated = (size as u32).to_le_bytes();
    (size <= MAX_SIZE).then(|| [SIGNATURE, &[kind][..], &stated, body].concat())
}
