//! The preset behind the built-in profiles.

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) static PRESET: LazyLock<Preset> =
    LazyLock::new(|| toml::from_str(include_str!("renzora.toml")).expect("the preset is valid"));

#[derive(Deserialize)]
pub(super) struct Preset {
    pub client: Client,
    pub server: Server,
}

#[derive(Deserialize)]
pub(super) struct Client {
    pub drop_components: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Server {
    /// Of the only files that ship.
    pub extensions: Vec<String>,
    pub keep_components: Vec<String>,
    pub drop_components: Vec<String>,
}
