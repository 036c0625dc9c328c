//! The 3D screen: a level from an FBX file with a waving keeper, a sea and a skybox.

use bevy::image::{ImageAddressMode, ImageLoaderSettings, ImageSampler, ImageSamplerDescriptor};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, Skybox};
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};
use bevy_asset_loader::prelude::*;

use crate::Screen;

#[derive(AssetCollection, Resource)]
pub struct PierAssets {
    /// rpak converts `models/pier.fbx` to this.
    #[asset(path = "models/pier.glb")]
    pub level: Handle<Gltf>,
    /// project.toml gives him the clips in `models/keeper/moves/`.
    #[asset(path = "models/keeper/keeper.glb")]
    pub keeper: Handle<Gltf>,
    /// Six faces, one above the other.
    #[asset(path = "textures/sky.png")]
    pub sky: Handle<Image>,
}

/// The sea's normal map.
#[derive(Resource)]
pub struct Ripples(pub Handle<Image>);

pub fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>();
    let ripples = server
        .load_builder()
        .with_settings(|settings: &mut ImageLoaderSettings| {
            settings.is_srgb = false;
            settings.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
                address_mode_u: ImageAddressMode::Repeat,
                address_mode_v: ImageAddressMode::Repeat,
                ..ImageSamplerDescriptor::linear()
            });
        })
        .load("textures/ripples_normal.png");
    app.insert_resource(Ripples(ripples))
        .insert_resource(DirectionalLightShadowMap { size: 1024 })
        .configure_loading_state(
            LoadingStateConfig::new(Screen::Loading).load_collection::<PierAssets>(),
        )
        .add_systems(OnExit(Screen::Loading), fold_sky_into_cube)
        .add_systems(OnEnter(Screen::Pier), (spawn_view, spawn_level, spawn_sea))
        .add_systems(Update, start_waving.run_if(in_state(Screen::Pier)));
}

fn fold_sky_into_cube(assets: Res<PierAssets>, mut images: ResMut<Assets<Image>>) -> Result {
    let mut sky = images.get_mut(&assets.sky).ok_or("the sky is not loaded")?;
    let faces = sky.height() / sky.width();
    sky.reinterpret_stacked_2d_as_array(faces)?;
    sky.texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(TextureViewDimension::Cube),
        ..default()
    });
    Ok(())
}

fn spawn_view(mut commands: Commands, assets: Res<PierAssets>) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(-3.2, 2.4, 6.2).looking_at(Vec3::new(0.6, 1.4, 0.0), Vec3::Y),
        Skybox {
            image: Some(assets.sky.clone()),
            brightness: 1000.0,
            ..default()
        },
        AmbientLight {
            brightness: 500.0,
            ..default()
        },
        DespawnOnExit(Screen::Pier),
    ));
    commands.spawn((
        DirectionalLight {
            illuminance: 6000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 1,
            maximum_distance: 16.0,
            ..default()
        }
        .build(),
        Transform::from_xyz(-7.0, 4.0, 2.5).looking_at(Vec3::ZERO, Vec3::Y),
        DespawnOnExit(Screen::Pier),
    ));
}

fn spawn_level(
    mut commands: Commands,
    assets: Res<PierAssets>,
    models: Res<Assets<Gltf>>,
) -> Result {
    for (model, place) in [
        (&assets.level, Vec3::ZERO),
        (&assets.keeper, Vec3::new(-1.2, 0.0, 0.5)),
    ] {
        let model = models.get(model).ok_or("a model is not loaded")?;
        let scene = model.scenes.first().ok_or("a model has no scene")?;
        commands.spawn((
            WorldAssetRoot(scene.clone()),
            Transform::from_translation(place),
            DespawnOnExit(Screen::Pier),
        ));
    }
    Ok(())
}

fn spawn_sea(
    mut commands: Commands,
    ripples: Res<Ripples>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let plane = Plane3d::default().mesh().size(80.0, 80.0).build();
    commands.spawn((
        Mesh3d(meshes.add(plane.with_generated_tangents()?)),
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color: Color::srgb(0.1, 0.35, 0.5),
            normal_map_texture: Some(ripples.0.clone()),
            uv_transform: Affine2::from_scale(Vec2::splat(10.0)),
            ..default()
        })),
        Transform::from_xyz(0.0, -0.7, 0.0),
        DespawnOnExit(Screen::Pier),
    ));
    Ok(())
}

fn start_waving(
    mut commands: Commands,
    mut players: Query<(Entity, &mut AnimationPlayer), Added<AnimationPlayer>>,
    assets: Res<PierAssets>,
    models: Res<Assets<Gltf>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
) -> Result {
    for (entity, mut player) in &mut players {
        let keeper = models
            .get(&assets.keeper)
            .ok_or("the keeper is not loaded")?;
        let wave = keeper
            .named_animations
            .get("wave")
            .ok_or("the keeper cannot wave")?;
        let (graph, node) = AnimationGraph::from_clip(wave.clone());
        player.play(node).repeat();
        let graph = AnimationGraphHandle(graphs.add(graph));
        commands.entity(entity).insert(graph);
    }
    Ok(())
}
