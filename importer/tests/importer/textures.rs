//! How textures are found, converted, packed and shared.

use std::fs;

use image::{GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, RgbaImage};
use rpak_importer::{Imported, Importer, Settings};

use crate::scratch::{Glb, Scratch, painted, saved};

fn model(imported: &Imported) -> Glb {
    Glb::new(&fs::read(&imported.outputs[0].file).unwrap())
}

fn grey(values: &[u8]) -> Vec<u8> {
    let row = GrayImage::from_raw(values.len() as u32, 1, values.into());
    saved(row.unwrap(), ImageFormat::Png)
}

fn first_image(glb: &Glb) -> Option<RgbaImage> {
    let file = glb.view(&glb.json["images"].get(0)?["bufferView"]);
    Some(image::load_from_memory(file).unwrap().into_rgba8())
}

#[test]
fn a_texture_is_found_as_a_person_would() {
    for (written, real, uri) in [
        (r"D:\job\art\oak\t.png", "art/oak/t.png", "../art/oak/t.png"),
        ("/home/me/oak/t.png", "m/oak/t.png", "oak/t.png"),
        (
            "file:///C:/my%20art/t.png",
            "m/my art/t.png",
            "my%20art/t.png",
        ),
        (r"OAK\WOOD.PNG", "m/Oak/Wood.png", "Oak/Wood.png"),
        ("\u{c9}.png", "m/e\u{301}.png", "%C3%A9.png"),
        ("100%25.png", "m/100%25.png", "100%2525.png"),
        ("\"w.png\"", "m/w.png", "w.png"),
        ("w.png", "m/Textures/w.png", "Textures/w.png"),
        ("w.png", "m/a.fbm/w.png", "a.fbm/w.png"),
        ("w.png", "maps/w.png", "../maps/w.png"),
    ] {
        let scratch = Scratch::new();
        scratch.textured("m/a", written);
        scratch.image(real, 1);
        scratch.image("m/t.png", 2);
        let imported = scratch.import("m/a.obj", "");
        assert_eq!(imported.warnings, [], "{written}");
        assert_eq!(model(&imported).json["images"][0]["uri"], uri);
        assert_eq!(scratch.convert("m/a.obj", "").unwrap().warnings, []);
    }
}

#[test]
fn a_batch_lists_a_folder_once_and_an_importer_each_time() {
    let scratch = Scratch::new();
    scratch.textured("crate", "wood.png");
    let (importer, settings) = (Importer::new(), Settings::default());
    let (batch, model) = (importer.batch(), scratch.path("crate.obj"));
    let warnings = || batch.convert(&model, &settings).unwrap().warnings;
    let before = importer.convert(&model, &settings).unwrap().warnings;
    assert!(before[0].to_string().contains("wood.png"));
    assert_eq!(warnings(), before);

    scratch.image("wood.png", 1);
    assert_eq!(warnings(), before);
    assert_eq!(importer.convert(&model, &settings).unwrap().warnings, []);
}

#[test]
fn another_extension_stands_in_with_a_warning() {
    let glb = painted("map_Kd t.psd", &[("tex/T.png", &grey(&[9]))]);
    assert_eq!(*first_image(&glb).unwrap(), [9, 9, 9, 255]);
    assert!(glb.warnings.contains("t.psd") && glb.warnings.contains("T.png"));
}

/// Two texels of four bits, with indices 1 and 0.
fn palette_tiff() -> Vec<u8> {
    let mut tiff = b"II*\0\x08\0\0\0\x07\0".to_vec();
    for (tag, count, value) in [
        (256u16, 1u32, 2u32),
        (257, 1, 1),
        (258, 1, 4),
        (262, 1, 3),
        (273, 1, 98),
        (279, 1, 1),
        (320, 48, 100),
    ] {
        tiff.extend([tag, 3].map(u16::to_le_bytes).as_flattened());
        tiff.extend([count, value].map(u32::to_le_bytes).as_flattened());
    }
    tiff.extend([0, 0, 0, 0, 0x10, 0, 0, 0, 255, 255]);
    tiff.resize(196, 0);
    tiff
}

#[test]
fn every_kind_is_read_whatever_its_extension() {
    let red = || RgbImage::from_pixel(1, 1, Rgb([255, 0, 0]));
    let mut dds = vec![0; 136];
    dds[..4].copy_from_slice(b"DDS ");
    dds[84..88].copy_from_slice(b"DXT1");
    (dds[12], dds[16], dds[129]) = (2, 3, 0xF8);
    let deep = ImageBuffer::<Luma<u16>, _>::from_pixel(1, 1, Luma([0x4040]));
    for (bytes, texel) in [
        (saved(red(), ImageFormat::Tga), [255, 0, 0, 255]),
        (saved(red(), ImageFormat::Bmp), [255, 0, 0, 255]),
        (saved(red(), ImageFormat::Tiff), [255, 0, 0, 255]),
        (saved(deep, ImageFormat::Tiff), [64, 64, 64, 255]),
        (palette_tiff(), [255, 0, 0, 255]),
        (dds, [255, 0, 0, 255]),
    ] {
        let glb = painted("map_Kd t.png", &[("t.png", &bytes)]);
        assert_eq!(glb.warnings, "");
        assert_eq!(first_image(&glb).unwrap()[(0, 0)].0, texel);
    }
}

#[test]
fn a_bad_image_is_a_warning_that_names_the_cause() {
    let noise = || RgbImage::from_fn(32, 32, |x, y| Rgb([(x * y * 37) as u8; 3]));
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 60].to_vec();
    let mut huge = saved(noise(), ImageFormat::Tga);
    huge[12..16].copy_from_slice(&[0x60, 0xEA, 0x60, 0xEA]);
    for (bytes, cause) in [
        (
            b"version https://git-lfs.github.com/spec/v1\n".to_vec(),
            "Git LFS",
        ),
        (Vec::new(), "empty"),
        (b"a note".to_vec(), "not an image"),
        (cut(saved(noise(), ImageFormat::Png)), "damaged"),
        (cut(saved(noise(), ImageFormat::Jpeg)), "cut short"),
        (huge, "60000 x 60000"),
    ] {
        let glb = painted("map_Kd t.png", &[("t.png", &bytes)]);
        assert!(first_image(&glb).is_none(), "{cause}");
        glb.assert_warns(cause);
    }
}

#[test]
fn a_lying_extension_ships_under_a_true_one() {
    let scratch = Scratch::new();
    scratch.textured("a", "t.png");
    let jpeg = saved(RgbImage::new(8, 8), ImageFormat::Jpeg);
    scratch.write("t.png", &jpeg);
    let imported = scratch.import("a.obj", "");
    assert_eq!(model(&imported).json["images"][0]["uri"], "t.png.jpg");
    assert_eq!(fs::read(&imported.outputs[1].file).unwrap(), jpeg);

    scratch.image("t.png.jpg", 1);
    let moved = scratch.import("a.obj", "").outputs.remove(1);
    assert!(moved.path.as_str().starts_with("shared-textures/"));
}

#[test]
fn roughness_and_metalness_are_packed() {
    let files = [("r.png", &*grey(&[10, 20])), ("m.png", &*grey(&[200]))];
    let jpeg = saved(GrayImage::from_pixel(1, 1, Luma([128])), ImageFormat::Jpeg);
    let files = [files[0], files[1], ("j.jpg", &jpeg)];
    for (maps, texels) in [
        (
            "map_Pr r.png\nmap_Pm m.png",
            &[255, 10, 200, 255, 255, 20, 200, 255][..],
        ),
        ("map_Pm m.png", &[255, 255, 200, 255]),
        ("map_Pr j.jpg", &[255, 128, 255, 255]),
    ] {
        let glb = painted(maps, &files);
        assert_eq!((&*first_image(&glb).unwrap(), &*glb.warnings), (texels, ""));
        let pbr = &glb.json["materials"][0]["pbrMetallicRoughness"];
        assert_eq!(pbr["metallicRoughnessTexture"]["index"], 0);
    }
}

#[test]
fn opacity_is_folded_in_and_sets_the_alpha_mode() {
    for (mask, mode) in [
        ([0, 255], Some("MASK")),
        ([90, 255], Some("BLEND")),
        ([255; 2], None),
    ] {
        let files = [("c.png", &*grey(&[5])), ("o.png", &*grey(&mask))];
        let glb = painted("map_Kd c.png\nmap_d o.png", &files);
        let image = first_image(&glb).unwrap();
        assert_eq!(*image, [5, 5, 5, mask[0], 5, 5, 5, mask[1]]);
        assert_eq!(glb.json["materials"][0]["alphaMode"].as_str(), mode);
    }
}

#[test]
fn a_height_map_becomes_normals() {
    let glb = painted("norm h.png", &[("h.png", &grey(&[0, 128, 255]))]);
    assert_eq!(first_image(&glb).unwrap()[(1, 0)].0, [125, 128, 255, 255]);
    glb.assert_warns("height map");
}

#[test]
fn models_share_converted_and_packed_images() {
    let scratch = Scratch::new();
    scratch.image("atlas.tga", 1);
    scratch.image("rough.png", 2);
    let (project, importer) = (scratch.project(), Importer::new());
    let [a, b] = ["a", "m/b"]
        .map(|stem| {
            scratch.textured(stem, "atlas.tga\nmap_Pr rough.png");
            format!("{stem}.obj")
        })
        .map(|name| {
            let (source, file) = (name.parse().unwrap(), scratch.path(&name));
            let imported = importer.import(&project, &source, &file, &Settings::default());
            imported.unwrap()
        });
    assert_eq!((a.outputs.len(), &a.outputs[1..]), (3, &b.outputs[1..]));
    let import_only = ["a.mtl", "atlas.tga", "rough.png"].map(|path| path.parse().unwrap());
    assert_eq!(a.dependencies.import_only, import_only);
}

#[test]
fn outside_and_hidden_files_need_their_folder_allowed() {
    let scratch = Scratch::new();
    let outside = std::path::absolute(scratch.path("../../lib/b.bin")).unwrap();
    let outside = outside.to_str().unwrap().replace('\\', "/");
    let check = |uri: &str, file: &str, folder: &str, cause: &str| {
        let buffers = format!(r#""buffers":[{{"uri":"{uri}","byteLength":4}}]"#);
        let gltf = format!(r#"{{"asset":{{"version":"2.0"}},{buffers}}}"#);
        scratch.write("a.gltf", gltf);
        scratch.write(file, "1234");
        let error = scratch.try_import("a.gltf", "").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        scratch.import("a.gltf", &format!(r#""allow_folders": ["{folder}"]"#));
    };
    let url = format!("file://{outside}");
    for uri in ["../../lib/b.bin", "%2E%2E/%2E%2E/lib/b.bin", &outside, &url] {
        check(uri, "../../lib/b.bin", "../lib", "outside");
    }
    check("../.env", "../.env", ".", "hidden");
    check("../.git/config", "../.git/config", ".git", "hidden");
}
