//! BVH as motion capture programs save it.

use crate::scratch::{Glb, assert_near, refusal};

const WAVE: &str = "HIERARCHY
ROOT rig:Hips
{
 OFFSET 0 1 0
 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
 JOINT Left Arm
 {
  OFFSET 0.5 0 0
  CHANNELS 3 Xrotation Yposition Zrotation
  End Site
  {
   OFFSET 0 0 2
  }
 }
}
MOTION
Frames: 2
Frame Time: 0.5
0 1 0 0 0 0 0 0 0
1 2 3 90 90 0 90 4 90
";

/// The times and values of one channel.
fn keys(glb: &Glb, node: usize, path: &str) -> (Vec<f32>, Vec<f32>) {
    glb.keys(glb.sampler(node, path).unwrap())
}

#[test]
fn the_skeleton_keeps_its_names_and_offsets() {
    let glb = Glb::of("a.bvh", WAVE);
    for (node, name) in ["rig:Hips", "Left Arm", "Left Arm_end"].iter().enumerate() {
        assert_eq!(glb.json["nodes"][node]["name"], *name);
    }
    let binds = glb.floats(&glb.json["skins"][0]["inverseBindMatrices"]);
    assert_near(&binds[44..47], &[-0.5, -1.0, -2.0]);
    assert!(glb.json["meshes"].is_null());
}

#[test]
fn channels_apply_in_their_own_order_on_any_joint() {
    let glb = Glb::of("a.bvh", WAVE);
    assert_eq!(keys(&glb, 0, "rotation").0, [0.0, 0.5]);
    assert_near(&keys(&glb, 0, "rotation").1[4..], &[0.5, 0.5, 0.5, 0.5]);
    assert_near(&keys(&glb, 1, "rotation").1[4..], &[0.5, -0.5, 0.5, 0.5]);
    assert_near(&keys(&glb, 0, "translation").1, &[0., 1., 0., 1., 2., 3.]);
    assert_near(&keys(&glb, 1, "translation").1, &[0.5, 0., 0., 0.5, 4., 0.]);
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let clean = Glb::of("a.bvh", WAVE);
    for file in [
        format!("\u{feff}{}", WAVE.replace('\n', "\t\r\n\r\n")),
        WAVE.replace('\n', "\r"),
        WAVE.replace("\n{", "{").replace(": ", ":"),
        WAVE.replace("End Site", "End site")
            .replace("OFFSET", "offset"),
        WAVE.replace("0.5", "0,5"),
    ] {
        let glb = Glb::of("a.bvh", file);
        assert_eq!((&glb.json, &*glb.warnings), (&clean.json, ""));
    }
}

#[test]
fn several_roots_share_the_frames_and_holds_are_dropped() {
    let root = "ROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\n";
    let file = format!("HIERARCHY\n{root}{root}MOTION\nFrames: 3\nFrame Time: 1\n1 5\n2 5\n4 5");
    let glb = Glb::of("a.bvh", file);
    assert_eq!(keys(&glb, 0, "translation").0, [0.0, 1.0, 2.0]);
    let held = (vec![0.0, 2.0], [5.0, 0.0, 0.0].repeat(2));
    assert_eq!(keys(&glb, 1, "translation"), held);
}

#[test]
fn a_wrong_frame_count_and_a_giant_are_warned_of() {
    for count in ["1", "99999999999"] {
        let glb = Glb::of("a.bvh", WAVE.replace("s: 2", &format!("s: {count}")));
        assert_eq!(keys(&glb, 0, "rotation").0, [0.0, 0.5]);
        glb.assert_warns("frames and holds 2");
    }
    let glb = Glb::of("a.bvh", WAVE.replace("0 0 2", "0 0 170"));
    glb.assert_warns("0.01 for centimetres");
}

#[test]
fn damage_is_named() {
    let cut = &WAVE[..WAVE.len() - 4];
    refusal("a.bvh", cut, "line 20: the file is cut short");
    refusal("a.bvh", &WAVE[..100], "cut short");
    for (from, to, cause) in [
        ("0 1 0 0", "0 1 0", "frame 1 has 8 numbers for 9"),
        (" 4 ", " nan ", "NaN"),
        ("Time: 0.5", "Time: 0", "`Frame Time`"),
    ] {
        refusal("a.bvh", WAVE.replace(from, to), cause);
    }
    let nested = format!("HIERARCHY\n{}", "JOINT a {\n".repeat(2000));
    refusal("a.bvh", nested, "deep");
}
