//! The faults of a whole batch.

use std::fmt;
use std::path::Path;

use rpak_archive::Message;

use crate::diagnostic::{Diagnostic, code};

/// Why a job failed: all its faults, not only the first. Each names a file and a cause.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Error {
    /// What stopped the job, and the warnings that it noticed on the way.
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(code: &'static str, text: impl Into<Message>) -> Self {
        Diagnostic::error(code, text).into()
    }

    #[doc(hidden)]
    pub fn at(code: &'static str, file: &Path, text: impl Into<Message>) -> Self {
        Diagnostic::error(code, text).in_file(file).into()
    }

    #[doc(hidden)]
    pub fn io(file: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::at(code::IO, file, cause)
    }

    /// For what no input can cause.
    #[doc(hidden)]
    pub fn internal(cause: impl fmt::Display) -> Self {
        let text = Message::new(
            format!("internal error: {cause}"),
            "this is a bug in rpak, so please report it",
        );
        Self::new(code::INTERNAL, text)
    }

    #[doc(hidden)]
    pub fn of(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }

    /// Gives `diagnostics` back if all are warnings.
    #[doc(hidden)]
    pub fn if_any(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Self::of(diagnostics));
        }
        Ok(diagnostics)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.diagnostics.iter().filter(|it| it.is_error());
        f.write_str(&Vec::from_iter(errors.map(ToString::to_string)).join("\n"))
    }
}

impl std::error::Error for Error {}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::of(vec![diagnostic])
    }
}

impl From<rpak_archive::Error> for Error {
    fn from(error: rpak_archive::Error) -> Self {
        Diagnostic::from(&error).into()
    }
}

impl From<rpak_vfs::ProjectError> for Error {
    fn from(error: rpak_vfs::ProjectError) -> Self {
        Diagnostic::from(&error).into()
    }
}
