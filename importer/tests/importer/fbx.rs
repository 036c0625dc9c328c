//! An ASCII FBX in centimetres, varied in the ways that programs write it.

mod hidden;
mod legacy;
mod material;

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::scratch::{Glb, POSITIONS, Scratch, items};

const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension:  {
  FBXVersion: 7400
}
GlobalSettings:  {
  Properties70:  {
    P: "UnitScaleFactor", "double", "Number", "",1
  }
}
Objects:  {
  Geometry: 1, "Geometry::Sail", "Mesh" {
    Vertices: *9 { a: 0,0,0,100,0,0,0,200,0 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
  }
  Model: 2, "Model::Mast", "Mesh" {
    Properties70:  {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,50,0
      P: "health", "int", "Integer", "U",7
    }
  }
  Model: 3, "Model::Jib", "Mesh" {
  }
  AnimationStack: 4, "AnimStack::Hoist", "" {
    Properties70:  {
      P: "LocalStart", "KTime", "Time", "",46186158000
      P: "LocalStop", "KTime", "Time", "",92372316000
    }
  }
  AnimationLayer: 5, "AnimLayer::Base", "" {
  }
  AnimationCurveNode: 6, "AnimCurveNode::T", "" {
  }
  AnimationCurve: 7, "AnimCurve::", "" {
    KeyTime: *2 { a: 46186158000,92372316000 }
    KeyValueFloat: *2 { a: 0,300 }
    KeyAttrFlags: *1 { a: 4 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
  Deformer: 10, "Deformer::Shapes", "BlendShape" {
  }
  Deformer: 11, "SubDeformer::Billow", "BlendShapeChannel" {
    DeformPercent: 0
    FullWeights: *1 { a: 100 }
  }
  Geometry: 12, "Geometry::Billow", "Shape" {
    Indexes: *1 { a: 1 }
    Vertices: *3 { a: 0,0,50 }
  }
  Deformer: 8, "Deformer::Skin", "Skin" {
  }
  Deformer: 9, "SubDeformer::Jib", "Cluster" {
    Indexes: *1 { a: 2 }
    Weights: *1 { a: 1 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
  }
}
Connections:  {
  C: "OO",2,0
  C: "OO",3,2
  C: "OO",1,2
  C: "OO",1,3
  C: "OO",5,4
  C: "OO",6,5
  C: "OP",6,3, "Lcl Translation"
  C: "OP",7,6, "d|X"
}
"#;

#[test]
fn hierarchy_instances_and_properties_arrive_in_metres() {
    let glb = Glb::of("a.fbx", FBX);
    assert_eq!(glb.attribute("POSITION"), POSITIONS);
    let nodes = json!([
        {"name": "Mast", "translation": [0.0, 0.5, 0.0], "children": [1], "mesh": 0, "extras": {"health": 7}},
        {"name": "Jib", "mesh": 0},
    ]);
    assert_eq!(glb.json["nodes"], nodes);
}

#[test]
fn a_clip_starts_at_zero() {
    let glb = Glb::of("a.fbx", FBX);
    assert_eq!(glb.keys(0).0, [0., 1.]);
    assert_eq!(glb.keys(0).1, [0., 0., 0., 3., 0., 0.]);
}

#[test]
fn vertices_without_weights_follow_their_node() {
    let links = "C: \"OO\",8,1\nC: \"OO\",9,8\nC: \"OO\",3,9";
    let skinned = FBX.replace(r#"C: "OO",1,3"#, links);
    let glb = Glb::of("a.fbx", skinned);
    assert_eq!(glb.json["skins"][0]["joints"], json!([1, 0]));
    assert_eq!(glb.attribute("WEIGHTS_0"), [1., 0., 0., 0.].repeat(3));
}

#[test]
fn no_cut_makes_a_reader_panic() {
    let scratch = Scratch::new();
    for length in (0..FBX.len()).step_by(13) {
        scratch.write("a.fbx", &FBX[..length]);
        match scratch.convert("a.fbx", "") {
            Ok(converted) => drop(Glb::first(&converted)),
            Err(error) => assert!(!error.to_string().contains("unexpectedly"), "{error}"),
        }
    }
}

#[test]
fn a_morph_target_is_named_and_in_metres() {
    let links = "C: \"OO\",10,1\nC: \"OO\",11,10\nC: \"OO\",12,11";
    let shaped = FBX.replace(r#"C: "OO",1,3"#, links);
    let glb = Glb::of("a.fbx", shaped);
    let mesh = &glb.json["meshes"][0];
    assert_eq!(mesh["extras"]["targetNames"][0], "Billow");
    assert_eq!(
        glb.floats(&mesh["primitives"][0]["targets"][0]["POSITION"]),
        [0., 0., 0., 0., 0., 0.5, 0., 0., 0.]
    );
}

/// The scene with more objects and connections.
fn with(objects: &str, connections: &[&str]) -> String {
    let links: String = connections.iter().map(|c| format!("C: {c}\n")).collect();
    FBX.replace("Objects:  {", &format!("Objects:  {{\n{objects}"))
        .replace("Connections:  {", &format!("Connections:  {{\n{links}"))
}

/// An object whose properties are each a name and its numbers.
fn object(head: &str, body: &str, props: &[(&str, &str)]) -> String {
    let line = |(name, value): &(&str, &str)| format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n");
    let props: String = props.iter().map(line).collect();
    format!("{head} {{\n{body}\nProperties70:  {{\n{props}}}\n}}\n")
}

fn layer(kind: &str, index: u32, body: &str) -> String {
    format!(
        "LayerElement{kind}: {index} {{\nMappingInformationType: \"ByPolygonVertex\"\n\
         ReferenceInformationType: \"Direct\"\n{body}\n}}\n"
    )
}

fn layered(fbx: &str, layers: &[String]) -> String {
    let next = "PolygonVertexIndex";
    fbx.replace(next, &(layers.concat() + next))
}

/// The scene with one material, whose `slots` have the texture `t.png`.
fn painted(props: &[(&str, &str)], slots: &[&str]) -> String {
    let head = r#"Material: 20, "Material::Paint", """#;
    let material = object(head, "ShadingModel: \"phong\"", props);
    let head = r#"Texture: 21, "Texture::T", """#;
    let texture = object(head, "RelativeFilename: \"t.png\"", &[]);
    let slots = Vec::from_iter(slots.iter().map(|slot| format!(r#""OP",21,20, "{slot}""#)));
    let mut connections = vec![r#""OO",20,2"#];
    connections.extend(slots.iter().map(String::as_str));
    let uvs = |index, name| {
        let body = format!("Name: \"{name}\"\nUV: *6 {{ a: 0,0,1,0,0,1 }}");
        layer("UV", index, &body)
    };
    let fbx = with(&(material + &texture), &connections);
    layered(&fbx, &[uvs(0, "map1"), uvs(1, "detail")])
}

fn camera() -> String {
    let props = [
        ("NearPlane", "10"),
        ("FarPlane", "900"),
        ("FieldOfView", "40"),
    ];
    let head = r#"NodeAttribute: 30, "NodeAttribute::", "Camera""#;
    object(head, "", &props)
}

/// The GLB, with `t.png` of this colour beside the model.
fn convert(fbx: &str, texel: [u8; 4]) -> Glb {
    let scratch = Scratch::with("a.fbx", fbx);
    let picture = image::RgbaImage::from_pixel(1, 1, image::Rgba(texel));
    picture.save(scratch.path("t.png")).unwrap();
    scratch.glb("a.fbx", "")
}

const GREY: [u8; 4] = [128, 128, 128, 255];

fn assert_near(value: &Value, expected: f64) {
    let near = value
        .as_f64()
        .is_some_and(|x| (x - expected).abs() <= 1e-4 * expected.abs().max(1.0));
    assert!(near, "{value} is not {expected}");
}

#[test]
fn tangents_are_kept_and_colours_become_linear() {
    let thrice = |name, one: &str| format!("{name}: *9 {{ a: {one},{one},{one} }}");
    let listed =
        |kind| format!("LayerElement:  {{\nType: \"LayerElement{kind}\"\nTypedIndex: 0\n}}\n");
    let layers = [
        layer("Normal", 0, &thrice("Normals", "0,0,1")),
        layer("Tangent", 0, &thrice("Tangents", "0,1,0")),
        layer("Binormal", 0, &thrice("Binormals", "1,0,0")),
        layer(
            "Color",
            0,
            "Colors: *12 { a: 0.5,0,1,1,0.5,0,1,1,0.5,0,1,1 }",
        ),
        format!(
            "Layer: 0 {{\n{}}}\n",
            ["UV", "Tangent", "Binormal"].map(listed).concat()
        ),
    ];
    let glb = convert(&layered(&painted(&[], &["NormalMap"]), &layers), GREY);
    assert_eq!(glb.attribute("TANGENT"), [0., 1., 0., -1.].repeat(3));
    assert_near(&glb.attribute("COLOR_0")[0].into(), 0.21404);
}

#[test]
fn an_in_between_shape_is_passed_on_the_way() {
    let half = "Geometry: 13, \"Geometry::Half\", \"Shape\" {\nIndexes: *1 { a: 1 }\nVertices: *3 { a: 0,50,0 }\n}";
    let fbx = with(
        half,
        &[
            r#""OO",10,1"#,
            r#""OO",11,10"#,
            r#""OO",13,11"#,
            r#""OO",12,11"#,
        ],
    )
    .replace("*1 { a: 100 }", "*2 { a: 25,100 }")
    .replace("a: 0,300", "a: 0,100")
    .replace(r#"6,3, "Lcl Translation""#, r#"6,11, "DeformPercent""#)
    .replace("d|X", "d|DeformPercent");
    let glb = Glb::of("a.fbx", fbx);
    assert_eq!(
        glb.json["meshes"][0]["extras"]["targetNames"],
        json!(["Billow 25%", "Billow"])
    );
    assert_eq!(glb.keys(0).0, [0., 0.25, 1.]);
    assert_eq!(glb.keys(0).1, [0., 0., 1., 0., 0., 1.]);
}

#[test]
fn a_take_of_a_file_without_meshes_plays_only_its_range() {
    let fbx = FBX
        .replace("C: \"OO\",1,", "; ")
        .replace("a: 46186158000,92372316000", "a: 0,138558474000");
    let glb = Glb::of("a.fbx", fbx);
    assert!(glb.json["meshes"].is_null());
    assert_eq!(glb.keys(0).0, [0., 1.]);
    assert_eq!(glb.keys(0).1, [1., 0., 0., 2., 0., 0.]);
}

#[test]
fn lights_and_cameras_face_as_they_did() {
    // In FBX a light shines down its -Y, and a camera looks along its X.
    let head = r#"NodeAttribute: 30, "NodeAttribute::", "Light""#;
    let sun = object(head, "", &[("LightType", "1"), ("Intensity", "50")]);
    let [lit, seen] = [(sun, Vec3::NEG_Y), (camera(), Vec3::X)].map(|(attribute, forward)| {
        let objects = attribute + "Model: 31, \"Model::Rig\", \"Null\" {\n}";
        let glb = Glb::of("a.fbx", with(&objects, &[r#""OO",31,0"#, r#""OO",30,31"#]));
        let node = items(&glb.json["nodes"]).find(|node| node["name"] == "Rig");
        let rotation = serde_json::from_value(node.unwrap()["rotation"].clone()).unwrap();
        assert!((Quat::from_array(rotation) * Vec3::NEG_Z).abs_diff_eq(forward, 1e-5));
        glb
    });
    assert_near(&lit.lights()[0]["intensity"], 1072.854);
    assert_near(&seen.json["cameras"][0]["perspective"]["znear"], 0.1);
}

#[test]
fn a_nurbs_surface_becomes_triangles_in_metres() {
    let patch = "Geometry: 40, \"Geometry::Patch\", \"NurbsSurface\" {\nNurbsSurfaceOrder: 2,2\n\
        Dimensions: 2,2\nStep: 4,4\nForm: \"Open\", \"Open\"\n\
        Points: *16 { a: 0,0,0,1,100,0,0,1,0,200,0,1,100,200,0,1 }\n\
        KnotVectorU: *4 { a: 0,0,1,1 }\nKnotVectorV: *4 { a: 0,0,1,1 }\n}";
    let fbx = with(patch, &[r#""OO",40,2"#]).replace("C: \"OO\",1,", "; ");
    let glb = Glb::of("a.fbx", fbx);
    let positions = glb.accessor(&glb.primitive()["attributes"]["POSITION"]);
    assert_eq!(positions["max"], json!([1., 2., 0.]));
}

#[test]
fn hidden_and_blinking_nodes_are_warned_of() {
    let hidden = FBX.replace(
        r#""health", "int", "Integer", "U",7"#,
        r#""Visibility", "Visibility", "", "A",0"#,
    );
    convert(&hidden, GREY).assert_warns("\"Mast\" is hidden");
    let blinking = FBX.replace(r#"6,3, "Lcl Translation""#, r#"6,3, "Visibility""#);
    convert(&blinking, GREY).assert_warns("animation of \"Visibility\"");
}

#[test]
fn the_clip_planes_of_a_blender_camera_are_in_metres() {
    let fbx = with(&camera(), &[r#""OO",30,3"#]).replace(
        "7400",
        "7400\nCreator: \"Blender (stable FBX IO) - 3.4.1 - 4.37.1\"",
    );
    let lens = &Glb::of("a.fbx", fbx).json["cameras"][0]["perspective"];
    assert_near(&lens["znear"], 0.1);
    assert_near(&lens["zfar"], 9.0);
}
