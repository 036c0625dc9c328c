//! What can be wrong with a project folder.

use std::io;
use std::path::PathBuf;

/// Why a folder cannot be opened as a [`Project`](crate::Project).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    /// The path is missing, or is a file.
    #[error("{}: no such folder; give the folder that holds the project", .0.display())]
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
        cause: String,
    },
}
