//! Hidden nodes and LOD groups.

use super::FBX;
use crate::scratch::{Glb, items};

/// The names of the nodes that have a mesh.
fn drawn(fbx: &str) -> Vec<String> {
    let json = Glb::of("a.fbx", fbx).json;
    items(&json["nodes"])
        .filter(|node| !node["mesh"].is_null())
        .map(|node| node["name"].as_str().unwrap().into())
        .collect()
}

const HIDE: &str = "Properties70: {\nP: \"Visibility\", \"Visibility\", \"\", \"A\",0\n}";
const JIB: &str = r#""Model::Jib", "Mesh" {"#;

#[test]
fn a_hidden_node_and_its_children_are_empty_unless_a_clip_shows_it() {
    let jib = FBX.replace(JIB, &format!("{JIB}\n{HIDE}"));
    assert_eq!(drawn(&jib), ["Mast"]);
    let blinking = jib
        .replace(r#"6,3, "Lcl Translation""#, r#"6,3, "Visibility""#)
        .replace("d|X", "d|Visibility");
    assert_eq!(drawn(&blinking), ["Mast", "Jib"]);
    let mast = FBX.replace(
        r#""health", "int", "Integer", "U",7"#,
        r#""Visibility", "Visibility", "", "A",0"#,
    );
    assert_eq!(drawn(&mast), [""; 0]);
}

#[test]
fn a_lod_group_shows_its_first_level() {
    let objects = "Objects:  {\nModel: 20, \"Model::Group\", \"LodGroup\" {\n}\nNodeAttribute: 21, \"NodeAttribute::\", \"LodGroup\" {\n}";
    let group = FBX
        .replace("Objects:  {", objects)
        .replace(
            r#""OO",2,0"#,
            "\"OO\",20,0\nC: \"OO\",21,20\nC: \"OO\",2,20",
        )
        .replace(r#""OO",3,2"#, r#""OO",3,20"#);
    assert_eq!(drawn(&group), ["Mast"]);
}
