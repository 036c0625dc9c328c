//! Images and sounds that the game could not load, and whole ones that it could.

use image::{DynamicImage, ImageFormat, RgbaImage};
use serde_json::json;

use crate::crates::write_game;
use crate::images::encode;
use crate::media::tiny;
use crate::programs::has_cargo;
use crate::scratch::{Scratch, fixture_bytes, noise};

const NOTHING: [&str; 0] = [];
const BC7: u32 = 146;
const ASTC_6X6: u32 = 166;

fn picture(extension: &str, width: u32, height: u32) -> Vec<u8> {
    let pixels = noise(1, (width * height * 4) as usize);
    let image = DynamicImage::from(RgbaImage::from_raw(width, height, pixels).unwrap());
    let image: DynamicImage = match extension {
        "exr" | "hdr" => image.to_rgb32f().into(),
        "ff" => image.to_rgba16().into(),
        "ico" => image,
        _ => image.to_rgb8().into(),
    };
    encode(image, ImageFormat::from_extension(extension).unwrap())
}

/// A square texture with one level, of `blocks` blocks with 16 bytes each.
fn ktx2(format: u32, side: u32, block_side: u32, blocks: u32) -> Vec<u8> {
    let len = 16 * blocks;
    let header = [
        format, 1, side, side, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0,
    ];
    let level = [148, 0, len, 0, len, 0];
    let block = (block_side - 1) * 0x101;
    let description = [
        44,
        0,
        40 << 16 | 2,
        0x02_01_86,
        block,
        16,
        0,
        127 << 16,
        0,
        0,
        !0,
    ];
    let words = [&header[..], &level, &description].concat();
    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(words.into_iter().flat_map(u32::to_le_bytes));
    file.extend(noise(1, len as usize));
    file
}

fn half_zeroed(bytes: &[u8]) -> Vec<u8> {
    let mut damaged = bytes[..bytes.len() / 2].to_vec();
    damaged.resize(bytes.len(), 0);
    damaged
}

fn checked(name: &str, bytes: &[u8]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    scratch.diagnostics("check")
}

#[test]
fn each_format_passes_whole_and_fails_cut() {
    let pictures = "bmp exr ff gif hdr ico jpg png ppm qoi tga tiff webp".split(' ');
    let mut files = Vec::from_iter(pictures.map(|end| (format!("a.{end}"), picture(end, 64, 64))));
    files.extend([
        ("a.flac".into(), fixture_bytes("media/loop.flac")),
        ("a.mp3".into(), fixture_bytes("media/tone.mp3")),
        ("two.ogg".into(), tiny("a.ogg").unwrap().repeat(2)),
        ("a.ktx2".into(), ktx2(BC7, 32, 4, 64)),
        (
            "uastc.ktx2".into(),
            fixture_bytes("images/halves-uastc.ktx2"),
        ),
    ]);
    for (name, whole) in files {
        assert_eq!(checked(&name, &whole), NOTHING);
        let cut = &whole[..whole.len() * 2 / 3];
        assert_eq!(checked(&name, cut), [format!("error damaged-file {name}")]);
    }
}

#[test]
fn the_zeros_of_an_interrupted_copy_are_damage() {
    for (name, whole) in [
        ("a.png", picture("png", 64, 64)),
        ("a.jpg", picture("jpg", 64, 64)),
        ("a.exr", picture("exr", 64, 256)),
        ("a.flac", fixture_bytes("media/loop.flac")),
        ("a.mp3", fixture_bytes("media/tone.mp3")),
        ("a.ogg", tiny("a.ogg").unwrap()),
    ] {
        let expected = [format!("error damaged-file {name}")];
        assert_eq!(checked(name, &half_zeroed(&whole)), expected);
    }
    for bytes in [vec![0; 20_000], noise(1, 200_000)] {
        assert_eq!(checked("a.mp3", &bytes), ["error damaged-file a.mp3"]);
    }
}

#[test]
fn a_sound_needs_a_codec_that_the_game_plays() {
    if !has_cargo() {
        return;
    }
    let scratch = Scratch::new();
    scratch.copy_fixture("media/opus.ogg", "assets/a.ogg");
    scratch.copy_fixture("media/adpcm.wav", "assets/b.wav");
    scratch.refuses(
        "check",
        &["a.ogg: it is coded as Opus", "b.wav: it is coded as ADPCM"],
    );
    for (crates, expected) in [
        ("", "error a.ogg, error b.wav"),
        (
            "bevy_kira_audio.path = 'bevy_kira_audio'",
            "warning a.ogg, warning b.wav",
        ),
        ("opus.path = 'opus'", "error b.wav"),
    ] {
        let bevy = "bevy = { path = 'bevy', features = ['wav'] }";
        write_game(&scratch, &format!("{bevy}\n{crates}"));
        let found = scratch.diagnostics("check").join(", ");
        assert_eq!(found.replace(" unsupported-media", ""), expected);
    }
}

#[test]
fn a_compressed_ktx2_is_whole_blocks_and_has_them_all() {
    assert_eq!(checked("a.ktx2", &ktx2(ASTC_6X6, 30, 6, 25)), NOTHING);
    for unsupported in [
        ktx2(BC7, 30, 4, 64),
        ktx2(ASTC_6X6, 32, 6, 36),
        fixture_bytes("images/halves-etc1s.ktx2"),
    ] {
        assert_eq!(
            checked("a.ktx2", &unsupported),
            ["error unsupported-media a.ktx2"]
        );
    }
    let short = ktx2(BC7, 32, 4, 63);
    assert_eq!(checked("a.ktx2", &short), ["error damaged-file a.ktx2"]);
}

#[test]
fn an_image_inside_a_model_is_decoded() {
    let glb = |png: &[u8]| {
        let mut json = json!({
            "asset": {"version": "2.0"},
            "textures": [{"source": 0}],
            "images": [{"name": "bark", "bufferView": 0, "mimeType": "image/png"}],
            "bufferViews": [{"buffer": 0, "byteLength": png.len()}],
            "buffers": [{"byteLength": png.len()}],
        })
        .to_string()
        .into_bytes();
        let mut png = png.to_vec();
        json.resize(json.len().next_multiple_of(4), b' ');
        png.resize(png.len().next_multiple_of(4), 0);
        let [whole, json_len, png_len] = [28 + json.len() + png.len(), json.len(), png.len()]
            .map(|len| (len as u32).to_le_bytes());
        [
            &b"glTF\x02\0\0\0"[..],
            &whole,
            &json_len,
            b"JSON",
            &json,
            &png_len,
            b"BIN\0",
            &png,
        ]
        .concat()
    };
    let (scratch, png) = (Scratch::new(), picture("png", 64, 64));
    scratch.write("m.glb", glb(&png));
    assert_eq!(scratch.diagnostics("check"), NOTHING);
    scratch.write("m.glb", glb(&half_zeroed(&png)));
    scratch.refuses("check", &["m.glb: image \"bark\": it does not decode"]);
}

#[test]
fn an_image_too_large_for_the_target_gets_a_warning() {
    let scratch = Scratch::new();
    for width in [4096, 4097, 16_385] {
        scratch.write(format!("{width}.png"), picture("png", width, 1));
    }
    let [phones, all] = [4097, 16_385].map(|it| format!("warning large-image {it}.png"));
    assert_eq!(
        scratch.diagnostics("check --profile desktop"),
        [all.as_str()]
    );
    assert_eq!(scratch.diagnostics("check --profile web"), [all, phones]);
    scratch.set_config("[[rpak.rule]]\nmatch = '*.png'\nmax_size = 4096");
    assert_eq!(scratch.diagnostics("check --profile web"), NOTHING);
}

#[test]
fn a_verdict_is_kept_by_content() {
    let (scratch, png) = (Scratch::new(), picture("png", 64, 64));
    scratch.write("a.png", half_zeroed(&png));
    scratch.refuses("check", &["a.png: it does not decode"]);

    // Words that no decoder says show that the verdict is read and not made again.
    let kept = scratch.read(".rpak/verdicts");
    let kept = String::from_utf8(kept[..kept.len() - 32].into()).unwrap();
    let kept = kept.replace("it does not decode", "as before").into_bytes();
    scratch.write(
        ".rpak/verdicts",
        [&kept[..], blake3::hash(&kept).as_bytes()].concat(),
    );
    scratch.rename("a.png", "b.png");
    scratch.refuses("check", &["b.png: as before"]);
    scratch.refuses("check --no-cache", &["b.png: it does not decode"]);

    scratch.write("b.png", png);
    assert_eq!(scratch.diagnostics("check"), NOTHING);
}
