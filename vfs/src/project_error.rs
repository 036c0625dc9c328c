//! What can be wrong with a project folder.

use std::io;
use std::path::PathBuf;

use rpak_archive::Message;

/// Why a folder cannot be opened as a [`Project`](crate::Project).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    /// The path is missing, or is a file.
    #[error("{}: {}", .0.display(), self.message())]
    NotAFolder(PathBuf),
    /// The folder or its `project.toml` cannot be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was being read.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// `project.toml` holds a mistake.
    #[error("{}: line {line}: {cause}", path.display())]
    #[non_exhaustive]
    Manifest {
        /// The file.
        path: PathBuf,
        /// The line of the mistake, from 1.
        line: usize,
        /// What is wrong there.
        cause: Message,
    },
}

impl ProjectError {
    /// The cause and the fix, without the place.
    pub fn message(&self) -> Message {
        match self {
            Self::NotAFolder(_) => {
                Message::new("no such folder", "give the folder that holds the project")
            }
            Self::Io { cause, .. } => cause.into(),
            Self::Manifest { cause, .. } => cause.clone(),
        }
    }
}
