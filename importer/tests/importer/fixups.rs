//! The geometry of a glTF becomes what Bevy can load.

use rpak_importer::WarningKind;
use serde_json::{Value, json};

use crate::scratch::{Glb, Scratch};

const QUAD: [f32; 12] = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.];

/// A glTF of one mesh on one node, with its buffer.
struct Model {
    json: Value,
    data: Vec<u8>,
}

impl Model {
    fn empty() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Tile", "mesh": 0, "extras": {"health": 3}}],
            "meshes": [{"name": "Tile", "primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{"uri": "a.bin"}],
        });
        let data = Vec::new();
        Self { json, data }
    }

    fn with_positions(positions: &[f32]) -> Self {
        let mut model = Self::empty();
        model.floats(positions, 3);
        model.json["accessors"][0]["min"] = json!([0, 0, 0]);
        model.json["accessors"][0]["max"] = json!([1, 1, 0]);
        model
    }

    fn triangle() -> Self {
        Self::with_positions(&QUAD[..9])
    }

    fn push(&mut self, key: &str, item: Value) -> usize {
        let items = self.json[key].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn range(&mut self, bytes: &[u8]) -> Value {
        let range = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()});
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.data.len().into();
        range
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = self.range(bytes);
        self.push("bufferViews", view)
    }

    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], component: u32, width: usize) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let count = values.len() / width;
        let accessor =
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind});
        self.push("accessors", accessor)
    }

    fn floats(&mut self, values: &[f32], width: usize) -> usize {
        self.accessor(values, 5126, width)
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn attribute(&mut self, name: &str, accessor: usize) {
        self.primitive()["attributes"][name] = accessor.into();
    }

    fn require(&mut self, name: &str) {
        self.json["extensionsUsed"] = json!([name]);
        self.json["extensionsRequired"] = json!([name]);
    }

    fn scratch(&self) -> Scratch {
        let scratch = Scratch::with("a.gltf", self.json.to_string());
        scratch.write("a.bin", &self.data);
        scratch
    }

    fn converted(&self, settings: &str) -> Glb {
        self.scratch().glb("a.gltf", settings)
    }

    fn error(&self) -> String {
        self.scratch().error("a.gltf")
    }

    fn keeps_its_bytes(&self) -> bool {
        self.scratch().import("a.gltf", "").ships_source
    }
}

fn quantized() -> Model {
    let mut model = Model::empty();
    model.require("KHR_mesh_quantization");
    model.accessor(&[0i16, 0, 0, 900, 0, 0, 0, -7, 0], 5122, 3);
    let normals = model.accessor(&[0i8, 0, 126].repeat(3), 5120, 3);
    model.json["accessors"][normals]["normalized"] = true.into();
    model.attribute("NORMAL", normals);
    let uvs = model.accessor(&[0u16, 0, 4, 0, 0, 9], 5123, 2);
    model.attribute("TEXCOORD_0", uvs);
    let offsets = model.accessor(&[0i8, 0, 2].repeat(3), 5120, 3);
    model.primitive()["targets"] = json!([{"NORMAL": offsets}]);
    model
}

#[test]
fn quantized_attributes_become_floats() {
    let model = quantized();
    let glb = model.converted("");
    let positions = [0., 0., 0., 900., 0., 0., 0., -7., 0.];
    assert_eq!(glb.attribute("POSITION"), positions);
    let position = glb.accessor(&glb.primitive()["attributes"]["POSITION"]);
    assert_eq!(position["min"], json!([0.0, -7.0, 0.0]));
    assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(3));
    assert_eq!(glb.attribute("TEXCOORD_0"), [0., 0., 4., 0., 0., 9.]);
    let target = &glb.primitive()["targets"][0];
    assert_eq!(glb.floats(&target["NORMAL"]), [0., 0., 2.].repeat(3));
    assert_eq!(glb.json["nodes"], model.json["nodes"]);
    assert_eq!(glb.json.get("extensionsUsed"), None);
}

#[test]
fn a_mended_file_keeps_its_path_and_a_setting_keeps_its_bytes() {
    let scratch = quantized().scratch();
    let mended = scratch.import("a.gltf", "");
    assert!(!mended.ships_source && mended.warnings.is_empty());
    assert_eq!(mended.outputs[0].path.as_str(), "a.gltf");
    let text = std::fs::read(&mended.outputs[0].file).unwrap();
    assert_eq!(gltf::Gltf::from_slice(&text).unwrap().buffers().count(), 1);

    let kept = scratch.import("a.gltf", r#""mend": false"#);
    assert!(kept.ships_source);
    let warning = kept.warnings[0].to_string();
    assert!(warning.contains("KHR_mesh_quantization"));
}

#[test]
fn only_accessors_that_bevy_cannot_read_are_rewritten() {
    let mut model = Model::triangle();
    let (rows, values) = (model.view(&[1]), model.view(&2f32.to_le_bytes()));
    let sparse = json!({"componentType": 5126, "count": 3, "type": "SCALAR", "sparse": {
        "count": 1,
        "indices": {"bufferView": rows, "componentType": 5121},
        "values": {"bufferView": values},
    }});
    let sparse = model.push("accessors", sparse);
    model.attribute("_HEAT", sparse);
    let colors = model.accessor(&[255u8, 0, 51, 255].repeat(3), 5121, 4);
    model.json["accessors"][colors]["normalized"] = true.into();
    model.attribute("COLOR_0", colors);
    assert!(model.keeps_its_bytes());

    model.json["accessors"][colors]["normalized"] = false.into();
    let zeros = json!({"componentType": 5126, "count": 3, "type": "VEC2"});
    let zeros = model.push("accessors", zeros);
    model.attribute("TEXCOORD_0", zeros);
    model.json["accessors"][sparse]["count"] = 2.into();
    let heat = model.floats(&[0.; 3], 1);
    model.attribute("_HEAT", heat);
    let output = model.floats(&QUAD[..6], 3);
    model.json["animations"] = json!([{
        "samplers": [{"input": sparse, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    }]);
    let glb = model.converted("");
    assert_eq!(glb.attribute("COLOR_0"), [1., 0., 0.2, 1.].repeat(3));
    assert_eq!(glb.attribute("TEXCOORD_0"), [0.; 6]);
    assert_eq!(glb.keys(0).0, [0., 2.]);
}

#[test]
fn meshopt_is_decoded_and_the_passes_follow() {
    let mut model = Model::empty();
    model.require("EXT_meshopt_compression");
    let placeholder = json!({"EXT_meshopt_compression": {"fallback": true}});
    model.push(
        "buffers",
        json!({"byteLength": 60, "extensions": placeholder}),
    );
    // The exponential filter stores 2 * 2^-1 for each one.
    let filtered = QUAD.map(|x| 0xff00_0000 | (x as u32 * 2));
    let vertices = meshopt::encode_vertex_buffer(filtered.as_chunks::<3>().0).unwrap();
    let triangles = meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4).unwrap();
    for (bytes, mode, filter, stride, count, component, kind) in [
        (vertices, "ATTRIBUTES", "EXPONENTIAL", 12, 4, 5126, "VEC3"),
        (triangles, "TRIANGLES", "NONE", 2, 6, 5123, "SCALAR"),
    ] {
        let mut stream = model.range(&bytes);
        stream["mode"] = mode.into();
        stream["filter"] = filter.into();
        stream["byteStride"] = stride.into();
        stream["count"] = count.into();
        let view = json!({"buffer": 1, "byteLength": stride * count, "extensions": {"EXT_meshopt_compression": stream}});
        let view = model.push("bufferViews", view);
        let accessor =
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind});
        model.push("accessors", accessor);
    }
    model.primitive()["indices"] = 1.into();
    let glb = model.converted("");
    assert_eq!(glb.attribute("POSITION"), QUAD);
    assert_eq!(glb.indices(), [0, 1, 2, 0, 2, 3]);
    assert_eq!(glb.json["buffers"], json!([{"byteLength": 60}]));
    let smooth = model.converted(r#""normals": "smooth""#);
    assert_eq!(smooth.attribute("NORMAL"), [0., 0., 1.].repeat(4));

    for (view, key, value) in [(1, "count", 5), (0, "byteStride", 6), (0, "count", 1 << 30)] {
        model.json["bufferViews"][view]["extensions"]["EXT_meshopt_compression"][key] =
            json!(value);
        assert!(model.error().contains("meshopt data"));
    }
}

#[test]
fn draco_is_decoded() {
    // A mesh of version 2.2 in the sequential coding: two faces, four points and plain indices.
    let mut stream = b"DRACO\x02\x02\x01\x00\x00\x00\x02\x04\x01".to_vec();
    stream.extend([0, 1, 2, 0, 2, 3]);
    // One decoder of two plain attributes: positions with the id 7, and colours in bytes with 3.
    stream.extend([1, 2, 0, 9, 3, 0, 7, 2, 2, 4, 1, 3, 0, 0]);
    stream.extend(QUAD.map(f32::to_le_bytes).as_flattened());
    stream.extend([255, 0, 51, 255].repeat(4));

    let mut model = Model::empty();
    model.require("KHR_draco_mesh_compression");
    model.json["accessors"] = json!([
        {"componentType": 5126, "count": 4, "type": "VEC3"},
        {"componentType": 5121, "count": 4, "type": "VEC4", "normalized": true},
    ]);
    model.attribute("COLOR_0", 1);
    let extension =
        json!({"bufferView": model.view(&stream), "attributes": {"POSITION": 7, "COLOR_0": 3}});
    model.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": extension});
    let glb = model.converted("");
    assert_eq!(glb.attribute("POSITION"), QUAD);
    assert_eq!(glb.attribute("COLOR_0"), [1., 0., 0.2, 1.].repeat(4));
    assert_eq!(glb.indices(), [0, 1, 2, 0, 2, 3]);
    assert!(!glb.json.to_string().contains("draco"));

    model.json["bufferViews"][0]["byteLength"] = 40.into();
    assert!(model.error().contains("Draco data of mesh \"Tile\""));
}

#[test]
fn an_unknown_compression_is_left_as_it_is() {
    let mut model = Model::triangle();
    model.require("ACME_mesh_compression");
    model.json["accessors"][0] = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
    assert!(model.keeps_its_bytes());
}

#[test]
fn instances_become_children() {
    let mut model = Model::triangle();
    model.require("EXT_mesh_gpu_instancing");
    let attributes = json!({
        "TRANSLATION": model.floats(&[0., 0., 0., 4., 0., 0.], 3),
        "ROTATION": model.accessor(&[0i8, 0, 0, 127, 0, 127, 0, 0], 5120, 4),
        "_ID": model.floats(&[7., 8.], 1),
    });
    model.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let offsets = model.floats(&[0.; 9], 3);
    model.primitive()["targets"] = json!([{"NORMAL": offsets}]);
    let keys = model.floats(&[0., 1.], 1);
    let morph = |node: usize| json!({"sampler": 0, "target": {"node": node, "path": "weights"}});
    model.json["animations"] =
        json!([{"samplers": [{"input": keys, "output": keys}], "channels": [morph(0)]}]);
    let glb = model.converted("");
    let nodes = &glb.json["nodes"];
    assert_eq!(
        nodes[0],
        json!({"name": "Tile", "extras": {"health": 3}, "children": [1, 2]})
    );
    assert_eq!(
        nodes[2],
        json!({"name": "Tile.1", "mesh": 0, "translation": [4.0, 0.0, 0.0], "rotation": [0.0, 1.0, 0.0, 0.0], "extras": {"_ID": 8.0}})
    );
    let channels = &glb.json["animations"][0]["channels"];
    assert_eq!(*channels, json!([morph(1), morph(2)]));
}

#[test]
fn fans_and_loops_become_lists() {
    let mut model = Model::with_positions(&QUAD);
    for (mode, listed, expected) in [
        (6, 4, vec![1, 2, 0, 2, 3, 0]),
        (2, 1, vec![0, 1, 1, 2, 2, 3, 3, 0]),
    ] {
        model.primitive()["mode"] = mode.into();
        let glb = model.converted("");
        assert_eq!(glb.primitive()["mode"], listed);
        assert_eq!(glb.indices(), expected);
    }
    model.primitive()["mode"] = 5.into();
    assert!(model.keeps_its_bytes());
}

fn add_weights(model: &mut Model, set: usize, joints: &[u16], weights: &[f32]) {
    let (joints, weights) = (model.accessor(joints, 5123, 4), model.floats(weights, 4));
    model.attribute(&format!("JOINTS_{set}"), joints);
    model.attribute(&format!("WEIGHTS_{set}"), weights);
}

#[test]
fn the_four_largest_weights_sum_to_one() {
    let mut model = Model::triangle();
    add_weights(&mut model, 0, &[0, 1, 2, 3].repeat(3), &[0.25; 12]);
    assert!(model.keeps_its_bytes());

    let light = [0.1, 0.05, 0.05, 0.1].repeat(3);
    add_weights(&mut model, 0, &[0, 1, 2, 3].repeat(3), &light);
    let sum: f32 = model.converted("").attribute("WEIGHTS_0").iter().sum();
    assert!((sum - 3.0).abs() < 1e-6);

    let heavy = [0.4, 0.05, 0.2, 0.05].repeat(3);
    add_weights(&mut model, 1, &[4, 5, 6, 7].repeat(3), &heavy);
    let glb = model.converted("");
    let attributes = &glb.primitive()["attributes"];
    assert_eq!(attributes.as_object().unwrap().len(), 3);
    assert_eq!(glb.shorts(&attributes["JOINTS_0"]), [4, 6, 0, 3].repeat(3));
    let expected = [0.5, 0.25, 0.125, 0.125].repeat(3);
    for (weight, expected) in glb.attribute("WEIGHTS_0").into_iter().zip(expected) {
        assert!((weight - expected).abs() < 1e-6);
    }
}

#[test]
fn a_large_skin_is_split_and_each_vertex_keeps_its_joint() {
    let mut model = Model::with_positions(&QUAD[..9].repeat(100));
    let joints = Vec::from_iter((0..300).flat_map(|joint| [joint, 0, 0, 0]));
    add_weights(&mut model, 0, &joints, &[1., 0., 0., 0.].repeat(300));
    let bones = Vec::from_iter((0..300).map(|_| model.push("nodes", json!({}))));
    let binds = Vec::from_iter((0..300u16).flat_map(|joint| [f32::from(joint); 16]));
    let binds = model.floats(&binds, 16);
    model.json["skins"] = json!([{"joints": bones, "inverseBindMatrices": binds}]);
    model.json["nodes"][0]["skin"] = 0.into();

    let glb = model.converted("");
    assert_eq!(glb.json["nodes"][0]["children"], json!([301]));
    let mut drawn = Vec::new();
    for (part, node) in [0, 301].into_iter().enumerate() {
        assert_eq!(glb.json["nodes"][node]["mesh"], part);
        assert_eq!(glb.json["nodes"][node]["skin"], part);
        let skin = &glb.json["skins"][part];
        assert!(skin["joints"].as_array().unwrap().len() <= 256);
        let binds = glb.floats(&skin["inverseBindMatrices"]);
        let primitive = &glb.json["meshes"][part]["primitives"][0];
        let joints = glb.shorts(&primitive["attributes"]["JOINTS_0"]);
        for vertex in glb.shorts(&primitive["indices"]) {
            let joint = usize::from(joints[usize::from(vertex) * 4]);
            assert_eq!(skin["joints"][joint], vertex + 1);
            assert_eq!(binds[joint * 16], f32::from(vertex));
            drawn.push(vertex);
        }
    }
    assert_eq!(drawn, Vec::from_iter(0..300));
}

#[test]
fn pointers_to_nodes_become_channels_and_clips_keep_their_places() {
    let mut model = Model::triangle();
    model.require("KHR_animation_pointer");
    let (input, output) = (model.floats(&[0.], 1), model.floats(&[1.; 3], 3));
    let clips = ["/materials/0/emissiveFactor", "/nodes/0/scale"].map(|pointer| {
        let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
        json!({
            "samplers": [{"input": input, "output": output}],
            "channels": [{"sampler": 0, "target": {"path": "pointer", "extensions": extensions}}],
        })
    });
    model.json["animations"] = json!(clips);
    let glb = model.converted("");
    let target = &glb.json["animations"][1]["channels"][0]["target"];
    assert_eq!(*target, json!({"node": 0, "path": "scale"}));
    let warnings = model.scratch().import("a.gltf", "").warnings;
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("emissiveFactor"));
}

#[test]
fn a_required_extension_is_accepted_made_optional_or_warned_of() {
    for (name, is_kept, warning) in [
        ("KHR_materials_unlit", true, None),
        ("KHR_materials_clearcoat", false, None),
        (
            "KHR_materials_sheen",
            false,
            Some(WarningKind::UnsupportedFeature),
        ),
        ("ACME_geometry", true, Some(WarningKind::EngineLimit)),
    ] {
        let mut model = Model::triangle();
        model.require(name);
        let imported = model.scratch().import("a.gltf", "");
        assert_eq!(imported.ships_source, is_kept, "{name}");
        assert_eq!(imported.warnings.first().map(|it| it.kind), warning);
        if !is_kept {
            let glb = model.converted("");
            assert_eq!(glb.json["extensionsUsed"], json!([name]));
            assert_eq!(glb.json.get("extensionsRequired"), None);
        }
    }
}
