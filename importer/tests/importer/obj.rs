//! OBJ, settings, textures and files to refuse.

use serde_json::{Value, json};

use crate::scratch::{Glb, POSITIONS, Scratch, TRIANGLE, refusal};

#[test]
fn a_triangle_has_exact_streams() {
    let glb = Glb::of("a.OBJ", format!("\u{feff}{TRIANGLE}"));
    assert_eq!(glb.attribute("POSITION"), POSITIONS);
    assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(3));
    assert_eq!(glb.attribute("TEXCOORD_0"), [0., 0.75].repeat(3));
}

#[test]
fn settings_scale_turn_and_flip() {
    let settings = r#""scale": 0.5, "up_axis": "z", "flip_uvs": true"#;
    let glb = Scratch::with("a.obj", TRIANGLE).glb("a.obj", settings);
    assert_eq!(glb.attribute("POSITION"), POSITIONS.map(|x| x / 2.0));
    assert_eq!(glb.attribute("TEXCOORD_0"), [0., 0.25].repeat(3));
    assert_eq!(
        glb.json["nodes"][0]["rotation"][0],
        -std::f32::consts::FRAC_1_SQRT_2
    );
}

#[test]
fn a_tga_is_embedded_as_png() {
    let scratch = Scratch::new();
    scratch.textured("a", r"C:\art\skin.tga");
    scratch.image("skin.tga", 7);
    let glb = scratch.glb("a.obj", "");
    let png = glb.view(&glb.json["images"][0]["bufferView"]);
    let image = image::load_from_memory_with_format(png, image::ImageFormat::Png);
    assert_eq!(image.unwrap().as_bytes(), [7, 0, 0]);
}

#[test]
fn a_project_refers_to_its_png_and_shares_other_kinds() {
    let scratch = Scratch::new();
    scratch.image("art/old wood.png", 1);
    scratch.image("art/b.bmp", 2);
    for (written, uri, shipped, outputs) in [
        (
            r"..\art\old wood.png",
            "../art/old%20wood.png",
            "art/old wood.png",
            1,
        ),
        ("../art/b.bmp", "../art/b.bmp.png", "art/b.bmp.png", 2),
    ] {
        scratch.textured("models/a", written);
        let imported = scratch.import("models/a.obj", "");
        let glb = Glb::new(&std::fs::read(&imported.outputs[0].file).unwrap());
        assert_eq!(glb.json["images"][0]["uri"], uri);
        assert_eq!(imported.outputs.len(), outputs);
        assert_eq!(imported.dependencies.references, [shipped.parse().unwrap()]);
        let import_only = ["art/b.bmp", "models/a.mtl"].map(|path| path.parse().unwrap());
        assert_eq!(
            imported.dependencies.import_only,
            import_only[2 - outputs..]
        );
    }
}

#[test]
fn a_file_outside_the_project_needs_a_setting() {
    let scratch = Scratch::new();
    scratch.textured("a", "../../library/t.png");
    scratch.image("../../library/t.png", 1);
    let refused = scratch.import("a.obj", "");
    assert!(refused.warnings[0].to_string().contains("allow_folders"));
    assert_eq!(refused.outputs.len(), 1);
    assert_eq!(refused.dependencies.read.len(), 2);
    let allowed = scratch.import("a.obj", r#""allow_folders": ["../library"]"#);
    assert_eq!((allowed.outputs.len(), allowed.warnings.len()), (2, 0));
}

#[test]
fn bad_files_name_their_cause() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let cycle = r#"{"asset":{"version":"2.0"},"nodes":[{"children":[1]},{"children":[0]}]}"#;
    refusal("a.obj", "", "empty");
    refusal("a.fbx", pointer, "Git LFS");
    refusal("a.glb", "<!DOCTYPE html><p>", "web page");
    refusal("a.glb", "glTF\x02\0\0\0\x7f\0\0\0", "cut short");
    refusal("a.fbx", "Kaydara FBX Binary  \0\x1a\0", "cut short");
    refusal("a.obj", "v 0 0 0\nf 1 2 3\n", "out of range");
    refusal("a.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN");
    refusal("a.gltf", cycle, "cycle");
}

/// The first material that `mtl` gives a triangle, and the warnings.
fn paint(mtl: impl AsRef<[u8]>) -> (Value, String) {
    let obj = format!("mtllib none.mtl lib/a b.mtl\nusemtl old paint\n{TRIANGLE}");
    let scratch = Scratch::with("a.obj", obj);
    scratch.write("none.mtl", "");
    scratch.write("lib/a b.mtl", mtl);
    scratch.image("lib/red 1.png", 200);
    let flat = image::RgbImage::from_pixel(1, 1, image::Rgb([128, 128, 255]));
    flat.save(scratch.path("lib/flat.png")).unwrap();
    let mut glb = scratch.glb("a.obj", "");
    (glb.json["materials"][0].take(), glb.warnings)
}

#[test]
fn material_keys_give_their_factors() {
    let check = |head: &str, lines: &str, color: [f64; 4], metallic: f64, roughness: f64| {
        let (material, warnings) = paint(format!("{head}newmtl old paint\n{lines}"));
        let pbr = &material["pbrMetallicRoughness"];
        let factors = ["baseColorFactor", "metallicFactor", "roughnessFactor"].map(|key| &pbr[key]);
        let wanted = json!([color, metallic, roughness]);
        assert_eq!(json!(factors), wanted, "{lines}");
        assert_eq!(material["alphaMode"] == "BLEND", color[3] < 1.);
        assert_eq!(warnings, "");
    };
    let physical = "Kd 1 0.5 0\nd 0.5\nPr 0.25\nPm 1\nNs 9";
    check("", physical, [1., 0.5, 0., 0.5], 1., 0.25);
    let untidy = "\tKD 0,5 # grey\r\nTr 0.25\r\nNs 30";
    check("", untidy, [0.5, 0.5, 0.5, 0.75], 0., 0.5);
    let mapped = "Tr 1\nKd 0 0 0\nmap_Kd red 1.png\nmap_d red 1.png";
    check("", mapped, [1.; 4], 0., 1.);
    let reflecting = "Ns 250\nKa 0.5 0.5 0.5\nillum 3";
    check("# Blender MTL File\n", reflecting, [1.; 4], 0.5, 0.5);
}

#[test]
fn maps_keep_their_options() {
    let mtl = "\u{feff}newmtl old paint\nmap_Kd -s 2 4 -clamp on -o 0.5 red 1.png\n\
        map_Bump -bm 0.5 -s 2 4 -o 0.5 flat.png\nKe 0 0 0\nmap_Ke -s 2 4 -o 0.5 \"red 1.png\"";
    let utf16: Vec<u8> = mtl.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (material, warnings) = paint(utf16);
    assert_eq!(warnings, "");
    let slot = &material["pbrMetallicRoughness"]["baseColorTexture"];
    let transform = &slot["extensions"]["KHR_texture_transform"];
    assert_eq!(transform["scale"], json!([2., 4.]));
    assert_eq!(transform["offset"], json!([0.5, -3.]));
    assert_eq!(material["normalTexture"]["scale"], 0.5);
    assert_eq!(material["emissiveFactor"], json!([1., 1., 1.]));
}

#[test]
fn options_may_follow_the_name() {
    let (before, _) =
        paint("newmtl old paint\nmap_Kd -s 2 4 -o -0.5 red 1.png\nbump -bm 0.5 flat.png");
    let (after, warnings) = paint(
        "newmtl old paint\nmap_Kd -s 2 4 \"red 1.png\" -o -0.5 # old\nbump flat.png\t-bm 0.5",
    );
    assert_eq!(after["normalTexture"]["scale"], 0.5);
    assert_eq!((after, warnings.as_str()), (before, ""));
    let (_, warnings) = paint("newmtl old paint\nmap_Kd wall -s 2.png");
    assert!(warnings.contains("wall -s 2.png"), "{warnings}");
}

#[test]
fn what_a_material_loses_is_named() {
    for (mtl, cause) in [
        ("newmtl old paint\nbump red 1.png", "bump map"),
        ("newmtl old paint\ndisp red 1.png", "`disp`"),
        (
            "newmtl old paint\nKd spectral a.rfl",
            "one or three numbers",
        ),
        ("newmtl other", "in no library"),
    ] {
        let (material, warnings) = paint(mtl);
        assert!(warnings.contains(cause), "{warnings}");
        assert!(material["normalTexture"].is_null());
    }
}

#[test]
fn names_that_differ_after_a_hash_are_two_materials() {
    let obj = format!("mtllib a.mtl\nusemtl Material #1\n{TRIANGLE}usemtl Material #2\nf 1 3 2");
    let mtl = "newmtl Material #1\nKd 0 0 0\nnewmtl Material #2\nKd 1 1 1";
    let scratch = Scratch::with("a.obj", obj);
    scratch.write("a.mtl", mtl);
    let json = scratch.glb("a.obj", "").json;
    let red = |at: usize| &json["materials"][at]["pbrMetallicRoughness"]["baseColorFactor"][0];
    assert_eq!(json!([red(0), red(1)]), json!([0., 1.]));
}

#[test]
fn smoothing_groups_decide_which_edges_are_hard() {
    for (first, second, vertices) in [
        ("1", "1", 4),
        ("1", "2", 6),
        ("0", "0", 6),
        ("off", "off", 6),
    ] {
        let fold = format!(
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {first}\nf 1 2 3\ns {second}\nf 2 1 4\n"
        );
        assert_eq!(
            Glb::of("a.obj", fold).attribute("NORMAL").len(),
            vertices * 3
        );
    }
}

#[test]
fn lines_and_points_are_kept() {
    let json = Glb::of("a.obj", format!("{TRIANGLE}l 1 2 3\np 1\n")).json;
    let modes = [1, 2].map(|at| &json["meshes"][0]["primitives"][at]["mode"]);
    assert_eq!(json!(modes), json!([1, 0]));
}

#[test]
fn numbers_and_lines_are_read_as_exporters_write_them() {
    for obj in [
        "v 0 0 0\rv 1 0 0\rv 0 2 0\rf -3 -2 -1\r",
        "v 0 0 0 # a\r\n\tv\t+1. 0 0\r\nv 0 2e0 0\r\nf 1 \\\r\n2 3\r\n",
        "# C:\\art\\\nv 0,0 0,0 0,0\nv 1,0 0 0\nv 0 2,0 0\nf 1/0/ 2// 3/\n\0",
    ] {
        assert_eq!(Glb::of("a.obj", obj).attribute("POSITION"), POSITIONS);
    }
    for (obj, cause) in [
        ("v 0 0 0\nv 1 x 0\n", "line 2: \"x\" is not a number"),
        ("v 0 0 0\nf 1 1", "cut short"),
        ("v 0 0 0\nf 1 1 -2\n", "out of range"),
        ("v 0 0 0\nf 1 1 2\n", "vertex index 2 is out of range"),
        ("v -1.#IND00 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
    ] {
        refusal("a.obj", obj, cause);
    }
}

#[test]
fn vertex_colours_come_from_each_way_to_write_them() {
    for obj in [
        "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 2 0 0 0 1",
        "v 0 0 0 255 0 0\nv 1 0 0 0 255 0\nv 0 2 0 0 0 255",
        "v 0 0 0\nv 1 0 0\nv 0 2 0\n#MRGB ffff0000ff00ff00ff0000ff",
    ] {
        let colors = Glb::of("a.obj", format!("{obj}\nf 1 2 3")).attribute("COLOR_0");
        assert_eq!(colors, [1., 0., 0., 1., 0., 1., 0., 1., 0., 0., 1., 1.]);
    }
}
