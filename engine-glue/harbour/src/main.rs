//! A small game with a 3D screen and a 2D screen. Space changes the screen, and B rings a bell.
//!
//! `RpakPlugin` is all that it knows of rpak.

#![forbid(unsafe_code)]

mod chart;
mod loading;
mod pier;
mod sound;
mod text;
mod tour;

use bevy::asset::AssetMetaCheck;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::window::WindowResolution;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Loading,
    Pier,
    Chart,
}

fn main() -> AppExit {
    let on_tour = tour::requested();
    let engine = DefaultPlugins
        .set(AssetPlugin {
            meta_check: AssetMetaCheck::Never,
            ..default()
        })
        .set(WindowPlugin {
            primary_window: Some(Window {
                title: "Harbour".into(),
                resolution: WindowResolution::new(640, 384).with_scale_factor_override(1.0),
                ..default()
            }),
            ..default()
        })
        .set(RenderPlugin {
            // A screenshot must not catch a frame whose pipelines are still compiling.
            synchronous_pipeline_compilation: on_tour,
            ..default()
        })
        // `sound::plugin` adds the one that this platform uses.
        .disable::<bevy::audio::AudioPlugin>();

    let mut app = App::new();
    app.add_plugins(bevy_rpak::RpakPlugin::default())
        .add_plugins(engine)
        .init_state::<Screen>()
        .add_plugins((
            loading::plugin,
            text::plugin,
            sound::plugin,
            pier::plugin,
            chart::plugin,
        ))
        .add_systems(
            Update,
            change_screen.run_if(input_just_pressed(KeyCode::Space)),
        );
    if on_tour {
        app.add_plugins(tour::plugin);
    }
    app.run()
}

fn change_screen(screen: Res<State<Screen>>, mut next: ResMut<NextState<Screen>>) {
    match screen.get() {
        Screen::Loading => {}
        Screen::Pier => next.set(Screen::Chart),
        Screen::Chart => next.set(Screen::Pier),
    }
}
