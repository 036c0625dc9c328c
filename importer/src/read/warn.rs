//! The kinds of warning that readers give most, each by its name.

use rpak_archive::Message;

use crate::warning::{WarningKind, Warnings};

impl Warnings {
    pub(super) fn unsupported(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::UnsupportedFeature, message);
    }

    pub(super) fn missing_data(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::MissingData, message);
    }

    pub(super) fn repaired(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::RepairedValue, message);
    }

    pub(super) fn guessed(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::GuessedValue, message);
    }
}
