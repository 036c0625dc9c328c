//! The profiles `desktop`, `mobile` and `web`. The tests in `engine-glue/game` load their packs in Bevy.
#![cfg(feature = "textures")]

use image::{ImageFormat, RgbaImage};
use serde_json::json;

use crate::crates::{write_code, write_game};
use crate::images::{bumps, photo, png};
use crate::media::tiny;
use crate::models::{gltf_of, material};
use crate::programs::{assert_khronos_valid, browse, has_cargo};
use crate::scratch::{Scratch, fixture_bytes};

const PROFILES: [&str; 3] = ["desktop", "mobile", "web"];

fn project() -> Scratch {
    let scratch = Scratch::with(&[("assets/wall.gltf", &material("wall.png", "bumps.png"))]);
    scratch.write("assets/wall.png", png(&photo(72, 72)));
    scratch.write("assets/bumps.png", png(&bumps()));
    let mut sprite = photo(81, 25);
    sprite[(0, 0)].0[3] = 0;
    scratch.write("assets/hero.png", png(&sprite));
    scratch
}

/// The PSNR of what a game gets of an image, which must have kept its size.
fn decibels(scratch: &Scratch, path: &str) -> f64 {
    let [old, new] = ["assets", "got"].map(|folder| {
        let bytes = scratch.read(&format!("{folder}/{path}"));
        image::load_from_memory_with_format(&bytes, ImageFormat::Png)
            .unwrap()
            .into_rgba8()
    });
    assert_eq!(old.dimensions(), new.dimensions());
    let squares = old
        .iter()
        .zip(&*new)
        .map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    10.0 * (255.0 * 255.0 * 0.75 * old.len() as f64 / squares.sum::<f64>()).log10()
}

pub fn build_and_decode(scratch: &Scratch, profile: &str) {
    scratch.ok(&format!("build --profile {profile} --deny-warnings"));
    scratch.ok("extract game.rpak --decode -o got");
}

#[test]
fn textures_meet_the_floor_of_each_profile_and_a_sprite_stays_exact() {
    let scratch = project();
    for (profile, floor) in PROFILES.into_iter().zip([40.0, 40.0, 37.0]) {
        build_and_decode(&scratch, profile);
        for path in ["wall.png", "bumps.png"] {
            let quality = decibels(&scratch, path);
            assert!(
                (floor..55.0).contains(&quality),
                "{path} has {quality} dB under {profile}"
            );
            let packed = scratch.packed(path);
            match ktx2::Reader::new(&packed) {
                Ok(ktx2) => assert_eq!((ktx2.header().level_count, profile != "web"), (7, true)),
                Err(_) => assert!(2 * packed.len() < scratch.read(&format!("assets/{path}")).len()),
            }
        }
        assert_eq!(decibels(&scratch, "hero.png"), f64::INFINITY);
        assert_eq!(
            scratch.json(&format!("build --profile {profile}"))["converted"],
            0
        );
    }
    scratch.refuses("build --profile web --format 2", &["version 2", "client"]);
}

#[test]
fn a_rule_overrides_what_is_decided() {
    let scratch = project();
    let rules = "[[rpak.rule]]\nmatch = 'wall.png'\nexact = true\n\
        [[rpak.rule]]\nmatch = 'bumps.png'\nquality = 44\n\
        [[rpak.rule]]\nmatch = 'hero.png'\nprofile = 'web'\nexact = false";
    scratch.set_config(rules);
    build_and_decode(&scratch, "web");
    assert_eq!(decibels(&scratch, "wall.png"), f64::INFINITY);
    assert!((43.0..50.0).contains(&decibels(&scratch, "bumps.png")));
    assert!(decibels(&scratch, "hero.png").is_finite());

    scratch.set_config("[[rpak.rule]]\nmatch = '*'\nquality = 90");
    scratch.refuses("build", &["line 3", "decibels"]);
}

#[test]
fn a_table_adds_to_a_built_in_profile_unless_it_inherits_from_another() {
    let scratch = project();
    scratch.set_config(
        "[rpak.profile.web]\ninherits = 'client'\n[rpak.profile.demo]\ninherits = 'desktop'\n\
        [rpak.profile.desktop]\nexclude = ['hero.png']",
    );
    let packed = |profile: &str| {
        scratch.ok(&format!("build --profile {profile}"));
        scratch.packed("wall.png")
    };
    assert!(packed("web") == scratch.read("assets/wall.png"));
    assert!(ktx2::Reader::new(packed("demo")).is_ok());
    assert!(!scratch.is_packed("hero.png"));
}

#[test]
fn why_says_what_each_image_is_taken_for() {
    let code = r#"fn f(a: Res<AssetServer>) {
        a.load("shown.png"); a.load("wall.png"); a.load("coded_roughness.png");
        StandardMaterial { base_color_texture: Some(
            a.load("brick.png")), other: a.load("beside.png") };
    }"#;
    let unfiltered = r#"(asset: Load(loader: "bevy_image::ImageLoader", settings: (format: FromExtension,
        sampler: Descriptor((mag_filter: Nearest)))))"#;
    let scratch = project();
    write_code(&scratch, code);
    let tiles = r#"<tileset><image source="tiles_albedo.png"/></tileset>"#;
    let files = [
        ("crisp_albedo.png.meta", unfiltered),
        ("tiles.tsx", tiles),
        ("kit.gltf", &material("kit_atlas.png", "bumps.png")),
        ("swatches.gltf", &material("swatches.png", "bumps.png")),
        ("moss.toml", "base_color_texture = '${name}.png'"),
    ];
    scratch.write_all("assets", &files);
    let swatches = RgbaImage::from_fn(99, 99, |x, y| [x / 33, y, 9, 255].map(|it| it as u8).into());
    let (plain, stack) = (photo(72, 72), photo(72, 6 * 72));
    let cases = [
        ("bumps.png", &bumps(), "normal", "uses it in a material"),
        ("found.png", &bumps(), "normal", "unit vectors"),
        (
            "brick.png",
            &plain,
            "color",
            "src/main.rs uses it for a surface",
        ),
        ("moss.png", &plain, "color", "moss.toml"),
        (
            "coded_roughness.png",
            &plain,
            "exact",
            "src/main.rs loads it",
        ),
        ("coded.png", &plain, "color", "other maps"),
        ("rock_ORM_2k.png", &plain, "data", "its name"),
        ("wall.png", &plain, "exact", "src/main.rs loads it"),
        ("beside.png", &plain, "exact", "src/main.rs loads it"),
        ("stray.png", &plain, "exact", "no model or material"),
        ("button_normal.png", &plain, "exact", "its pixels are not"),
        ("ui/panel_albedo.png", &plain, "exact", "folder named ui"),
        ("tiles_albedo.png", &plain, "exact", "tiles.tsx names it"),
        ("crisp_albedo.png", &plain, "exact", "filtering off"),
        ("kit_atlas.png", &plain, "exact", "the word \"atlas\""),
        ("sky_albedo.png", &stack, "exact", "stack of layers"),
        ("swatches.png", &swatches, "exact", "flat areas"),
    ];
    for (path, image, ..) in &cases {
        scratch.write(format!("assets/{path}"), png(image));
    }
    scratch.write("assets/shown.png", png(&plain));
    let decided = |path: &str| scratch.run(&format!("why {path} --json")).json()["image"].take();
    for (path, _, usage, cause) in cases {
        let image = decided(path);
        let is_right = image["usage"] == usage && image["cause"].as_str().unwrap().contains(cause);
        assert!(is_right, "{path}: {image}");
    }

    scratch.write("src/main.rs", format!("mod ground; {code}"));
    scratch.write(
        "src/ground.rs",
        "fn height(map: &Image) { map.get_color_at(0, 0); }",
    );
    assert_eq!(
        ["brick.png", "moss.png"].map(|it| decided(it)["usage"].take()),
        ["exact", "color"]
    );
    let said = scratch.ok("why brick.png").printed();
    assert!(
        said.contains("keeps its exact pixels, because src/main.rs names it, and src/ground.rs")
    );
}

#[test]
fn a_game_without_ktx2_gets_no_blocks() {
    if !has_cargo() {
        return;
    }
    let scratch = project();
    let bevy = "bevy = { path = 'bevy', default-features = false, features = ['2d'] }";
    write_game(&scratch, bevy);
    build_and_decode(&scratch, "desktop");
    assert_eq!(decibels(&scratch, "wall.png"), f64::INFINITY);
}

#[test]
fn under_a_compress_rule_only_what_models_alone_use_is_rescaled_and_names_tell_data_from_colour() {
    let scratch = Scratch::with(&[
        (
            "project.toml",
            "[[rpak.rule]]\nmatch = '*.png'\ncompress = 'bc'",
        ),
        ("m.gltf", &material("own.png", "both.png")),
        ("sheet.json", r#"{"image": "both.png"}"#),
    ]);
    for path in ["own.png", "both.png"] {
        scratch.write(path, png(&photo(30, 10)));
    }
    scratch.write("rock_normal.png", png(&bumps()));
    scratch.write("button_normal.png", png(&photo(8, 8)));
    scratch.ok("build").says(&["both.png", "30×10"]);
    let header = |path: &str| ktx2::Reader::new(scratch.packed(path)).unwrap().header();
    assert!(scratch.packed("both.png") == scratch.read("both.png"));
    assert_eq!(header("own.png").pixel_width, 32);
    assert_eq!(
        header("rock_normal.png").format,
        Some(ktx2::Format::BC7_UNORM_BLOCK)
    );
    assert_eq!(
        header("button_normal.png").format,
        Some(ktx2::Format::BC7_SRGB_BLOCK)
    );

    scratch.ok("extract game.rpak --decode -o got");
    assert!(scratch.read("got/own.png").starts_with(b"\x89PNG"));
    assert!(!scratch.text("got/own.png.meta").contains("Ktx2"));
}

fn positions(file: &std::path::Path) -> Vec<[f32; 3]> {
    let gltf = gltf::Gltf::open(file).unwrap();
    let data = gltf
        .blob
        .clone()
        .unwrap_or_else(|| std::fs::read(file.with_extension("bin")).unwrap());
    let primitives = gltf.meshes().flat_map(|mesh| mesh.primitives());
    let read =
        |it: gltf::Primitive| Vec::from_iter(it.reader(|_| Some(&data)).read_positions().unwrap());
    primitives.flat_map(read).collect()
}

#[test]
fn a_model_comes_back_exact_unless_a_rule_asks_for_rounding() {
    const SIDE: u16 = 40;
    const COUNT: usize = (SIDE * SIDE) as usize;
    let mut floats = Vec::new();
    for at in 0..SIDE * SIDE {
        let [x, z] = [at % SIDE, at / SIDE].map(|it| f32::from(it) / 39.0);
        floats.extend([x, x * z / 128.0, z, x.sin(), x.cos(), 0.0, x, z]);
    }
    let corners = (0..SIDE * (SIDE - 1) - 1)
        .flat_map(|at| [at, at + SIDE, at + 1, at + SIDE + 1, at + 1, at + SIDE]);
    let mut buffer = Vec::from_iter(floats.into_iter().flat_map(f32::to_le_bytes));
    buffer.extend(corners.flat_map(u16::to_le_bytes));
    let indices_len = buffer.len() - 32 * COUNT;
    let model = serde_json::json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [500, 5, 500]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}]}],
        "buffers": [{"uri": "land.bin", "byteLength": buffer.len()}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 32 * COUNT, "byteStride": 32},
            {"buffer": 0, "byteOffset": 32 * COUNT, "byteLength": indices_len},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": COUNT, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1.0 / 128.0, 1]},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": COUNT, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 24, "componentType": 5126, "count": COUNT, "type": "VEC2"},
            {"bufferView": 1, "componentType": 5123, "count": indices_len / 2, "type": "SCALAR"},
        ],
    });
    let scratch = Scratch::with(&[("assets/land.gltf", model.to_string().as_str())]);
    scratch.write("assets/land.bin", &buffer);
    let rounding = "[[rpak.rule]]\nmatch = 'land.gltf'\nround_geometry = true";
    for (rules, is_exact) in [("", true), (rounding, false)] {
        scratch.set_config(rules);
        build_and_decode(&scratch, "web");
        let packed = scratch.packed("land.bin");
        assert!(packed.starts_with(b"\x89rpak"));
        assert_eq!(scratch.read("got/land.bin") == buffer, is_exact);
    }
}

#[test]
fn models_share_their_images_and_come_back_valid_and_within_their_error() {
    let scratch = Scratch::new();
    for (name, copy) in [
        ("buoy.glb", "a.glb"),
        ("buoy.glb", "deep/b.glb"),
        ("buoy.gltf", "buoy.gltf"),
        ("buoy.bin", "buoy.bin"),
        ("paint.png", "paint.png"),
    ] {
        scratch.copy_fixture(&format!("models/{name}"), &format!("assets/{copy}"));
    }
    scratch.set_config("[[rpak.rule]]\nmatch = '**'\nround_geometry = true");
    build_and_decode(&scratch, "web");
    let mut shared = scratch.listed("game.rpak");
    shared.retain(|it| it.starts_with("shared-textures/"));
    assert_eq!(shared.len(), 1, "{shared:?}");
    let uri = gltf_of(&scratch.read("got/deep/b.glb"))["images"][0]["uri"].take();
    assert_eq!(uri, format!("../{}", shared[0]));
    assert_khronos_valid(&scratch.path("got/a.glb"));
    for (model, coded) in [("a.glb", "a.glb"), ("buoy.gltf", "buoy.bin")] {
        let [old, new] = ["assets", "got"].map(|it| positions(&scratch.path(it).join(model)));
        let mut pairs = old.as_flattened().iter().zip(new.as_flattened());
        assert!(old.len() == new.len() && pairs.all(|(a, b)| (a - b).abs() <= 0.0005));
        assert!(scratch.packed(coded).starts_with(b"\x89rpak"));
    }

    scratch.write("assets/skin.json", r#"{"image": "a.glb#Texture0"}"#);
    build_and_decode(&scratch, "web");
    assert!(gltf_of(&scratch.read("got/a.glb"))["images"][0]["bufferView"].is_number());
}

#[test]
fn lossless_sounds_become_vorbis_and_other_sounds_and_fonts_change_only_by_a_rule() {
    let scratch = Scratch::with(&[("assets/theme.ogg", ""), ("assets/text.ttf", "")]);
    let wav = fixture_bytes("../engine-glue/harbour/assets/audio/bells/low.wav");
    scratch.write("assets/bell.wav", &wav);
    build_and_decode(&scratch, "desktop");
    assert!(2 * scratch.packed("bell.wav").len() < wav.len());
    let got = scratch.read("got/bell.wav");
    assert!(got.len() == wav.len() && got[..44] == wav[..44] && got != wav);
    for name in ["theme.ogg", "text.ttf"] {
        assert!(scratch.read(&format!("got/{name}")) == tiny(name).unwrap());
    }

    let size = |scripts: &str| {
        scratch.set_config(format!(
            "[[rpak.rule]]\nmatch = '*.ttf'\nscripts = [{scripts}]"
        ));
        scratch.ok("build");
        scratch.packed("text.ttf").len()
    };
    assert!(size("'Greek'") + 500 < size("'Greek', 'Latin'"));
    scratch.set_config("[[rpak.rule]]\nmatch = '*'\nscripts = ['Latn', 'English']");
    scratch.refuses("build", &["line 3", "\"English\""]);
}

#[test]
fn the_report_shows_sources_quality_and_the_worst_images() {
    let scratch = project();
    scratch.ok("build --profile web");
    scratch.ok("report game.rpak -o report.html");
    scratch.refuses("report game.rpak -o assets/wall.png", &["replace"]);
    let Some(seen) = browse("quality", &scratch) else {
        return;
    };
    assert_eq!([&seen["hero.png"], &seen["wall.gltf"]], ["exact", ""]);
    let shown = seen["wall.png"].as_str().unwrap();
    let quality: f64 = shown.trim_end_matches(" dB").parse().unwrap();
    scratch.ok("extract game.rpak --decode -o got");
    assert!(
        (quality - decibels(&scratch, "wall.png")).abs() < 0.06,
        "{seen}"
    );
    assert_eq!(seen["widths"], json!([72, 72, 72, 72]));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn an_older_cpu_writes_the_same_bytes() {
    if !crate::programs::installed("qemu-x86_64") {
        return;
    }
    let scratch = project();
    scratch.write("assets/bell.wav", tiny("bell.wav").unwrap());
    scratch.copy_fixture("models/buoy.glb", "assets/buoy.glb");
    scratch.ok("build --profile web");
    let rpak = crate::run::RPAK;
    scratch.tool(&format!(
        "qemu-x86_64 -cpu Nehalem {rpak} build --profile web --no-cache -o old.rpak"
    ));
    assert!(scratch.read("game.rpak") == scratch.read("old.rpak"));
}
