//! The loading state. Each other module adds its own collection to it.

use bevy::prelude::*;
use bevy_asset_loader::prelude::*;

use crate::Screen;

/// A web server cannot list a folder, so the web's collection names each file.
const BELLS: &str = if cfg!(target_family = "wasm") {
    "collections/web.assets.ron"
} else {
    "collections/desktop.assets.ron"
};

pub fn plugin(app: &mut App) {
    app.add_loading_state(
        LoadingState::new(Screen::Loading)
            .continue_to_state(Screen::Pier)
            .with_dynamic_assets_file::<StandardDynamicAssetCollection>(
                "collections/game.assets.ron",
            )
            .with_dynamic_assets_file::<StandardDynamicAssetCollection>(BELLS),
    )
    .add_systems(OnEnter(Screen::Loading), spawn_camera);
}

fn spawn_camera(mut commands: Commands) {
    commands.spawn((Camera2d, DespawnOnExit(Screen::Loading)));
}
