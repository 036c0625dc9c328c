//! One scene, written by other programs in every format, against Blender's own answers.

use std::collections::BTreeMap;
use std::process::Command;

use glam::Vec3;
use serde::Deserialize;

use crate::posed::{Model, Part};
use crate::programs::{assert_khronos_valid, available};
use crate::run::Run;
use crate::scratch::{Scratch, fixture, fixture_bytes};

#[derive(Deserialize)]
struct Pose {
    time: f32,
    #[serde(rename = "Mast")]
    mast: Vec<[f32; 3]>,
    #[serde(rename = "Float")]
    float: Vec<[f32; 3]>,
    joints: BTreeMap<String, [f32; 3]>,
}

fn poses() -> Vec<Pose> {
    serde_json::from_slice(&fixture_bytes("models/expected.json")).unwrap()
}

fn convert(extension: &str, flags: &str) -> Model {
    let scratch = Scratch::new();
    let mut import = scratch.command(&format!("import -o out.glb {flags}"));
    Run::of(import.arg(fixture(&format!("models/buoy.{extension}")))).exits(0);
    assert_khronos_valid(&scratch.path("out.glb"));
    Model::new(&scratch.read("out.glb"))
}

/// Every point of each is within a millimetre of one of the other.
#[track_caller]
fn assert_same_points(parts: &[Part], pose: &Pose) {
    let got = Vec::from_iter(parts.iter().flat_map(|part| part.points.iter().copied()));
    let wanted = pose.mast.iter().chain(&pose.float);
    let wanted = Vec::from_iter(wanted.copied().map(Vec3::from));
    for (these, those) in [(&got, &wanted), (&wanted, &got)] {
        for point in these {
            assert!(
                those.iter().any(|other| other.distance(*point) < 1e-3),
                "at {} s, {point} is not among {those:?}",
                pose.time
            );
        }
    }
}

fn assert_shape(model: &Model) {
    let parts = model.parts(0.0);
    assert_same_points(&parts, &poses()[0]);
    assert_eq!(
        parts.iter().map(|part| part.triangles.len()).sum::<usize>(),
        32
    );
    assert!((parts.iter().map(Part::volume).sum::<f32>() - 0.232).abs() < 1e-3);
}

fn assert_materials(model: &Model) {
    let mut parts = model.parts(0.0);
    parts.sort_by_key(|part| part.triangles.len());
    let [float, mast] = &parts[..] else {
        panic!("{} parts", parts.len());
    };
    let colour =
        |part: &Part| glam::Vec4::from(part.material.pbr_metallic_roughness().base_color_factor());
    assert!(
        colour(float).abs_diff_eq([0.8, 0.1, 0.1, 1.0].into(), 0.01),
        "{}",
        colour(float)
    );
    assert_eq!(colour(mast), glam::Vec4::ONE);

    let image = model.base_colour_image(&mast.material);
    assert_eq!(mast.uvs.len(), mast.points.len());
    for (point, uv) in mast.points.iter().zip(&mast.uvs) {
        let wanted = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]]
            [usize::from(point.y > 1.5) * 2 + usize::from(point.x > 0.5)];
        let [x, y] = uv.map(|it| (it.rem_euclid(1.0) * 8.0) as u32);
        assert_eq!(image[(x, y)].0, wanted, "at {point}");
    }
}

fn assert_one_second(model: &Model) {
    let spans = model.clip_spans();
    assert!(!spans.is_empty());
    for (first, last) in spans {
        assert!(
            first == 0.0 && (last - 1.0).abs() < 1e-3,
            "{first} to {last}"
        );
    }
}

fn assert_whole_scene(extension: &str) {
    let model = convert(extension, "");
    assert_shape(&model);
    assert_materials(&model);
    assert_one_second(&model);
    poses()
        .iter()
        .for_each(|pose| assert_same_points(&model.parts(pose.time), pose));
}

#[test]
fn fbx() {
    assert_whole_scene("fbx");
}

#[test]
fn dae() {
    assert_whole_scene("dae");
}

#[test]
fn gltf_and_glb() {
    assert_whole_scene("gltf");
    assert_whole_scene("glb");
}

#[test]
fn usd_in_all_its_forms() {
    ["usda", "usdc", "usd", "usdz"]
        .into_iter()
        .for_each(assert_whole_scene);
}

#[test]
fn blend() {
    if available("Blender", Command::new("blender").arg("--version")) {
        assert_whole_scene("blend");
    }
}

/// Alembic holds the mast as a vertex cache, of which only the first pose is kept.
#[test]
fn abc() {
    let blender = std::env::var("RPAK_TEST_ALEMBIC_BLENDER").unwrap_or("blender".into());
    let scratch = Scratch::with(&[(
        "probe.py",
        "import bpy\nassert bpy.app.build_options.alembic",
    )]);
    let mut probe = Command::new(&blender);
    probe
        .args(["--background", "--python-exit-code", "1", "--python"])
        .arg(scratch.path("probe.py"));
    if available("a Blender with Alembic", &mut probe) {
        let (model, poses) = (convert("abc", &format!("--blender {blender}")), poses());
        assert_shape(&model);
        assert_one_second(&model);
        let last = Pose {
            time: 1.0,
            mast: poses[0].mast.clone(),
            float: poses[2].float.clone(),
            joints: BTreeMap::new(),
        };
        assert_same_points(&model.parts(1.0), &last);
    }
}

#[test]
fn obj() {
    let model = convert("obj", "");
    assert_shape(&model);
    assert_materials(&model);
}

#[test]
fn stl_and_ply() {
    assert_shape(&convert("stl", ""));
    assert_shape(&convert("ply", ""));
}

#[test]
fn bvh() {
    let model = convert("bvh", "--up-axis z");
    assert_one_second(&model);
    for pose in poses() {
        for (name, &wanted) in &pose.joints {
            let joint = model
                .gltf
                .nodes()
                .find(|node| node.name() == Some(name))
                .unwrap();
            let got = model.world(pose.time)[joint.index()].transform_point3(Vec3::ZERO);
            assert!(
                got.distance(wanted.into()) < 1e-3,
                "{name} at {} s is at {got}",
                pose.time
            );
        }
    }
}

#[test]
#[cfg(feature = "assimp")]
fn the_long_tail_through_assimp() {
    for extension in ["3ds", "x", "3mf"] {
        assert_shape(&convert(extension, ""));
    }
    // Of the three, only this one was exported with its colours.
    assert_materials(&convert("3ds", ""));
}

#[test]
fn scale_applies_to_skins_and_motion() {
    for extension in ["fbx", "dae", "glb", "usdc"] {
        let (model, pose) = (convert(extension, "--scale 4"), &poses()[2]);
        let mut parts = model.parts(pose.time);
        parts
            .iter_mut()
            .flat_map(|part| &mut part.points)
            .for_each(|point| *point /= 4.0);
        assert_same_points(&parts, pose);
    }
}

#[test]
fn damaged_binary_usd_never_ends_a_batch() {
    let (scratch, sound) = (Scratch::new(), fixture_bytes("models/buoy.usdc"));
    scratch.write("in/zz.usdc", &sound);
    // A stride that is odd visits each byte of a 64-bit count in turn.
    for at in (100..sound.len()).step_by(53) {
        let mut damaged = sound.clone();
        damaged[at] ^= 0x40;
        scratch.write(format!("in/{at}.usdc"), damaged);
    }
    scratch.run("import in -o out").exits(1);
    assert!(scratch.exists("out/zz.glb"));
}

#[test]
fn thread_count_changes_no_byte_of_a_large_mesh() {
    let side = 400u64;
    let points = (0..side * side).map(|i| format!("v {} {} {}\n", i % side, i * i % 7, i / side));
    let corners = (1..side * (side - 1)).filter(|i| i % side != 0);
    let faces = corners.map(|i| format!("f {i} {} {} {}\n", i + side, i + side + 1, i + 1));
    let scratch = Scratch::with(&[("hills.obj", &String::from_iter(points.chain(faces)))]);
    scratch.ok("import hills.obj -o one.glb --normals smooth --jobs 1");
    scratch.ok("import hills.obj -o five.glb --normals smooth --jobs 5");
    assert!(scratch.read("one.glb") == scratch.read("five.glb"));
    let model = Model::new(&scratch.read("one.glb"));
    assert_eq!(model.parts(0.0)[0].triangles.len(), 2 * 399 * 399);
}
