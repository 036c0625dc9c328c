//! An image loses detail only where standard materials alone use it, whatever its name suggests.
#![cfg(feature = "textures")]

use base64::Engine;
use serde_json::json;

use crate::crates::write_code;
use crate::images::{bumps, photo, png};
use crate::models::{material, with_one_texture};
use crate::scratch::Scratch;

const IN_CODE: &str = r#"StandardMaterial { base_color_texture: Some(a.load("coded.png")) };"#;

/// The images that a game with this code and these other files may lose detail of.
fn textures(code: &str, files: &[(&str, &str)]) -> String {
    let scratch = Scratch::with(files);
    write_code(&scratch, &format!("fn f(a: Res<AssetServer>) {{ {code} }}"));
    scratch.write("assets/wall.gltf", material("wall.png", "bumps.png"));
    scratch.write("assets/bumps.png", png(&bumps()));
    let names = ["coded", "named/rock_albedo", "wall"];
    for name in names {
        scratch.write(format!("assets/{name}.png"), png(&photo(72, 72)));
    }
    let is_texture = |name: &&str| {
        scratch.run(&format!("why {name}.png --json")).json()["image"]["usage"] != "exact"
    };
    Vec::from_iter(names.into_iter().filter(is_texture)).join(" ")
}

#[test]
fn what_the_code_does_outweighs_a_name_and_a_material() {
    let with = |more: &str| format!("{IN_CODE} {more}");
    for (code, expected) in [
        (with(""), "coded named/rock_albedo wall"),
        (
            with(r#"Terrain { heights: a.load("named/rock_albedo.png") };"#),
            "coded wall",
        ),
        (
            with(r#"a.load(format!("named/{name}.png"));"#),
            "coded wall",
        ),
        (
            IN_CODE.replace("StandardMaterial", "TerrainMaterial"),
            "named/rock_albedo wall",
        ),
        (
            IN_CODE.replace("a.load", "a.load_builder().with_settings(f).load"),
            "named/rock_albedo wall",
        ),
        (with("image.reinterpret_stacked_2d_as_array(4);"), "wall"),
        (
            with("images.get(&m.base_color_texture).get_color_at(0, 0);"),
            "",
        ),
        (
            with("#[derive(AsBindGroup)] struct Toon; Toon(m.base_color_texture.clone());"),
            "",
        ),
        (
            with("#[derive(AsBindGroup)] struct Water; m.base_color_texture = None;"),
            "coded named/rock_albedo wall",
        ),
        (with("ImagePlugin::default_nearest();"), ""),
        (
            with("GltfPlugin { default_sampler: ImageSamplerDescriptor::nearest() };"),
            "",
        ),
    ] {
        assert_eq!(textures(&code, &[]), expected, "{code}");
    }
}

#[test]
fn only_a_standard_material_file_makes_a_texture() {
    for (text, is_texture) in [
        (
            "type = 'StandardMaterial'\nbase_color_texture = 'coded.png'",
            true,
        ),
        (
            "type = 'TerrainMaterial'\nbase_color_texture = 'coded.png'",
            false,
        ),
        (
            "base_color_texture = '${name}.png'\ndepth_map = 'coded.png'",
            false,
        ),
        ("emissive_texture = 'coded.png'", false),
    ] {
        let found = textures("", &[("assets/moss.toml", text)]);
        assert_eq!(found.contains("coded"), is_texture, "{text}");
    }
}

#[test]
fn an_image_inside_a_model_stays_exact_for_what_would_keep_a_file_so() {
    let source = photo(72, 72);
    let uri = format!(
        "data:image/png;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(png(&source))
    );
    let plain = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let glowing = |strength: f32| {
        let extensions =
            json!({ "KHR_materials_emissive_strength": { "emissiveStrength": strength } });
        json!({ "emissiveTexture": { "index": 0 }, "emissiveFactor": [1, 1, 1], "extensions": extensions })
    };
    for (name, material, code, is_exact) in [
        ("rock", plain.clone(), "", false),
        ("GradientPalette.001", plain.clone(), "", true),
        (
            "rock",
            plain,
            "m.base_color_texture.get_color_at(0, 0);",
            true,
        ),
        ("lamp", glowing(1.0), "", false),
        ("lamp", glowing(50.0), "", true),
    ] {
        let model = with_one_texture(json!({ "uri": uri, "name": name }), material);
        let scratch = Scratch::with(&[("assets/a.gltf", &model)]);
        write_code(&scratch, &format!("fn f() {{ {code} }}"));
        scratch.ok("build --profile web");
        scratch.ok("extract game.rpak --decode -o got");
        let moved = scratch.listed("game.rpak").pop().unwrap();
        let got = scratch.image(format!("got/{moved}"));
        assert_eq!(got.into_rgba8() == source, is_exact, "{name} {code}");
    }
}
