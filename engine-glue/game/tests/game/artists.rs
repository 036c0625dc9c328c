//! Characters and blocky models, as Bevy's own loader and animation player see them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use bevy_animation::graph::{AnimationGraph, AnimationGraphHandle};
use bevy_animation::{AnimatedBy, AnimationPlayer, AnimationPlugin, AnimationTargetId};
use bevy_app::App;
use bevy_asset::{AssetPlugin, AssetServer, Assets, Handle};
use bevy_camera::visibility::DynamicSkinnedMeshBounds;
use bevy_ecs::prelude::*;
use bevy_gltf::{DefaultGltfImageSampler, Gltf, GltfExtras, GltfMesh};
use bevy_image::{Image, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy_mesh::Mesh;
use bevy_mesh::skinning::SkinnedMesh;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::Vfs;
use bevy_time::TimePlugin;
use bevy_transform::prelude::*;
use bevy_world_serialization::WorldAssetRoot;
use rpak_example_game::headless_app;

use crate::demo::{add_scenes, copy};

/// An app over the pack of the project in `folder`.
fn app(folder: &Path) -> App {
    let built = rpak_cli::build(folder, &Default::default()).unwrap();
    let pack = Vfs::builder().pack(built.output).pack_only();
    let mut app = headless_app(RpakPlugin::new(pack), AssetPlugin::default());
    add_scenes(&mut app);
    app.add_plugins((TimePlugin, AnimationPlugin))
        .register_type::<(SkinnedMesh, DynamicSkinnedMeshBounds, GltfExtras)>()
        .register_type::<(AnimationPlayer, AnimationTargetId, AnimatedBy)>();
    app.finish();
    app.cleanup();
    app
}

fn load(app: &mut App, path: &str) -> Handle<Gltf> {
    let server = app.world().resource::<AssetServer>().clone();
    let (model, start) = (server.load(path.to_owned()), Instant::now());
    while !server.is_loaded_with_dependencies(&model) {
        let state = server.recursive_dependency_load_state(&model);
        assert!(
            !state.is_failed() && start.elapsed() < Duration::from_secs(60),
            "{path}: {state:?}"
        );
        app.update();
    }
    model
}

/// Each node of `model` by its name without a namespace, at `time` in the clip of that name, or else in its last.
fn pose(
    app: &mut App,
    model: &Handle<Gltf>,
    clip: Option<&str>,
    time: f32,
) -> BTreeMap<String, GlobalTransform> {
    let model = app.world().resource::<Assets<Gltf>>().get(model).unwrap();
    let clip = clip.map_or(model.animations.last(), |it| model.named_animations.get(it));
    let (graph, node) = AnimationGraph::from_clip(clip.unwrap().clone());
    let scene = WorldAssetRoot(model.scenes[0].clone());
    let graph = app
        .world_mut()
        .resource_mut::<Assets<AnimationGraph>>()
        .add(graph);
    let root = app.world_mut().spawn(scene).id();
    app.update();
    let world = app.world_mut();
    let players = Vec::from_iter(
        world
            .query_filtered::<Entity, With<AnimationPlayer>>()
            .iter(world),
    );
    assert!(!players.is_empty());
    for entity in players {
        let mut player = AnimationPlayer::default();
        player.play(node).pause().set_seek_time(time);
        world
            .entity_mut(entity)
            .insert((player, AnimationGraphHandle(graph.clone())));
    }
    app.update();
    app.update();
    let world = app.world_mut();
    let mut nodes = world.query_filtered::<(&Name, &GlobalTransform), With<AnimatedBy>>();
    let plain = |name: &Name| name.rsplit(':').next().unwrap().to_owned();
    let pose = nodes
        .iter(world)
        .map(|(name, place)| (plain(name), *place))
        .collect();
    world.despawn(root);
    pose
}

#[test]
fn each_clip_poses_the_keeper_as_its_own_file_does() {
    let project = tempfile::tempdir().unwrap();
    let harbour = Path::new(env!("CARGO_MANIFEST_DIR")).join("../harbour");
    copy(&harbour.join("assets"), &project.path().join("assets"));
    let rule = fs::read_to_string(harbour.join("project.toml")).unwrap();
    fs::write(
        project.path().join("project.toml"),
        format!("[rpak]\nkeep = 'moves'\n{rule}"),
    )
    .unwrap();

    let mut app = app(project.path());
    let keeper = load(&mut app, "models/keeper/keeper.glb");
    for clip in ["look", "wave"] {
        let own = load(&mut app, &format!("models/keeper/moves/{clip}.glb"));
        let mut arms = Vec::new();
        for time in [0.0, 0.2, 0.5] {
            let (given, wanted) = (
                pose(&mut app, &keeper, Some(clip), time),
                pose(&mut app, &own, None, time),
            );
            for bone in ["Body", "Arm"] {
                assert!(
                    given[bone]
                        .affine()
                        .abs_diff_eq(wanted[bone].affine(), 1e-4),
                    "{clip} {bone} {time}"
                );
            }
            arms.push(given["Arm"].rotation());
        }
        assert!(arms[0].angle_between(arms[2]) > 0.8, "{clip}");
    }
}

#[test]
fn twins_keep_their_own_curves_and_an_unskinned_node_gets_a_mesh_with_no_joints() {
    let project = tempfile::tempdir().unwrap();
    let floats = [
        0, 1, -2, 0, 0, -2, 1, 0, 2, 0, 0, 2, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0,
    ];
    let floats = Vec::from_iter(
        floats
            .into_iter()
            .flat_map(|it: i8| f32::from(it).to_le_bytes()),
    );
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Cart", "children": [1, 2]}, {"name": "Wheel", "mesh": 0, "skin": 0}, {"name": "Wheel", "mesh": 0}],
        "skins": [{"joints": [0]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 3, "WEIGHTS_0": 4, "JOINTS_0": 5}}]}],
        "animations": [{"samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 2}], "channels": [
            {"sampler": 0, "target": {"node": 1, "path": "translation"}}, {"sampler": 1, "target": {"node": 2, "path": "translation"}}]}],
        "buffers": [{"uri": "cart.bin", "byteLength": 116}], "bufferViews": [{"buffer": 0, "byteLength": 116}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 32, "componentType": 5126, "count": 2, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-2, 0, 0], "max": [2, 1, 0]},
            {"bufferView": 0, "byteOffset": 56, "componentType": 5126, "count": 3, "type": "VEC4"},
            {"bufferView": 0, "byteOffset": 104, "componentType": 5121, "count": 3, "type": "VEC4"}]}"#;
    fs::write(project.path().join("cart.bin"), floats).unwrap();
    fs::write(project.path().join("cart.gltf"), gltf).unwrap();

    let mut app = app(project.path());
    let cart = load(&mut app, "cart.gltf");
    let pose = pose(&mut app, &cart, None, 1.0);
    assert_eq!(
        ["Wheel", "Wheel.001"].map(|it| pose[it].translation().to_array()),
        [[-2.0, 1.0, 0.0], [2.0, 1.0, 0.0]]
    );

    let world = app.world();
    let has_joints = |mesh: &Handle<GltfMesh>| {
        let primitive = &world
            .resource::<Assets<GltfMesh>>()
            .get(mesh)
            .unwrap()
            .primitives[0];
        let mesh = world
            .resource::<Assets<Mesh>>()
            .get(&primitive.mesh)
            .unwrap();
        mesh.contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
    };
    let meshes = &world.resource::<Assets<Gltf>>().get(&cart).unwrap().meshes;
    assert_eq!(Vec::from_iter(meshes.iter().map(has_joints)), [true, false]);
}

#[test]
fn the_games_default_filter_holds_unless_a_rule_sets_one() {
    for (rule, wanted) in [
        ("", ImageFilterMode::Nearest),
        ("filter = 'linear'", ImageFilterMode::Linear),
    ] {
        let project = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(project.path().join(name), text).unwrap();
        write(
            "project.toml",
            &format!("[[rpak.rule]]\nmatch = 'crate.obj'\n{rule}"),
        );
        write(
            "crate.obj",
            "mtllib crate.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
        );
        write("crate.mtl", "newmtl wood\nmap_Kd crate.png\n");
        image::RgbImage::new(4, 4)
            .save(project.path().join("crate.png"))
            .unwrap();

        let mut app = app(project.path());
        app.world()
            .resource::<DefaultGltfImageSampler>()
            .set(&ImageSamplerDescriptor::nearest());
        let _model = load(&mut app, "crate.glb");
        let images = app.world().resource::<Assets<Image>>();
        let texture = images.iter().find(|it| it.1.width() == 4).unwrap().1;
        assert!(
            matches!(&texture.sampler, ImageSampler::Descriptor(it) if it.mag_filter == wanted),
            "{rule}"
        );
    }
}
