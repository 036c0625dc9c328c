//! Files that nest almost as deep as the limits allow. Readers recurse, and systems differ in how much
//! stack a program starts with.

use crate::models::gltf_of;
use crate::scratch::Scratch;

fn nested(open: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + &close.repeat(depth)
}

#[test]
fn the_deepest_models_convert() {
    let joints = nested("JOINT b { OFFSET 0 1 0 CHANNELS 0 ", "} ", 990);
    let bvh = format!(
        "HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS 1 Xposition {joints} }}\n\
        MOTION\nFrames: 1\nFrame Time: 0.1\n0\n"
    );
    let dae = format!(
        "<COLLADA><library_visual_scenes><visual_scene id='s'>{}</visual_scene></library_visual_scenes>\
        <scene><instance_visual_scene url='#s'/></scene></COLLADA>",
        nested("<node>", "</node>", 290)
    );
    for (name, text, depth) in [("a.bvh", bvh, 990), ("a.dae", dae, 290)] {
        let scratch = Scratch::with(&[(name, &text)]);
        scratch.ok("build");
        scratch.ok(&format!("import {name} -o out.glb"));
        let gltf = gltf_of(&scratch.read("out.glb"));
        assert!(gltf["nodes"].as_array().unwrap().len() >= depth, "{name}");
    }
}

#[test]
fn the_deepest_scene_is_checked_and_stripped() {
    let scene = nested("(a: [", "])", 510);
    let scratch = Scratch::with(&[("scenes/main.ron", &scene)]);
    scratch.ok("check");
    scratch.ok("build --profile client");
    assert_eq!(scratch.listed("game.rpak"), ["scenes/main.ron"]);
}
