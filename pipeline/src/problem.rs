//! What a check finds in one file.

use std::fmt;

use rpak_archive::AssetPath;

use crate::Diagnostic;

/// Something wrong with one file of a project.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The source file.
    pub file: AssetPath,
    /// Its line, from 1.
    pub line: Option<usize>,
    /// The cause and the fix.
    pub message: String,
    /// The file that a broken reference may be meant for.
    pub near: Option<AssetPath>,
    /// Whether it is sure to be wrong. A string that only might be a path is not.
    pub is_error: bool,
    /// Its [code](crate::code).
    pub code: &'static str,
}

impl Problem {
    pub(crate) fn error(
        code: &'static str,
        file: &AssetPath,
        line: Option<usize>,
        message: String,
    ) -> Self {
        Self {
            file: file.clone(),
            line,
            message,
            near: None,
            is_error: true,
            code,
        }
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.is_error = false;
        self
    }
}

impl From<&Problem> for Diagnostic {
    fn from(problem: &Problem) -> Self {
        let mut diagnostic = Self::error(problem.code, &problem.message).in_asset(&problem.file);
        diagnostic.line = problem.line;
        if problem.is_error {
            diagnostic
        } else {
            diagnostic.into_warning()
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Diagnostic::from(self).fmt(f)
    }
}
