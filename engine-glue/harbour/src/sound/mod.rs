//! Music and bells, at the volumes of a TOML file.

// Kira and Bevy's audio use two versions of cpal, and wasm-bindgen refuses a module that links both.
#[cfg_attr(target_family = "wasm", path = "built_in.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "kira.rs")]
pub mod backend;

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_asset_loader::prelude::*;
use bevy_common_assets::toml::TomlAssetPlugin;
use serde::Deserialize;

use crate::Screen;
use backend::{AudioPlugin, Sound, Speaker};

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
    pub music: Handle<Sound>,
    #[asset(key = "bells", collection(typed))]
    pub bells: Vec<Handle<Sound>>,
}

pub fn plugin(app: &mut App) {
    app.add_plugins(AudioPlugin::default())
        .add_plugins(TomlAssetPlugin::<Mix>::new(&["mix.toml"]))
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

fn play_music(mut speaker: Speaker, assets: Res<SoundAssets>, mixes: Res<Assets<Mix>>) -> Result {
    let mix = mixes.get(&assets.mix).ok_or("the mix is not loaded")?;
    speaker.play_looped(assets.music.clone(), mix.music);
    Ok(())
}

fn ring_next_bell(
    mut speaker: Speaker,
    assets: Res<SoundAssets>,
    mixes: Res<Assets<Mix>>,
    mut rung: Local<usize>,
) -> Result {
    let mix = mixes.get(&assets.mix).ok_or("the mix is not loaded")?;
    let bell = &assets.bells[*rung % assets.bells.len()];
    speaker.play_once(bell.clone(), mix.bells);
    *rung += 1;
    Ok(())
}
