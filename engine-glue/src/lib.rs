//! Makes rpak's virtual file system Bevy's default asset source, so that a game loads the same
//! paths from a project folder, from a pack beside its executable, or from one inside it.
//!
//! Add [`RpakPlugin`] before `DefaultPlugins`, or before `AssetPlugin` if you add that yourself:
//!
//! ```
//! # #[cfg(feature = "bevy-0-19")]
//! # use {bevy_app_0_19::{App, TaskPoolPlugin}, bevy_asset_0_19::{AssetPlugin, AssetServer}};
//! # #[cfg(not(feature = "bevy-0-19"))]
//! # use {bevy_app_0_20::{App, TaskPoolPlugin}, bevy_asset_0_20::{AssetPlugin, AssetServer}};
//! use bevy_rpak::RpakPlugin;
//!
//! let mut app = App::new();
//! app.add_plugins((RpakPlugin::default(), TaskPoolPlugin::default(), AssetPlugin::default()));
//! assert!(app.world().contains_resource::<AssetServer>());
//! ```
//!
//! The crate builds against Bevy 0.20, or against 0.19 with the feature `bevy-0-19`.

#![forbid(unsafe_code)]

/// Gives the crates of one Bevy release their usual names.
macro_rules! use_bevy {
    ($app:ident, $asset:ident, $ecs:ident, $image:ident, $reflect:ident) => {
        extern crate $app as bevy_app;
        extern crate $asset as bevy_asset;
        extern crate $ecs as bevy_ecs;
        extern crate $image as bevy_image;
        extern crate $reflect as bevy_reflect;
    };
}

#[cfg(feature = "bevy-0-18")]
use_bevy!(
    bevy_app_0_18,
    bevy_asset_0_18,
    bevy_ecs_0_18,
    bevy_image_0_18,
    bevy_reflect_0_18
);
#[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
use_bevy!(
    bevy_app_0_19,
    bevy_asset_0_19,
    bevy_ecs_0_19,
    bevy_image_0_19,
    bevy_reflect_0_19
);
#[cfg(all(
    feature = "bevy-0-20",
    not(any(feature = "bevy-0-18", feature = "bevy-0-19"))
))]
use_bevy!(
    bevy_app_0_20,
    bevy_asset_0_20,
    bevy_ecs_0_20,
    bevy_image_0_20,
    bevy_reflect_0_20
);

#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19", feature = "bevy-0-20")))]
compile_error!(
    "bevy_rpak needs the feature for your Bevy version: `bevy-0-20`, `bevy-0-19` or `bevy-0-18`"
);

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
#[cfg(feature = "scenes")]
pub mod scene;
mod source;
mod stream;
#[cfg(feature = "watch")]
mod watcher;
mod writer;

pub use plugin::RpakPlugin;
pub use rpak_vfs as vfs;
