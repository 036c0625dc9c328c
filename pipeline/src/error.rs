//! The faults of a whole batch.

use std::fmt;
use std::path::Path;

/// Why a job failed: all its faults, not only the first. Each names a file and a cause.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Error {
    /// What stopped the job.
    pub faults: Vec<String>,
    /// What else it noticed on the way.
    pub warnings: Vec<String>,
}

impl Error {
    pub(crate) fn new(fault: impl fmt::Display) -> Self {
        Self {
            faults: vec![fault.to_string()],
            warnings: Vec::new(),
        }
    }

    pub(crate) fn at(file: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}: {cause}", file.display()))
    }

    pub(crate) fn io(file: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::at(file, cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.faults.join("\n"))
    }
}

impl std::error::Error for Error {}

impl From<rpak_archive::Error> for Error {
    fn from(error: rpak_archive::Error) -> Self {
        Self::new(error)
    }
}

impl From<rpak_vfs::ProjectError> for Error {
    fn from(error: rpak_vfs::ProjectError) -> Self {
        Self::new(error)
    }
}

/// Faults and warnings, gathered while a job goes on to find the rest.
#[derive(Default)]
pub(crate) struct Findings {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

impl Findings {
    pub fn fault(&mut self, fault: impl fmt::Display) {
        self.faults.push(fault.to_string());
    }

    pub fn warn(&mut self, file: impl fmt::Display, warning: impl fmt::Display) {
        self.warnings.push(format!("{file}: {warning}"));
    }

    /// The warnings, if there was no fault.
    pub fn finish(self) -> Result<Vec<String>, Error> {
        let Self { faults, warnings } = self;
        if faults.is_empty() {
            Ok(warnings)
        } else {
            Err(Error { faults, warnings })
        }
    }
}
