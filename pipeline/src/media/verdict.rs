//! Decodes a file as Bevy would, to learn whether it loads.

use std::fmt::Display;
use std::io;
use std::panic::catch_unwind;

use rpak_registry::Kind;
use serde::{Deserialize, Serialize};

use super::{MediaFormat, dds, font, ktx2, model, picture, sound};

/// What the bytes of a file show. It holds for any project, so it can be cached by their hash.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Verdict {
    /// The width and height of an image.
    pub size: [u32; 2],
    pub fault: Option<Fault>,
    /// Which image of a model this is about.
    pub image: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) enum Fault {
    /// No program could load all of it. The text is the cause.
    Damaged(String),
    /// It decodes, but the mark that ends it is missing.
    Unmarked,
    /// It may be whole, but Bevy's decoder for the format refuses it.
    Unsupported { cause: String, fix: String },
    /// It is a sound in this codec, which needs a decoder of its own.
    Codec(String),
    /// This machine has no room for its pixels.
    OutOfMemory,
}

impl Fault {
    pub(super) fn cut_short() -> Self {
        Self::Damaged("it is cut short".into())
    }

    pub(super) fn undecodable(cause: impl Display) -> Self {
        Self::Damaged(format!("it does not decode ({})", in_brief(cause)))
    }

    pub(super) fn unsupported(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Unsupported {
            cause: cause.into(),
            fix: fix.into(),
        }
    }

    pub(super) fn refused(cause: impl Display, fix: &str) -> Self {
        let cause = format!("Bevy's decoder refuses it ({})", in_brief(cause));
        Self::unsupported(cause, fix)
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => Self::cut_short(),
            _ => Self::undecodable(cause),
        }
    }
}

/// A library's message as part of ours, which is one line and has a semicolon only before its fix.
fn in_brief(cause: impl Display) -> String {
    let text = cause.to_string().replace('\n', " ").replace(';', ",");
    text.trim().trim_end_matches('.').into()
}

impl Verdict {
    fn of(size_or_fault: Result<[u32; 2], Fault>) -> Self {
        Self {
            size: *size_or_fault.as_ref().unwrap_or(&[0, 0]),
            fault: size_or_fault.err(),
            image: None,
        }
    }
}

pub(crate) fn judge(format: &MediaFormat, bytes: &[u8]) -> Verdict {
    let decode = || match (format.kind, format.name) {
        (Kind::Audio, _) => sound::check(bytes).map(|()| [0, 0]),
        (Kind::Font, _) => font::check(bytes).map(|()| [0, 0]),
        (_, "DDS") => dds::check(bytes),
        (_, "KTX2") => ktx2::check(bytes),
        (_, "Basis") => picture::check_basis(bytes),
        _ => picture::check(format, bytes),
    };
    // The decoders are others' code, and one's panic must not end the check of the other files.
    Verdict::of(catch_unwind(decode).unwrap_or(Err(Fault::undecodable("its decoder panics"))))
}

/// A verdict for each image inside a glTF or a GLB that a texture uses.
pub(crate) fn judge_model(bytes: &[u8]) -> Vec<Verdict> {
    let images = model::textures(bytes).map(|image| {
        let found = MediaFormat::of_head(&image.bytes);
        let mime_type = image.mime_type.as_deref();
        let stated = mime_type.and_then(MediaFormat::of_mime_type);
        let damaged = |cause| Verdict::of(Err(Fault::Damaged(cause)));
        let mut verdict = match (stated, found) {
            // Bevy chooses the decoder by the MIME type.
            (Some(stated), _) if stated.has_signature() && found != Some(stated) => {
                damaged(format!("its content is not {}", stated.name))
            }
            (Some(format), _) | (None, Some(format)) => judge(format, &image.bytes),
            (None, None) => damaged("it is in no known format".into()),
        };
        verdict.image = Some(image.name);
        verdict
    });
    images.collect()
}
