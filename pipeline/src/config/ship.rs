//! `[rpak.ship]`: what players and stores are told of the game.

use rpak_archive::Message;
use serde::Deserialize;

use super::table::Table;

/// Google Play takes none that is larger.
const LARGEST_VERSION_CODE: u32 = 2_100_000_000;

/// Its paths start from the project folder.
#[derive(Debug)]
pub struct Shipping {
    pub name: Option<String>,
    pub version: Option<String>,
    pub version_code: Option<u32>,
    pub identifier: Option<String>,
    pub icon: Option<String>,
    pub orientation: Orientation,
    pub permissions: Vec<String>,
    pub page: Option<String>,
    pub files: Vec<String>,
    /// As in `user/game`.
    pub itch: Option<String>,
}

/// How a phone may be held.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Orientation {
    /// As the player likes.
    #[default]
    Any,
    /// On either side.
    Landscape,
    /// Upright.
    Portrait,
}

impl Default for Shipping {
    fn default() -> Self {
        Self {
            name: None,
            version: None,
            version_code: None,
            identifier: None,
            icon: None,
            orientation: Orientation::Any,
            // Without it, a game could not reach the network as it does under `cargo run`. It asks the player nothing.
            permissions: vec!["INTERNET".into()],
            page: None,
            files: Vec::new(),
            itch: None,
        }
    }
}

impl Shipping {
    pub(super) fn read(table: &mut Table) -> Self {
        let with_slashes = |path: String| path.replace('\\', "/");
        let files = table.paths("files", "docs/manual.pdf");
        let settings = Self {
            name: table.typed("name"),
            version: table.typed("version"),
            version_code: table.typed("version_code"),
            identifier: table.typed("identifier"),
            icon: table.typed("icon").map(with_slashes),
            orientation: table.typed("orientation").unwrap_or_default(),
            permissions: table
                .typed("permissions")
                .unwrap_or(Self::default().permissions),
            page: table.typed("page").map(with_slashes),
            files,
            itch: table.typed("itch"),
        };
        settings.check(table);
        settings
    }

    fn check(&self, table: &mut Table) {
        let mut refuse = |key, what: &str, example: &str| {
            let fix = format!("write one such as {example}");
            table.fault_at(key, Message::new(format!("`{key}` takes {what}"), fix));
        };
        if let Some(identifier) = &self.identifier
            && !is_made_of(identifier, "-_.")
        {
            let what = "letters, digits, dots, hyphens and underscores";
            refuse("identifier", what, "\"org.example.harbour\"");
        }
        if !matches!(self.version_code, None | Some(1..=LARGEST_VERSION_CODE)) {
            refuse("version_code", "a number from 1 to 2,100,000,000", "12");
        }
        let is_permission =
            |it: &String| is_made_of(it, "_.") && (it.contains('.') || *it == it.to_uppercase());
        if !self.permissions.iter().all(is_permission) {
            let example = "[\"INTERNET\", \"VIBRATE\"]";
            refuse("permissions", "a list of Android's names", example);
        }
        let is_project = |text: &str| {
            let is_name = |it: &str| is_made_of(it, "-_") && !it.starts_with('-');
            text.split_once('/')
                .is_some_and(|(user, game)| is_name(user) && is_name(game))
        };
        if self.itch.as_deref().is_some_and(|it| !is_project(it)) {
            let example = "\"user/game\" for https://user.itch.io/game";
            refuse("itch", "a user and a game", example);
        }
    }
}

/// Whether `text` has only letters, digits and these `others`, and has any.
fn is_made_of(text: &str, others: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || others.contains(it);
    !text.is_empty() && text.chars().all(is_allowed)
}
