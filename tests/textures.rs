//! Cooked textures. The tests in `engine-glue/game` load them in Bevy.
#![cfg(feature = "textures")]

use image::RgbaImage;
use ktx2::Format;
use serde_json::json;

use crate::images::png;
use crate::models::gltf_of;
use crate::programs::installed;
use crate::scratch::{Scratch, fixture_bytes};

fn waves(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        [x * 2, y * 2, 200 - x, 255 - y].map(|it| it as u8).into()
    })
}

fn project() -> Scratch {
    let slot = |index: u8| json!({ "index": index });
    let gltf = json!({
        "asset": { "version": "2.0" },
        "images": (["color", "normal", "shade", "metal"].map(|name| json!({ "uri": format!("{name}.png") }))),
        "textures": ([0, 1, 2, 3].map(|source| json!({ "source": source }))),
        "materials": [
            { "pbrMetallicRoughness": { "baseColorTexture": slot(0), "metallicRoughnessTexture": slot(3) } },
            { "normalTexture": slot(1), "occlusionTexture": slot(2) },
            { "occlusionTexture": slot(3) },
        ],
    });
    let rules = "[rpak.profile.phone]\n[[rpak.rule]]\nmatch = '*'\nprofile = 'client'\ncompress = 'bc'\n\
        [[rpak.rule]]\nmatch = '*'\nprofile = 'phone'\ncompress = 'astc'\nmax_size = 16";
    let scratch = Scratch::with(&[("project.toml", rules), ("m.gltf", &gltf.to_string())]);
    for name in ["color", "normal", "shade", "metal"] {
        scratch.write(format!("{name}.png"), png(&waves(64, 32)));
    }
    scratch
}

fn shape(ktx2: &[u8]) -> (Format, [u32; 3]) {
    let header = ktx2::Reader::new(ktx2).unwrap().header();
    (
        header.format.unwrap(),
        [header.pixel_width, header.pixel_height, header.level_count],
    )
}

#[test]
fn an_uncompressed_ktx2_has_two_rows_so_that_bevy_loads_it_as_2d() {
    let rules = "[[rpak.rule]]\nmatch = '*.png'\nmipmaps = true\nmax_size = 16";
    let scratch = Scratch::with(&[("project.toml", rules)]);
    let ramp = waves(16, 1);
    scratch.write("ramp.png", png(&ramp));
    scratch.write("shrunk.png", png(&waves(64, 4)));
    scratch.ok("build");
    for path in ["ramp.png", "shrunk.png"] {
        let expected = (Format::R8G8B8A8_SRGB, [16, 2, 5]);
        assert_eq!(shape(&scratch.packed(path)), expected, "{path}");
    }
    let cooked = ktx2::Reader::new(scratch.packed("ramp.png")).unwrap();
    assert_eq!(cooked.levels().next().unwrap().data, ramp.repeat(2));
}

#[test]
fn the_format_follows_the_use_and_the_profile() {
    let scratch = project();
    scratch.write("odd.png", png(&waves(30, 1)));
    let other = scratch.text("m.gltf");
    scratch.write("other.gltf", other.replace("color.png", "odd.png"));
    assert_eq!(scratch.json("build --profile client")["converted"], 7);
    for (path, format) in [
        ("color.png", Format::BC7_SRGB_BLOCK),
        ("normal.png", Format::BC5_UNORM_BLOCK),
        ("shade.png", Format::BC4_UNORM_BLOCK),
        ("metal.png", Format::BC7_UNORM_BLOCK),
    ] {
        assert_eq!(
            shape(&scratch.packed(path)),
            (format, [64, 32, 7]),
            "{path}"
        );
    }
    assert_eq!(shape(&scratch.packed("odd.png")).1, [32, 4, 6]);
    let (color, source) = (scratch.packed("color.png"), waves(64, 32));
    let reader = ktx2::Reader::new(&color).unwrap();
    let (mut block, blocks) = ([0; 64], reader.levels().next().unwrap().data);
    bcdec_rs::bc7(&blocks[17 * 16..], &mut block, 16);
    let mut channels = block.iter().zip(source[(4, 4)].0);
    assert!(channels.all(|(a, b)| a.abs_diff(b) <= 4), "{block:?}");

    // Alpha may be a fourth number, and the edge of a sprite is blended with what is clear beside it.
    scratch.write(
        "clear.png",
        png(&RgbaImage::from_pixel(4, 4, [200, 100, 50, 0].into())),
    );
    scratch.ok("build --profile client");
    let clear = ktx2::Reader::new(scratch.packed("clear.png")).unwrap();
    bcdec_rs::bc7(clear.levels().next().unwrap().data, &mut block, 16);
    assert_eq!(block[..4], [200, 100, 50, 0]);

    scratch.ok("build --profile phone");
    assert_eq!(
        shape(&scratch.packed("color.png")),
        (Format::ASTC_4x4_SRGB_BLOCK, [16, 8, 5])
    );
    assert_eq!(
        shape(&scratch.packed("normal.png")).0,
        Format::ASTC_4x4_UNORM_BLOCK
    );
    assert_eq!(scratch.json("build --profile client")["converted"], 0);
    scratch.ok("build");
    assert!(scratch.packed("color.png") == scratch.read("color.png"));
}

#[test]
fn a_sprite_keeps_its_size_and_a_stack_keeps_its_layers() {
    let rules = "[[rpak.rule]]\nmatch = '*.png'\ncompress = 'bc'\nmax_size = 100";
    let scratch = Scratch::with(&[("project.toml", rules)]);
    scratch.write("sprite.png", png(&waves(81, 25)));
    scratch.write("sky.png", png(&waves(8, 48)));
    scratch.write("large-sky.png", png(&waves(32, 192)));
    scratch
        .ok("build")
        .says(&["sprite.png: not cooked", "81×25"]);
    assert!(scratch.packed("sprite.png") == scratch.read("sprite.png"));
    assert_eq!(shape(&scratch.packed("sky.png")).1, [8, 48, 1]);
    assert_eq!(shape(&scratch.packed("large-sky.png")).1, [16, 96, 1]);
}

#[test]
fn a_meta_file_keeps_its_settings() {
    let scratch = project();
    let meta = "(asset: Load(loader: \"bevy_image::image_loader::ImageLoader\", settings: (\n\
        format: FromExtension, is_srgb: false, // Crisp.\n sampler: Descriptor((mag_filter: Nearest)))))";
    for (name, text) in [
        ("own", meta),
        ("foreign", &meta.replace("::ImageLoader", "::Atlas")),
    ] {
        scratch.write(format!("{name}.png"), png(&waves(8, 8)));
        scratch.write(format!("{name}.png.meta"), text);
    }
    scratch
        .ok("build --profile client")
        .says(&["foreign.png: not cooked"]);
    assert_eq!(
        scratch.packed("own.png.meta"),
        meta.replace("FromExtension", "Format(Ktx2)").as_bytes()
    );
    assert_eq!(shape(&scratch.packed("own.png")).0, Format::BC7_UNORM_BLOCK);
    assert!(scratch.packed("foreign.png") == scratch.read("foreign.png"));

    scratch.set_config("[[rpak.rule]]\nmatch = 'color.png'\nmax_size = 10");
    scratch.ok("build");
    let small = image::load_from_memory(&scratch.packed("color.png")).unwrap();
    assert_eq!((small.width(), small.height()), (10, 5));
    assert!(!scratch.is_packed("color.png.meta"));
    scratch.write("color.png", &png(&waves(64, 64))[..99]);
    scratch.refuses("build", &["color.png", "damaged"]);
}

#[test]
fn images_inside_a_glb_are_cooked_and_its_geometry_stays() {
    let scratch = Scratch::with_demo("demo");
    scratch.set_config("[[rpak.rule]]\nmatch = '*.glb'\ncompress = 'bc'");
    scratch.ok("import demo/assets/models/pier.obj -o assets/pier.glb");
    scratch.ok("build");
    let views = |glb: &[u8]| {
        let json = gltf_of(glb);
        let start = 28 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
        let bytes = |view: &serde_json::Value| {
            let [offset, len] =
                ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
            glb[start + offset..][..len].to_vec()
        };
        Vec::from_iter(json["bufferViews"].as_array().unwrap().iter().map(bytes))
    };
    let cooked = scratch.packed("pier.glb");
    let (mut before, mut after) = (views(&scratch.read("assets/pier.glb")), views(&cooked));
    let image = &gltf_of(&cooked)["images"][0];
    assert_eq!(image["mimeType"], "image/ktx2");
    let view = image["bufferView"].as_u64().unwrap() as usize;
    assert_eq!(shape(&after.remove(view)).0, Format::BC7_SRGB_BLOCK);
    assert!(cooked.windows(4).all(|mark| mark != b"IHDR"));
    before.remove(view);
    assert!(before == after);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_old_cpu_gives_the_same_bytes() {
    if !installed("qemu-x86_64") {
        return;
    }
    let (scratch, rpak) = (project(), crate::run::RPAK);
    for profile in ["client", "phone"] {
        scratch.ok(&format!("build --profile {profile}"));
        scratch.tool(&format!(
            "qemu-x86_64 -cpu Nehalem {rpak} build --profile {profile} --no-cache -o old.rpak"
        ));
        assert!(
            scratch.read("game.rpak") == scratch.read("old.rpak"),
            "{profile}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_export_warns_of_textures_cooked_for_another_target() {
    let (scratch, out) = (project(), Scratch::new());
    // The runtimes are stand-ins.
    scratch.append("project.toml", "\n[[rpak.allow]]\ncode = 'missing-plugin'");
    crate::runtimes::write_web_build(&out, "wasm", "\0asm\x01\0\0\0");
    std::fs::copy("/bin/sh", out.path("sh")).unwrap();
    for (target, profile, words) in [
        (
            "web --runtime wasm",
            "client",
            "BC textures in color.png and 3 more",
        ),
        ("web --runtime wasm", "phone", "have compress = \"none\""),
        ("linux --runtime sh", "client", ""),
        (
            "linux --runtime sh",
            "phone",
            "ASTC textures in color.png and 3 more",
        ),
    ] {
        let mut export = out.command(&format!(
            "export {target} --profile {profile} -o {profile}-{} --deny-warnings",
            &target[..3]
        ));
        let run = crate::run::Run::of(export.arg(scratch.path("")));
        assert_eq!(run.status == Some(0), words.is_empty(), "{}", run.stderr);
        run.says(&[words]);
    }
}

#[test]
fn a_decoded_normal_is_black_where_bevy_finds_no_z() {
    let scratch = Scratch::new();
    let mut file = fixture_bytes("images/red-bc1.ktx2");
    // The format becomes BC5, whose block has 16 bytes.
    (file[12], file[88]) = (141, 16);
    file.truncate(file.len() - 8);
    // In x and in y, the first texel is 230 and the others are 128.
    file.extend([230, 128, 0x48, 0x92, 0x24, 0x49, 0x92, 0x24].repeat(2));
    scratch.write("loose/normal.png", file);
    scratch.ok("pack loose -o loose.rpak");
    scratch.ok("extract loose.rpak --decode -o got");
    let got = scratch.image("got/normal.png").into_rgba8();
    assert_eq!(got[(0, 0)].0, [0, 0, 0, 255]);
    assert_eq!(got[(1, 0)].0, [128, 128, 255, 255]);
}
