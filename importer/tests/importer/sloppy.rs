//! Faulty and old files that other programs open.

use serde_json::Value;

use crate::ply::{refusal, warned};
use crate::scratch::{Glb, Scratch};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn primitive(glb: &Glb) -> &Value {
    &glb.json["meshes"][0]["primitives"][0]
}

fn triangles(glb: &Glb) -> u64 {
    let accessor = primitive(glb)["indices"].as_u64().unwrap() as usize;
    glb.json["accessors"][accessor]["count"].as_u64().unwrap() / 3
}

#[test]
fn dangling_obj_indices_are_ignored() {
    for (face, cause) in [
        ("f 1/1 2/2 3/3 4/4", "UVs"),
        ("f 1/-4 2/-3 3/-2 4/-1", "UVs"),
        ("f 1//1 2//1 3//1 4//9", "normals"),
    ] {
        let (glb, warnings) = warned("a.obj", format!("{SQUARE}{face}\n"));
        assert_eq!(triangles(&glb), 2);
        assert!(primitive(&glb)["attributes"]["TEXCOORD_0"].is_null());
        assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(4));
        assert!(warnings.contains(cause), "{warnings}");
    }
}

#[test]
fn broken_obj_faces_are_left_out() {
    for (lines, cause) in [
        ("f 1 2\nl 1\nf\n", "too few corners"),
        ("v nan 0 0\nf 1 2 5\n", "NaN"),
        ("o other\nv 1.#INF 0 0\nf 1 2 5\n", "NaN"),
    ] {
        let (glb, warnings) = warned("a.obj", format!("{SQUARE}f 1 2 3\n{lines}"));
        assert_eq!(
            glb.attribute("POSITION"),
            [0., 0., 0., 1., 0., 0., 1., 1., 0.]
        );
        assert_eq!(glb.json["meshes"].as_array().unwrap().len(), 1);
        assert!(warnings.contains(cause), "{warnings}");
    }
}

#[test]
fn nan_in_other_obj_values_is_replaced() {
    let obj = "v 0 0 0 nan 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nv nan nan nan\nvt -nan(ind) 0.25\nvn NaN NaN NaN\nf 1/1/1 2/1/1 3/1/1\n";
    let (glb, warnings) = warned("a.obj", obj);
    assert_eq!(glb.attribute("TEXCOORD_0"), [0., 0.75].repeat(3));
    assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(3));
    assert_eq!(glb.attribute("COLOR_0"), [1., 0., 0., 1.].repeat(3));
    assert!(
        warnings.contains("UVs") && warnings.contains("colours"),
        "{warnings}"
    );
}

#[test]
fn an_obj_without_faces_is_a_point_cloud() {
    let (glb, warnings) = warned("a.obj", format!("{SQUARE}{}", "vn 0 1 0\n".repeat(4)));
    assert_eq!(primitive(&glb)["mode"], 0);
    assert_eq!(glb.attribute("NORMAL"), [0., 1., 0.].repeat(4));
    assert!(warnings.contains("drawn as points"), "{warnings}");
    refusal("a.obj", "# nothing\n", "no faces");
    refusal("a.obj", format!("{SQUARE}curv 0 1 1 2 3 4\n"), "no faces");
}

#[test]
fn a_bent_face_has_no_hole_whichever_corner_is_first() {
    let mut corners =
        ["0 0 2", "2 0 2", "2 0 0", "0 0 0", "1 1 0"].map(|corner| format!("v {corner}\n"));
    for _ in 0..corners.len() {
        let glb = Glb::of("a.obj", corners.concat() + "f 1 2 3 4 5\n", "");
        assert_eq!(triangles(&glb), 3);
        corners.rotate_left(1);
    }
}

/// A triangle of one vertex colour, with more face properties.
fn meshlab(comment: &str, color: &str, properties: &str, values: &str) -> Glb {
    let ply = format!(
        "ply\nformat ascii 1.0\n{comment}element vertex 3\nproperty float x\nproperty float y\nproperty float z\n{RGB}\
        element face 1\nproperty list uchar int vertex_indices\n{properties}end_header\n\
        0 0 0 {color}\n1 0 0 {color}\n0 1 0 {color}\n3 0 1 2 {values}\n"
    );
    let scratch = Scratch::new();
    scratch.image("t.png", 200);
    scratch.write("a.ply", ply);
    Glb::new(&scratch.convert("a.ply", "").unwrap().outputs[0].bytes)
}

const RGB: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

#[test]
fn meshlabs_default_colours_hide_nothing() {
    for (vertex, face, shown) in [
        ("255 255 255", "255 0 0", [1., 0., 0., 1.]),
        ("192 192 192", "255 0 0", [1., 0., 0., 1.]),
        ("0 0 255", "255 255 255", [0., 0., 1., 1.]),
    ] {
        assert_eq!(
            meshlab("", vertex, RGB, face).attribute("COLOR_0"),
            shown.repeat(3)
        );
    }
    let textured = |color| {
        meshlab(
            "comment TextureFile t.png\n",
            color,
            "property list uchar float texcoord\n",
            "6 0 0 1 0 0 1",
        )
    };
    assert!(primitive(&textured("192 192 192"))["attributes"]["COLOR_0"].is_null());
    assert_eq!(
        textured("255 0 0").attribute("COLOR_0"),
        [1., 0., 0., 1.].repeat(3)
    );
}

#[test]
fn gltf_1_is_named_with_a_way_out() {
    refusal("a.gltf", r#"{"asset":{"version":"1.0.1"}}"#, "glTF 1.0.1");
    refusal("a.gltf", r#"{"asset":{"version":1}}"#, "gltf-pipeline");
    refusal("a.gltf", r#"{"scenes":{"main":{}}}"#, "glTF 1.0");
    refusal(
        "a.glb",
        "glTF\x01\0\0\0\x16\0\0\0\x02\0\0\0\0\0\0\0{}",
        "glTF 1.0",
    );
}
