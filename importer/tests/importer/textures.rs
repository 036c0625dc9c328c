//! How textures are found, converted, packed and shared.

use std::fs;
use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, RgbaImage};
use rpak_importer::{Imported, Importer, Settings};
use serde_json::Value;

use crate::scratch::{Glb, Scratch, parse};

fn model(imported: &Imported) -> Glb {
    Glb::new(&fs::read(&imported.outputs[0].file).unwrap())
}

fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn grey(values: &[u8]) -> Vec<u8> {
    let row = GrayImage::from_raw(values.len() as u32, 1, values.into());
    saved(row.unwrap(), ImageFormat::Png)
}

/// A triangle with `maps` as its material's lines: the material, its first image and the warnings.
fn painted(maps: &str, files: &[(&str, &[u8])]) -> (Value, Option<RgbaImage>, String) {
    let scratch = Scratch::new();
    scratch.textured("a", "");
    scratch.write("a.mtl", format!("newmtl paint\n{maps}\n"));
    files
        .iter()
        .for_each(|(name, bytes)| scratch.write(name, bytes));
    let converted = scratch.convert("a.obj", "").unwrap();
    let glb = Glb::new(&converted.outputs[0].bytes);
    let image = glb.json["images"].get(0).map(|image| {
        image::load_from_memory(glb.view(&image["bufferView"]))
            .unwrap()
            .into_rgba8()
    });
    let warnings = converted.warnings.iter().map(ToString::to_string);
    (glb.json["materials"][0].clone(), image, warnings.collect())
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
    let (_, image, warnings) = painted("map_Kd t.psd", &[("tex/T.png", &grey(&[9]))]);
    assert_eq!(*image.unwrap(), [9, 9, 9, 255]);
    assert!(warnings.contains("t.psd") && warnings.contains("T.png"));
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
        tiff.extend(
            [
                &tag.to_le_bytes()[..],
                &[3, 0],
                &count.to_le_bytes(),
                &value.to_le_bytes(),
            ]
            .concat(),
        );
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
        let (_, image, warnings) = painted("map_Kd t.png", &[("t.png", &bytes)]);
        assert_eq!(warnings, "");
        assert_eq!(image.unwrap()[(0, 0)].0, texel);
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
        let (_, image, warnings) = painted("map_Kd t.png", &[("t.png", &bytes)]);
        assert!(
            image.is_none() && warnings.contains(cause),
            "{cause}: {warnings}"
        );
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
        let (material, image, warnings) = painted(maps, &files);
        assert_eq!((&*image.unwrap(), &*warnings), (texels, ""));
        assert_eq!(
            material["pbrMetallicRoughness"]["metallicRoughnessTexture"]["index"],
            0
        );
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
        let (material, image, _) = painted("map_Kd c.png\nmap_d o.png", &files);
        assert_eq!(*image.unwrap(), [5, 5, 5, mask[0], 5, 5, 5, mask[1]]);
        assert_eq!(material["alphaMode"].as_str(), mode);
    }
}

#[test]
fn a_height_map_becomes_normals() {
    let (_, image, warnings) = painted("norm h.png", &[("h.png", &grey(&[0, 128, 255]))]);
    assert_eq!(image.unwrap()[(1, 0)].0, [125, 128, 255, 255]);
    assert!(warnings.contains("height map"));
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
            importer
                .import(
                    &project,
                    &name.parse().unwrap(),
                    &scratch.path(&name),
                    &Settings::default(),
                )
                .unwrap()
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
    for (uri, file, folder, cause) in [
        ("../../lib/b.bin", "../../lib/b.bin", "../lib", "outside"),
        (
            "%2E%2E/%2E%2E/lib/b.bin",
            "../../lib/b.bin",
            "../lib",
            "outside",
        ),
        (&outside, "../../lib/b.bin", "../lib", "outside"),
        (
            &format!("file://{outside}"),
            "../../lib/b.bin",
            "../lib",
            "outside",
        ),
        ("../.env", "../.env", ".", "hidden"),
        ("../.git/config", "../.git/config", ".git", "hidden"),
    ] {
        let buffers = format!(r#""buffers":[{{"uri":"{uri}","byteLength":4}}]"#);
        scratch.write(
            "a.gltf",
            format!(r#"{{"asset":{{"version":"2.0"}},{buffers}}}"#),
        );
        scratch.write(file, "1234");
        let import = |settings: &str| {
            let source = "a.gltf".parse().unwrap();
            Importer::new().import(
                &scratch.project(),
                &source,
                &scratch.path("a.gltf"),
                &parse(settings),
            )
        };
        let refusal = import("").unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
        import(&format!(r#""allow_folders": ["{folder}"]"#)).unwrap();
    }
}
