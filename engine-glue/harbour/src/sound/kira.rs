//! Sound through bevy_kira_audio.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_kira_audio::{Audio, AudioControl};

pub use bevy_kira_audio::{AudioPlugin, AudioSource as Sound};

#[derive(SystemParam)]
pub struct Speaker<'w> {
    audio: Res<'w, Audio>,
}

impl Speaker<'_> {
    pub fn play_once(&mut self, sound: Handle<Sound>, decibels: f32) {
        self.audio.play(sound).with_volume(decibels);
    }

    pub fn play_looped(&mut self, sound: Handle<Sound>, decibels: f32) {
        self.audio.play(sound).with_volume(decibels).looped();
    }
}

/// The samples of a mono sound, and their rate.
pub fn decode(Sound { sound }: &Sound) -> (Vec<f32>, u32) {
    let samples = sound.frames.iter().map(|frame| frame.left);
    (samples.collect(), sound.sample_rate)
}
