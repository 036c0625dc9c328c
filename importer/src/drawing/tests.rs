//! Exact pixels and descriptions for small documents.

use serde_json::{Value, json};

use super::samples::*;
use super::*;

const CLEAR: [u8; 4] = [0; 4];
const GROUP: Layer = Layer { kind: 1, ..LAYER };
const CHILD: Layer = Layer { level: 1, ..LAYER };

fn try_convert(bytes: &[u8]) -> Result<Converted, ErrorKind> {
    let name = if bytes.starts_with(b"8") {
        "art/a.psd"
    } else {
        "art/a.aseprite"
    };
    convert(&name.parse().unwrap(), bytes)
}

fn pixels(bytes: &[u8]) -> Vec<[u8; 4]> {
    let png = &try_convert(bytes).unwrap().outputs[0].bytes;
    let image = image::load_from_memory(png).unwrap().into_rgba8();
    image.pixels().map(|it| it.0).collect()
}

fn description(bytes: &[u8]) -> Value {
    serde_json::from_slice(&try_convert(bytes).unwrap().outputs[1].bytes).unwrap()
}

fn warnings(bytes: &[u8]) -> String {
    let warnings = try_convert(bytes).unwrap().warnings;
    warnings.into_iter().map(|it| it.to_string()).collect()
}

#[track_caller]
fn assert_refused(bytes: &[u8], words: &str) {
    let text = try_convert(bytes).unwrap_err().to_string();
    assert!(text.contains(words), "{text}");
}

fn one_frame(width: u16, chunks: &[Vec<u8>]) -> Vec<u8> {
    aseprite([width, 1], 32, 1, &[chunks.to_vec()])
}

fn blended(mode: u16, back: [u8; 4], front: [u8; 4]) -> Vec<u8> {
    let top = Layer { mode, ..LAYER };
    one_frame(
        1,
        &[
            LAYER.chunk(),
            top.chunk(),
            cel(0).row(&[back]),
            cel(1).row(&[front]),
        ],
    )
}

fn palette(size: u32, first: u32, colours: &[[u8; 4]]) -> Vec<u8> {
    let head = dwords(&[size, first, first + colours.len() as u32 - 1, 0, 0]);
    let entries = Vec::from_iter(colours.iter().map(|it| [&[0, 0], &it[..]].concat()));
    chunk(0x2019, &[&head, &entries.concat()])
}

fn indexed() -> Vec<u8> {
    let background = Layer { flags: 9, ..LAYER };
    let first = vec![
        palette(3, 0, &[RED, GREEN, BLUE]),
        background.chunk(),
        LAYER.chunk(),
        cel(0).row(&[[0], [1]]),
        cel(1).row(&[[2], [0]]),
    ];
    let second = vec![palette(3, 1, &[BLUE]), cel(0).chunk(1, &[&words(&[0])])];
    aseprite([2, 1], 8, 1, &[first, second])
}

/// One tile of two by two pixels, with `flips` set.
fn tilemap(flips: u32) -> Vec<u8> {
    let tiles = zlib(
        [[CLEAR; 4], [RED, GREEN, BLUE, CLEAR]]
            .as_flattened()
            .as_flattened(),
    );
    let (head, length) = (dwords(&[0, 6, 2]), dwords(&[tiles.len() as u32]));
    let tileset = chunk(
        0x2023,
        &[
            &head,
            &words(&[2, 2, 1]),
            &[0; 14],
            &string(""),
            &length,
            &tiles,
        ],
    );
    let masks = dwords(&[0x1FFF_FFFF, 1 << 31, 1 << 30, 1 << 29]);
    let map = zlib(&dwords(&[1 | (flips << 29)]));
    let map = cel(0).chunk(3, &[&words(&[1, 1, 32]), &masks, &[0; 10], &map]);
    aseprite(
        [2, 2],
        32,
        1,
        &[vec![tileset, Layer { kind: 2, ..LAYER }.chunk(), map]],
    )
}

fn tagged() -> Vec<u8> {
    let tag = |from, to, direction: u8, repeat, name| {
        [
            words(&[from, to]),
            vec![direction],
            words(&[repeat]),
            vec![0; 10],
            string(name),
        ]
        .concat()
    };
    let tags = [tag(0, 0, 0, 0, "idle"), tag(0, 1, 2, 3, "say \"hi\"")].concat();
    let key = dwords(&[0, 0, 0, 2, 1, 1, 0]);
    let first = vec![
        chunk(0x2018, &[&words(&[2]), &[0; 8], &tags]),
        chunk(0x2020, &[&dwords(&[0])]),
        chunk(0x2020, &[&dwords(&[3]), &string("loud"), &RED]),
        LAYER.chunk(),
        chunk(0x2022, &[&dwords(&[1, 2, 0]), &string("feet"), &key]),
        cel(0).row(&[RED, GREEN]),
    ];
    aseprite([2, 1], 32, 1, &[first, vec![cel(0).row(&[BLUE])]])
}

/// Opaque red, half-transparent blue on white, and nothing.
fn translucent_psd() -> Vec<u8> {
    let channels: [&[u8]; 4] = [
        &[255, 127, 255],
        &[0, 127, 255],
        &[0, 255, 255],
        &[255, 128, 0],
    ];
    Psd { layers: -2, ..PSD }.file(3, &channels)
}

fn deep_psd() -> Vec<u8> {
    let psd = Psd {
        mode: 1,
        depth: 16,
        layers: -1,
        ..PSD
    };
    psd.file(2, &[&[0x40, 0x40, 255, 255], &[255, 255, 0, 0]])
}

fn packed_psd() -> Vec<u8> {
    Psd {
        mode: 1,
        packed: true,
        ..PSD
    }
    .file(4, &[&[255, 7, 128, 1, 8, 9]])
}

fn all_samples() -> Vec<Vec<u8>> {
    let mut samples = vec![
        indexed(),
        tilemap(5),
        tagged(),
        translucent_psd(),
        deep_psd(),
        packed_psd(),
    ];
    samples.extend((0..19).map(|mode| blended(mode, [200, 100, 50, 180], [51, 153, 255, 140])));
    samples
}

#[test]
fn the_results_are_the_golden_ones() {
    let results = Vec::from_iter(all_samples().iter().map(|it| try_convert(it).unwrap()));
    assert_eq!(REVISION.golden_mismatch(&results), None);
}

#[test]
fn a_sheet_is_described_as_aseprite_does() {
    assert_eq!(pixels(&tagged()), [RED, GREEN, BLUE, CLEAR]);
    let frame = |number: u32| {
        json!({
            "filename": format!("a {number}.aseprite"),
            "frame": { "x": number * 2, "y": 0, "w": 2, "h": 1 },
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": { "x": 0, "y": 0, "w": 2, "h": 1 },
            "sourceSize": { "w": 2, "h": 1 },
            "duration": 100 + number,
        })
    };
    let key = json!({ "frame": 0, "bounds": { "x": 0, "y": 0, "w": 2, "h": 1 }, "pivot": { "x": 1, "y": 0 } });
    let meta = json!({
        "app": "https://www.aseprite.org/",
        "version": "1.3",
        "image": "a.png",
        "format": "RGBA8888",
        "size": { "w": 4, "h": 1 },
        "scale": "1",
        "frameTags": [
            { "name": "idle", "from": 0, "to": 0, "direction": "forward", "color": "#000000ff" },
            { "name": "say \"hi\"", "from": 0, "to": 1, "direction": "pingpong", "color": "#ff0000ff",
              "repeat": "3", "data": "loud" },
        ],
        "layers": [{ "name": "ink", "opacity": 255, "blendMode": "normal" }],
        "slices": [{ "name": "feet", "color": "#0000ffff", "keys": [key] }],
    });
    assert_eq!(
        description(&tagged()),
        json!({ "frames": [frame(0), frame(1)], "meta": meta })
    );
}

#[test]
fn a_long_animation_wraps_into_rows_and_too_long_a_one_is_refused() {
    let mut frames = vec![Vec::new(); 40];
    frames[39] = vec![LAYER.chunk(), cel(0).row(&[RED])];
    let file = aseprite([64, 64], 32, 1, &frames);
    let sheet = description(&file);
    assert_eq!(sheet["meta"]["size"], json!({ "w": 448, "h": 384 }));
    assert_eq!(
        sheet["frames"][39]["frame"],
        json!({ "x": 256, "y": 320, "w": 64, "h": 64 })
    );
    assert_eq!(pixels(&file)[320 * 448 + 256], RED);
    assert_refused(
        &aseprite([4096, 4096], 32, 1, &frames),
        "the limit is 16384",
    );
}

#[test]
fn hidden_layers_hidden_groups_and_reference_layers_are_left_out() {
    let layers = [
        Layer { flags: 0, ..LAYER },
        Layer { flags: 65, ..LAYER },
        Layer { flags: 0, ..GROUP },
        Layer { level: 1, ..GROUP },
        Layer { level: 2, ..LAYER },
        GROUP,
        CHILD,
    ];
    let cels =
        [(0, 0), (1, 1), (4, 2), (6, 3)].map(|(layer, x)| Cel { x, ..cel(layer) }.row(&[RED]));
    let file = one_frame(4, &[&layers.map(Layer::chunk)[..], &cels].concat());
    assert_eq!(pixels(&file), [CLEAR, CLEAR, CLEAR, RED]);
}

#[test]
fn cels_have_a_place_an_opacity_and_a_z_index() {
    let faint = Cel {
        x: -1,
        opacity: 128,
        ..cel(0)
    }
    .row(&[RED, GREEN, BLUE]);
    let layer = Layer {
        opacity: 128,
        ..LAYER
    };
    assert_eq!(
        pixels(&one_frame(1, &[layer.chunk(), faint])),
        [[0, 255, 0, 64]]
    );
    let raised = Cel {
        z_index: 1,
        ..cel(0)
    }
    .row(&[RED]);
    let file = one_frame(
        1,
        &[LAYER.chunk(), LAYER.chunk(), raised, cel(1).row(&[BLUE])],
    );
    assert_eq!(pixels(&file), [RED]);
}

#[test]
fn a_group_has_an_opacity_only_if_the_file_says_so() {
    let layers = [
        Layer {
            opacity: 128,
            ..GROUP
        },
        CHILD,
        CHILD,
    ]
    .map(Layer::chunk);
    let frames = [[&layers[..], &[cel(1).row(&[RED]), cel(2).row(&[BLUE])]].concat()];
    assert_eq!(pixels(&aseprite([1, 1], 32, 1, &frames)), [BLUE]);
    assert_eq!(
        pixels(&aseprite([1, 1], 32, 3, &frames)),
        [[0, 0, 255, 128]]
    );
}

#[test]
fn each_blend_mode_gives_its_colour() {
    let colours = [
        [51, 153, 255],
        [40, 60, 50],
        [211, 193, 255],
        [167, 120, 100],
        [51, 100, 50],
        [200, 153, 255],
        [250, 250, 255],
        [0, 0, 50],
        [80, 131, 255],
        [174, 112, 113],
        [149, 53, 205],
        [171, 133, 205],
        [63, 138, 213],
        [227, 91, 23],
        [42, 144, 246],
        [209, 109, 59],
        [251, 253, 255],
        [149, 0, 0],
        [255, 167, 50],
    ];
    for (mode, wanted) in (0..).zip(colours) {
        let got = pixels(&blended(mode, [200, 100, 50, 255], [51, 153, 255, 255]))[0];
        let is_near = (0..3).all(|at| got[at].abs_diff(wanted[at]) <= 1);
        assert!(is_near, "mode {mode}: {got:?}");
        assert_eq!(pixels(&blended(mode, CLEAR, BLUE)), [BLUE]);
    }
    assert_refused(&blended(19, RED, RED), "a blend mode");
}

#[test]
fn indexed_and_grey_sprites_get_their_colours() {
    assert_eq!(pixels(&indexed()), [BLUE, GREEN, RED, BLUE]);
    let grey = aseprite(
        [1, 1],
        16,
        1,
        &[vec![LAYER.chunk(), cel(0).row(&[[9, 99]])]],
    );
    assert_eq!(pixels(&grey), [[9, 9, 9, 99]]);
    let long_palette = [
        palette(300, 0, &[BLUE; 300]),
        LAYER.chunk(),
        cel(0).row(&[RED]),
    ];
    assert_eq!(pixels(&one_frame(1, &long_palette)), [RED]);
}

#[test]
fn tiles_are_drawn_with_their_flips() {
    assert_eq!(pixels(&tilemap(0)), [RED, GREEN, BLUE, CLEAR]);
    assert_eq!(pixels(&tilemap(0b100)), [GREEN, RED, CLEAR, BLUE]);
    assert_eq!(pixels(&tilemap(0b010)), [BLUE, CLEAR, RED, GREEN]);
    assert_eq!(pixels(&tilemap(0b101)), [BLUE, RED, CLEAR, GREEN]);
}

#[test]
fn a_psd_has_its_transparency_without_a_white_fringe() {
    assert_eq!(pixels(&translucent_psd()), [RED, [0, 0, 255, 128], CLEAR]);
    assert_eq!(warnings(&translucent_psd()), "");
    let straight = Psd { layers: -1, ..PSD }.file(1, &[&[10], &[200], &[30], &[128]]);
    assert_eq!(pixels(&straight), [[10, 200, 30, 128]]);
}

#[test]
fn a_saved_selection_is_not_transparency() {
    let flat = Psd {
        layers: 0,
        resources: &[(1053, &[0, 0, 0, 3])],
        ..PSD
    };
    for psd in [PSD, flat] {
        let file = psd.file(1, &[&[255], &[0], &[0], &[7]]);
        assert_eq!(pixels(&file), [RED]);
        assert!(warnings(&file).contains("extra channels"));
    }
}

#[test]
fn grey_indexed_packed_and_deep_psds_get_their_colours() {
    assert_eq!(
        pixels(&packed_psd()),
        [7, 7, 8, 9].map(|it| [it, it, it, 255])
    );
    assert_eq!(pixels(&deep_psd()), [[64, 64, 64, 255], CLEAR]);
    assert!(warnings(&deep_psd()).contains("reduced to 8"));
    let mut palette = [0; 768];
    palette[256 + 1] = 255;
    let indexed = Psd {
        mode: 2,
        palette: &palette,
        resources: &[(1047, &[0, 2])],
        ..PSD
    };
    assert_eq!(pixels(&indexed.file(2, &[&[1, 2]])), [GREEN, CLEAR]);
}

#[test]
fn what_cannot_be_drawn_rightly_is_named() {
    let black: [&[u8]; 4] = [&[0; 4]; 4];
    assert_refused(&Psd { mode: 4, ..PSD }.file(4, &black), "CMYK");
    assert_refused(&Psd { depth: 32, ..PSD }.file(1, &black), "32 bits");
    let unmerged = Psd {
        resources: &[(1057, &[0, 0, 0, 1, 0])],
        ..PSD
    };
    assert_refused(&unmerged.file(4, &black), "Maximize Compatibility");
    assert_refused(b"ASEF\0\x01\0\0", "not an Aseprite file");
    assert_refused(
        b"version https://git-lfs.github.com/spec/v1",
        "git lfs pull",
    );
    let own_link = cel(0).chunk(1, &[&words(&[0])]);
    assert_refused(&one_frame(1, &[LAYER.chunk(), own_link]), "no original");
    for (name, is_warned_of) in [("Display P3", true), ("sRGB IEC61966-2.1", false)] {
        let icc = format!("{:16}RGB {name}", "");
        let resources = &[(1039, icc.as_bytes())];
        let file = Psd { resources, ..PSD }.file(4, &black[..3]);
        assert_eq!(warnings(&file).contains("not sRGB"), is_warned_of);
    }
}

#[test]
fn a_cut_file_is_refused_and_no_changed_byte_panics() {
    for sample in &all_samples()[..7] {
        for at in 0..sample.len() {
            let cut = try_convert(&sample[..at]).unwrap_err();
            assert_ne!(cut.code(), "internal", "{cut}");
            for mask in [1, 0x80, 0xFF] {
                let mut changed = sample.clone();
                changed[at] ^= mask;
                if let Err(error) = try_convert(&changed) {
                    assert_ne!(error.code(), "internal", "byte {at}: {error}");
                }
            }
        }
    }
}
