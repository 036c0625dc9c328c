//! What can go wrong with a pack, always with the file's name.

use std::io;
use std::path::Path;

use crate::Message;

/// A failure to read or write a pack. Its message names the file, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", self.file(), self.message())]
#[non_exhaustive]
pub enum Error {
    /// The system refused a read or a write.
    #[non_exhaustive]
    Io {
        /// The file that was being read or written.
        file: String,
        /// The system's answer.
        cause: io::Error,
    },
    /// The file neither is a pack nor embeds one.
    #[non_exhaustive]
    NotAPack {
        /// The file.
        file: String,
        /// What it looks like instead, if that is known.
        seems: Option<&'static str>,
        /// What to do.
        fix: &'static str,
    },
    /// The pack's bytes are not the ones that were written.
    #[non_exhaustive]
    Corrupt {
        /// The pack.
        file: String,
        /// Which check failed.
        cause: String,
    },
    /// The pack needs a later reader.
    #[non_exhaustive]
    Unsupported {
        /// The pack.
        file: String,
        /// What this reader does not know.
        cause: String,
    },
    /// The pack is not signed by a key that is trusted.
    #[non_exhaustive]
    Untrusted {
        /// The pack.
        file: String,
        /// What is wrong with its signature.
        cause: String,
    },
    /// The pack is encrypted, and its secret was not given.
    #[non_exhaustive]
    Encrypted {
        /// The pack.
        file: String,
        /// Whether another secret was given, or none.
        cause: &'static str,
    },
    /// A patch was made for another pack.
    #[non_exhaustive]
    WrongBase {
        /// The patch.
        file: String,
        /// The name and hash of its base, and of the pack that it met.
        cause: String,
    },
    /// The request cannot be carried out as it stands.
    #[non_exhaustive]
    Refused {
        /// The file at fault.
        file: String,
        /// Why, and what to do instead.
        cause: Message,
    },
}

impl Error {
    /// The file that it is about.
    pub fn file(&self) -> &str {
        match self {
            Self::Io { file, .. }
            | Self::NotAPack { file, .. }
            | Self::Corrupt { file, .. }
            | Self::Unsupported { file, .. }
            | Self::Untrusted { file, .. }
            | Self::Encrypted { file, .. }
            | Self::WrongBase { file, .. }
            | Self::Refused { file, .. } => file,
        }
    }

    /// The cause and the fix, without the file.
    pub fn message(&self) -> Message {
        match self {
            Self::Io { cause, .. } => cause.into(),
            Self::NotAPack { seems, fix, .. } => {
                let cause = "not an rpak archive, and none is embedded in it";
                match seems {
                    Some(seems) => Message::new(format!("{cause}: {seems}"), fix),
                    None => Message::new(cause, fix),
                }
            }
            Self::Corrupt { cause, .. } => Message::new(
                format!("corrupt: {cause}"),
                "download or build the pack again",
            ),
            Self::Unsupported { cause, .. } => Message::new(cause, "it needs a newer rpak"),
            Self::Untrusted { cause, .. } => Message::new(
                format!("not trusted: {cause}"),
                "get it again from its publisher",
            ),
            Self::Encrypted { cause, .. } => Message::new(
                format!("the pack is encrypted, and {cause}"),
                "give the secret that it was built with",
            ),
            Self::WrongBase { cause, .. } => format!("wrong base: {cause}").into(),
            Self::Refused { cause, .. } => cause.clone(),
        }
    }

    /// Whether the pack is damaged, as opposed to unreadable or foreign.
    pub fn is_corrupt(&self) -> bool {
        matches!(self, Self::Corrupt { .. })
    }

    /// Turns a failure to read or write `file` into an error, for other kinds of storage.
    pub fn io(file: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            file: file.display().to_string(),
            cause,
        }
    }

    pub(crate) fn refused(file: impl std::fmt::Display, cause: impl Into<Message>) -> Self {
        Self::Refused {
            file: file.to_string(),
            cause: cause.into(),
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            // A pack's failure must never pass for an absent asset.
            Error::Io { cause, .. } if cause.kind() != io::ErrorKind::NotFound => cause.kind(),
            Error::Corrupt { .. } => io::ErrorKind::InvalidData,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

/// An [`Error`] inside the format code, which does not know the pack's name.
#[derive(Debug)]
pub(crate) enum Fault {
    Io(io::Error),
    Corrupt(String),
    Unsupported(String),
    Refused(Message),
    Untrusted(String),
    Encrypted(&'static str),
}

impl Fault {
    pub fn corrupt(cause: impl Into<String>) -> Self {
        Self::Corrupt(cause.into())
    }

    pub fn in_entry(self, path: &impl std::fmt::Debug) -> Self {
        match self {
            Self::Corrupt(cause) => Self::Corrupt(format!("entry {path:?}: {cause}")),
            other => other,
        }
    }

    pub fn in_file(self, file: &str) -> Error {
        let file = file.to_owned();
        match self {
            Self::Io(cause) => Error::Io { file, cause },
            Self::Corrupt(cause) => Error::Corrupt { file, cause },
            Self::Unsupported(cause) => Error::Unsupported { file, cause },
            Self::Refused(cause) => Error::Refused { file, cause },
            Self::Untrusted(cause) => Error::Untrusted { file, cause },
            Self::Encrypted(cause) => Error::Encrypted { file, cause },
        }
    }
}

/// Fails as corrupt unless `holds`.
pub(crate) fn require(holds: bool, otherwise: &str) -> Result<(), Fault> {
    if holds {
        Ok(())
    } else {
        Err(Fault::corrupt(otherwise))
    }
}
