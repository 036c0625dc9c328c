//! PLY as scanners and mesh tools save it.

use crate::scratch::{Glb, Scratch, assert_near, refusal};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const POINTS: &str = "0 0 0\n1.5 0 0\n0 2 0\n";
pub const RGB: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

fn text(vertices: usize, header: &str, rows: &str) -> String {
    format!("ply\nformat ascii 1.0\nelement vertex {vertices}\n{XYZ}{header}end_header\n{rows}")
}

fn triangle() -> String {
    text(3, FACE, &format!("{POINTS}3 0 1 2\n"))
}

fn binary(order: &str, line_end: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_{order}_endian 1.0\nelement face 1\n\
         property list uint16 uint32 vertex_index\nelement vertex 3\n\
         property int8 z\nproperty float64 x\nproperty short y\nend_header\n"
    );
    let mut bytes = header.replace('\n', line_end).into_bytes();
    let mut put = |value: &[u8]| match order {
        "big" => bytes.extend(value.iter().rev()),
        _ => bytes.extend(value),
    };
    put(&3u16.to_le_bytes());
    (0..3u32).for_each(|index| put(&index.to_le_bytes()));
    for (x, y) in [(0.0f64, 0i16), (1.5, 0), (0.0, 2)] {
        put(&[0]);
        put(&x.to_le_bytes());
        put(&y.to_le_bytes());
    }
    bytes
}

/// The area of each triangle, negative where it faces -Z.
fn areas(glb: &Glb) -> Vec<f32> {
    let positions = glb.attribute("POSITION");
    let point = |vertex: u16| glam::Vec2::from_slice(&positions[usize::from(vertex) * 3..]);
    let area = |t: &[u16]| (point(t[1]) - point(t[0])).perp_dot(point(t[2]) - point(t[0])) / 2.0;
    glb.indices().chunks(3).map(area).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let clean = triangle();
    let utf16 = format!("\u{feff}{clean}");
    let commented = clean.replace("1.0\n", "1.0\ncomment\ncomment end_header\n");
    let spaced = clean.replace('\n', " \r\n\r\n").replace(' ', "\t");
    let files: [Vec<u8>; 10] = [
        clean.trim_end().into(),
        clean.to_uppercase().into(),
        clean.replace('\n', "\r").into(),
        clean.replace("1.5", "1,5").into(),
        commented.into(),
        format!("\u{feff}{spaced}").into(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        binary("little", "\n"),
        binary("big", "\n"),
        binary("little", "\r\n"),
    ];
    for file in files {
        let glb = Glb::of("a.ply", file);
        assert_eq!(glb.warnings, "");
        assert_near(
            &glb.attribute("POSITION"),
            &[0., 0., 0., 1.5, 0., 0., 0., 2., 0.],
        );
        assert_eq!(areas(&glb), [1.5]);
    }
}

#[test]
fn concave_faces_and_strips_keep_their_area_and_winding() {
    let dart = text(4, FACE, "0 0 0\n2 1 0\n4 0 0\n2 3 0\n4 0 1 2 3\n");
    assert_eq!(areas(&Glb::of("a.ply", dart)), [2.0, 2.0]);
    let header = "element tristrips 1\nproperty list int int vertex_indices\n";
    let rows = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n2 0 0\n8 0 1 2 3 -1 1 4 3\n";
    assert_eq!(areas(&Glb::of("a.ply", text(5, header, rows))), [0.5; 3]);
}

#[test]
fn colours_of_any_type_become_linear() {
    for (kind, values) in [
        ("uchar", "255 51 0"),
        ("ushort", "65535 13107 0"),
        ("float", "1 0.2 0"),
        ("float", "255 51 0"),
    ] {
        let file = text(1, &RGB.replace("uchar", kind), &format!("0 0 0 {values}"));
        let glb = Glb::of("a.ply", file);
        assert_near(&glb.attribute("COLOR_0"), &[1.0, 0.0331, 0.0, 1.0]);
        assert_eq!(glb.primitive()["mode"], 0);
    }
}

#[test]
fn face_colours_blend_unless_alpha_is_unused() {
    for (byte, alpha) in [(51, 0.2), (0, 1.0)] {
        let header = format!("{FACE}{RGB}property uchar alpha\n");
        let file = text(3, &header, &format!("{POINTS}3 0 1 2 0 255 0 {byte}"));
        let glb = Glb::of("a.ply", file);
        assert_near(&glb.attribute("COLOR_0"), &[0.0, 1.0, 0.0, alpha].repeat(3));
        assert_eq!(glb.json["materials"][0]["alphaMode"] == "BLEND", byte != 0);
    }
}

#[test]
fn each_texture_file_is_a_material() {
    let scratch = Scratch::new();
    scratch.image("first side.png", 1);
    scratch.image("second.png", 2);
    let header = format!(
        "comment TextureFile first side.png\ncomment TextureFile second.png\n\
         {}property list uchar float texcoord\nproperty int texnumber\n",
        FACE.replace('1', "2")
    );
    let rows = format!("{POINTS}3 0 2 1 6 0 0 0 0 0 0 1\n3 0 1 2 6 0 .25 1 0 0 1 0\n");
    scratch.write("a.ply", text(3, &header, &rows));
    let glb = scratch.glb("a.ply", "");
    assert_near(&glb.attribute("TEXCOORD_0"), &[0., 0.75, 1., 1., 0., 0.]);
    assert_eq!(glb.json["images"].as_array().unwrap().len(), 2);
    assert_eq!(glb.json["meshes"][0]["primitives"][1]["material"], 1);
}

#[test]
fn other_properties_are_kept_or_warned_of() {
    let header = format!(
        "property float s\nproperty float t\nproperty float quality\n\
         {FACE}property int flags\nelement camera 1\nproperty float focal\n"
    );
    let rows = format!("{}3 0 1 2 9\n35\n", POINTS.replace('\n', " 1 0.25 7\n"));
    let glb = Glb::of("a.ply", text(3, &header, &rows));
    assert_eq!(glb.attribute("TEXCOORD_0"), [1.0, 0.75].repeat(3));
    assert_eq!(glb.attribute("_quality"), [7.0; 3]);
    assert!(glb.warnings.contains("\"flags\"") && glb.warnings.contains("\"camera\""));
}

#[test]
fn edges_become_lines() {
    let header = "element edge 1\nproperty int vertex1\nproperty int vertex2\n";
    let glb = Glb::of("a.ply", text(3, header, &format!("{POINTS}1 2\n")));
    assert_eq!(glb.primitive()["mode"], 1);
    assert_near(&glb.attribute("POSITION"), &[1.5, 0., 0., 0., 2., 0.]);
}

#[test]
fn surveyed_coordinates_keep_their_detail() {
    let file = text(2, "", "5000000 0 0\n5000000.001 0 0\n").replace("float", "double");
    let glb = Glb::of("a.ply", file);
    assert_eq!(glb.json["nodes"][0]["translation"][0], 5e6);
    assert_near(&glb.attribute("POSITION"), &[0., 0., 0., 0.001, 0., 0.]);
}

#[test]
fn damage_is_named() {
    for whole in [binary("big", "\n"), triangle().trim_end().into()] {
        for length in 1..whole.len() {
            let cause = if length < 3 { "`ply`" } else { "cut short" };
            refusal("a.ply", &whole[..length], cause);
        }
    }
    for (from, to, cause) in [
        ("3 0 1 2", "3 0 1 3", "vertex index 3 is out of range"),
        ("3 0 1 2", "3 0 1 -1", "vertex index -1 is out of range"),
        ("3 0 1 2", "4000000000 0 1 2", "cut short"),
        ("face 1", "face 4000000000", "cut short"),
        ("vertex 3", "vertex 4", "line 13: the values do not match"),
        ("1.5", "nan", "vertex 2 of 3: its position is NaN"),
        ("float z", "float w", "`z`"),
        ("property list", "property\u{a0}list", "is no PLY keyword"),
    ] {
        refusal("a.ply", triangle().replace(from, to), cause);
    }
}
