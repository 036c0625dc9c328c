//! What would fail on the player's machine, and patterns that match nothing or take files back.

use serde_json::json;

use crate::crates::write_game;
use crate::media::tiny;
use crate::models::TRIANGLE;
use crate::programs::has_cargo;
use crate::projects::plain_project;
use crate::runtimes::write_web_build;
use crate::scratch::Scratch;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";

#[test]
fn media_may_have_bytes_after_their_end_but_not_be_cut() {
    for name in ["a.png", "a.jpg", "a.dds", "a.ogg", "a.wav", "a.ttf"] {
        let (scratch, whole) = (Scratch::new(), tiny(name).unwrap());
        for extra in [0, 1, 100_000] {
            scratch.write(name, [whole.clone(), vec![7; extra]].concat());
            assert_eq!(scratch.diagnostics("check"), [""; 0], "{name}");
        }
        for len in [0, 20, whole.len() / 2] {
            scratch.write(name, &whole[..len]);
            assert_eq!(
                scratch.diagnostics("check"),
                [format!("error damaged-file {name}")],
                "{len}"
            );
        }
    }
}

#[test]
fn stand_ins_and_labels_fail_a_check_and_a_build_warns_of_those_that_it_sees() {
    let scratch = Scratch::with(&[
        ("a.ogg", POINTER),
        ("b.dat", POINTER),
        ("c#4.wav", ""),
        ("d.png", "<html>"),
        ("e.txt", ""),
    ]);
    scratch.write("f.png", tiny("f.jpg").unwrap());
    scratch.write("g.ogg", tiny("g.wav").unwrap());
    scratch.write("h.ttf", "");
    let expected = [
        "error unfetched-file a.ogg",
        "error unfetched-file b.dat",
        "error label-in-name c#4.wav",
        "error wrong-content d.png",
        "error wrong-content f.png",
        "warning wrong-content g.ogg",
        "error damaged-file h.ttf",
    ];
    assert_eq!(scratch.diagnostics("check"), expected);
    let cheap = [0, 1, 2, 6].map(|at| expected[at].replace("error", "warning"));
    assert_eq!(scratch.diagnostics("build"), cheap);
    scratch.refuses("build --deny-warnings", &["git lfs pull"]);
    let codes = "['unfetched-file', 'label-in-name', 'wrong-content', 'damaged-file']";
    scratch.set_config(format!("[[rpak.allow]]\ncode = {codes}"));
    assert_eq!(scratch.diagnostics("check"), [""; 0]);

    scratch.write("m.obj", TRIANGLE);
    scratch.ok("import m.obj -o n.glb");
    scratch.write("n.glb", &scratch.read("n.glb")[..99]);
    scratch.refuses("check", &["n.glb"]);
}

#[test]
fn a_pattern_that_matches_nothing_has_its_line_and_near_name() {
    let manifest = "[rpak]\nexclude = ['wip', 'wip/deep/*.txt',\n'Drafts']\nkeep = ['assets/ui/*', 'wip/deep/a.txt']\n[[rpak.rule]]\nmatch = ['*.obj', 'models/a.glb', 'modles/**']\n[[rpak.budget]]\nmatch = '*.pgn'\ntotal = 9999";
    let scratch = Scratch::with(&[
        ("project.toml", manifest),
        ("assets/wip/deep/a.txt", ""),
        ("assets/drafts/a.txt", ""),
        ("assets/ui/a.png", ""),
        ("assets/models/a.obj", TRIANGLE),
    ]);
    for line in ["check", "build", "check --profile server"] {
        assert_eq!(
            scratch.diagnostics(line),
            ["warning unmatched-pattern project.toml"; 4]
        );
        scratch.ok(line).says(&[
            "project.toml:3: the `exclude` pattern \"Drafts\" matches no file; did you mean \"drafts\"?",
            "did you mean \"ui/*\"?",
            "project.toml:6: the rule pattern \"modles/**\" matches no file; did you mean \"models/**\"?",
            "did you mean \"*.png\"?",
        ]);
    }
    scratch.refuses("check --deny-warnings", &["denied"]);
}

#[test]
fn the_last_pattern_wins_even_inside_an_excluded_folder() {
    let manifest = "[rpak]\nexclude = ['wip', '!wip/a/done', '!*.md', 'wip/a/done/no']";
    let scratch = Scratch::with(&[("project.toml", manifest)]);
    for name in [
        "x",
        "a/x",
        "a/done/yes",
        "a/done/no",
        "e\u{301}/x",
        "e\u{301}/a.md",
    ] {
        scratch.write(format!("wip/{name}"), "");
    }
    assert_eq!(scratch.json("build")["warnings"], json!([]));
    assert_eq!(
        scratch.listed("game.rpak"),
        ["project.toml", "wip/a/done/yes", "wip/é/a.md"]
    );
    scratch.set_config("[rpak]\nexclude = ['!wip']");
    scratch.refuses("build", &["line 2", "before it"]);
}

#[test]
fn an_export_warns_of_textures_that_its_gpu_cannot_read() {
    let scratch = plain_project("");
    write_web_build(&scratch, "wasm", "\0asm\x01\0\0\0");
    let export = "export web game --runtime wasm -o out";
    let dds = tiny("a.dds").unwrap();
    let json = format!(
        r#"{{"images":[{{"bufferView":0}}],"bufferViews":[{{"byteLength":{}}}]}}"#,
        dds.len()
    );
    let len = |bytes: &[u8]| (bytes.len() as u32).to_le_bytes();
    let glb = [
        b"glTF\x02\0\0\0\0\0\0\0".as_slice(),
        &len(json.as_bytes()),
        b"JSON",
        json.as_bytes(),
        &len(&dds),
        b"BIN\0",
        &dds,
    ];
    scratch.write("loose/m.glb", glb.concat());
    scratch.ok("pack loose -o loose.rpak");
    scratch.refuses(
        &format!("{export} --pack loose.rpak --deny-warnings"),
        &["BC textures in m.glb"],
    );

    scratch.write("game/assets/a.dds", dds);
    scratch.ok(export).says(&["BC textures in a.dds"]);
    scratch.write(
        "game/project.toml",
        "[[rpak.allow]]\ncode = 'gpu-format'\nmatch = 'a.dds'\n[[rpak.allow]]\ncode = 'missing-plugin'",
    );
    scratch.ok(&format!("{export} --deny-warnings"));
}

#[test]
fn an_image_inside_a_model_needs_its_bevy_feature() {
    if !has_cargo() {
        return;
    }
    // The start of a JPEG, which is all that the check reads.
    let gltf = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "data:image/jpeg;base64,/9j/4AAQSkZJRgAB"}]}"#;
    let scratch = Scratch::with(&[("assets/m.gltf", gltf)]);
    write_game(&scratch, "bevy.path = 'bevy'");
    scratch
        .ok("check")
        .says(&["m.gltf: Bevy needs its `jpeg` feature"]);
}
