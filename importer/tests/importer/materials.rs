//! Materials and their images arrive in a form that Bevy shows rightly.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use image::codecs::jpeg::JpegEncoder;
use image::{ColorType, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, RgbaImage};
use serde_json::{Value, json};

use crate::scratch::{Glb, Scratch, painted, saved};

const ORANGE: [u8; 4] = [200, 100, 50, 255];
const GLOSS: &str = "KHR_materials_pbrSpecularGlossiness";
const BASE: &str = "/pbrMetallicRoughness/baseColorTexture";
const UVS: [f32; 6] = [0., 0., 1., 0., 0., 1.];

fn row(texels: &[[u8; 4]], format: ImageFormat) -> Vec<u8> {
    let image = RgbaImage::from_raw(texels.len() as u32, 1, texels.concat());
    saved(image.unwrap(), format)
}

fn deep_orange() -> Vec<u8> {
    let texel = Rgb([200_u16, 100, 50].map(|it| it * 257));
    saved(ImageBuffer::from_pixel(4, 4, texel), ImageFormat::Png)
}

fn deep_grey() -> Vec<u8> {
    let texel = Luma([0x4040_u16]);
    saved(ImageBuffer::from_pixel(4, 4, texel), ImageFormat::Png)
}

/// One grey texel, with alpha if it has two `samples`. A `format` of 3 means floats.
fn grey_tiff(samples: u16, format: u16, data: &[u8]) -> Vec<u8> {
    let length = data.len() as u16;
    let mut tags = vec![
        (256, 1),
        (257, 1),
        (258, 8 * length / samples),
        (259, 1),
        (262, 1),
        (273, 8),
        (277, samples),
        (278, 1),
        (279, length),
    ];
    tags.extend((samples == 2).then_some((338, 2)));
    tags.push((339, format));
    let mut words = vec![tags.len() as u16];
    for (tag, value) in tags {
        words.extend([tag, 3, 1, 0, value, 0]);
    }
    words.extend([0, 0]);
    let mut file = [b"II*\0", &[8 + length as u8, 0, 0, 0], data].concat();
    file.extend(words.into_iter().flat_map(u16::to_le_bytes));
    file
}

/// Every sample is 128, so each colour is half of a half.
fn cmyk_jpeg() -> Vec<u8> {
    let segment =
        |marker: u8, body: &[u8]| [&[0xFF, marker, 0, body.len() as u8 + 2], body].concat();
    let one_code = |class: u8| segment(0xC4, &[&[class, 1][..], &[0; 16]].concat());
    [
        vec![0xFF, 0xD8],
        segment(0xEE, b"Adobe\0\x64\0\0\0\0\0"),
        segment(0xDB, &[&[0][..], &[1; 64]].concat()),
        segment(
            0xC0,
            &[8, 0, 8, 0, 8, 4, 1, 17, 0, 2, 17, 0, 3, 17, 0, 4, 17, 0],
        ),
        one_code(0),
        one_code(16),
        segment(0xDA, &[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]),
        vec![0, 0xFF, 0xD9],
    ]
    .concat()
}

fn uri(bytes: &[u8]) -> String {
    let text = BASE64.encode(bytes);
    format!("data:application/octet-stream;base64,{text}")
}

/// A triangle with `material`, and a texture for each of `images`.
fn document(material: Value, images: &[&[u8]]) -> Value {
    let floats = [&[0., 0., 0., 1., 0., 0., 0., 1., 0.][..], &UVS].concat();
    let bytes = Vec::from_iter(floats.into_iter().flat_map(f32::to_le_bytes));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [material],
        "textures": Value::from_iter((0..images.len()).map(|at| json!({"source": at}))),
        "images": Value::from_iter(images.iter().map(|bytes| json!({"uri": uri(bytes)}))),
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 24}],
        "buffers": [{"uri": uri(&bytes), "byteLength": 60}],
    })
}

fn colored(image: &[u8]) -> Value {
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    document(material, &[image])
}

fn convert(json: &Value) -> Glb {
    Glb::of("a.gltf", json.to_string())
}

fn import(json: &Value) -> rpak_importer::Imported {
    Scratch::with("a.gltf", json.to_string()).import("a.gltf", "")
}

fn obj(maps: &str, image: &[u8]) -> Glb {
    let glb = painted(maps, &[("t.png", image)]);
    assert_eq!(glb.warnings, "");
    glb
}

fn file<'a>(glb: &'a Glb, slot: &str) -> &'a [u8] {
    glb.image(glb.json["materials"][0].pointer(slot).unwrap())
}

/// The texels of a slot's image, which must be a PNG of eight bits.
fn texels(glb: &Glb, slot: &str) -> Vec<[u8; 4]> {
    let image = image::load_from_memory_with_format(file(glb, slot), ImageFormat::Png).unwrap();
    assert!(matches!(image.color(), ColorType::Rgb8 | ColorType::Rgba8));
    image.into_rgba8().pixels().map(|texel| texel.0).collect()
}

#[test]
fn a_colour_map_that_bevy_would_misread_becomes_a_png_of_eight_bits() {
    for (image, texel) in [
        (deep_orange(), ORANGE),
        (deep_grey(), [64, 64, 64, 255]),
        (cmyk_jpeg(), [64, 64, 64, 255]),
        (row(&[ORANGE], ImageFormat::WebP), ORANGE),
        (grey_tiff(2, 1, &[128, 64]), [128, 128, 128, 64]),
        (
            grey_tiff(1, 3, &0.5_f32.to_le_bytes()),
            [128, 128, 128, 255],
        ),
    ] {
        assert_eq!(texels(&obj("map_Kd t.png", &image), BASE)[0], texel);
        assert_eq!(texels(&convert(&colored(&image)), BASE)[0], texel);
        assert!(!import(&colored(&image)).ships_source);
    }
}

#[test]
fn a_deep_file_beside_a_gltf_is_replaced_by_a_copy() {
    let (scratch, mut json) = (Scratch::new(), colored(&[]));
    json["images"][0]["uri"] = "t.png".into();
    scratch.write("a.gltf", json.to_string());
    scratch.write("t.png", deep_orange());
    let outputs = scratch.import("a.gltf", "").outputs;
    let json: Value = serde_json::from_slice(&fs::read(&outputs[0].file).unwrap()).unwrap();
    assert_eq!(json["images"][0]["uri"], outputs[1].path.as_str());
    let copy = image::load_from_memory(&fs::read(&outputs[1].file).unwrap()).unwrap();
    assert_eq!(copy.as_bytes()[..3], ORANGE[..3]);
}

#[test]
fn a_data_map_keeps_16_bits_unless_it_is_grey() {
    let normal = deep_orange();
    assert_eq!(file(&obj("norm t.png", &normal), "/normalTexture"), normal);
    let json = document(json!({"normalTexture": {"index": 0}}), &[&normal]);
    assert!(import(&json).ships_source);
    let json = document(json!({"occlusionTexture": {"index": 0}}), &[&deep_grey()]);
    assert_eq!(
        texels(&convert(&json), "/occlusionTexture")[0],
        [64, 64, 64, 255]
    );
}

#[test]
fn a_photo_is_not_turned_as_its_uvs_were_laid_on_the_stored_pixels() {
    let mut photo = Vec::new();
    let mut encoder = JpegEncoder::new(&mut photo);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.into()).unwrap();
    encoder.encode_image(&RgbImage::new(16, 8)).unwrap();
    assert_eq!(file(&obj("map_Kd t.png", &photo), BASE), photo);
}

#[test]
fn a_webp_is_converted_unless_it_has_a_fallback() {
    let mut json = colored(&row(&[ORANGE], ImageFormat::WebP));
    json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    json["extensionsUsed"] = json!(["EXT_texture_webp"]);
    let mut optional = json.clone();
    json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    let glb = convert(&json);
    assert_eq!(texels(&glb, BASE), [ORANGE]);
    assert!(!glb.json.to_string().contains("webp"));

    let fallback = json!({"uri": uri(&row(&[ORANGE], ImageFormat::Png))});
    optional["images"].as_array_mut().unwrap().push(fallback);
    optional["textures"][0]["source"] = 1.into();
    assert!(import(&optional).ships_source);
}

/// The files show 16 by 16 texels: orange above, and blue below, half clear if they have alpha.
#[test]
fn avif_and_basis_textures_are_converted_inside_a_model_and_beside_it() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/images");
    for (name, extension, alpha) in [
        ("halves.avif", "EXT_texture_avif", 128),
        ("halves-10-bit.avif", "EXT_texture_avif", 255),
        ("halves-etc1s.ktx2", "KHR_texture_basisu", 128),
        ("halves-uastc.ktx2", "KHR_texture_basisu", 128),
    ] {
        let bytes = fs::read(format!("{folder}/{name}")).unwrap();
        let mut json = colored(&bytes);
        json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        json["extensionsUsed"] = json!([extension]);
        json["extensionsRequired"] = json!([extension]);
        let glb = convert(&json);
        assert!(!glb.json.to_string().contains(extension));
        let texels = texels(&glb, BASE);
        assert_eq!(texels.len(), 16 * 16);
        for (found, right) in [(texels[0], ORANGE), (texels[255], [30, 60, 220, alpha])] {
            let is_close = found.iter().zip(right).all(|(a, b)| a.abs_diff(b) <= 6);
            assert!(is_close, "{name} has {found:?} for {right:?}");
        }

        let scratch = Scratch::new();
        json["images"][0]["uri"] = name.into();
        scratch.write("a.gltf", json.to_string());
        scratch.write(name, &bytes);
        let outputs = scratch.import("a.gltf", "").outputs;
        assert_eq!(outputs[1].path.as_str(), format!("{name}.png"));
        let copy = image::load_from_memory(&fs::read(&outputs[1].file).unwrap());
        assert_eq!(copy.unwrap().into_rgba8().into_raw(), texels.concat());

        scratch.write(name, &bytes[..bytes.len() - 20]);
        let warnings = scratch.import("a.gltf", "").warnings;
        assert!(warnings[0].to_string().contains("damaged"), "{warnings:?}");
    }
}

fn glossy(source: Value, images: &[&[u8]]) -> Glb {
    let mut json = document(json!({"extensions": {GLOSS: source}}), images);
    json["extensionsUsed"] = json!([GLOSS]);
    json["extensionsRequired"] = json!([GLOSS]);
    let glb = convert(&json);
    assert!(!glb.json.to_string().contains(GLOSS));
    glb
}

#[test]
fn glossy_factors_become_paint_or_metal() {
    let source = json!({"diffuseTexture": {"index": 0}, "specularFactor": [0, 0, 0], "glossinessFactor": 0.25});
    let glb = glossy(source, &[&row(&[ORANGE], ImageFormat::Png)]);
    let pbr = &glb.json["materials"][0]["pbrMetallicRoughness"];
    assert_eq!(
        json!([pbr["metallicFactor"], pbr["roughnessFactor"]]),
        json!([0.0, 0.75])
    );
    assert_eq!(texels(&glb, BASE), [ORANGE]);

    let glb = glossy(
        json!({"diffuseFactor": [0, 0, 0, 0.5], "specularFactor": [1, 0.75, 0.25]}),
        &[],
    );
    let pbr = &glb.json["materials"][0]["pbrMetallicRoughness"];
    let near = |value: &Value, right: f64| (value.as_f64().unwrap() - right).abs() < 1e-3;
    assert!(near(&pbr["metallicFactor"], 1.0), "{pbr}");
    for (at, right) in [1.0, 0.75, 0.25, 0.5].into_iter().enumerate() {
        assert!(near(&pbr["baseColorFactor"][at], right), "{pbr}");
    }
}

#[test]
fn glossy_textures_are_converted_texel_by_texel() {
    let diffuse = row(&[[200, 100, 50, 99], [0, 0, 0, 255]], ImageFormat::Png);
    let gloss = row(&[[56, 56, 56, 55], [255, 200, 90, 255]], ImageFormat::Png);
    let source = json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}});
    let glb = glossy(source, &[&diffuse, &gloss]);
    assert_eq!(
        texels(&glb, BASE),
        [[200, 100, 50, 99], [255, 200, 90, 255]]
    );
    let surface = texels(&glb, "/pbrMetallicRoughness/metallicRoughnessTexture");
    assert_eq!(surface, [[255, 200, 0, 255], [255, 0, 255, 255]]);
}

fn transformed([base, occlusion, emissive]: [Value; 3]) -> Value {
    let slot = |transform| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": slot(base)},
        "occlusionTexture": slot(occlusion),
        "emissiveTexture": slot(emissive),
    });
    let mut json = document(material, &[&row(&[ORANGE], ImageFormat::Png)]);
    json["extensionsUsed"] = json!(["KHR_texture_transform"]);
    json
}

fn uvs(glb: &Glb, slot: &str) -> Vec<f32> {
    let set = &glb.json["materials"][0].pointer(slot).unwrap()["texCoord"];
    glb.attribute(&format!("TEXCOORD_{}", set.as_u64().unwrap_or(0)))
}

#[test]
fn transforms_that_differ_are_baked() {
    let turned =
        json!({"scale": [2, 3], "rotation": std::f64::consts::FRAC_PI_2, "offset": [1, 0]});
    let glb = convert(&transformed([turned, json!({}), json!({})]));
    let baked = Vec::from_iter(uvs(&glb, BASE).into_iter().map(f32::round));
    assert_eq!(baked, [1., 0., 1., -2., 4., 0.]);
    assert_eq!(uvs(&glb, "/occlusionTexture"), UVS);
    assert!(!glb.json.to_string().contains("KHR_texture_transform"));

    let glb = obj(
        "map_Kd -s 2 4 t.png\nmap_Ke t.png",
        &row(&[ORANGE], ImageFormat::Png),
    );
    assert_eq!(uvs(&glb, BASE)[..2], [0., 0.]);
    assert_eq!(uvs(&glb, "/emissiveTexture")[..2], [0., 0.75]);
    assert!(!glb.json.to_string().contains("KHR_texture_transform"));
}

#[test]
fn equal_transforms_stay_and_too_many_are_a_warning() {
    for (scales, warnings) in [([2, 2, 2], 0), ([2, 3, 4], 1)] {
        let json = transformed(scales.map(|scale| json!({"scale": [scale, scale]})));
        let imported = import(&json);
        assert!(imported.ships_source);
        assert_eq!(imported.warnings.len(), warnings);
    }
}

#[test]
fn the_transforms_of_a_converted_model_are_baked_into_its_flipped_uvs() {
    let scratch = Scratch::new();
    scratch.textured("a", "-s 2 4 t.png\nmap_Ke t.png");
    scratch.image("t.png", 255);
    let glb = scratch.glb("a.obj", r#""flip_uvs": true"#);
    assert_eq!(uvs(&glb, "/emissiveTexture")[..2], [0., 0.25]);
    // In glTF's terms the transform is 4v - 3.
    assert_eq!(uvs(&glb, BASE)[..2], [0., -2.]);
}

#[test]
fn a_texture_of_holes_and_solid_texels_makes_a_cutout_unless_a_setting_says_otherwise() {
    let scratch = Scratch::new();
    scratch.textured("bush", "leaves.png");
    for (alphas, settings, wanted) in [
        ([0, 255], "", Some("MASK")),
        ([255, 255], "", None),
        // Neither is a picture of holes: one is an unused channel, and the other may be gloss.
        ([0, 0], "", None),
        ([90, 160], "", None),
        ([0, 255], r#""alpha_mode": "opaque""#, Some("OPAQUE")),
        ([90, 160], r#""alpha_mode": "blend""#, Some("BLEND")),
    ] {
        let image = image::RgbaImage::from_fn(2, 1, |x, _| [0, 200, 0, alphas[x as usize]].into());
        image.save(scratch.path("leaves.png")).unwrap();
        let material = &scratch.glb("bush.obj", settings).json["materials"][0];
        let mode = material["alphaMode"].as_str();
        assert_eq!(mode, wanted, "{alphas:?} {settings}");
        assert_eq!(material.get("alphaCutoff").is_some(), mode == Some("MASK"));
    }
}
