//! What is wrong, kept apart from what to do about it.

use std::fmt::{self, Display};
use std::io;

/// A cause and perhaps its fix. It displays as `CAUSE; FIX`. Plain text converts to a cause alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Message {
    /// A cause with its fix.
    pub fn new(cause: impl Display, fix: impl Display) -> Self {
        Self {
            cause: cause.to_string(),
            fix: Some(fix.to_string()),
        }
    }

    /// Puts `start` in front of the cause.
    #[must_use]
    pub fn after(mut self, start: impl Display) -> Self {
        self.cause = format!("{start}{}", self.cause);
        self
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        match &self.fix {
            Some(fix) => write!(f, "; {fix}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Message {}

impl From<String> for Message {
    fn from(cause: String) -> Self {
        Self { cause, fix: None }
    }
}

impl From<&str> for Message {
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
    }
}

/// Keeps the fix of a message or of a pack's error that travelled inside the error.
impl From<&io::Error> for Message {
    fn from(error: &io::Error) -> Self {
        let inner = error.get_ref();
        if let Some(message) = inner.and_then(|it| it.downcast_ref::<Self>()) {
            return message.clone();
        }
        match inner.and_then(|it| it.downcast_ref::<crate::Error>()) {
            Some(error) => error.message().after(format_args!("{}: ", error.file())),
            None => error.to_string().into(),
        }
    }
}

impl From<io::Error> for Message {
    fn from(error: io::Error) -> Self {
        (&error).into()
    }
}

#[test]
fn a_fix_is_only_what_was_given_as_one() {
    let name = Message::from("a; b.png does not exist");
    assert_eq!((&*name.cause, name.fix), ("a; b.png does not exist", None));

    let sent = io::Error::other(Message::new("a; b.png is empty", "save it again"));
    let message = Message::from(sent).after("hero.glb: ");
    assert_eq!(message.cause, "hero.glb: a; b.png is empty");
    assert_eq!(message.fix.as_deref(), Some("save it again"));
    assert_eq!(
        message.to_string(),
        "hero.glb: a; b.png is empty; save it again"
    );
}
