//! USD normal maps and MaterialX surfaces.

use serde_json::{Value, json};

use crate::scratch::{Glb, Scratch};

const HEAD: &str = r#"#usda 1.0
(
metersPerUnit = 1
)
def Mesh "Sail" {
    point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]
    uniform token subdivisionScheme = "none"
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    texCoord2f[] primvars:st = [(0,0), (1,0), (0,1)] (interpolation = "vertex")
    rel material:binding = </M>
}
"#;
const FILE: &str = "asset inputs:file = @t.png@";
const TEXEL: [u8; 3] = [128, 204, 230];

/// The model whose material has these shaders, of which `S` feeds `output`.
fn convert(output: &str, shaders: &[(&str, &str, &str)]) -> Glb {
    let mut usd = format!(
        "{HEAD}def Material \"M\" {{\ntoken outputs:{output}.connect = </M/S.outputs:out>\n"
    );
    for (name, id, inputs) in shaders {
        usd +=
            &format!("def Shader \"{name}\" {{\nuniform token info:id = \"{id}\"\n{inputs}\n}}\n");
    }
    let scratch = Scratch::with("a.usda", usd + "}\n");
    image::RgbImage::from_pixel(1, 1, image::Rgb(TEXEL))
        .save(scratch.path("t.png"))
        .unwrap();
    image::RgbaImage::from_fn(2, 1, |x, _| [9, 9, 9, 255 * x as u8].into())
        .save(scratch.path("holes.png"))
        .unwrap();
    scratch.glb("a.usda", "")
}

fn texel(glb: &Glb, slot: &Value) -> [u8; 3] {
    let png = glb.image(slot);
    image::load_from_memory(png).unwrap().to_rgb8()[(0, 0)].0
}

#[test]
fn a_surface_that_says_it_is_opaque_gets_no_holes_from_its_texture() {
    for (opacity, wanted) in [
        ("float inputs:opacity = 1", Value::Null),
        ("", json!("MASK")),
    ] {
        let inputs = format!("color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>\n{opacity}");
        let shaders = [
            ("S", "UsdPreviewSurface", &*inputs),
            ("T", "UsdUVTexture", "asset inputs:file = @holes.png@"),
        ];
        let glb = convert("surface", &shaders);
        assert_eq!(glb.json["materials"][0]["alphaMode"], wanted);
    }
}

#[test]
fn a_clearcoats_roughness_is_a_number_from_0_to_1() {
    for (given, wanted) in [("0.5", 0.5), ("7", 1.0), ("nan", 0.0)] {
        let inputs =
            format!("float inputs:clearcoat = 1\nfloat inputs:clearcoatRoughness = {given}");
        let glb = convert("surface", &[("S", "UsdPreviewSurface", &inputs)]);
        let coat = &glb.json["materials"][0]["extensions"]["KHR_materials_clearcoat"];
        assert_eq!(coat["clearcoatRoughnessFactor"], wanted, "{given}");
    }
}

#[test]
fn a_normal_maps_scale_and_bias_are_applied() {
    for (scale, bias, wanted, strength) in [
        ("2, 2, 2", "-1, -1, -1", TEXEL, 1.),
        ("1, 1, 1", "0, 0, 0", TEXEL, 1.),
        ("2, -2, 2", "-1, 1, -1", [128, 51, 230], 1.),
        ("-1, 1, 2", "0.5, -0.5, -1", [127, 204, 230], 0.5),
        ("2, 2, 1", "-1, -1, 0", [128, 204, 243], 1.),
    ] {
        let texture =
            format!("{FILE}\nfloat4 inputs:scale = ({scale}, 1)\nfloat4 inputs:bias = ({bias}, 0)");
        let surface = "normal3f inputs:normal.connect = </M/T.outputs:rgb>";
        let shaders = [
            ("S", "UsdPreviewSurface", surface),
            ("T", "UsdUVTexture", &*texture),
        ];
        let glb = convert("surface", &shaders);
        let slot = &glb.json["materials"][0]["normalTexture"];
        assert_eq!(texel(&glb, slot), wanted, "{scale}");
        assert_eq!(slot["scale"].as_f64().unwrap_or(1.), strength);
        assert_eq!(glb.warnings, "");
    }
}

#[test]
fn materialx_constants_are_read_by_each_models_names() {
    for (model, metal, rough) in [
        ("standard_surface", "metalness", "specular_roughness"),
        ("open_pbr_surface", "base_metalness", "specular_roughness"),
        ("gltf_pbr", "metallic", "roughness"),
    ] {
        let id = format!("ND_{model}_surfaceshader");
        let inputs = format!(
            "color3f inputs:base_color = (1, 0.5, 0)\nfloat inputs:{metal} = 0.25\nfloat inputs:{rough} = 0.75"
        );
        let glb = convert("mtlx:surface", &[("S", &id, &inputs)]);
        let wanted = json!({"baseColorFactor": [1., 0.5, 0., 1.], "metallicFactor": 0.25, "roughnessFactor": 0.75});
        assert_eq!(glb.json["materials"][0]["pbrMetallicRoughness"], wanted);
        assert_eq!(glb.warnings, "");
    }
}

#[test]
fn materialx_images_are_followed_through_simple_nodes() {
    let surface = "color3f inputs:base_color.connect = </M/Tint.outputs:out>
        float inputs:specular_roughness.connect = </M/Blue.outputs:out>
        float inputs:metalness.connect = </M/Noise.outputs:out>
        float3 inputs:normal.connect = </M/Normal.outputs:out>";
    let from_image = "float3 inputs:in.connect = </M/T.outputs:out>";
    let image = format!("{FILE}\nfloat2 inputs:uvtiling = (2, 4)");
    let tint = "color3f inputs:in1.connect = </M/T.outputs:out>\nfloat inputs:in2 = 0.5";
    let blue = format!("{from_image}\nint inputs:index = 2");
    let normal = format!("{from_image}\nfloat inputs:scale = 0.25");
    let shaders = [
        ("S", "ND_standard_surface_surfaceshader", surface),
        ("T", "ND_tiledimage_color3", &image),
        ("Tint", "ND_multiply_color3FA", tint),
        ("Blue", "ND_extract_color3", &blue),
        ("Normal", "ND_normalmap_float", &normal),
        ("Noise", "ND_noise2d_float", ""),
    ];
    let glb = convert("mtlx:surface", &shaders);
    let material = &glb.json["materials"][0];
    let pbr = &material["pbrMetallicRoughness"];
    assert_eq!(pbr["baseColorFactor"], json!([0.5, 0.5, 0.5, 1.]));
    assert_eq!(texel(&glb, &pbr["baseColorTexture"]), TEXEL);
    assert_eq!(
        pbr["baseColorTexture"]["extensions"]["KHR_texture_transform"]["scale"],
        json!([2., 4.])
    );
    assert_eq!(texel(&glb, &pbr["metallicRoughnessTexture"])[1], TEXEL[2]);
    assert_eq!(texel(&glb, &material["normalTexture"]), TEXEL);
    assert_eq!(material["normalTexture"]["scale"], 0.25);
    glb.assert_warns("its metalness");
}
