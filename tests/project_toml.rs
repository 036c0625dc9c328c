//! project.toml: its settings, and its mistakes.

use crate::models::{TRIANGLE, gltf_of, width_of};
use crate::scratch::Scratch;

#[test]
fn later_rules_override_earlier_ones() {
    let rules = "[[rpak.rule]]\nmatch = '*.obj'\nscale = 2\n[[rpak.rule]]\nmatch = ['props/**']\nscale = 0.25\n";
    let scratch = Scratch::with(&[
        ("project.toml", rules),
        ("a.obj", TRIANGLE),
        ("props/b.obj", TRIANGLE),
    ]);
    scratch.ok("build");
    let width = |path| width_of(&scratch.packed(path));
    assert_eq!((width("a.glb"), width("props/b.glb")), (2.0, 0.25));

    scratch.set_config(rules.replace("0.25", "0.5"));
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
        ("name = \"open", &["line 1"]),
    ] {
        scratch.set_config(text);
        scratch.refuses("build", &[&["project.toml"], words].concat());
    }
    for (setting, words) in [
        ("scael = 2", &["`scale`?"][..]),
        ("scale = '2'", &["scale"]),
        ("scale = 0", &["above zero"]),
        ("passes.wled = false", &["wled", "weld"]),
    ] {
        scratch.set_config(format!("[[rpak.rule]]\nmatch = '*'\n{setting}"));
        scratch.refuses("build", &[&["project.toml", "line 3"], words].concat());
    }
}

#[test]
fn the_engines_tables_ship_and_a_near_miss_of_ours_is_warned_of() {
    let text = "[editor]\ngrid = true\n[rpack]\nexclude = ['a']\n";
    let scratch = Scratch::with(&[("project.toml", text), ("assets/a", "")]);
    scratch
        .ok("build")
        .says(&["line 3", "did you mean `rpak`?"]);
    let packed = scratch.packed_text("project.toml");
    assert_eq!(packed.parse::<toml::Table>(), text.parse());
}

#[test]
fn windows_ways_of_saving_give_the_same_files() {
    let text = "\u{feff}[rpak]\r\nroot = 'data\\game'\r\nexclude = ['wip\\**']\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16] {
        let scratch = Scratch::with(&[("data/game/a", ""), ("data/game/wip/b", "")]);
        scratch.set_config(bytes);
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
    scratch.set_config(rules);
    scratch.ok("build");
    let has_tangents = |path| {
        let meshes = gltf_of(&scratch.packed(path))["meshes"].to_string();
        meshes.contains("TANGENT")
    };
    assert!(has_tangents("models/crate.glb") && !has_tangents("models/pier.glb"));
    assert!(scratch.is_packed("models/lighthouse_lod1.glb"));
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
    let model = gltf_of(&scratch.ok("cat game/game.rpak m.glb").stdout);
    let colour = &model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"];
    assert_eq!([&colour[0], &colour[1]], [1.0, 0.0]);
}
