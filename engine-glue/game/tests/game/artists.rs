//! Characters and blocky models, as Bevy's own loader and animation player see them.

use std::collections::BTreeMap;
use std::fs;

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
use bevy_time::TimePlugin;
use bevy_transform::prelude::*;
use bevy_world_serialization::WorldAssetRoot;
use rpak_example_game::headless_app;

use crate::demo::add_scenes;
use crate::project::{Project, asset, wait};

/// An app over the pack of `project`.
fn app(project: &Project) -> App {
    let mut app = headless_app(RpakPlugin::new(project.build(None)), AssetPlugin::default());
    add_scenes(&mut app);
    app.add_plugins((TimePlugin, AnimationPlugin))
        .register_type::<(SkinnedMesh, DynamicSkinnedMeshBounds, GltfExtras)>()
        .register_type::<(AnimationPlayer, AnimationTargetId, AnimatedBy)>();
    app.finish();
    app.cleanup();
    app
}

fn load(app: &mut App, path: &str) -> Handle<Gltf> {
    let model = app.world().resource::<AssetServer>().load(path.to_owned());
    wait(app, &model);
    model
}

/// Each node of `model` by its name without a namespace, at `time` in the clip of that name, or else in its last.
fn pose(
    app: &mut App,
    model: &Handle<Gltf>,
    clip: Option<&str>,
    time: f32,
) -> BTreeMap<String, GlobalTransform> {
    let model = asset(app, model);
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
    let mut players = world.query_filtered::<Entity, With<AnimationPlayer>>();
    let players = Vec::from_iter(players.iter(world));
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
    let project = Project::copy_of("../harbour");
    let rule = fs::read_to_string(project.path("project.toml")).unwrap();
    project.write("project.toml", format!("[rpak]\nkeep = 'moves'\n{rule}"));

    let mut app = app(&project);
    let keeper = load(&mut app, "models/keeper/keeper.glb");
    for clip in ["look", "wave"] {
        let own = load(&mut app, &format!("models/keeper/moves/{clip}.glb"));
        let mut arms = Vec::new();
        for time in [0.0, 0.2, 0.5] {
            let given = pose(&mut app, &keeper, Some(clip), time);
            let wanted = pose(&mut app, &own, None, time);
            for bone in ["Body", "Arm"] {
                let (given, wanted) = (given[bone].affine(), wanted[bone].affine());
                assert!(given.abs_diff_eq(wanted, 1e-4), "{clip} {bone} {time}");
            }
            arms.push(given["Arm"].rotation());
        }
        assert!(arms[0].angle_between(arms[2]) > 0.8, "{clip}");
    }
}

#[test]
fn twins_keep_their_own_curves_and_an_unskinned_node_gets_a_mesh_with_no_joints() {
    let project = Project::new();
    let floats = [
        0, 1, -2, 0, 0, -2, 1, 0, 2, 0, 0, 2, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0,
    ];
    let floats = floats.map(|it: i8| f32::from(it).to_le_bytes());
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
    project.write("cart.bin", floats.as_flattened());
    project.write("cart.gltf", gltf);

    let mut app = app(&project);
    let cart = load(&mut app, "cart.gltf");
    let pose = pose(&mut app, &cart, None, 1.0);
    assert_eq!(
        ["Wheel", "Wheel.001"].map(|it| pose[it].translation().to_array()),
        [[-2.0, 1.0, 0.0], [2.0, 1.0, 0.0]]
    );

    let has_joints = |mesh: &Handle<GltfMesh>| {
        let primitive = &asset(&app, mesh).primitives[0];
        asset(&app, &primitive.mesh).contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
    };
    let meshes = &asset(&app, &cart).meshes;
    assert_eq!(Vec::from_iter(meshes.iter().map(has_joints)), [true, false]);
}

#[test]
fn the_games_default_filter_holds_unless_a_rule_sets_one() {
    for (rule, wanted) in [
        ("", ImageFilterMode::Nearest),
        ("filter = 'linear'", ImageFilterMode::Linear),
    ] {
        let project = Project::new();
        project.write(
            "project.toml",
            format!("[[rpak.rule]]\nmatch = 'crate.obj'\n{rule}"),
        );
        project.write(
            "crate.obj",
            "mtllib crate.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
        );
        project.write("crate.mtl", "newmtl wood\nmap_Kd crate.png\n");
        image::RgbImage::new(4, 4)
            .save(project.path("crate.png"))
            .unwrap();

        let mut app = app(&project);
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
