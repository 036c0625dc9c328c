//! project.toml: its settings, and its mistakes.

use crate::scratch::{Scratch, TRIANGLE};

#[test]
fn later_rules_override_earlier_ones() {
    let rules = "[[rpak.rule]]\nmatch = '*.obj'\nscale = 2\n[[rpak.rule]]\nmatch = ['props/**']\nscale = 0.25\n";
    let scratch = Scratch::with(&[
        ("project.toml", rules),
        ("a.obj", TRIANGLE),
        ("props/b.obj", TRIANGLE),
    ]);
    scratch.ok("build");
    let width = |path| {
        let gltf = scratch.packed_gltf("game.rpak", path);
        let positions = gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
            .as_u64()
            .unwrap();
        gltf["accessors"][positions as usize]["max"][0]
            .as_f64()
            .unwrap()
    };
    assert_eq!((width("a.glb"), width("props/b.glb")), (2.0, 0.25));

    scratch.write("project.toml", rules.replace("0.25", "0.5"));
    assert_eq!(scratch.json("build")["converted"], 1);
    assert_eq!(width("props/b.glb"), 0.5);
}

#[test]
fn every_mistake_is_named_with_its_line_and_fix() {
    let scratch = Scratch::with(&[("a.txt", "")]);
    scratch.ok("build");
    for (text, words) in [
        (
            "[rpak]\nexlude = []\nkep = []",
            &["line 2", "`exclude`?", "line 3", "`keep`?"][..],
        ),
        ("[rpak]\n\nkeep = [1]", &["line 3", "in quotes"]),
        ("[rpak]\nexclude = [\n'a',\n'b[',\n]", &["line 4", "b["]),
        ("[rpak]\nroot = 'nowhere'", &["line 2", "nowhere"]),
        ("[rpak.rule]\nmatch = '*'", &["line 1", "double brackets"]),
        ("[[rpak.rule]]\nscale = 2", &["line 1", "no `match`"]),
        (
            "[[rpak.rule]]\nmatch = '*'\nscael = 2",
            &["line 3", "`scale`?"],
        ),
        (
            "[[rpak.rule]]\nmatch = '*'\nscale = '2'",
            &["line 3", "scale"],
        ),
        (
            "[[rpak.rule]]\nmatch = '*'\nscale = 0",
            &["line 3", "above zero"],
        ),
        (
            "[[rpak.rule]]\nmatch = '*'\npasses.wled = false",
            &["line 3", "wled", "weld"],
        ),
        ("name = \"open", &["line 1"]),
    ] {
        scratch.write("project.toml", text);
        scratch.refuses("build", &[&["project.toml"], words].concat());
    }
}

#[test]
fn the_engines_tables_ship_and_a_near_miss_of_ours_is_warned_of() {
    let text = "[editor]\ngrid = true\n[rpack]\nexclude = ['a']\n";
    let scratch = Scratch::with(&[("project.toml", text), ("assets/a", "")]);
    scratch
        .ok("build")
        .says(&["line 3", "did you mean `rpak`?"]);
    let packed = String::from_utf8(scratch.ok("cat game.rpak project.toml").stdout).unwrap();
    assert_eq!(packed.parse::<toml::Table>(), text.parse());
}

#[test]
fn windows_ways_of_saving_give_the_same_files() {
    let text = "\u{feff}[rpak]\r\nroot = 'data\\game'\r\nexclude = ['wip\\**']\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16] {
        let scratch = Scratch::with(&[("data/game/a", ""), ("data/game/wip/b", "")]);
        scratch.write("project.toml", bytes);
        scratch.ok("build");
        assert_eq!(scratch.listed("game.rpak"), ["a", "project.toml"]);
    }
}

#[test]
fn rules_switch_passes_by_pattern() {
    let scratch = Scratch::with_demo(".");
    let rules = "[[rpak.rule]]\nmatch = '*'\npasses.tangents = true\n\
        [[rpak.rule]]\nmatch = 'pier.*'\npasses.tangents = false\n\
        [[rpak.rule]]\nmatch = 'lighthouse.glb'\nlods = [0.5]\n";
    scratch.write("project.toml", rules);
    scratch.ok("build");
    let has_tangents = |path| {
        scratch.packed_gltf("game.rpak", path)["meshes"]
            .to_string()
            .contains("TANGENT")
    };
    assert!(has_tangents("models/crate.glb") && !has_tangents("models/pier.glb"));
    assert!(
        scratch
            .listed("game.rpak")
            .contains(&"models/lighthouse_lod1.glb".into())
    );
}

#[test]
fn a_file_outside_the_project_ships_only_from_an_allowed_folder() {
    let model = format!("mtllib ../library/m.mtl\nusemtl red\n{TRIANGLE}");
    let scratch = Scratch::with(&[
        ("game/m.obj", &model),
        ("library/m.mtl", "newmtl red\nKd 1 0 0\n"),
    ]);
    scratch.ok("build game").says(&["m.mtl", "allow_folders"]);
    scratch.write(
        "game/project.toml",
        "[rpak]\nallow_folders = ['../library']",
    );
    scratch.ok("build game --deny-warnings");
    let colour = &scratch.packed_gltf("game/game.rpak", "m.glb")["materials"][0]["pbrMetallicRoughness"]
        ["baseColorFactor"];
    assert_eq!(
        (colour[0].as_f64(), colour[1].as_f64()),
        (Some(1.0), Some(0.0))
    );
}
