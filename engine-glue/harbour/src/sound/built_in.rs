//! Sound through Bevy's own audio plugin.

use bevy::audio::{Decodable, Source, Volume};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

pub use bevy::audio::{AudioPlugin, AudioSource as Sound};

#[derive(SystemParam)]
pub struct Speaker<'w, 's> {
    commands: Commands<'w, 's>,
}

impl Speaker<'_, '_> {
    pub fn play_once(&mut self, sound: Handle<Sound>, decibels: f32) {
        let settings = PlaybackSettings::DESPAWN.with_volume(Volume::Decibels(decibels));
        self.commands.spawn((AudioPlayer::new(sound), settings));
    }

    pub fn play_looped(&mut self, sound: Handle<Sound>, decibels: f32) {
        let settings = PlaybackSettings::LOOP.with_volume(Volume::Decibels(decibels));
        self.commands.spawn((AudioPlayer::new(sound), settings));
    }
}

/// The samples of a mono sound, and their rate.
pub fn decode(sound: &Sound) -> (Vec<f32>, u32) {
    let decoder = sound.decoder();
    let rate = decoder.sample_rate().get();
    (decoder.collect(), rate)
}
