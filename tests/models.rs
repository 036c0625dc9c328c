//! Small models to put in a project, and reading the JSON of a GLB.

use serde_json::{Value, json};

use crate::scratch::Scratch;

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// A model with these images for colour and for normals.
#[cfg(feature = "textures")]
pub fn material(color: &str, normal: &str) -> String {
    let gltf = json!({
        "asset": { "version": "2.0" },
        "images": [{ "uri": color }, { "uri": normal }],
        "textures": [{ "source": 0 }, { "source": 1 }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "normalTexture": { "index": 1 } }],
    });
    gltf.to_string()
}

/// A model whose `material` has `image` as its texture 0.
#[cfg(feature = "textures")]
pub fn with_one_texture(image: Value, material: Value) -> String {
    let gltf = json!({
        "asset": { "version": "2.0" },
        "images": [image],
        "textures": [{ "source": 0 }],
        "materials": [material],
    });
    gltf.to_string()
}

pub fn gltf_of(glb: &[u8]) -> Value {
    let len = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&glb[20..20 + len]).unwrap()
}

/// How far the first mesh reaches along x.
pub fn width_of(glb: &[u8]) -> f64 {
    let gltf = gltf_of(glb);
    let positions = &gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"];
    let accessor = &gltf["accessors"][positions.as_u64().unwrap() as usize];
    accessor["max"][0].as_f64().unwrap()
}

pub fn clip_names(gltf: &Value) -> Vec<&str> {
    let clips = gltf["animations"].as_array().into_iter().flatten();
    clips.map(|it| it["name"].as_str().unwrap()).collect()
}

/// Writes `STEM.gltf`, and `numbers` as its one buffer and view in `STEM.bin`.
pub fn write_gltf(scratch: &Scratch, stem: &str, mut gltf: Value, numbers: &[f32]) {
    let bytes = Vec::from_iter(numbers.iter().flat_map(|it| it.to_le_bytes()));
    let name = stem.rsplit('/').next().unwrap();
    gltf["bufferViews"] = json!([{"buffer": 0, "byteLength": bytes.len()}]);
    gltf["buffers"] = json!([{"uri": format!("{name}.bin"), "byteLength": bytes.len()}]);
    scratch.write(format!("{stem}.bin"), bytes);
    scratch.write(format!("{stem}.gltf"), gltf.to_string());
}
