//! Files older than FBX 7, which keep their animation in takes.

use serde_json::json;

use crate::scratch::Glb;

const GEOMETRY: &str = r#"Vertices: 0,0,0,100,0,0,0,200,0
  PolygonVertexIndex: 0,1,-3
  Shape: "Billow" {
    Indexes: 1
    Vertices: 0,0,50
  }
  Shape: "Tear" {
    Indexes: 2
    Vertices: 0,0,50
  }"#;

/// A channel that rises in a straight line from 0 to 100 within a second.
fn rising(name: &str) -> String {
    format!(
        "Channel: \"{name}\" {{\nDefault: 25\nKeyVer: 4005\nKeyCount: 2\nKey: 0,0,L,46186158000,100,L\n}}\n"
    )
}

/// One take with `channels` for the sail, followed by `others`.
fn takes(channels: &str, others: &str) -> String {
    format!(
        "Takes: {{\nTake: \"Hoist\" {{\nLocalTime: 0,46186158000\n\
         Model: \"Model::Sail\" {{\n{channels}}}\n{others}}}\n}}\n"
    )
}

fn fbx_5(visibility: u32, takes: &str) -> String {
    format!(
        r#"; FBX 5.0.0 project file
FBXHeaderExtension: {{
  FBXVersion: 5000
}}
Model: "Model::Sail" {{
  {GEOMETRY}
  MaterialAssignation: "AllSame"
  Channel: "Visibility" {{
    Default: {visibility}
  }}
  Channel: "Billow (Shape)" {{
    Default: 25
  }}
  Channel: "Tear (Shape)" {{
    Default: 50
  }}
}}
{takes}"#
    )
}

/// `flags` are those of the first shape's property.
fn fbx_6(flags: &str, takes: &str) -> String {
    format!(
        r#"; FBX 6.1.0 project file
FBXHeaderExtension: {{
  FBXVersion: 6100
}}
Objects: {{
Model: "Model::Sail", "Mesh" {{
  Properties60: {{
    Property: "Billow", "Number", "{flags}",25
    Property: "Tear", "Number", "AN",50
  }}
  {GEOMETRY}
}}
}}
Connections: {{
  Connect: "OO", "Model::Sail", "Model::Scene"
}}
{takes}"#
    )
}

fn warnings(fbx: &str) -> String {
    Glb::of("a.fbx", fbx).warnings
}

#[test]
fn morph_weights_are_animated() {
    for fbx in [
        fbx_5(100, &takes(&rising("Billow (Shape)"), "")),
        fbx_6("A+N", &takes(&rising("Billow"), "")),
        fbx_6("A+U", &takes(&rising("Billow"), "")),
    ] {
        let glb = Glb::of("a.fbx", &fbx);
        let clips = glb.json["animations"].as_array().unwrap();
        assert_eq!(clips.len(), 1, "{fbx}");
        assert_eq!(clips[0]["channels"][0]["target"]["path"], "weights");
        assert_eq!(glb.keys(0), (vec![0., 1.], vec![0., 0.5, 1., 0.5]));
        assert_eq!(glb.warnings, "");
    }
}

#[test]
fn the_rest_pose_gives_the_weights_and_is_no_clip() {
    for fbx in [fbx_5(100, ""), fbx_6("AN", "")] {
        let json = Glb::of("a.fbx", fbx).json;
        assert_eq!(json["meshes"][0]["weights"], json!([0.25, 0.5]));
        assert!(json["animations"].is_null());
    }
}

#[test]
fn motion_outside_all_takes_is_a_clip() {
    let motion = format!(
        "Channel: \"Transform\" {{\nChannel: \"T\" {{\n{}}}\n}}\nMaterialAssignation",
        rising("X")
    );
    let fbx = fbx_5(100, "").replace("MaterialAssignation", &motion);
    let glb = Glb::of("a.fbx", fbx);
    let clip = &glb.json["animations"][0];
    assert_eq!(clip["channels"][0]["target"]["path"], "translation");
    assert_eq!(glb.keys(0).1, [0., 0., 0., 1., 0., 0.]);
}

#[test]
fn only_a_node_without_visibility_is_hidden() {
    assert_eq!(warnings(&fbx_5(100, "")), "");
    assert!(warnings(&fbx_5(0, "")).starts_with(r#"node "Sail" is hidden"#));
    let appearing = fbx_5(0, &takes(&rising("Visibility"), ""));
    assert_eq!(Glb::of("a.fbx", appearing).json["nodes"][0]["mesh"], 0);
}

#[test]
fn animation_that_bevy_cannot_play_is_a_warning() {
    let paint = format!(
        "Material: \"Material::Paint\" {{\n{}}}\n",
        rising("Opacity")
    );
    let takes = takes(&rising("Visibility"), &paint);
    for fbx in [fbx_5(100, &takes), fbx_6("AN", &takes)] {
        let glb = Glb::of("a.fbx", fbx);
        glb.assert_warns(r#"of material "Paint" is left out"#);
        glb.assert_warns(r#"of "Visibility" is left out"#);
    }
}
