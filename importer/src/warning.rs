//! What a conversion lost or guessed, as data.

use std::fmt;

use indexmap::IndexSet;
use rpak_archive::Message;
use serde::{Deserialize, Serialize};

/// Something that was lost or guessed. Its text does not name the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    #[serde(default)]
    pub kind: WarningKind,
    /// What was lost or guessed.
    pub cause: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Warning {
    /// The cause with its fix.
    pub fn message(&self) -> Message {
        let mut message = Message::from(self.cause.as_str());
        message.fix.clone_from(&self.fix);
        message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// What a [`Warning`] is about. A project can allow each kind apart, by its [code](Self::code).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningKind {
    /// A texture is absent or cannot be decoded.
    MissingTexture,
    /// The model lacks something else that it names or needs, such as a material, a joint or UVs.
    MissingData,
    /// Something is left out or simplified, because glTF cannot hold it or rpak does not convert it.
    UnsupportedFeature,
    /// The model has something that Bevy cannot load, or has more of it than Bevy takes.
    EngineLimit,
    /// Something in the file is wrong, and was corrected or skipped.
    RepairedValue,
    /// The file leaves something open, such as its unit, so the result may be wrong.
    GuessedValue,
    /// A pass or a cook could not do all that was asked of it.
    NotApplied,
    /// A pass that the program added has called [`PassContext::warn`](crate::PassContext::warn).
    #[default]
    CustomPass,
}

impl WarningKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::MissingTexture,
        Self::MissingData,
        Self::UnsupportedFeature,
        Self::EngineLimit,
        Self::RepairedValue,
        Self::GuessedValue,
        Self::NotApplied,
        Self::CustomPass,
    ];

    /// A name for the kind that stays the same in later releases.
    pub fn code(self) -> &'static str {
        match self {
            Self::MissingTexture => "missing-texture",
            Self::MissingData => "missing-data",
            Self::UnsupportedFeature => "unsupported-feature",
            Self::EngineLimit => "engine-limit",
            Self::RepairedValue => "repaired-value",
            Self::GuessedValue => "guessed-value",
            Self::NotApplied => "not-applied",
            Self::CustomPass => "custom-pass",
        }
    }
}

/// The warnings of one conversion, each once.
#[derive(Debug, Default)]
pub struct Warnings(IndexSet<Warning>);

impl Warnings {
    /// Adds one, unless it is there.
    pub fn add(&mut self, kind: WarningKind, message: impl Into<Message>) {
        let Message { cause, fix, .. } = message.into();
        self.0.insert(Warning { kind, cause, fix });
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Warning) -> bool) {
        self.0.retain(keep);
    }

    /// All, in the order in which they came.
    pub fn into_vec(self) -> Vec<Warning> {
        Vec::from_iter(self.0)
    }

    pub(crate) fn unsupported(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::UnsupportedFeature, message);
    }

    pub(crate) fn missing_data(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::MissingData, message);
    }

    pub(crate) fn repaired(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::RepairedValue, message);
    }

    pub(crate) fn guessed(&mut self, message: impl Into<Message>) {
        self.add(WarningKind::GuessedValue, message);
    }
}

#[test]
fn a_stored_warning_keeps_its_fix_and_an_older_one_is_not_read() {
    let mut warnings = Warnings::default();
    let message = Message::new("a; b.png is empty", "save it again");
    warnings.add(WarningKind::MissingTexture, message.clone());
    let stored = serde_json::to_string(&warnings.into_vec()[0]).unwrap();
    let read = serde_json::from_str::<Warning>;
    assert_eq!(read(&stored).unwrap().message(), message);
    assert!(read(r#"{"kind": "missing-texture", "message": "it is empty; save it"}"#).is_err());
}
