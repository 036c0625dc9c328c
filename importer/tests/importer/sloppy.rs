//! Faulty and old files that other programs open.

use crate::ply::RGB;
use crate::scratch::{Glb, Scratch, refusal};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn dangling_obj_indices_are_ignored() {
    for (face, cause) in [
        ("f 1/1 2/2 3/3 4/4", "UVs"),
        ("f 1/-4 2/-3 3/-2 4/-1", "UVs"),
        ("f 1//1 2//1 3//1 4//9", "normals"),
    ] {
        let glb = Glb::of("a.obj", format!("{SQUARE}{face}\n"));
        assert_eq!(glb.indices().len(), 2 * 3);
        assert!(glb.primitive()["attributes"]["TEXCOORD_0"].is_null());
        assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(4));
        glb.assert_warns(cause);
    }
}

#[test]
fn broken_obj_faces_are_left_out() {
    for (lines, cause) in [
        ("f 1 2\nl 1\nf\n", "too few corners"),
        ("v nan 0 0\nf 1 2 5\n", "NaN"),
        ("o other\nv 1.#INF 0 0\nf 1 2 5\n", "NaN"),
    ] {
        let glb = Glb::of("a.obj", format!("{SQUARE}f 1 2 3\n{lines}"));
        assert_eq!(
            glb.attribute("POSITION"),
            [0., 0., 0., 1., 0., 0., 1., 1., 0.]
        );
        assert_eq!(glb.json["meshes"].as_array().unwrap().len(), 1);
        glb.assert_warns(cause);
    }
}

#[test]
fn nan_in_other_obj_values_is_replaced() {
    let obj = "v 0 0 0 nan 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nv nan nan nan\nvt -nan(ind) 0.25\nvn NaN NaN NaN\nf 1/1/1 2/1/1 3/1/1\n";
    let glb = Glb::of("a.obj", obj);
    assert_eq!(glb.attribute("TEXCOORD_0"), [0., 0.75].repeat(3));
    assert_eq!(glb.attribute("NORMAL"), [0., 0., 1.].repeat(3));
    assert_eq!(glb.attribute("COLOR_0"), [1., 0., 0., 1.].repeat(3));
    glb.assert_warns("UVs");
    glb.assert_warns("colours");
}

#[test]
fn an_obj_without_faces_is_a_point_cloud() {
    let glb = Glb::of("a.obj", format!("{SQUARE}{}", "vn 0 1 0\n".repeat(4)));
    assert_eq!(glb.primitive()["mode"], 0);
    assert_eq!(glb.attribute("NORMAL"), [0., 1., 0.].repeat(4));
    glb.assert_warns("drawn as points");
    refusal("a.obj", "# nothing\n", "no faces");
    refusal("a.obj", format!("{SQUARE}curv 0 1 1 2 3 4\n"), "no faces");
}

#[test]
fn a_bent_face_has_no_hole_whichever_corner_is_first() {
    let mut corners =
        ["0 0 2", "2 0 2", "2 0 0", "0 0 0", "1 1 0"].map(|corner| format!("v {corner}\n"));
    for _ in 0..corners.len() {
        let glb = Glb::of("a.obj", corners.concat() + "f 1 2 3 4 5\n");
        assert_eq!(glb.indices().len(), 3 * 3);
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
    scratch.glb("a.ply", "")
}

#[test]
fn meshlabs_default_colours_hide_nothing() {
    for (vertex, face, shown) in [
        ("255 255 255", "255 0 0", [1., 0., 0., 1.]),
        ("192 192 192", "255 0 0", [1., 0., 0., 1.]),
        ("0 0 255", "255 255 255", [0., 0., 1., 1.]),
    ] {
        let colors = meshlab("", vertex, RGB, face).attribute("COLOR_0");
        assert_eq!(colors, shown.repeat(3));
    }
    let uvs = "property list uchar float texcoord\n";
    let textured = |color| meshlab("comment TextureFile t.png\n", color, uvs, "6 0 0 1 0 0 1");
    assert!(textured("192 192 192").primitive()["attributes"]["COLOR_0"].is_null());
    let colors = textured("255 0 0").attribute("COLOR_0");
    assert_eq!(colors, [1., 0., 0., 1.].repeat(3));
}

#[test]
fn gltf_1_is_named_with_a_way_out() {
    refusal("a.gltf", r#"{"asset":{"version":"1.0.1"}}"#, "glTF 1.0.1");
    refusal("a.gltf", r#"{"asset":{"version":1}}"#, "gltf-pipeline");
    refusal("a.gltf", r#"{"scenes":{"main":{}}}"#, "glTF 1.0");
    let binary = "glTF\x01\0\0\0\x16\0\0\0\x02\0\0\0\0\0\0\0{}";
    refusal("a.glb", binary, "glTF 1.0");
}
