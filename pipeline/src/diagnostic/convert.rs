//! The errors of the lower crates as diagnostics.

use std::path::Path;

use rpak_archive::Error as PackError;
use rpak_registry::{Cause, Fault};
use rpak_vfs::ProjectError;

use super::{Diagnostic, code};

/// `error` is displayed with `file` in front.
fn in_file(code: &'static str, file: &Path, error: &dyn std::error::Error) -> Diagnostic {
    let text = error.to_string();
    match text.strip_prefix(&format!("{}: ", file.display())) {
        Some(rest) => Diagnostic::error(code, rest).in_file(file),
        None => Diagnostic::error(code, text),
    }
}

impl From<&PackError> for Diagnostic {
    fn from(error: &PackError) -> Self {
        let (code, file) = match error {
            PackError::Io { file, .. } => (code::IO, file),
            PackError::NotAPack { file, .. } => (code::NOT_A_PACK, file),
            PackError::Corrupt { file, .. } => (code::CORRUPT, file),
            PackError::Unsupported { file, .. } => (code::UNSUPPORTED, file),
            PackError::Untrusted { file, .. } => (code::UNTRUSTED, file),
            PackError::Encrypted { file, .. } => (code::ENCRYPTED, file),
            PackError::WrongBase { file, .. } => (code::WRONG_BASE, file),
            PackError::Refused { file, .. } => (code::REFUSED, file),
            _ => return Self::error(code::REFUSED, error),
        };
        in_file(code, file.as_ref(), error)
    }
}

impl From<&ProjectError> for Diagnostic {
    fn from(error: &ProjectError) -> Self {
        match error {
            ProjectError::NotAFolder(folder) => in_file(code::ARGUMENT, folder, error),
            ProjectError::Io { path, .. } => in_file(code::IO, path, error),
            ProjectError::Manifest {
                path, line, cause, ..
            } => Self {
                line: Some(*line),
                spells_out_line: true,
                ..Self::error(code::CONFIG, cause).in_file(path)
            },
            _ => Self::error(code::CONFIG, error),
        }
    }
}

impl From<&rpak_vfs::Error> for Diagnostic {
    fn from(error: &rpak_vfs::Error) -> Self {
        match error {
            rpak_vfs::Error::Pack(error) => error.into(),
            rpak_vfs::Error::Project(error) => error.into(),
            rpak_vfs::Error::Io { path, .. } => in_file(code::IO, path, error),
            rpak_vfs::Error::Link(path) => in_file(code::BAD_NAME, path, error),
            _ => Self::error(code::ARGUMENT, error),
        }
    }
}

impl From<&Fault> for Diagnostic {
    fn from(fault: &Fault) -> Self {
        let code = match fault.cause {
            Cause::Io(_) => code::IO,
            _ => code::BAD_NAME,
        };
        Self::error(code, &fault.cause).in_file(&fault.path)
    }
}

impl From<&rpak_importer::Error> for Diagnostic {
    fn from(error: &rpak_importer::Error) -> Self {
        Self::error(error.kind.code(), &error.kind).in_file(&error.path)
    }
}

impl From<&rpak_importer::Warning> for Diagnostic {
    fn from(warning: &rpak_importer::Warning) -> Self {
        Self::warning(warning.kind.code(), warning)
    }
}
