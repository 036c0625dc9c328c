//! The game gets every file that it asks for, also one that a build would otherwise leave out.

use crate::models::TRIANGLE;
use crate::run::assert_has;
use crate::scratch::Scratch;

fn game(dependencies: &str, code: &str, assets: &[(&str, &str)]) -> Scratch {
    let manifest =
        format!("[package]\nname = 'game'\n[dependencies]\nbevy = '0.19'\n{dependencies}");
    let scratch = Scratch::with(&[("Cargo.toml", &manifest), ("src/main.rs", code)]);
    scratch.write_all("assets", assets);
    scratch
}

#[track_caller]
fn shipped(scratch: &Scratch, flags: &str) -> Vec<String> {
    scratch.ok(&format!("check {flags}"));
    scratch.ok(&format!("build {flags}"));
    let mut files = scratch.listed("game.rpak");
    files.retain(|it| it != "project.toml");
    files
}

#[test]
fn a_camera_file_ships_if_anything_names_it() {
    let code = r#"fn f() {
        assets.load("code.camera.ron");
        assets.load(format!("built/{name}.camera.ron"));
        assets.load_folder("folder");
        assets.load("level.ron");
    }"#;
    let expected = [
        "built/a.camera.ron",
        "chained.camera.ron",
        "code.camera.ron",
        "data.camera.ron",
        "folder/a.camera.ron",
        "kept.camera.ron",
        "level.ron",
        "played.camera.ron",
    ];
    let scratch = game("", code, &expected.map(|name| (name, "()")));
    scratch.write("assets/level.ron", r#"(rig: "data.camera.ron")"#);
    scratch.write("assets/data.camera.ron", r#"(base: "chained.camera.ron")"#);
    scratch.write("assets/level.camera.ron", "()");
    scratch.write("assets/built/excluded.camera.ron", "()");
    scratch.write("play.txt", "played.camera.ron");
    scratch.set_config("[rpak]\nkeep = ['kept.*']\nrecorded = ['play.txt']\n[rpak.profile.client]\nexclude = ['excluded.*']");
    assert_eq!(shipped(&scratch, "--profile client"), expected);
    assert_eq!(shipped(&scratch, "--profile client --prune"), expected);
}

#[test]
fn a_source_ships_with_its_materials_for_a_loader_of_the_games_own() {
    let model = format!("mtllib rock.mtl\nusemtl a\nvt 0 0\n{TRIANGLE}");
    let assets = [
        ("level.ron", r#"(model: "rock.obj")"#),
        ("rock.mtl", "newmtl a\nmap_Kd rock.png"),
        ("rock.obj", &model),
        ("rock.png", ""),
    ];
    let load = r#"fn f() { assets.load("level.ron"); }"#;
    let loader = format!(
        r#"{load} impl AssetLoader for L {{ fn extensions(&self) -> &[&str] {{ &["obj"] }} }}"#
    );
    for scratch in [
        game("bevy_obj = '0.19'", load, &assets),
        game("", &loader, &assets),
    ] {
        assert!(shipped(&scratch, "").contains(&"rock.glb".into()));
        assert_eq!(shipped(&scratch, "--prune"), assets.map(|it| it.0));
        assert_eq!(scratch.packed("rock.obj"), model.as_bytes());
    }
}

#[test]
fn with_an_unknown_loader_only_the_sources_that_the_code_names_ship() {
    let code = r#"fn f() {
        assets.load(format!("clouds/{name}.ply"));
        assets.load(format!("models/{name}"));
        assets.load("models/twin.stl");
        assets.load("art/title.psd");
        if name == "models/twin.obj" {}
    }"#;
    let assets = [
        ("art/sketch.psd", "layers"),
        ("art/title.psd", "layers"),
        ("clouds/a.ply", "a dialect that rpak cannot read"),
        ("models/twin.obj", TRIANGLE),
        ("models/twin.stl", "it would also become twin.glb"),
    ];
    assert_eq!(
        shipped(&game("point_clouds = '1'", code, &assets), ""),
        [
            "art/title.psd",
            "clouds/a.ply",
            "models/twin.glb",
            "models/twin.stl"
        ]
    );
}

#[test]
fn a_game_with_no_loader_is_told_to_load_the_converted_model() {
    let scratch = game(
        "",
        r#"fn f() { assets.load("a.obj"); }"#,
        &[("a.obj", TRIANGLE)],
    );
    let run = scratch.run("check").exits(1);
    assert_has(&run.all_output(), &["did you mean a.glb?"]);
}

#[test]
fn an_input_of_a_model_ships_if_the_code_names_it() {
    let model = |name| format!("mtllib {name}.mtl\nusemtl a\n{TRIANGLE}");
    let (a, b) = (model("a"), model("b"));
    let assets = [
        ("a.obj", &*a),
        ("a.mtl", "newmtl a"),
        ("b.obj", &b),
        ("b.mtl", "newmtl a"),
    ];
    let scratch = game(
        "",
        r#"fn f() { assets.load("a.mtl"); assets.load_folder("."); }"#,
        &assets,
    );
    assert_eq!(shipped(&scratch, ""), ["a.glb", "a.mtl", "b.glb"]);
}

#[cfg(target_os = "linux")]
mod on_disk {
    use super::*;

    const EXPORT: &str = "export linux . --runtime /bin/true -o dist";
    /// Without it, every asset would ship loose.
    const PLUGIN: &str = "bevy_rpak = '0.1'";

    #[test]
    fn what_the_code_opens_ships_loose_and_nothing_else_does() {
        let code = r#"const ASSETS: &str = "assets";
        fn main() {
            std::fs::read_to_string("assets/rules.ron");
            std::fs::read_dir(Path::new(ASSETS).join("levels"));
            File::open(format!("{ASSETS}/text/{language}.txt"));
            loader.load_tmx_map("assets/maps/town.tmx");
            App::new().set(AssetPlugin { file_path: ASSETS.into() });
            assets.load("packed.png");
        }"#;
        let assets = [
            ("levels/.env", "private"),
            ("levels/a/one.txt", "1"),
            ("levels/plan.psd", "private"),
            ("levels/prop.obj", TRIANGLE),
            ("levels/wip.txt", "private"),
            ("maps/other.tmx", "<map/>"),
            (
                "maps/town.tmx",
                r#"<map><tileset source="town.tsx"/></map>"#,
            ),
            ("maps/town.tsx", "<tileset/>"),
            ("packed.png", ""),
            ("rules.ron", r#"(icon: "icon.png")"#),
            ("icon.png", ""),
            ("text/en.txt", "hello"),
            ("text/notes.md", "unread"),
            ("unused.png", ""),
        ];
        let scratch = game(PLUGIN, code, &assets);
        scratch.set_config("[rpak]\nexclude = ['wip.*']");
        let said = scratch.ok("check").all_output();
        assert!(!said.contains("assets/"), "{said}");
        scratch.ok(&format!("{EXPORT} --prune"));
        let loose = [
            "levels/a/one.txt",
            "maps/town.tmx",
            "maps/town.tsx",
            "rules.ron",
            "text/en.txt",
        ];
        assert_eq!(scratch.files("dist/assets"), loose);
        assert_eq!(scratch.read("dist/assets/text/en.txt"), b"hello");
        let packed = scratch.listed("dist/true.rpak");
        assert!(packed.contains(&"icon.png".into()) && !packed.contains(&"unused.png".into()));
    }

    #[test]
    fn a_keystore_in_an_opened_folder_stops_an_export_that_does_not_pack_it() {
        let assets = [("data/a.ron", "()"), ("data/release.keystore", "secret")];
        let scratch = game(PLUGIN, r#"fn main() { read_dir("assets/data"); }"#, &assets);
        scratch.refuses(
            &format!("{EXPORT} --profile server"),
            &["release.keystore", "private-file"],
        );
    }

    #[test]
    fn a_path_that_may_be_any_file_ships_all_of_them_and_says_so() {
        let code = "\nfn read(name: &str) { fs::read(Path::new(\"data\").join(name)); }";
        let scratch = game(PLUGIN, code, &[]);
        scratch.set_config("[rpak]\nroot = 'data'");
        scratch.write("data/a/b.txt", "b");
        scratch
            .ok(EXPORT)
            .says(&["src/main.rs:2", "any file in data/"]);
        assert_eq!(scratch.files("dist/data"), ["a/b.txt"]);
    }
}
