//! What keeps a part of a tree out of the index.

use std::io;
use std::path::PathBuf;

use rpak_archive::{Message, PathError};

/// A file or folder that cannot be indexed. Its text names it, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct Fault {
    /// Where it is on disk.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// The cause of a [`Fault`].
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum Cause {
    /// The system refused to list or describe it.
    Io(io::Error),
    /// A link whose target, given here, cannot be reached.
    BrokenLink(PathBuf),
    /// A link, to the target given here, that leads back to itself.
    Loop(PathBuf),
    /// A named pipe, socket or device.
    Special,
    /// Its name is not UTF-8.
    NotUtf8,
    /// Its name holds a backslash.
    Backslash,
    /// Its path is not an asset path.
    Path(PathError),
    /// It and the name given here are one file on Windows and macOS.
    CaseClash(PathBuf),
    /// It and the name given here are the same text, composed differently.
    FormClash(PathBuf),
}

impl Cause {
    /// The cause and the fix.
    pub fn message(&self) -> Message {
        match self {
            Self::Io(cause) => cause.into(),
            Self::BrokenLink(target) => Message::new(
                format!("a broken link to {}", target.display()),
                "restore its target or remove the link",
            ),
            Self::Loop(target) => Message::new(
                format!("a link to {} that makes a loop", target.display()),
                "remove the link",
            ),
            Self::Special => Message::new(
                "a pipe, socket or device, not a file",
                "remove or exclude it",
            ),
            Self::NotUtf8 => Message::new("the name is not valid UTF-8", "rename it"),
            Self::Backslash => Message::new(
                "the name holds a backslash, which separates folders in asset paths",
                "rename it",
            ),
            Self::Path(error) => error.message(),
            Self::CaseClash(other) => {
                let cause = format!(
                    "differs from {} only by letter case, so the two are one file on Windows and macOS",
                    other.display()
                );
                Message::new(cause, "rename one")
            }
            Self::FormClash(other) => {
                let cause = format!(
                    "differs from {} only by Unicode form, so both have one asset path",
                    other.display()
                );
                Message::new(cause, "rename or remove one")
            }
        }
    }
}
