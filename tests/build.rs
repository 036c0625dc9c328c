//! `new`, `build` and `import`.

use serde_json::json;

use crate::models::{TRIANGLE, gltf_of};
use crate::scratch::Scratch;

#[test]
fn a_new_project_builds_and_is_not_overwritten() {
    let scratch = Scratch::new();
    scratch.ok("new it's");
    assert_eq!(scratch.json("build it's")["warnings"], json!([]));
    assert_eq!(
        scratch.listed("it's/game.rpak"),
        ["models/cube.glb", "project.toml", "scenes/main.ron"]
    );
    scratch.refuses("new it's", &["project.toml", "exists"]);
}

#[test]
fn the_demo_builds_to_the_same_bytes_whatever_the_cache_holds() {
    let (scratch, elsewhere) = (Scratch::with_demo("demo"), Scratch::with_demo("some/copy"));
    let sources = scratch.tree("demo/assets");
    let first = scratch.json("build demo -o first.rpak --deny-warnings");
    assert_eq!([&first["converted"], &first["cached"]], [3, 0]);
    assert_eq!(first["bytes"], scratch.read("first.rpak").len());
    let mut models = scratch.listed("first.rpak");
    models.retain(|path| path.starts_with("models/"));
    assert_eq!(
        models,
        [
            "models/crate.glb",
            "models/lighthouse.glb",
            "models/pier.glb"
        ]
    );
    let model = gltf_of(&scratch.ok("cat first.rpak models/crate.glb").stdout);
    assert_eq!(model["images"][0]["uri"], "../textures/crate.png");

    assert_eq!(scratch.json("build demo -o second.rpak")["converted"], 0);
    assert_eq!(
        scratch.json("build demo -o third.rpak --no-cache")["converted"],
        3
    );
    for path in scratch.files("demo/.rpak") {
        scratch.write(format!("demo/.rpak/{path}"), "damage");
    }
    scratch.ok("build demo -o fourth.rpak");
    elsewhere.ok("build some/copy -o fifth.rpak --jobs 1");
    let first = scratch.read("first.rpak");
    for pack in ["second.rpak", "third.rpak", "fourth.rpak"] {
        assert!(scratch.read(pack) == first, "{pack}");
    }
    assert!(elsewhere.read("fifth.rpak") == first);
    assert!(
        scratch.read("demo/.rpak/imported/models/pier.glb")
            == scratch.ok("cat first.rpak models/pier.glb").stdout
    );
    assert!(sources == scratch.tree("demo/assets"));
}

#[test]
fn only_what_ships_is_packed() {
    let scratch = Scratch::with(&[
        (
            "project.toml",
            "[rpak]\nexclude = ['**/wip/**']\nkeep = ['ui/*.psd']",
        ),
        ("m.obj", &format!("mtllib m.mtl\nusemtl red\n{TRIANGLE}")),
        ("m.mtl", "newmtl red\nKd 1 0 0\n"),
    ]);
    for name in [
        ".git/HEAD",
        "a.txt~",
        "Thumbs.db",
        "target/x",
        "old.rpak",
        "art.PSD",
        "ui/kept.psd",
        "a/wip/b.obj",
        "a/b",
    ] {
        scratch.write(name, "");
    }
    for _ in 0..2 {
        scratch.ok("build -o out/game.bin");
        assert_eq!(
            scratch.listed("out/game.bin"),
            ["a/b", "m.glb", "project.toml", "ui/kept.psd"]
        );
    }
    assert_eq!(scratch.read(".rpak/.gitignore"), b"*\n");
}

#[test]
fn an_authored_glb_wins_and_two_exports_need_settling() {
    let scratch = Scratch::with_demo(".");
    scratch.write("assets/models/lighthouse.obj", TRIANGLE);
    scratch
        .ok("build")
        .says(&["warning", "lighthouse.obj", "lighthouse.glb"]);
    assert!(
        scratch.packed("models/lighthouse.glb") == scratch.read("assets/models/lighthouse.glb")
    );
    scratch.refuses("build --deny-warnings", &["lighthouse.obj", "denied"]);

    scratch.write("assets/models/crate.obj", TRIANGLE);
    let line = "exclude = [\"models/crate.obj\"]";
    scratch.refuses("build", &["models/crate.fbx", "models/crate.obj", line]);
    scratch.set_config(format!("[rpak]\n{line}"));
    scratch.ok("build");
}

#[test]
fn every_unreadable_model_is_named_and_the_last_good_files_stay() {
    let scratch = Scratch::with(&[("a.obj", TRIANGLE), ("sub/gone.obj", TRIANGLE)]);
    scratch.ok("build");
    scratch.write("a.obj", "");
    scratch.write("b.fbx", "Kaydara FBX Binary  \0\x1a\0garbage");
    scratch.write("c.obj", TRIANGLE);
    scratch.refuses("build", &["a.obj", "empty", "b.fbx"]);
    assert!(scratch.exists(".rpak/imported/a.glb"));
    assert!(scratch.exists(".rpak/imported/c.glb"));

    scratch.write("a.obj", TRIANGLE);
    scratch.remove("b.fbx");
    scratch.remove("sub/gone.obj");
    assert_eq!(scratch.json("build")["converted"], 0);
    assert!(!scratch.exists(".rpak/imported/sub"));
}

#[test]
fn import_embeds_textures_and_goes_on_past_a_bad_model() {
    let scratch = Scratch::with_demo(".");
    scratch.ok("import assets/models/crate.fbx -o box.glb");
    assert!(gltf_of(&scratch.read("box.glb"))["images"][0]["bufferView"].is_u64());
    scratch.refuses("import box.glb -o box.glb", &["box.glb", "replace"]);

    scratch.write("assets/bad.obj", "");
    scratch.refuses("import assets/bad.obj -o box.glb", &["bad.obj", "empty"]);
    let run = scratch.run("import assets -o out");
    run.exits(1).says(&["bad.obj"]);
    assert!(scratch.read("out/models/crate.glb") == scratch.read("box.glb"));
    assert_eq!(scratch.tree("out/models").len(), 3);
}

#[test]
fn an_authored_glb_that_a_rule_changes_is_the_same_loose_and_packed() {
    let scratch = Scratch::with_demo(".");
    scratch.set_config("[[rpak.rule]]\nmatch = '*.glb'\nscale = 2");
    let loose = || {
        let vfs = rpak_vfs::Vfs::builder()
            .project(scratch.path("."))
            .no_packs()
            .build()
            .unwrap();
        vfs.read("models/lighthouse.glb").unwrap().into_vec()
    };
    scratch.ok("build");
    assert!(loose() == scratch.packed("models/lighthouse.glb"));
    assert!(loose() != scratch.read("assets/models/lighthouse.glb"));
    scratch.set_config("");
    scratch.ok("build");
    assert!(loose() == scratch.read("assets/models/lighthouse.glb"));
}
