//! The errors of the lower crates as diagnostics.

use rpak_archive::Error as PackError;
use rpak_registry::{Cause, Fault};
use rpak_vfs::{Error as VfsError, ProjectError};

use super::{Diagnostic, code};

impl From<&PackError> for Diagnostic {
    fn from(error: &PackError) -> Self {
        let code = match error {
            PackError::Io { .. } => code::IO,
            PackError::NotAPack { .. } => code::NOT_A_PACK,
            PackError::Corrupt { .. } => code::CORRUPT,
            PackError::Unsupported { .. } => code::UNSUPPORTED,
            PackError::Untrusted { .. } => code::UNTRUSTED,
            PackError::Encrypted { .. } => code::ENCRYPTED,
            PackError::WrongBase { .. } => code::WRONG_BASE,
            _ => code::REFUSED,
        };
        Self::error(code, error.message()).in_file(error.file().as_ref())
    }
}

impl From<&ProjectError> for Diagnostic {
    fn from(error: &ProjectError) -> Self {
        let with_code = |code| Self::error(code, error.message());
        match error {
            ProjectError::NotAFolder(folder) => with_code(code::ARGUMENT).in_file(folder),
            ProjectError::Io { path, .. } => with_code(code::IO).in_file(path),
            ProjectError::Manifest { path, line, .. } => Self {
                line: Some(*line),
                spells_out_line: true,
                ..with_code(code::CONFIG).in_file(path)
            },
            _ => with_code(code::CONFIG),
        }
    }
}

impl From<&VfsError> for Diagnostic {
    fn from(error: &VfsError) -> Self {
        let with_code = |code| Self::error(code, error.message());
        match error {
            VfsError::Pack(error) => error.into(),
            VfsError::Project(error) => error.into(),
            VfsError::Io { path, .. } => with_code(code::IO).in_file(path),
            VfsError::Link(path) => with_code(code::BAD_NAME).in_file(path),
            VfsError::NotMounted(path) | VfsError::Record { path, .. } => {
                with_code(code::ARGUMENT).in_file(path)
            }
            VfsError::Decode { path, .. } => with_code(code::ARGUMENT).about(path),
            VfsError::NotText { path, line, .. } => {
                with_code(code::ARGUMENT).about(path).on_line(Some(*line))
            }
            _ => with_code(code::ARGUMENT),
        }
    }
}

impl From<&Fault> for Diagnostic {
    fn from(fault: &Fault) -> Self {
        let code = match fault.cause {
            Cause::Io(_) => code::IO,
            _ => code::BAD_NAME,
        };
        Self::error(code, fault.cause.message()).in_file(&fault.path)
    }
}

impl From<&rpak_importer::Error> for Diagnostic {
    fn from(error: &rpak_importer::Error) -> Self {
        Self::error(error.kind.code(), error.kind.message()).in_file(&error.path)
    }
}

impl From<&rpak_importer::Warning> for Diagnostic {
    fn from(warning: &rpak_importer::Warning) -> Self {
        Self::warning(warning.kind.code(), warning.message())
    }
}
