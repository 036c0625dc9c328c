//! The plugin in a real headless Bevy app, from a folder and from a pack.

include!("../../src/bevy_version.rs");

mod contract;
#[cfg(feature = "decode-images")]
mod cooked;
mod game;
mod loading;
#[cfg(feature = "watch")]
mod reloading;
#[cfg(all(feature = "scenes", not(feature = "bevy-0-18")))]
mod scenes;
#[cfg(all(feature = "scenes", not(feature = "bevy-0-18")))]
mod scenes_saving;
mod self_test;
mod settings;
mod streaming;
