//! Makes rpak's virtual file system Bevy's default asset source, so that a game loads the same
//! paths from a project folder, from a pack beside its executable, or from one inside it.
//!
//! Add [`RpakPlugin`] before `DefaultPlugins`, or before `AssetPlugin` if you add that yourself:
//!
//! ```
//! # #[cfg(feature = "bevy-0-18")]
//! # use {bevy_app_0_18 as bevy_app, bevy_asset_0_18 as bevy_asset};
//! # #[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
//! # use {bevy_app_0_19 as bevy_app, bevy_asset_0_19 as bevy_asset};
//! # #[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19")))]
//! # use {bevy_app_0_20 as bevy_app, bevy_asset_0_20 as bevy_asset};
//! # use {bevy_app::{App, TaskPoolPlugin}, bevy_asset::{AssetPlugin, AssetServer}};
//! use bevy_rpak::RpakPlugin;
//!
//! let mut app = App::new();
//! app.add_plugins((RpakPlugin::default(), TaskPoolPlugin::default(), AssetPlugin::default()));
//! assert!(app.world().contains_resource::<AssetServer>());
//! ```
//!
//! The crate builds against Bevy 0.20, or against an earlier one with the feature `bevy-0-19` or `bevy-0-18`.

#![forbid(unsafe_code)]

#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19", feature = "bevy-0-20")))]
compile_error!(
    "bevy_rpak needs the feature for your Bevy version: `bevy-0-20`, `bevy-0-19` or `bevy-0-18`"
);

include!("bevy_version.rs");

mod cooked;
mod decode;
mod folders;
mod gate;
mod listing;
mod offload;
#[cfg(feature = "decode-images")]
mod plain_texture;
mod plugin;
mod reader;
mod remount;
#[cfg(all(feature = "scenes", not(feature = "bevy-0-18")))]
pub mod scene;
mod self_test;
mod source;
mod stream;
#[cfg(feature = "watch")]
mod watcher;
mod writer;

pub use plugin::RpakPlugin;
pub use rpak_vfs as vfs;
