//! Each screen's caption, in the game's font, with its words from a JSON file.

use bevy::prelude::*;
use bevy_asset_loader::prelude::*;
use bevy_common_assets::json::JsonAssetPlugin;
use serde::Deserialize;

use crate::Screen;

#[derive(Asset, TypePath, Deserialize, Debug)]
pub struct Captions {
    pier: String,
    chart: String,
}

#[derive(AssetCollection, Resource)]
pub struct TextAssets {
    #[asset(path = "data/english.captions.json")]
    pub captions: Handle<Captions>,
}

/// Loaded at once, because the loading screen needs it.
#[derive(Resource)]
pub struct GameFont(pub Handle<Font>);

pub fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>();
    let font = GameFont(server.load("fonts/harbour.ttf"));
    app.insert_resource(font)
        .add_plugins(JsonAssetPlugin::<Captions>::new(&["captions.json"]))
        .configure_loading_state(
            LoadingStateConfig::new(Screen::Loading).load_collection::<TextAssets>(),
        )
        .add_systems(Update, spawn_caption.run_if(state_changed::<Screen>));
}

fn spawn_caption(
    mut commands: Commands,
    screen: Res<State<Screen>>,
    font: Res<GameFont>,
    assets: Option<Res<TextAssets>>,
    captions: Res<Assets<Captions>>,
) {
    let captions = assets.and_then(|assets| captions.get(&assets.captions));
    let words = match (screen.get(), captions) {
        (Screen::Pier, Some(captions)) => captions.pier.as_str(),
        (Screen::Chart, Some(captions)) => captions.chart.as_str(),
        _ => "LOADING",
    };
    commands.spawn((
        Text::new(words),
        TextFont::from_font_size(32.0).with_font(font.0.clone()),
        BackgroundColor(Color::srgba(0.0, 0.05, 0.15, 0.7)),
        Node {
            margin: UiRect::all(px(12)),
            padding: UiRect::horizontal(px(8)),
            ..default()
        },
        DespawnOnExit(*screen.get()),
    ));
}
