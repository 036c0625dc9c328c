//! USD: composition, transforms, geometry, materials and motion.

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::scratch::{Glb, Scratch, refusal};

const HEAD: &str = "#usda 1.0\n(\nmetersPerUnit = 1\n)\n";
const QUAD: &str = "point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]
    int[] faceVertexCounts = [3, 3]
    int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]\n";

fn glb(body: &str) -> Glb {
    Glb::of("a.usda", format!("{HEAD}{body}"))
}

fn floats<const N: usize>(value: &Value, fallback: [f32; N]) -> [f32; N] {
    std::array::from_fn(|i| value[i].as_f64().map_or(fallback[i], |n| n as f32))
}

fn count(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

#[test]
fn transform_operations_agree_with_pixars() {
    let json = glb(r#"
def Xform "A" {
    double3 xformOp:translate = (1, 2, 3)
    float3 xformOp:translate:pivot = (0.5, -1, 2)
    float3 xformOp:rotateZXY = (10, 20, 30)
    quatf xformOp:orient = (0.8, 0.6, 0, 0)
    float3 xformOp:scale = (2, -3, 4)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:translate:pivot", "xformOp:rotateZXY", "xformOp:orient", "xformOp:scale", "!invert!xformOp:translate:pivot"]
    custom float mass = 0.1
    def Xform "Free" { uniform token[] xformOpOrder = ["!resetXformStack!"]
    }
}
"#).json;
    // From usd-core's GetLocalTransformation.
    let expected = Mat4::from_cols_array(&[
        1.687, 0.9848, -0.4292, 0.0, -0.6186, -0.2163, -2.9276, 0.0, 1.9839, -3.4695, -0.1629, 0.0,
        -3.93, 7.2303, 2.6128, 1.0,
    ]);
    let node = &json["nodes"][0];
    let matrix = Mat4::from_scale_rotation_translation(
        floats(&node["scale"], [1.0; 3]).into(),
        Quat::from_array(floats(&node["rotation"], [0.0, 0.0, 0.0, 1.0])),
        floats(&node["translation"], [0.0; 3]).into(),
    );
    assert!(matrix.abs_diff_eq(expected, 1e-3), "{matrix}");
    assert_eq!(node["extras"], json!({"mass": 0.1}));
    assert_eq!(count(&json["scenes"][0]["nodes"]), 2);
}

#[test]
fn shapes_face_outwards_in_centimetres_by_default() {
    for shape in ["Cube", "Sphere", "Cylinder", "Cone", "Capsule"] {
        let text = format!("\u{feff}#usda 1.0\r\ndef {shape} \"S\" {{}}");
        let glb = Glb::of("a.usd", text);
        let (points, normals) = (glb.attribute("POSITION"), glb.attribute("NORMAL"));
        let farthest = points.iter().copied().reduce(f32::max);
        assert_eq!(farthest, Some(0.01), "{shape}");
        for (point, normal) in points.chunks(3).zip(normals.chunks(3)) {
            let outwards = Vec3::from_slice(point).dot(Vec3::from_slice(normal));
            assert!(outwards > 0.0, "{shape}");
        }
    }
}

#[test]
fn left_handed_faces_holes_and_indexed_primvars() {
    let glb = glb(&format!(
        r#"def Mesh "M" {{
        {QUAD}
        uniform token orientation = "leftHanded"
        int[] holeIndices = [0]
        texCoord2f[] primvars:st = [(0, 0), (0.5, 0.25)] (interpolation = "faceVarying")
        int[] primvars:st:indices = [0, 0, 0, 1, 1, 1]
    }}"#
    ));
    assert_eq!(glb.attribute("NORMAL"), [0.0, 0.0, -1.0].repeat(3));
    assert_eq!(glb.attribute("TEXCOORD_0"), [0.5, 0.75].repeat(3));
}

#[test]
fn references_variants_and_instances_share_a_mesh() {
    let scratch = Scratch::with(
        "a.usda",
        format!(
            r#"{HEAD}
        def "A" (instanceable = true
            references = @parts/b.usda@</B>) {{}}
        def "B" (instanceable = true
            payload = @parts/b.usda@</B>) {{}}
        def "C" (instanceable = true
            references = @parts/b.usda@</B>) {{}}
        def Cube "Off" (active = false) {{}}
        class Cube "Class" {{}}
        def Cube "Hidden" {{
            token visibility = "invisible"
        }}"#
        ),
    );
    let error = scratch.error("a.usda");
    assert!(
        error.contains("parts/b.usda") && error.contains("not found"),
        "{error}"
    );
    scratch.write(
        "parts/b.usda",
        format!(
            r#"{HEAD}
        def "B" (variants = {{ string size = "big" }}
            prepend variantSets = "size") {{
            variantSet "size" = {{
                "big" {{ def "In" (references = @./c.usd@</C>) {{}} }}
                "small" {{ def Sphere "In" {{}} }}
            }}
        }}"#
        ),
    );
    scratch.write("parts/c.usd", format!("{HEAD}def Mesh \"C\" {{\n{QUAD}}}"));
    let converted = scratch.convert("a.usda", "").unwrap();
    assert_eq!(converted.dependencies.read.len(), 3);
    let json = Glb::first(&converted).json;
    assert_eq!(count(&json["nodes"]), 6);
    assert_eq!(json["nodes"][1]["mesh"], 0);
    assert_eq!(json["nodes"][5]["mesh"], 0);
}

#[test]
fn instancers_motion_cameras_and_lights() {
    let glb = glb(r#"def PointInstancer "I" {
        rel prototypes = </I/P>
        int[] protoIndices = [0, 0]
        point3f[] positions.timeSamples = { 24: [(0,0,0), (1,0,0)], 72: [(0,0,0), (5,0,0)] }
        def Cube "P" {}
    }
    def Camera "C" {}
    def SphereLight "L" {}"#);
    assert_eq!(count(&glb.json["nodes"]), 7);
    assert_eq!(count(&glb.json["meshes"]), 1);
    assert_eq!(glb.keys(0).0, [0.0, 2.0]);
    assert_eq!(glb.json["cameras"][0]["type"], "perspective");
    assert_eq!(glb.lights()[0]["type"], "point");
}

#[test]
fn pixars_files_keep_skin_motion_and_texture() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/models");
    for extension in ["usd", "usda", "usdc", "usdz"] {
        let glb = Scratch::new().glb(&format!("{folder}/buoy.{extension}"), "");
        let counts = ["meshes", "skins", "animations", "images"].map(|key| count(&glb.json[key]));
        assert_eq!(counts, [2, 1, 1, 1], "{extension}: {}", glb.warnings);
    }
}

#[test]
fn bad_files_name_their_cause() {
    let cut = format!("def Mesh \"M\" {{\n{QUAD}");
    let cycle = "def \"A\" (references = </B>) {}\ndef \"B\" (references = </A>) {}";
    for (body, cause) in [
        (cut.replace("2, 3]", "2, 9]") + "}", "out of range"),
        (cut, "cut short"),
        (cycle.into(), "cycle"),
        ("def \"A\" {\n".repeat(5000), "nested"),
    ] {
        refusal("a.usda", format!("{HEAD}{body}"), cause);
    }
}

#[test]
fn subsets_inherit_bindings_and_textures_keep_their_settings() {
    let scratch = Scratch::new();
    scratch.image("a.png", 9);
    scratch.write(
        "a.usda",
        format!(
            r#"{HEAD}def Xform "X" {{
        rel material:binding = </Paint>
        def Mesh "M" {{
            {QUAD}
            uniform bool doubleSided = 1
            texCoord2f[] primvars:st = [(0, 0)]
            texCoord2f[] primvars:detail = [(1, 1)]
            color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = "uniform")
            def GeomSubset "S" {{
                int[] indices = [1]
                rel material:binding = </Bare>
            }}
        }}
    }}
    def Material "Bare" {{}}
    def Material "Paint" {{
        token outputs:surface.connect = </Paint/S.outputs:surface>
        def Shader "S" {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </Paint/T.outputs:rgb>
            float inputs:opacity.connect = </Paint/T.outputs:a>
            float inputs:opacityThreshold = 0.25
        }}
        def Shader "T" {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @a.png@
            token inputs:wrapS = "mirror"
            float4 inputs:scale = (0.5, 1, 1, 1)
            float2 inputs:st.connect = </Paint/U.outputs:result>
        }}
        def Shader "U" {{
            uniform token info:id = "UsdTransform2d"
            float2 inputs:scale = (2, 3)
            float2 inputs:in.connect = </Paint/R.outputs:result>
        }}
        def Shader "R" {{
            uniform token info:id = "UsdPrimvarReader_float2"
            string inputs:varname = "detail"
        }}
    }}"#
        ),
    );
    let glb = scratch.glb("a.usda", "");
    let material = &glb.json["materials"][0];
    assert_eq!(material["alphaCutoff"], 0.25);
    assert_eq!(material["doubleSided"], true);
    let pbr = &material["pbrMetallicRoughness"];
    assert_eq!(pbr["baseColorFactor"][0], 0.5);
    assert_eq!(pbr["baseColorTexture"]["texCoord"], 1);
    let transform = &pbr["baseColorTexture"]["extensions"]["KHR_texture_transform"];
    assert_eq!(floats(&transform["offset"], [0.0; 2]), [0.0, -2.0]);
    assert_eq!(glb.json["samplers"][0]["wrapS"], 33648);
    let colors = &glb.json["meshes"][0]["primitives"][1]["attributes"]["COLOR_0"];
    assert_eq!(glb.floats(colors)[..3], [0.0, 1.0, 0.0]);
}

#[test]
fn sparse_blend_shapes_are_animated() {
    let glb = glb(&format!(
        r#"def SkelRoot "R" {{
        rel skel:skeleton = </R/S>
        def Mesh "M" {{
            {QUAD}
            uniform token[] skel:blendShapes = ["up"]
            rel skel:blendShapeTargets = </R/Up>
        }}
        def BlendShape "Up" {{
            uniform vector3f[] offsets = [(0, 0, 2)]
            uniform int[] pointIndices = [1]
        }}
        def Skeleton "S" {{
            rel skel:animationSource = </R/A>
        }}
        def SkelAnimation "A" {{
            uniform token[] blendShapes = ["other", "up"]
            float[] blendShapeWeights.timeSamples = {{ 0: [1, 0], 24: [1, 0.5] }}
        }}
    }}"#
    ));
    let accessor = glb.accessor(&glb.primitive()["targets"][0]["POSITION"]);
    assert_eq!(floats(&accessor["max"], [0.0; 3]), [0.0, 0.0, 2.0]);
    assert_eq!(glb.keys(0).1, [0.0, 0.5]);
}

#[test]
fn a_binary_table_with_an_absurd_size_is_an_error() {
    let mut bytes = include_bytes!("../../../fixtures/models/buoy.usdc").to_vec();
    let contents = u64::from_le_bytes(bytes[16..24].try_into().unwrap()) as usize;
    bytes[contents + 5] = 1;
    refusal("a.usdc", bytes, "damaged");
}
