//! A glTF keeps what its author put in it.

use serde_json::{Value, json};

use crate::scratch::{POSITIONS, Scratch};

fn authored() -> (Scratch, Value) {
    let json = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["ACME_cloth"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "extras": {"health": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": {"ACME_cloth": {"rest": 0, "weave": 0}}}]}],
        "images": [{"uri": "the%20weave.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 2, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
    });
    let scratch = Scratch::with("a.gltf", format!("{json:#}"));
    scratch.write("a.bin", POSITIONS.map(f32::to_le_bytes).as_flattened());
    scratch.image("the weave.png", 3);
    (scratch, json)
}

#[test]
fn in_a_project_it_ships_as_it_is() {
    let imported = authored().0.import("a.gltf", "");
    assert!(imported.ships_source && imported.outputs.is_empty());
    assert_eq!(
        imported.dependencies.references,
        ["a.bin", "the weave.png"].map(|path| path.parse().unwrap())
    );
}

#[test]
fn as_a_glb_it_keeps_unknown_extensions() {
    let (scratch, json) = authored();
    let glb = scratch.glb("a.gltf", "");
    for key in ["extensionsUsed", "nodes", "meshes", "accessors"] {
        assert_eq!(glb.json[key], json[key]);
    }
    assert_eq!(
        glb.view(&glb.json["images"][0]["bufferView"]),
        std::fs::read(scratch.path("the weave.png")).unwrap()
    );
}

#[test]
fn settings_change_it_without_renumbering() {
    let (scratch, json) = authored();
    let settings = r#""normals": "flat", "scale": 2"#;
    let glb = scratch.glb("a.gltf", settings);
    assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(3));
    for kept in [
        "/meshes/0/primitives/0/extensions",
        "/accessors/0",
        "/nodes/0",
    ] {
        assert_eq!(glb.json.pointer(kept), json.pointer(kept));
    }
    assert_eq!(glb.json["nodes"][1]["scale"], json!([2.0, 2.0, 2.0]));
    let text = std::fs::read(&scratch.import("a.gltf", settings).outputs[0].file).unwrap();
    assert_eq!(gltf::Gltf::from_slice(&text).unwrap().buffers().count(), 2);
}

#[test]
fn a_clip_is_accepted_and_a_lost_buffer_is_named() {
    let (scratch, mut json) = authored();
    let times = json!({"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"});
    json["accessors"] = json!([json["accessors"][0], times]);
    json["animations"] = json!([{"channels": [], "samplers": [{"input": 1, "output": 0}]}]);
    scratch.write("a.gltf", json.to_string());
    assert!(scratch.import("a.gltf", "").ships_source);
    std::fs::remove_file(scratch.path("a.bin")).unwrap();
    let error = scratch.convert("a.gltf", "").unwrap_err();
    assert!(error.to_string().contains("a.bin") && error.tried.contains(&scratch.path("a.bin")));
}

#[test]
fn replaced_data_is_left_out() {
    let (scratch, mut json) = authored();
    json["extensionsUsed"] = json!(["KHR_materials_unlit"]);
    json["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}});
    scratch.write("a.gltf", json.to_string());
    let settings = r#""normals": "flat""#;
    let glb = scratch.glb("a.gltf", settings);
    assert_eq!(glb.json["accessors"].as_array().unwrap().len(), 3);
    assert_eq!(glb.attribute("POSITION"), POSITIONS);
    let references = scratch.import("a.gltf", settings).dependencies.references;
    assert_eq!(references, ["the weave.png".parse().unwrap()]);
}

#[test]
fn damage_is_named() {
    for (place, value, cause) in [
        ("/nodes/0", json!({"children": [0]}), "cycle"),
        ("/nodes/0/mesh", json!(7), "out of range"),
        ("/accessors/0/count", json!(4), "out of range"),
        ("/buffers/0/byteLength", json!(40), "a.bin is cut short"),
    ] {
        let (scratch, mut json) = authored();
        *json.pointer_mut(place).unwrap() = value;
        scratch.write("a.gltf", json.to_string());
        let error = scratch.error("a.gltf");
        assert!(error.contains(cause), "{error}");
    }
}
