//! What a job notes while it goes on to find the rest.

use rpak_archive::{AssetPath, Message};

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

    /// Notes the warnings of converting or cooking `path`.
    pub fn warn_of_all(&mut self, path: &AssetPath, warnings: &[rpak_importer::Warning]) {
        for warning in warnings {
            self.add(Diagnostic::from(warning).in_asset(path));
        }
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }
}
