// Gives the crates of the chosen Bevy their usual names. Only the root of a crate can do that, so the
// library and its tests each include this file.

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

#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19")))]
extern crate bevy_app_0_20 as bevy_app;
#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19")))]
extern crate bevy_asset_0_20 as bevy_asset;
#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19")))]
extern crate bevy_ecs_0_20 as bevy_ecs;
#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19")))]
extern crate bevy_image_0_20 as bevy_image;
#[cfg(not(any(feature = "bevy-0-18", feature = "bevy-0-19")))]
extern crate bevy_reflect_0_20 as bevy_reflect;
