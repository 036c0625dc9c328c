//! STL as CAD programs, slicers and scanners save it.

use crate::scratch::{Glb, assert_near, refusal};

const TEXT: &str = "solid left wing\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n   \
    vertex 1.5 0 0\n   vertex 0 2e0 0\n  endloop\n endfacet\nendsolid left wing\n";

fn binary(header: &[u8], count: u32, attribute: u16) -> Vec<u8> {
    let mut bytes = header.to_vec();
    bytes.resize(80, b' ');
    bytes.extend(count.to_le_bytes());
    let numbers = [[0.0; 3], [0.0; 3], [1.5, 0.0, 0.0], [0.0, 2.0, 0.0]];
    bytes.extend(numbers.into_iter().flatten().flat_map(f32::to_le_bytes));
    bytes.extend(attribute.to_le_bytes());
    bytes
}

#[test]
fn every_way_of_saving_gives_the_same_facet() {
    let utf16 = format!("\u{feff}{TEXT}");
    let files: [Vec<u8>; 13] = [
        TEXT.into(),
        TEXT.to_uppercase().into(),
        TEXT.replace('\n', "\r").into(),
        TEXT.replace('\n', " ").into(),
        TEXT.replace("1.5", "1,5").into(),
        TEXT.replace("0 0 1", "-1.#IND00 nan 0").into(),
        format!("\u{feff}\r\n{}\0\x1a", TEXT.replace(' ', "\t")).into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"solid \xe9", &TEXT.as_bytes()[6..]].concat(),
        binary(b"", 1, 0),
        binary(b"", 0, 0x2020),
        binary(b"solid wing\n", 1, 0),
        [binary(b"solid wing", 1, 0), b"\r\n".into()].concat(),
    ];
    for file in files {
        let glb = Glb::of("a.stl", file);
        assert_eq!(glb.warnings, "");
        assert_near(
            &glb.attribute("POSITION"),
            &[0., 0., 0., 1.5, 0., 0., 0., 2., 0.],
        );
        assert_eq!(glb.attribute("NORMAL"), [0.0, 0.0, 1.0].repeat(3));
    }
}

#[test]
fn each_solid_is_a_named_node() {
    let glb = Glb::of("a.stl", [TEXT, &TEXT.replace("left", "right")].concat());
    assert_eq!(glb.json["nodes"][0]["name"], "left wing");
    assert_eq!(glb.json["nodes"][1]["name"], "right wing");
}

#[test]
fn the_winding_overrules_a_wrong_normal() {
    let glb = Glb::of("a.stl", TEXT.replace("0 0 1", "0 0 -1"));
    assert_eq!(glb.attribute("NORMAL")[..3], [0.0, 0.0, 1.0]);
    glb.assert_warns("inside out");
}

#[test]
fn facet_colours_follow_both_conventions() {
    let magics = b"COLOR=\0\xff\0\xff".as_slice();
    for (header, attribute, color) in [
        (b"".as_slice(), 0x801f, [0.0, 0.0, 1.0, 1.0]),
        (magics, 0x001f, [1.0, 0.0, 0.0, 1.0]),
        (magics, 0x8000, [0.0, 1.0, 0.0, 1.0]),
        (magics, 0, [0.0, 1.0, 0.0, 1.0]),
    ] {
        let glb = Glb::of("a.stl", binary(header, 1, attribute));
        assert_near(&glb.attribute("COLOR_0"), &color.repeat(3));
    }
}

#[test]
fn damage_is_named() {
    let whole = binary(b"solid wing", 1, 0);
    for length in 1..whole.len() {
        refusal("a.stl", &whole[..length], "cut short");
    }
    for length in 1..TEXT.find("endsolid").unwrap() {
        refusal("a.stl", &TEXT[..length], "cut short");
    }
    refusal("a.stl", binary(b"", u32::MAX, 0), "1 of 4294967295 facets");
    let with_nan = TEXT.replace("1.5", "nan");
    refusal("a.stl", with_nan, "line 5: a number is NaN");
    refusal("a.stl", "solid\nendsolid\n", "no facets");
}
