//! A converted model meets the rules of glTF, and passes the fix-ups for Bevy.

use std::collections::BTreeSet;

use rpak_importer::scene::{Channel, Influences, Node, Primitive, Scene};

use crate::passes::edited;
use crate::scratch::{Glb, items};

#[test]
fn the_four_heaviest_weights_are_kept_and_the_joints_share_a_root() {
    let (glbs, warnings) = edited("", |scene| {
        let mut sets = vec![Influences::default(); 2];
        (sets[0].joints, sets[0].weights) = (vec![[0, 1, 2, 3]; 3], vec![[1., 2., 2., 2.]; 3]);
        (sets[1].joints, sets[1].weights) = (vec![[4; 4]; 3], vec![[2., 0., 0., 0.]; 3]);
        scene.meshes[0].primitives[0].influences = sets;
        bind_to_300_joints(scene);
    });
    assert_eq!(glbs[0].attribute("WEIGHTS_0"), [0.25; 12]);
    assert_eq!(glbs[0].json["scenes"][0]["nodes"], serde_json::json!([301]));
    assert!(warnings.contains("over 4 weights") && !warnings.contains("joints"));
    assert_eq!(
        glbs[0].json["skins"][0]["joints"],
        serde_json::json!([1, 2, 3, 4])
    );
}

/// Gives the scene 100 triangles, whose vertex `n` is at x = `n` and follows the joint `n` alone.
fn rig_with_300_joints(scene: &mut Scene) {
    let mut weights = Influences::default();
    weights.joints = (0..300).map(|joint| [joint, 0, 0, 0]).collect();
    weights.weights = vec![[1., 0., 0., 0.]; 300];
    let mut primitive = Primitive::default();
    let corner = |n: u16| [f32::from(n), f32::from(n % 3 % 2), 0.];
    primitive.positions = (0..300).map(corner).collect();
    primitive.indices = (0..300).collect();
    primitive.influences = vec![weights];
    scene.meshes[0].primitives[0] = primitive;
    bind_to_300_joints(scene);
}

fn bind_to_300_joints(scene: &mut Scene) {
    scene.nodes = vec![Node::default(); 301];
    (scene.nodes[300].mesh, scene.nodes[300].skin) = (Some(0), Some(0));
    scene.skins = vec![Default::default()];
    scene.skins[0].joints = (0..300).collect();
    scene.skins[0].inverse_binds = vec![[0.0; 16]; 300];
}

#[test]
fn a_large_skin_is_split_in_the_model_and_its_levels_of_detail() {
    let (glbs, warnings) = edited(r#""lods": [0.99]"#, rig_with_300_joints);
    assert!(!warnings.contains("joints"), "{warnings}");
    assert_eq!(glbs.len(), 2);
    let drawn = Vec::from_iter(glbs.iter().map(drawn_joints));
    assert_eq!(drawn[0], BTreeSet::from_iter(0..300));
    assert!(drawn[1].len() > 256);
}

/// The joints that move a drawn vertex. It checks that each vertex has its own.
fn drawn_joints(glb: &Glb) -> BTreeSet<u64> {
    let mut drawn = BTreeSet::new();
    for node in glb.json["nodes"].as_array().unwrap() {
        let (Some(mesh), Some(skin)) = (node["mesh"].as_u64(), node["skin"].as_u64()) else {
            continue;
        };
        let skin = Vec::from_iter(items(&glb.json["skins"][skin as usize]["joints"]));
        assert!(skin.len() <= 256);
        let primitive = &glb.json["meshes"][mesh as usize]["primitives"][0];
        let positions = glb.floats(&primitive["attributes"]["POSITION"]);
        let joints = glb.shorts(&primitive["attributes"]["JOINTS_0"]);
        for vertex in glb
            .shorts(&primitive["indices"])
            .into_iter()
            .map(usize::from)
        {
            let joint = skin[usize::from(joints[vertex * 4])].as_u64().unwrap();
            assert_eq!(joint as f32, positions[vertex * 3]);
            drawn.insert(joint);
        }
    }
    drawn
}

#[test]
fn a_large_skin_that_cannot_be_split_is_a_warning() {
    let (_, warnings) = edited("", |scene| {
        rig_with_300_joints(scene);
        scene.skins.push(scene.skins[0].clone());
        (scene.nodes[0].mesh, scene.nodes[0].skin) = (Some(0), Some(1));
    });
    assert!(warnings.contains("has 300 joints, and Bevy takes 256"));
}

#[test]
fn animated_nodes_get_names_of_their_own() {
    let (glbs, warnings) = edited("", |scene| {
        scene.nodes = vec![Node::default(); 3];
        scene.nodes[0].children = vec![1, 2];
        (scene.nodes[1].name, scene.nodes[2].name) = ("arm".into(), "arm".into());
        let mut channel = Channel::default();
        (channel.node, channel.times, channel.values) = (2, vec![0.0], vec![1.0; 3]);
        scene.clips = vec![Default::default()];
        scene.clips[0].channels = vec![channel];
    });
    let names = [0, 1, 2].map(|at| glbs[0].json["nodes"][at]["name"].as_str().unwrap());
    assert_eq!(names, ["Node.001", "arm.001", "arm"]);
    assert!(warnings.contains("numbered"));
}
