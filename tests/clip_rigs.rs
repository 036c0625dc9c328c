//! Clip files whose rigs are harder to match: posed ones, twins and morph targets.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::models::{clip_names, gltf_of, write_gltf};
use crate::posed::Model;
use crate::scratch::Scratch;

/// A node, a property, and keys that are a second apart.
type Track<'a> = (usize, &'a str, &'a [&'a [f32]]);

/// Writes `STEM.gltf`, which is `gltf` with these clips, and a scene of its first node.
fn write(scratch: &Scratch, stem: &str, mut gltf: Value, clips: &[(&str, &[Track])]) {
    let (mut numbers, mut accessors) = (Vec::<f32>::new(), Vec::new());
    let mut accessor = |values: Vec<f32>, kind: &str, width: usize| {
        accessors.push(json!({"bufferView": 0, "byteOffset": 4 * numbers.len(), "componentType": 5126, "count": values.len() / width, "type": kind}));
        numbers.extend(values);
        accessors.len() - 1
    };
    // The meshes' positions and morph targets.
    accessor(vec![0.0; 9], "VEC3", 3);
    let mut animations = Vec::new();
    for (name, tracks) in clips {
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for (node, path, keys) in *tracks {
            let input = accessor((0..keys.len()).map(|it| it as f32).collect(), "SCALAR", 1);
            let output = match *path {
                "weights" => accessor(keys.concat(), "SCALAR", 1),
                "rotation" => accessor(keys.concat(), "VEC4", 4),
                _ => accessor(keys.concat(), "VEC3", 3),
            };
            channels
                .push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
            samplers.push(json!({"input": input, "output": output}));
        }
        animations.push(json!({"name": name, "channels": channels, "samplers": samplers}));
    }
    if !animations.is_empty() {
        gltf["animations"] = animations.into();
    }
    (accessors[0]["min"], accessors[0]["max"]) = (json!([0, 0, 0]), json!([0, 0, 0]));
    gltf["asset"] = json!({"version": "2.0"});
    (gltf["scene"], gltf["scenes"]) = (json!(0), json!([{"nodes": [0]}]));
    gltf["accessors"] = accessors.into();
    write_gltf(scratch, stem, gltf, &numbers);
}

const JOIN: &str = "import hero.gltf -o hero.glb --clips move.gltf";

#[track_caller]
fn assert_at(scratch: &Scratch, time: f32, node: usize, wanted: [f32; 3]) {
    let place = Model::new(&scratch.read("hero.glb")).world(time)[node].w_axis;
    let is_there = place.truncate().abs_diff_eq(Vec3::from(wanted), 1e-4);
    assert!(is_there, "node {node} is at {place}, not {wanted:?}");
}

/// Hips and an IK target under a root.
fn rig(hips: [f32; 3], target: [f32; 3], neck: f32) -> Value {
    json!({"skins": [{"joints": [0, 1, 2, 3, 4]}], "nodes": [
        {"name": "Root", "children": [1, 4]},
        {"name": "Hips", "translation": hips, "children": [2]},
        {"name": "Spine", "translation": [0, 0.3, 0], "children": [3]},
        {"name": "Head", "translation": [0, neck, 0]},
        {"name": "FootIK", "translation": target},
    ]})
}

fn standing(neck: f32) -> Value {
    rig([0.0, 1.0, 0.0], [0.1, 0.0, 0.0], neck)
}

#[test]
fn a_file_may_rest_in_a_frame_of_its_clip() {
    let scratch = Scratch::new();
    let (sitting, bent) = ([0.0, 0.2, -0.3], Quat::from_rotation_x(0.7).to_array());
    let mut file = rig(sitting, [0.1, 0.0, 0.8], 0.4);
    file["nodes"][2]["rotation"] = json!(bent);
    let bow: Track = (2, "rotation", &[&bent, &[0.0, 0.0, 0.0, 1.0]]);
    write(&scratch, "move", file, &[("sit", &[bow])]);
    // The second character has a longer neck, and so is 8/7 as large.
    for (neck, size) in [(0.4, 1.0), (0.5, 8.0 / 7.0)] {
        write(&scratch, "hero", standing(neck), &[]);
        assert_eq!(scratch.json(JOIN)["warnings"], json!([]));
        assert_at(&scratch, 1.0, 1, sitting.map(|it| it * size));
        assert_at(
            &scratch,
            1.0,
            3,
            [0.0, 0.2 * size + 0.3 + neck, -0.3 * size],
        );
    }
}

#[test]
fn a_clip_whose_up_is_z_is_stood_up() {
    let scratch = Scratch::new();
    let mut file = standing(0.4);
    write(&scratch, "hero", file.clone(), &[]);
    for node in &mut file["nodes"].as_array_mut().unwrap()[1..4] {
        node["translation"].as_array_mut().unwrap().swap(1, 2);
    }
    let jump: Track = (1, "translation", &[&[0.0, 0.0, 1.0], &[0.0, 0.0, 1.5]]);
    write(&scratch, "move", file, &[("jump", &[jump])]);
    scratch.ok(JOIN);
    assert_at(&scratch, 1.0, 3, [0.0, 2.2, 0.0]);
}

#[test]
fn a_wrapper_that_is_named_like_the_root_bone_does_not_take_its_place() {
    let scratch = Scratch::new();
    let mut file = standing(0.4);
    write(&scratch, "hero", file.clone(), &[]);
    let nodes = file["nodes"].as_array_mut().unwrap();
    nodes.push(json!({"name": "root", "children": [5]}));
    nodes.swap(0, 5);
    let step: Track = (5, "translation", &[&[0.0; 3], &[0.0, 0.0, 2.0]]);
    write(&scratch, "move", file, &[("step", &[step])]);
    assert_eq!(scratch.json(JOIN)["warnings"], json!([]));
    assert_at(&scratch, 1.0, 0, [0.0, 0.0, 2.0]);
}

#[test]
fn in_place_holds_hips_that_outrun_their_root_and_a_walk_round_a_corner() {
    let scratch = Scratch::new();
    let hero = standing(0.4);
    write(&scratch, "hero", hero.clone(), &[]);
    let drift: Track = (0, "translation", &[&[0.0; 3], &[0.0, 0.0, 0.01]]);
    let walk: Track = (
        1,
        "translation",
        &[&[0.0, 1.0, 0.0], &[0.0, 1.1, 2.0], &[2.0, 1.0, 2.0]],
    );
    write(&scratch, "move", hero, &[("walk", &[drift, walk])]);
    scratch.ok(&format!("{JOIN} --in-place"));
    assert_at(&scratch, 1.0, 1, [0.0, 1.1, 0.0]);
    assert_at(&scratch, 2.0, 1, [0.0, 1.0, 0.0]);
}

#[test]
fn a_clip_moves_the_twin_that_it_moves_in_its_own_file() {
    let scratch = Scratch::new();
    let cart = json!({"nodes": [
        {"name": "Cart", "children": [1, 2]},
        {"name": "Wheel", "translation": [1, 0, 0]},
        {"name": "Wheel", "translation": [-1, 0, 0]},
    ]});
    let bump: Track = (2, "translation", &[&[-1.0, 0.0, 0.0], &[-1.0, 1.0, 0.0]]);
    write(&scratch, "move", cart.clone(), &[("bump", &[bump])]);
    // The twin that the cart's own clip moves keeps its name.
    for node in [0, 1, 2] {
        let own: Track = (node, "scale", &[&[1.0; 3]]);
        write(&scratch, "hero", cart.clone(), &[("own", &[own])]);
        scratch.ok(JOIN);
        assert_at(&scratch, 1.0, 1, [1.0, 0.0, 0.0]);
        assert_at(&scratch, 1.0, 2, [-1.0, 1.0, 0.0]);
    }
}

#[test]
fn morph_targets_are_matched_by_name_and_a_lacking_one_is_named() {
    let face = |names: [&str; 2]| {
        let target = json!({"POSITION": 0});
        let primitive = json!({"attributes": target, "targets": [target, target]});
        json!({"nodes": [{"name": "Face", "mesh": 0}], "meshes": [{"primitives": [primitive], "extras": {"targetNames": names}}]})
    };
    let scratch = Scratch::new();
    write(&scratch, "hero", face(["smile", "blink"]), &[]);
    let write_clip = |names| {
        let grin: Track = (0, "weights", &[&[0.0, 0.0], &[0.25, 1.0]]);
        write(&scratch, "move", face(names), &[("grin", &[grin])]);
    };

    write_clip(["Blink", "blendShape1.Smile"]);
    assert_eq!(scratch.json(JOIN)["warnings"], json!([]));
    let glb = gltf::Gltf::from_slice(&scratch.read("hero.glb")).unwrap();
    let channel = glb.animations().next().unwrap().channels().next().unwrap();
    let weights = channel.sampler().output();
    let start = weights.view().unwrap().offset() + weights.offset();
    let wanted = [0.0, 0.0, 1.0, 0.25].map(f32::to_le_bytes).concat();
    assert_eq!(glb.blob.as_ref().unwrap()[start..][..16], wanted);

    write_clip(["frown", "smile"]);
    scratch.ok(JOIN).says(&["lacks: frown"]);
    write_clip(["frown", "wink"]);
    scratch.refuses(JOIN, &["none of its", "frown, wink"]);
}

#[test]
fn each_clip_of_a_file_gets_a_name_of_its_own() {
    let scratch = Scratch::new();
    let hero = standing(0.4);
    write(&scratch, "hero", hero.clone(), &[]);
    let still: &[Track] = &[(0, "translation", &[&[0.0; 3], &[0.0; 3]])];
    let run: &[Track] = &[(0, "translation", &[&[0.0; 3], &[1.0; 3]])];
    for (clips, wanted) in [
        ([("pose", still), ("run", run)], ["move/pose", "move"]),
        ([("run", run), ("run", run)], ["move/run", "move/1"]),
    ] {
        write(&scratch, "move", hero.clone(), &clips);
        scratch.ok(JOIN);
        assert_eq!(clip_names(&gltf_of(&scratch.read("hero.glb"))), wanted);
    }
}
