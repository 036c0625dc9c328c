//! FBX materials and their textures.

use serde_json::json;

use super::{GREY, assert_near, convert, painted};
use crate::scratch::Glb;

#[test]
fn each_way_to_write_transparency_gives_its_opacity() {
    for (factor, color, opacity, alpha) in [
        ("1", "0,0,0", None, 1.0),
        ("1", "0.25,0.25,0.25", None, 0.75),
        ("0.5", "1,1,1", None, 0.5),
        ("1", "1,1,1", None, 1.0),
        ("1", "1,1,1", Some("0.25"), 0.25),
    ] {
        let mut props = vec![
            ("TransparencyFactor", factor),
            ("TransparentColor", color),
            ("DiffuseColor", "1,0,0"),
        ];
        props.extend(opacity.map(|opacity| ("Opacity", opacity)));
        let material = &convert(&painted(&props, &[]), GREY).json["materials"][0];
        let pbr = &material["pbrMetallicRoughness"];
        assert_near(&pbr["baseColorFactor"][3], alpha);
        assert_eq!(material["alphaMode"] == "BLEND", alpha < 1.0);
    }
}

#[test]
fn a_colour_map_is_not_darkened_and_blends_only_if_it_has_alpha() {
    let props = [
        ("DiffuseColor", "0,0,0"),
        ("DiffuseFactor", "0.8"),
        ("Opacity", "0"),
    ];
    let fbx = painted(&props, &["DiffuseColor", "TransparentColor"]);
    for alpha in [255, 100] {
        let glb = convert(&fbx, [9, 9, 9, alpha]);
        let material = &glb.json["materials"][0];
        let pbr = &material["pbrMetallicRoughness"];
        assert_eq!(pbr["baseColorFactor"], json!([1., 1., 1., 1.]));
        assert_eq!(material["alphaMode"] == "BLEND", alpha < 255);
        assert_eq!(glb.warnings, "");
    }
}

#[test]
fn a_bump_slot_keeps_normals_and_warns_of_heights() {
    let fbx = painted(&[], &["Bump"]);
    let Glb { json, warnings, .. } = convert(&fbx, [128, 128, 255, 255]);
    assert!(json["materials"][0]["normalTexture"].is_object() && warnings.is_empty());
    let Glb { json, warnings, .. } = convert(&fbx, GREY);
    assert!(json["materials"][0]["normalTexture"].is_null() && warnings.contains("bump map"));
    let specular = convert(&painted(&[], &["SpecularColor"]), GREY);
    specular.assert_warns("SpecularColor map");
}

#[test]
fn a_texture_keeps_its_uv_set_and_transform() {
    let placed = "\"t.png\"\nProperties70:  {\nP: \"UVSet\", \"KString\", \"\", \"\",\"detail\"\n\
        P: \"Scaling\", \"Vector\", \"\", \"A\",2,4,1\n";
    let fbx = painted(&[], &["DiffuseColor"]).replace("\"t.png\"\nProperties70:  {\n", placed);
    let json = convert(&fbx, GREY).json;
    let slot = &json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    assert_eq!(slot["texCoord"], 1);
    let transform = &slot["extensions"]["KHR_texture_transform"];
    assert_eq!(transform["scale"], json!([2., 4.]));
    assert_eq!(transform["offset"], json!([0., -3.]));
}

#[test]
fn a_physical_material_keeps_glossiness_metal_and_glass() {
    let props = [
        ("3dsMax|ClassIDa", "1030429932"),
        ("3dsMax|ClassIDb", "-559038463"),
        ("3dsMax|Parameters|roughness", "0.75"),
        ("3dsMax|Parameters|roughness_inv", "1"),
        ("3dsMax|Parameters|metalness", "0.5"),
        ("3dsMax|Parameters|transparency", "0.5"),
    ];
    let fbx = painted(&props, &[]).replace("\"phong\"", "\"unknown\"");
    let material = &convert(&fbx, GREY).json["materials"][0];
    assert_near(&material["pbrMetallicRoughness"]["roughnessFactor"], 0.25);
    assert_near(&material["pbrMetallicRoughness"]["metallicFactor"], 0.5);
    let glass = &material["extensions"]["KHR_materials_transmission"];
    assert_near(&glass["transmissionFactor"], 0.5);
}
