//! The manual's Rust blocks that need Bevy, word for word. The end-to-end test
//! `every_rust_block_in_the_manual_is_compiled` checks that none is missing.

#![allow(
    dead_code,
    unused_variables,
    reason = "the check is that this compiles"
)]

/// The part of the `bevy` crate that the blocks use. The crate itself would bring in the renderer.
mod bevy {
    pub mod prelude {
        pub use bevy_app::{App, AppExit};
        pub use bevy_ecs::prelude::*;
        pub use bevy_transform::components::Transform;

        pub struct DefaultPlugins;

        impl bevy_app::PluginGroup for DefaultPlugins {
            fn build(self) -> bevy_app::PluginGroupBuilder {
                bevy_app::PluginGroupBuilder::start::<Self>()
            }
        }
    }
}

use bevy::prelude::*;
use bevy_reflect::TypePath;
use bevy_rpak::RpakPlugin;
use bevy_rpak::scene::{MainScene, SceneInstance, SceneSettings};

#[derive(Component, TypePath)]
struct Velocity;

#[derive(Resource, TypePath)]
struct Score;

#[rustfmt::skip]
mod whole_program {
    use super::bevy;

    use bevy::prelude::*;
    use bevy_rpak::RpakPlugin;

    fn main() -> AppExit {
        App::new().add_plugins((RpakPlugin::default(), DefaultPlugins)).run()
    }
}

#[rustfmt::skip]
fn readme() {
    App::new().add_plugins((bevy_rpak::RpakPlugin::default(), DefaultPlugins)).run();
}

#[rustfmt::skip]
fn pack_only() -> AppExit {
    let mut settings = RpakPlugin::settings();
    if !cfg!(debug_assertions) {
        settings = settings.pack_only();
    }
    App::new().add_plugins((RpakPlugin::new(settings), DefaultPlugins)).run()
}

#[rustfmt::skip]
fn named_source() {
    let plugin = RpakPlugin::default().with_source("dlc", RpakPlugin::pack_settings("dlc.rpak"));
}

#[rustfmt::skip]
fn trusted_key() -> Result {
    let key = include_str!("../release.key.pub").parse()?;
    let plugin = RpakPlugin::new(RpakPlugin::settings().trust(key));
    Ok(())
}

#[rustfmt::skip]
fn nested_scene(mut commands: Commands) {
    commands.spawn((SceneInstance::new("scenes/crates.ron"), Transform::from_xyz(4.0, 0.0, 0.0)));
}

fn next_level(mut main: Single<&mut SceneInstance, With<MainScene>>) {
    main.source = "scenes/lighthouse.ron".into();
}

fn save_level(world: &mut World) -> Result {
    bevy_rpak::scene::save(world, "assets/scenes/main.ron")?;
    Ok(())
}

#[rustfmt::skip]
fn scene_settings(app: &mut App) {
    app.insert_resource(SceneSettings::default().deny::<Velocity>().save_resource::<Score>());
}
