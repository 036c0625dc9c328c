//! Errors and warnings as data.

pub mod code;
mod convert;
mod findings;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, Message};
use serde::Serialize;

pub(crate) use findings::Findings;

/// Whether a [`Diagnostic`] makes its job fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Something was lost, guessed or left out.
    Warning,
    /// The job fails.
    Error,
}

impl Severity {
    /// `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One error or warning. It displays as `PATH:LINE: MESSAGE; FIX`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the job fails.
    pub severity: Severity,
    /// What kind of thing is wrong. A [code] keeps its meaning in later releases.
    pub code: &'static str,
    /// The asset path or the file that it is about.
    pub path: Option<String>,
    /// The line there, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
    /// Where `path` is on disk.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// The file that a broken reference may be meant for.
    #[serde(skip)]
    pub near: Option<AssetPath>,
    /// Mistakes in project.toml display as `PATH: line LINE`.
    #[serde(skip)]
    spells_out_line: bool,
}

impl Diagnostic {
    /// An error. `text` is a cause alone, or a [`Message`] that has its fix too.
    pub fn error(code: &'static str, text: impl Into<Message>) -> Self {
        let Message { cause, fix, .. } = text.into();
        Self {
            severity: Severity::Error,
            code,
            path: None,
            line: None,
            message: cause,
            fix,
            file: None,
            near: None,
            spells_out_line: false,
        }
    }

    /// As [`Diagnostic::error`], for a warning.
    pub fn warning(code: &'static str, text: impl Into<Message>) -> Self {
        Self::error(code, text).into_warning()
    }

    /// An error about an asset.
    pub(crate) fn at(code: &'static str, path: &AssetPath, text: impl Into<Message>) -> Self {
        Self::error(code, text).about(path)
    }

    pub(crate) fn on_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    /// Says which file it is about.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.path = Some(file.display().to_string());
        self.file = Some(file.into());
        self
    }

    #[doc(hidden)]
    pub fn in_asset(self, path: &AssetPath) -> Self {
        self.about(path)
    }

    /// For what is no file, such as a flag or a URL.
    #[doc(hidden)]
    pub fn about(mut self, subject: impl Display) -> Self {
        self.path = Some(subject.to_string());
        self
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    /// What it displays as after its place.
    pub fn cause_and_fix(&self) -> String {
        let mut text = Message::from(self.message.as_str());
        text.fix.clone_from(&self.fix);
        text.to_string()
    }

    /// Whether it makes its job fail.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) if self.spells_out_line => write!(f, "{path}: line {line}: ")?,
            (Some(path), Some(line)) => write!(f, "{path}:{line}: ")?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.cause_and_fix())
    }
}

/// Words for `count` files, of which one is named.
pub fn first_of(first: impl Display, count: usize) -> String {
    match count {
        ..=1 => first.to_string(),
        _ => format!("{first} and {} more", count - 1),
    }
}
