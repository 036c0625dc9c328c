//! What a job notes while it goes on to find the rest.

use rpak_archive::{AssetPath, Message};
use rpak_importer::Imported;

use super::Diagnostic;

#[derive(Default)]
pub(crate) struct Findings(pub Vec<Diagnostic>);

impl Findings {
    pub fn add(&mut self, diagnostic: impl Into<Diagnostic>) {
        self.0.push(diagnostic.into());
    }

    pub fn error(&mut self, code: &'static str, path: &AssetPath, text: impl Into<Message>) {
        self.add(Diagnostic::error(code, text).in_asset(path));
    }

    pub fn warn(&mut self, code: &'static str, path: &AssetPath, text: impl Into<Message>) {
        self.add(Diagnostic::warning(code, text).in_asset(path));
    }

    /// Notes the error or the warnings of converting or cooking `path`.
    pub fn note(&mut self, path: &AssetPath, result: &Result<Imported, rpak_importer::Error>) {
        match result {
            Ok(done) => {
                for warning in &done.warnings {
                    self.add(Diagnostic::from(warning).in_asset(path));
                }
            }
            Err(error) => self.error(error.kind.code(), path, error.kind.message()),
        }
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }
}
