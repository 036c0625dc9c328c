//! The demo project's main scene, loaded as a game would load it, with no renderer.

use std::fs;
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_asset::{AssetPlugin, AssetServer, Assets};
use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{InheritedVisibility, ViewVisibility, Visibility, VisibilityClass};
use bevy_ecs::prelude::*;
use bevy_gltf::{Gltf, GltfMaterialName, GltfMeshName, GltfSceneName};
use bevy_image::Image;
use bevy_mesh::Mesh3d;
use bevy_rpak::RpakPlugin;
use bevy_rpak::scene::{SceneSettings, to_ron};
use bevy_rpak::vfs::{Vfs, VfsBuilder};
use bevy_transform::components::TransformTreeChanged;
use bevy_transform::prelude::*;
use bevy_world_serialization::{WorldAssetRoot, WorldSerializationPlugin};
use rpak_example_game::headless_app;

use crate::project::{Project, wait};

const DEMO: &str = "../../fixtures/demo";

/// A node of each model, and where the scenes put it.
const PLACES: [(&str, [f32; 3]); 6] = [
    ("Band0", [5.2, -0.4, 0.0]),
    ("Crate", [-2.6, 0.5, 0.2]),
    ("Crate", [-2.0, 1.5, 0.1]),
    ("Crate", [-1.4, 0.5, 0.0]),
    ("Crate", [1.8, 0.5, 0.6]),
    ("Sea", [0.0, 0.0, 0.0]),
];

#[test]
fn the_main_scene_places_its_models_from_the_folder_and_from_the_pack() {
    let project = Project::copy_of(DEMO);
    let pack = project.build(None);
    let folder = Vfs::builder().project(project.0.path());
    let expected = PLACES.map(|(name, place)| (name.to_owned(), millimetres(place)));
    let file = fs::read_to_string(project.path("assets/scenes/main.ron")).unwrap();
    for settings in [folder, pack] {
        let mut app = app(settings);
        assert_eq!(places(&mut app), expected);

        // A save holds no node of a model or of the nested scene, and adds only what Bevy requires.
        let saved = to_ron(app.world()).unwrap();
        assert!(saved.left_out.is_empty(), "{:?}", saved.left_out);
        let lines = saved
            .text
            .lines()
            .filter(|line| !line.ends_with("::Visibility\": Inherited,"));
        assert_eq!(Vec::from_iter(lines), Vec::from_iter(file.lines()));
    }
}

#[test]
fn a_pruned_and_cooked_pack_loads_the_whole_scene_and_a_servers_has_no_media() {
    let project = Project::copy_of(DEMO);
    let build = |profile: &str| {
        let mut options = rpak_cli::BuildOptions::default();
        (options.profile, options.prune) = (Some(profile.into()), true);
        let built = rpak_cli::build(project.0.path(), &options).unwrap();
        assert_eq!(built.warnings, []);
        Vfs::builder().pack(built.output).pack_only()
    };
    for (profile, format) in [("phone", "Astc"), ("client", "Bc7")] {
        let mut app = app(build(profile));
        // With no renderer the scene has no materials, so only the models hold on to their textures.
        let server = app.world().resource::<AssetServer>().clone();
        let models =
            ["crate", "pier"].map(|name| server.load::<Gltf>(format!("models/{name}.glb")));
        for model in &models {
            wait(&mut app, model);
        }
        assert_eq!(places(&mut app).len(), PLACES.len());
        let images = app.world().resource::<Assets<Image>>().iter();
        // The others are Bevy's own single pixels.
        let descriptors = images.map(|it| &it.1.texture_descriptor);
        let textures = Vec::from_iter(descriptors.filter(|it| it.size.width > 1));
        assert_eq!(textures.len(), 2);
        for texture in textures {
            assert!(
                format!("{:?}", texture.format).starts_with(format) && texture.mip_level_count > 1
            );
        }
    }
    let mut game = std::process::Command::new(env!("CARGO_BIN_EXE_load-assets"));
    let game = game
        .arg("--no-meta")
        .arg("--rpak")
        .arg(project.path("game.rpak"));
    let run = game.output().unwrap();
    assert!(run.status.success() && run.stderr.is_empty(), "{run:?}");

    let server = build("server");
    let pack = server.clone().build().unwrap().packs().remove(0);
    let paths = Vec::from_iter(pack.entries().map(|it| it.unwrap().path().to_string()));
    assert_eq!(
        paths,
        [
            "project.toml",
            "scenes/crates.ron",
            "scenes/main.ron",
            "scripts/bell.lua"
        ]
    );
    let (mut app, start) = (app(server), Instant::now());
    let mut nodes = app.world_mut().query::<(&Name, &Transform)>();
    while nodes.iter(app.world()).count() < 7 {
        assert!(start.elapsed() < Duration::from_secs(60));
        app.update();
    }
    let mut models = app.world_mut().query::<&WorldAssetRoot>();
    assert_eq!(models.iter(app.world()).count(), 0);
}

fn millimetres(place: [f32; 3]) -> [i32; 3] {
    place.map(|metres| (metres * 1000.0).round() as i32)
}

/// Runs until the nodes of `PLACES` are there and every model has its textures.
fn places(app: &mut App) -> Vec<(String, [i32; 3])> {
    let start = Instant::now();
    loop {
        app.update();
        let world = app.world_mut();
        let mut nodes = world.query::<(&Name, &GlobalTransform)>();
        let mut found: Vec<_> = (nodes.iter(world))
            .filter(|(name, _)| PLACES.iter().any(|place| place.0 == name.as_str()))
            .map(|(name, place)| (name.to_string(), millimetres(place.translation().into())))
            .collect();
        found.sort();
        let server = world.resource::<AssetServer>().clone();
        let loaded = (world.query::<&WorldAssetRoot>().iter(world))
            .all(|model| server.is_loaded_with_dependencies(&model.0));
        if loaded && found.len() >= PLACES.len() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "only {found:?}");
    }
}

fn app(settings: VfsBuilder) -> App {
    let mut app = headless_app(RpakPlugin::new(settings), AssetPlugin::default());
    add_scenes(&mut app);
    app.insert_resource(SceneSettings::default());
    app.finish();
    app.cleanup();
    app
}

/// Lets `app` spawn the scenes of a glTF.
pub fn add_scenes(app: &mut App) {
    app.add_plugins((TransformPlugin, WorldSerializationPlugin))
        // What a glTF scene holds. `DefaultPlugins` registers these by itself.
        .register_type::<(Name, ChildOf, Children, WorldAssetRoot, Mesh3d, Aabb)>()
        .register_type::<(Transform, GlobalTransform, TransformTreeChanged)>()
        .register_type::<(
            Visibility,
            InheritedVisibility,
            ViewVisibility,
            VisibilityClass,
        )>()
        .register_type::<(GltfMaterialName, GltfMeshName, GltfSceneName)>();
}
