//! The 2D screen: a Tiled map, an LDtk level, boats from a sprite atlas, and a custom shader.

use bevy::image::{ImageLoaderSettings, ImageSampler};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy::sprite_render::{AlphaMode2d, Material2d, Material2dPlugin};
use bevy_asset_loader::prelude::*;
use bevy_common_assets::ron::RonAssetPlugin;
use bevy_ecs_ldtk::prelude::{LdtkPlugin, LdtkProject, LdtkWorldBundle, LevelSelection};
use bevy_ecs_tiled::prelude::{TiledMap, TiledMapAsset, TiledPlugin, TilemapAnchor};
use serde::Deserialize;

use crate::Screen;

const WHIRLPOOL_SHADER: &str = "shaders/whirlpool.wgsl";
const BOAT_FRAMES: usize = 4;

#[derive(Asset, TypePath, Deserialize, Debug)]
pub struct Fleet {
    boats: Vec<Boat>,
}

#[derive(Component, Clone, Deserialize, Debug)]
struct Boat {
    position: Vec2,
    first_frame: usize,
}

#[derive(AssetCollection, Resource)]
pub struct ChartAssets {
    #[asset(path = "maps/bay.tmx")]
    pub bay: Handle<TiledMapAsset>,
    #[asset(path = "maps/village.ldtk")]
    pub village: Handle<LdtkProject>,
    #[asset(path = "data/bay.fleet.ron")]
    pub fleet: Handle<Fleet>,
    #[asset(key = "boat.sheet")]
    pub boat_sheet: Handle<Image>,
    #[asset(key = "boat.layout")]
    pub boat_layout: Handle<TextureAtlasLayout>,
}

#[derive(Asset, TypePath, AsBindGroup, Clone, Resource)]
pub struct Whirlpool {
    #[texture(0)]
    #[sampler(1)]
    pub foam: Handle<Image>,
    /// Held so that it loads with the game, not when it is first drawn.
    pub shader: Handle<Shader>,
}

impl Material2d for Whirlpool {
    fn fragment_shader() -> ShaderRef {
        WHIRLPOOL_SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }
}

pub fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>();
    #[expect(deprecated, reason = "most published games still call it")]
    let foam = server.load_with_settings("textures/foam.png", |mask: &mut ImageLoaderSettings| {
        mask.is_srgb = false;
        mask.sampler = ImageSampler::nearest();
    });
    let shader = server.load(WHIRLPOOL_SHADER);
    app.insert_resource(Whirlpool { foam, shader })
        .insert_resource(LevelSelection::index(0))
        .add_plugins((
            TiledPlugin::default(),
            LdtkPlugin,
            RonAssetPlugin::<Fleet>::new(&["fleet.ron"]),
            Material2dPlugin::<Whirlpool>::default(),
        ))
        .configure_loading_state(
            LoadingStateConfig::new(Screen::Loading).load_collection::<ChartAssets>(),
        )
        .add_systems(
            OnEnter(Screen::Chart),
            (spawn_maps, spawn_boats, spawn_whirlpool),
        )
        .add_systems(Update, rock_boats);
}

fn spawn_maps(mut commands: Commands, assets: Res<ChartAssets>) {
    commands.spawn((
        Camera2d,
        Msaa::Off,
        Transform::from_scale(Vec3::new(0.5, 0.5, 1.0)),
        DespawnOnExit(Screen::Chart),
    ));
    commands.spawn((
        TiledMap(assets.bay.clone()),
        TilemapAnchor::Center,
        DespawnOnExit(Screen::Chart),
    ));
    commands.spawn((
        LdtkWorldBundle {
            ldtk_handle: assets.village.clone().into(),
            transform: Transform::from_xyz(80.0, -80.0, 1.0),
            ..default()
        },
        DespawnOnExit(Screen::Chart),
    ));
}

fn spawn_boats(
    mut commands: Commands,
    assets: Res<ChartAssets>,
    fleets: Res<Assets<Fleet>>,
) -> Result {
    let fleet = fleets.get(&assets.fleet).ok_or("the fleet is not loaded")?;
    for boat in &fleet.boats {
        commands.spawn((
            boat.clone(),
            Sprite::from_atlas_image(assets.boat_sheet.clone(), assets.boat_layout.clone().into()),
            Transform::from_translation(boat.position.extend(10.0)),
            DespawnOnExit(Screen::Chart),
        ));
    }
    Ok(())
}

fn spawn_whirlpool(
    mut commands: Commands,
    whirlpool: Res<Whirlpool>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<Whirlpool>>,
) {
    commands.spawn((
        Mesh2d(meshes.add(Rectangle::new(80.0, 80.0))),
        MeshMaterial2d(materials.add(whirlpool.clone())),
        Transform::from_xyz(-104.0, -40.0, 5.0),
        DespawnOnExit(Screen::Chart),
    ));
}

fn rock_boats(time: Res<Time>, mut boats: Query<(&Boat, &mut Sprite)>) {
    let step = (time.elapsed_secs() * 4.0) as usize;
    for (boat, mut sprite) in &mut boats {
        if let Some(atlas) = &mut sprite.texture_atlas {
            atlas.index = (boat.first_frame + step) % BOAT_FRAMES;
        }
    }
}
