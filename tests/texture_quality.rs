//! What a lossy texture looks like where one number for the whole image would hide a fault.
#![cfg(feature = "textures")]

use image::RgbaImage;
use serde_json::{Value, json};

use crate::built_in_profiles::build_and_decode;
use crate::crates::write_code;
use crate::images::{photo, png};
use crate::models::with_one_texture;
use crate::scratch::Scratch;

/// A project with a model whose `material` has the image `name` as its texture 0.
fn project(name: &str, file: Vec<u8>, material: Value) -> Scratch {
    let model = with_one_texture(json!({ "uri": name }), material);
    let scratch = Scratch::with(&[("assets/a.gltf", &model)]);
    scratch.write(format!("assets/{name}"), file);
    scratch
}

fn with_alpha(mode: &str, cutoff: f32) -> Value {
    json!({ "alphaMode": mode, "alphaCutoff": cutoff, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } })
}

fn shipped(scratch: &Scratch, profile: &str) -> RgbaImage {
    build_and_decode(scratch, profile);
    scratch.image("got/a.png").into_rgba8()
}

/// The texels of each level of `a.png` under `desktop`, which has to be in `format`.
fn levels(scratch: &Scratch, format: ktx2::Format) -> Vec<Vec<[u8; 4]>> {
    scratch.ok("build --profile desktop");
    let file = ktx2::Reader::new(scratch.packed("a.png")).unwrap();
    assert_eq!(file.header().format, Some(format));
    let decode = |block: &[u8]| {
        let (mut texels, mut pairs) = ([[0; 4]; 16], [[0; 2]; 16]);
        if format == ktx2::Format::BC5_UNORM_BLOCK {
            bcdec_rs::bc5(block, pairs.as_flattened_mut(), 8, false);
            return pairs.map(|[x, y]| [x, y, 0, 255]);
        }
        bcdec_rs::bc7(block, texels.as_flattened_mut(), 16);
        texels
    };
    Vec::from_iter(
        file.levels()
            .map(|it| it.data.chunks(16).flat_map(decode).collect()),
    )
}

#[test]
fn a_smooth_sky_gets_no_bands_and_no_tint() {
    let mut rng = fastrand::Rng::with_seed(1);
    let sky = RgbaImage::from_fn(160, 160, |x, y| {
        let light = y as f32 * 0.3 + x as f32 * 0.07;
        let [r, g, b] = [70.0, 110.0, 170.0].map(|it: f32| (it + light + rng.f32() * 1.3) as u8);
        [r, g, b, 255].into()
    });
    let scratch = project("a.png", png(&sky), with_alpha("OPAQUE", 0.5));
    for profile in ["desktop", "mobile", "web"] {
        let got = shipped(&scratch, profile);
        assert!(got != sky, "{profile}");
        let mut sums = [[0; 3]; 400];
        for (x, y, old) in sky.enumerate_pixels() {
            for channel in 0..3 {
                sums[(y / 8 * 20 + x / 8) as usize][channel] +=
                    i32::from(got[(x, y)][channel]) - i32::from(old[channel]);
            }
        }
        let worst = sums.as_flattened().iter().map(|it| it.abs()).max().unwrap();
        assert!(worst <= 2 * 64, "{profile}: {worst}");
    }
}

#[test]
fn the_floor_holds_for_the_texels_that_show() {
    let mut rng = fastrand::Rng::with_seed(2);
    let leaf = RgbaImage::from_fn(128, 128, |x, y| match x < 40 && y < 40 {
        true => [40 + rng.u8(..60), 90 + rng.u8(..60), 30 + rng.u8(..60), 255].into(),
        false => [0; 4].into(),
    });
    let got = shipped(
        &project("a.png", png(&leaf), with_alpha("MASK", 0.5)),
        "web",
    );
    let seen = leaf.pixels().zip(got.pixels()).filter(|it| it.0[3] > 0);
    let squares =
        seen.flat_map(|(old, new)| (0..3).map(|at| f64::from(old[at].abs_diff(new[at])).powi(2)));
    let decibels = 10.0 * (255.0 * 255.0 * 4800.0 / squares.sum::<f64>()).log10();
    assert!(decibels >= 37.5, "{decibels}");
}

#[test]
fn no_texel_of_a_steep_normal_map_leaves_the_unit_circle() {
    let mut rng = fastrand::Rng::with_seed(3);
    let steep = RgbaImage::from_fn(72, 72, |x, y| {
        let turn = (x + 2 * y) as f32 * 0.05 + rng.f32() * 0.15;
        [turn.cos(), turn.sin(), 0.02, 1.0]
            .map(|it| (it * 127.5 + 128.0) as u8)
            .into()
    });
    let scratch = project(
        "a.png",
        png(&steep),
        json!({ "normalTexture": { "index": 0 } }),
    );
    let why = scratch.run("why a.png --profile web --json").json();
    assert_eq!(why["image"]["usage"], "data", "its z cannot be rebuilt");
    for rule in ["quality = 37", "compress = 'bc'"] {
        scratch.set_config(format!("[[rpak.rule]]\nmatch = '*.png'\n{rule}"));
        let texels = levels(&scratch, ktx2::Format::BC5_UNORM_BLOCK).concat();
        let length =
            |it: &[u8; 4]| (f32::from(it[0]) / 127.5 - 1.0).hypot(f32::from(it[1]) / 127.5 - 1.0);
        let longest = texels.iter().map(length).fold(0.0, f32::max);
        assert!((0.97..0.995).contains(&longest), "{rule}: {longest}");
    }
}

#[test]
fn a_cutout_keeps_its_coverage_at_its_own_cutoff_and_stays_exact_if_that_is_unknown() {
    let mut fence = photo(128, 128);
    for (x, _, texel) in fence.enumerate_pixels_mut() {
        texel[3] = if x % 16 < 4 { 255 } else { 0 };
    }
    for cutoff in [0.1, 0.9] {
        let scratch = project("a.png", png(&fence), with_alpha("MASK", cutoff));
        assert_eq!(levels(&scratch, ktx2::Format::BC7_SRGB_BLOCK).len(), 1);
        scratch.set_config("[[rpak.rule]]\nmatch = '*.png'\nmipmaps = true");
        // The levels after these are a single block.
        for level in &levels(&scratch, ktx2::Format::BC7_SRGB_BLOCK)[..5] {
            let passing = level.iter().filter(|it| f32::from(it[3]) >= 255.0 * cutoff);
            let share = passing.count() as f32 / level.len() as f32;
            assert!(
                (0.2..0.32).contains(&share),
                "{share} of {} at {cutoff}",
                level.len()
            );
        }
    }
    let scratch = project("a.png", png(&fence), with_alpha("BLEND", 0.5));
    assert!(shipped(&scratch, "web") != fence);
    write_code(
        &scratch,
        "fn f() { material.alpha_mode = AlphaMode::Mask(0.5); }",
    );
    assert!(shipped(&scratch, "web") == fence);
}

#[test]
fn a_jpeg_grows_only_if_a_rule_asks() {
    let mut jpeg = Vec::new();
    let picture = image::DynamicImage::from(photo(128, 128)).into_rgb8();
    image::codecs::jpeg::JpegEncoder::new(&mut jpeg)
        .encode_image(&picture)
        .unwrap();
    let scratch = project("a.jpg", jpeg.clone(), with_alpha("OPAQUE", 0.5));
    let packed = |profile: &str| {
        scratch.ok(&format!("build --profile {profile}"));
        scratch.packed("a.jpg")
    };
    assert!(packed("desktop") == jpeg && packed("mobile") == jpeg);
    assert!(packed("web").len() <= jpeg.len());
    scratch.set_config("[[rpak.rule]]\nmatch = '*.jpg'\nexact = false");
    assert!(ktx2::Reader::new(packed("desktop")).is_ok());
}

#[test]
fn no_solid_texel_of_a_cutout_becomes_a_hole() {
    let scratch = project("a.png", png(&photo(128, 128)), with_alpha("MASK", 1.0));
    for profile in ["desktop", "mobile", "web"] {
        let got = shipped(&scratch, profile);
        assert!(got.pixels().all(|it| it[3] == 255), "{profile}");
    }
}

#[test]
fn code_that_may_reach_a_models_texture_keeps_it_exact() {
    let mut glass = photo(128, 128);
    glass.pixels_mut().for_each(|it| it[3] = 200);
    let scratch = project("a.png", png(&glass), with_alpha("BLEND", 0.5));
    for (code, is_exact) in [
        ("fn f(all: Res<Assets<Image>>) { all.len(); }", false),
        (
            r#"fn f(a: AssetServer) { a.load(format!("{n}.png")); sky.reinterpret_size(it); }"#,
            false,
        ),
        (
            "fn f(all: ResMut<Assets<Image>>) { for it in all.iter_mut() { it.data; } }",
            true,
        ),
        (
            "fn f() { M { alpha_mode: Mask(0.5), ..materials.get(it).clone() }; }",
            true,
        ),
        (
            "fn f() { ExtendedMaterial { base: materials.get(it).clone() }; }",
            true,
        ),
        (
            r#"fn f(a: AssetServer) { a.load(format!("{n}.png")); it.get_color_at(0, 0); }"#,
            true,
        ),
    ] {
        write_code(&scratch, code);
        assert_eq!(shipped(&scratch, "web") == glass, is_exact, "{code}");
    }
}
