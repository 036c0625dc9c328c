//! The plugin in a real headless Bevy app, from a folder and from a pack.

#[cfg(feature = "bevy-0-18")]
extern crate bevy_app_0_18 as bevy_app;
#[cfg(feature = "bevy-0-18")]
extern crate bevy_asset_0_18 as bevy_asset;
#[cfg(feature = "bevy-0-18")]
extern crate bevy_ecs_0_18 as bevy_ecs;
#[cfg(feature = "bevy-0-18")]
extern crate bevy_image_0_18 as bevy_image;
#[cfg(feature = "bevy-0-18")]
extern crate bevy_reflect_0_18 as bevy_reflect;

#[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
extern crate bevy_app_0_19 as bevy_app;
#[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
extern crate bevy_asset_0_19 as bevy_asset;
#[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
extern crate bevy_ecs_0_19 as bevy_ecs;
#[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
extern crate bevy_image_0_19 as bevy_image;
#[cfg(all(feature = "bevy-0-19", not(feature = "bevy-0-18")))]
extern crate bevy_reflect_0_19 as bevy_reflect;

#[cfg(all(
    feature = "bevy-0-20",
    not(any(feature = "bevy-0-18", feature = "bevy-0-19"))
))]
extern crate bevy_app_0_20 as bevy_app;
#[cfg(all(
    feature = "bevy-0-20",
    not(any(feature = "bevy-0-18", feature = "bevy-0-19"))
))]
extern crate bevy_asset_0_20 as bevy_asset;
#[cfg(all(
    feature = "bevy-0-20",
    not(any(feature = "bevy-0-18", feature = "bevy-0-19"))
))]
extern crate bevy_ecs_0_20 as bevy_ecs;
#[cfg(all(
    feature = "bevy-0-20",
    not(any(feature = "bevy-0-18", feature = "bevy-0-19"))
))]
extern crate bevy_image_0_20 as bevy_image;
#[cfg(all(
    feature = "bevy-0-20",
    not(any(feature = "bevy-0-18", feature = "bevy-0-19"))
))]
extern crate bevy_reflect_0_20 as bevy_reflect;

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
