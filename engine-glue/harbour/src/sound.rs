//! Music and bells, played by Kira at the volumes of a TOML file.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_asset_loader::prelude::*;
use bevy_common_assets::toml::TomlAssetPlugin;
use bevy_kira_audio::{Audio, AudioControl, AudioPlugin, AudioSource};
use serde::Deserialize;

use crate::Screen;

/// Volumes in decibels.
#[derive(Asset, TypePath, Deserialize, Debug)]
pub struct Mix {
    music: f32,
    bells: f32,
}

#[derive(AssetCollection, Resource)]
pub struct SoundAssets {
    #[asset(path = "data/default.mix.toml")]
    pub mix: Handle<Mix>,
    #[asset(key = "music")]
    pub music: Handle<AudioSource>,
    #[asset(key = "bells", collection(typed))]
    pub bells: Vec<Handle<AudioSource>>,
}

pub fn plugin(app: &mut App) {
    app.add_plugins((AudioPlugin, TomlAssetPlugin::<Mix>::new(&["mix.toml"])))
        .configure_loading_state(
            LoadingStateConfig::new(Screen::Loading).load_collection::<SoundAssets>(),
        )
        .add_systems(OnExit(Screen::Loading), play_music)
        .add_systems(
            Update,
            ring_next_bell
                .run_if(resource_exists::<SoundAssets>)
                .run_if(input_just_pressed(KeyCode::KeyB)),
        );
}

fn play_music(audio: Res<Audio>, assets: Res<SoundAssets>, mixes: Res<Assets<Mix>>) -> Result {
    let mix = mixes.get(&assets.mix).ok_or("the mix is not loaded")?;
    audio
        .play(assets.music.clone())
        .with_volume(mix.music)
        .looped();
    Ok(())
}

fn ring_next_bell(
    audio: Res<Audio>,
    assets: Res<SoundAssets>,
    mixes: Res<Assets<Mix>>,
    mut rung: Local<usize>,
) -> Result {
    let mix = mixes.get(&assets.mix).ok_or("the mix is not loaded")?;
    let bell = &assets.bells[*rung % assets.bells.len()];
    audio.play(bell.clone()).with_volume(mix.bells);
    *rung += 1;
    Ok(())
}
