//! Why a VFS cannot be built, or a path cannot be served.

use std::io;
use std::path::{Path, PathBuf};

use rpak_archive::{Message, PathError};

use crate::{ProjectError, Resolution};

/// A failure of the VFS. Only [`Error::NotFound`] means that a path is absent.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No layer has the path. The message lists where the lookup went.
    #[error("{0}")]
    NotFound(Box<Resolution>),
    /// The text is not an asset path.
    #[error(transparent)]
    Path(#[from] PathError),
    /// A pack is unreadable or damaged.
    #[error(transparent)]
    Pack(#[from] rpak_archive::Error),
    /// A file that a profile has coded is damaged, or the program lacks its decoder.
    #[error("{path}: {cause}")]
    #[non_exhaustive]
    Decode {
        /// The file.
        path: String,
        /// What the decoder said.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The project cannot be opened.
    #[error(transparent)]
    Project(#[from] ProjectError),
    /// A file or folder is there and cannot be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A symbolic link leads nowhere, or to a folder that holds it.
    #[error("{}: {}", .0.display(), self.message())]
    Link(PathBuf),
    /// A file that was read as text is neither UTF-8 nor UTF-16 with a byte order mark.
    #[error("{path}:{line}: {}", self.message())]
    #[non_exhaustive]
    NotText {
        /// The path that was asked for.
        path: String,
        /// The first line with a fault, counted from 1.
        line: usize,
    },
    /// [`Vfs::unmount`](crate::Vfs::unmount) was given a pack that is not mounted, or the game's own.
    #[error("{}: {}", .0.display(), self.message())]
    NotMounted(PathBuf),
    /// The file that a play is recorded in cannot be written.
    #[error("{}: {}", path.display(), self.message())]
    #[non_exhaustive]
    Record {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// `--rpak` came without its value.
    #[error("--rpak needs the path of a pack, as in `--rpak game.rpak`")]
    MissingPackPath,
    /// The VFS is pack-only and has no pack. The text says where it looked.
    #[error("{}", self.message())]
    NoPack(String),
}

impl Error {
    /// The cause and the fix, without the file that the error's text starts with.
    pub fn message(&self) -> Message {
        match self {
            Self::Path(error) => error.message(),
            Self::Pack(error) => error.message(),
            Self::Project(error) => error.message(),
            Self::Io { cause, .. } => cause.into(),
            Self::Decode { cause, .. } => cause.to_string().into(),
            Self::Link(_) => Message::new("the link is broken or loops", "repair or remove it"),
            Self::NotText { .. } => {
                Message::new("this is not UTF-8 text", "save the file as UTF-8")
            }
            Self::NotMounted(_) => Message::new(
                "no such pack was named or mounted",
                "give the path that it was mounted by",
            ),
            Self::Record { cause, .. } => Message::new(
                format!("the play cannot be recorded here: {cause}"),
                "give RPAK_RECORD or `record` another file",
            ),
            Self::NoPack(tried) => Message::new(
                format!("this game reads only from a pack, and has none ({tried})"),
                "name one with --rpak PATH",
            ),
            Self::NotFound(_) | Self::MissingPackPath => self.to_string().into(),
        }
    }

    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        let path = path.into();
        Self::Io { path, cause }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::NotFound(_) => io::ErrorKind::NotFound,
            Error::Path(_) => io::ErrorKind::InvalidInput,
            Error::Pack(error) if error.is_corrupt() => io::ErrorKind::InvalidData,
            Error::NotText { .. } | Error::Decode { .. } => io::ErrorKind::InvalidData,
            Error::Io { cause, .. } => cause.kind(),
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
