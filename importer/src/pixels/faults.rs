//! The checks and errors that all decoders share. An error is the end of a sentence about the file.

use std::fmt::Display;

use rpak_archive::Message;

use crate::memory;

/// The longest side that graphics cards take.
pub(crate) const LONGEST_SIDE: u32 = 16_384;

pub(super) fn damaged(cause: impl Display) -> Message {
    let cause = cause.to_string();
    Message::new(
        format!(
            "is damaged or of a kind that cannot be read ({})",
            cause.trim()
        ),
        "save it again as PNG",
    )
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), Message> {
    if width.max(height) > LONGEST_SIDE {
        Err(Message::new(
            format!("is too large, at {width} x {height} pixels"),
            format!("scale it to {LONGEST_SIDE} or less"),
        ))
    } else if width.min(height) == 0 {
        Err(damaged("it has no pixels"))
    } else {
        Ok(())
    }
}

/// Makes sure of the memory for an image of which each texel takes `bytes`.
pub(super) fn require_texels(width: u32, height: u32, bytes: usize) {
    memory::require((width as usize * height as usize).saturating_mul(bytes));
}

pub(super) fn missing() -> Message {
    damaged("pixels are missing")
}
