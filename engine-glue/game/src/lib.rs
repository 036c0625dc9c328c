//! Bevy's own glTF and image loaders over `bevy_rpak`, with no window or GPU.

#![forbid(unsafe_code)]

use bevy_animation::AnimationClip;
use bevy_app::{App, Plugins, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin};
use bevy_gltf::GltfPlugin;
use bevy_image::{CompressedImageFormatSupport, CompressedImageFormats, ImageLoader, ImagePlugin};
use bevy_log::{Level, LogPlugin};
use bevy_mesh::{Mesh, skinning::SkinnedMeshInverseBindposes};
use bevy_rpak::scene::SceneSettings;
use bevy_world_serialization::WorldAsset;

/// An app that loads models and images, and no main scene.
///
/// Call `finish` and `cleanup` before its first update.
pub fn headless_app<M>(plugin: impl Plugins<M>, assets: AssetPlugin) -> App {
    // A renderer would register these, with the formats that its GPU has.
    let formats = CompressedImageFormats::all();
    let mut app = App::new();
    app.add_plugins((
        plugin,
        // Shows what Bevy's loaders only warn about, such as an attribute that they drop.
        LogPlugin {
            level: Level::WARN,
            // A failed load already has its line, and the benchmark's later apps use the first one's logger.
            filter: "bevy_asset::server=off,bevy_log=off".into(),
            ..LogPlugin::default()
        },
        TaskPoolPlugin::default(),
        assets,
        ImagePlugin::default(),
        GltfPlugin::default(),
    ))
    .insert_resource(SceneSettings::default().without_main_scene())
    .insert_resource(CompressedImageFormatSupport(formats))
    .register_asset_loader(ImageLoader::new(formats))
    .init_asset::<AnimationClip>()
    .init_asset::<Mesh>()
    .init_asset::<SkinnedMeshInverseBindposes>()
    .init_asset::<WorldAsset>();
    app
}
