//! Pruning and checking a cargo project, with the data formats that games have.

use serde_json::json;

use crate::scratch::Scratch;

const MAIN: &str = r#"mod paths;
fn setup(server: Res<AssetServer>) {
    server.load("maps/town.tmx");
    server.load(paths::LEVEL);
    server.load(format!("steps/grass_{n}.dat"));
    server.load("game.yaml");
    let (world, set, font) = ("maps/all.world", "set.assets.ron", "fonts/a.fnt");
    server.load("ldtk/a.ldtk");
    RonAssetPlugin::new(&["assets.ron"]);
}"#;
const MAP: &str = "{\n\"classname\" \"worldspawn\"\n\"sky\" \"sky.dat\"\n{\n( 0 0 0 ) ( 0 0 1 ) ( 0 1 0 ) stone/wall [ 0 1 0 0 ] [ 0 0 -1 0 ] 0 1 1\n( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) __TB_empty 0 0 0 1 1\n}\n}";

/// Every asset but those with `unused` in their path is reached from the code.
fn game() -> Scratch {
    let scratch = Scratch::with(&[
        (
            "Cargo.toml",
            "[package]\nname = 'game'\n[workspace]\n[dependencies]\nui = { path = 'crates/ui' }",
        ),
        (
            "project.toml",
            "[[rpak.format]]\nmatch = '*.dat'\nlike = 'none'",
        ),
        ("src/main.rs", MAIN),
        (
            "src/paths.rs",
            "\npub const LEVEL: &str = \"maps/one.map#Scene\";",
        ),
        ("crates/ui/Cargo.toml", "[package]\nname = 'ui'"),
        (
            "crates/ui/src/lib.rs",
            "struct A { #[asset(path = \"ui/a.dat\")] a: H }",
        ),
        (
            "tests/t.rs",
            "fn t() { assets.load(\"only-in-a-test.dat\"); }",
        ),
        (
            "target/debug/out.rs",
            "fn t() { assets.load(\"unused.dat\"); }",
        ),
    ]);
    let assets = [
        (
            "maps/town.tmx",
            "<map>\n<tileset source=\"../tiles/a.tsx\"/><object template='door.tx'/></map>",
        ),
        ("maps/door.tx", "<template/>"),
        ("maps/all.world", r#"{"maps": [{"fileName": "far.tmj"}]}"#),
        ("maps/far.tmj", r#"{"tilesets": [{"image": "far.dat"}]}"#),
        (
            "tiles/a.tsx",
            "<tileset><image source=\"a.dat\"/></tileset>",
        ),
        ("maps/one.map", MAP),
        (
            "textures/stone/wall.toml",
            "inherits = '/textures/base.toml'",
        ),
        ("textures/base.toml", "normal = '${name}/${name}_bumps.dat'"),
        (
            "textures/stone/unused.toml",
            "inherits = '/textures/base.toml'",
        ),
        (
            "game.yaml",
            "# unused.dat\nmusic: [music/01 a b.dat]\nlocale: !Tag /text/en.yaml",
        ),
        ("text/en.yaml", "resources:\n  - menu.ftl\n  - ./other.ftl"),
        ("text/menu.ftl", "logo = See { \"ui/logo.dat\" }"),
        (
            "set.assets.ron",
            "({\"a\": Folder (\n path: \"images\"), \"b\": File(path: \"b.dat\")})",
        ),
        ("fonts/a.fnt", "info face=\"A\"\npage id=0 file=\"a_0.dat\""),
        (
            "ldtk/a.ldtk",
            r#"{"levels": [{"externalRelPath": "a/1.ldtkl"}]}"#,
        ),
        ("ldtk/a/1.ldtkl", r#"{"bgRelPath": "back.dat"}"#),
        ("CREDITS.md", "unused.dat is by its author"),
    ];
    scratch.write_all("assets", &assets);
    let leaves = "maps/far.dat tiles/a.dat sky.dat textures/stone/wall/wall_bumps.dat textures/stone/wall_normal.dat \
        text/other.ftl ui/a.dat ui/logo.dat images/x/a.dat b.dat fonts/a_0.dat fonts/OFL.txt ldtk/back.dat steps/grass_1.dat \
        unused.dat steps/unused_1.dat textures/stone/unused/unused_bumps.dat unused/a.dat unused/LICENSE";
    for path in leaves.split(' ').chain(["music/01 a b.dat"]) {
        scratch.write(format!("assets/{path}"), "1234");
    }
    scratch
}

#[test]
fn a_game_needs_no_main_scene_and_loses_only_what_is_unused() {
    let scratch = game();
    assert_eq!(scratch.json("check")["diagnostics"], json!([]));
    let built = scratch.json("build --prune --deny-warnings");
    let unused = [
        "steps/unused_1.dat",
        "textures/stone/unused.toml",
        "textures/stone/unused/unused_bumps.dat",
        "unused.dat",
        "unused/LICENSE",
        "unused/a.dat",
    ];
    assert_eq!(built["pruned"], json!(unused));
    assert_eq!(
        built["pruned_folders"][1],
        json!({ "path": "unused", "files": 2, "bytes": 8 })
    );
    let chain = scratch
        .ok("why textures/stone/wall/wall_bumps.dat")
        .printed();
    let expected = "src/paths.rs:2 (code)\n  -> maps/one.map:5\n  -> textures/stone/wall.toml:1\n  -> textures/stone/wall/wall_bumps.dat\n";
    assert_eq!(chain, expected);
}

#[test]
fn a_deleted_file_is_an_error_where_it_is_named() {
    for (gone, place) in [
        ("game.yaml", "src/main.rs:6"),
        ("maps/one.map", "src/paths.rs:2"),
        ("ui/a.dat", "crates/ui/src/lib.rs:1"),
        ("tiles/a.tsx", "maps/town.tmx:2"),
        ("maps/far.dat", "maps/far.tmj:1"),
        ("text/menu.ftl", "text/en.yaml:2"),
        ("textures/base.toml", "textures/stone/wall.toml:1"),
        ("images/x/a.dat", "set.assets.ron:2"),
        ("fonts/a_0.dat", "fonts/a.fnt:2"),
        ("ldtk/back.dat", "ldtk/a/1.ldtkl:1"),
    ] {
        let scratch = game();
        scratch.remove(format!("assets/{gone}"));
        scratch.refuses("check", &[&format!("error: {place}: "), "does not exist"]);
    }
    let scratch = game();
    scratch.remove("assets/fonts/a.fnt");
    scratch.ok("check").says(&["warning: src/main.rs:7"]);
    scratch.write("src/paths.rs", "fn f() {");
    scratch.refuses("build --prune", &["src/paths.rs", "line 1"]);
}

#[test]
fn doubt_is_said_and_a_declared_format_settles_it() {
    let keep = "[rpak]\nkeep = ['one.level', 'two.blob', 'three.json']\n";
    let scratch = Scratch::with(&[
        ("project.toml", keep),
        (
            "one.level",
            "floor = tiles/big floor.txt; wall tiles/wall.txt",
        ),
        ("two.blob", "\0\u{1}"),
        ("three.json", "{\"a\": \"a.txt\","),
        ("tiles/big floor.txt", ""),
        ("tiles/wall.txt", ""),
        ("a.txt", ""),
        ("skins/two_red.txt", ""),
    ]);
    let run = scratch.ok("build --prune --json");
    assert_eq!(run.json()["pruned"], json!(["skins/two_red.txt"]));
    run.says(&[
        "one.level: rpak does not know",
        "two.blob",
        "three.json: it is not valid JSON",
        "[[rpak.format]]",
    ]);

    let formats = "[[rpak.format]]\nmatch = '*.level'\nlike = 'txt'\n[[rpak.format]]\nmatch = '*.blob'\nuses = 'skins/{name}_*.txt'";
    scratch.set_config(format!("{keep}{formats}"));
    scratch.write("three.json", "{}");
    assert_eq!(
        scratch.json("build --prune --deny-warnings")["pruned"],
        json!(["a.txt"])
    );
    scratch.set_config("[[rpak.format]]\nmatch = '*.level'\nlike = 'jsno'");
    scratch.refuses("build", &["line 3", "did you mean `json`?"]);
}

#[test]
fn a_prune_that_drops_most_of_a_project_warns() {
    let scratch = game();
    scratch.write("src/main.rs", "");
    scratch
        .ok("build --prune")
        .says(&["warning: --prune: it leaves out most"]);
}

#[test]
fn a_recorded_play_is_kept_and_required() {
    let scratch = game();
    scratch.write("play.txt", "\u{feff}unused.dat\r\n\r\nunused/\r\n");
    let built = scratch.json("build --prune --recorded play.txt");
    assert_eq!(built["pruned"].as_array().unwrap().len(), 3);
    assert_eq!(
        scratch.json("why unused.dat --recorded play.txt")["root"],
        "recorded"
    );
    scratch
        .set_config("[rpak]\nrecorded = 'play.txt'\n[rpak.profile.lean]\nexclude = '/unused.dat'");
    scratch.ok("check");
    scratch.refuses(
        "check --profile lean",
        &["error: play.txt:1: \"unused.dat\" is left out"],
    );
    scratch.refuses("check --recorded gone.txt", &["gone.txt", "RPAK_RECORD"]);
}

#[test]
fn a_server_warns_of_the_data_that_it_drops() {
    let scratch = Scratch::with(&[
        ("Cargo.toml", ""),
        ("project.toml", "[rpak]\nkeep = 'pack.yaml'"),
        (
            "src/main.rs",
            "fn f() { assets.load(\"one.map\"); assets.load(\"a.png\"); }",
        ),
        ("assets/one.map", ""),
        ("assets/pack.yaml", ""),
        ("assets/a.png", ""),
    ]);
    let run = scratch.ok("build --profile server");
    run.says(&[
        "src/main.rs:1: \"one.map\" is data",
        "pack.yaml: `keep` names it",
    ]);
    assert!(!run.stderr.contains("a.png"));
    scratch.set_config("[rpak.profile.server]\ninclude = '*.map'");
    scratch.ok("build --profile server --deny-warnings");
}

#[test]
fn a_level_with_old_line_ends_is_read_and_one_that_is_cut_is_named() {
    let scratch = game();
    let pruned = scratch.json("build --prune")["pruned"].take();
    scratch.write("assets/maps/one.map", MAP.replace('\n', "\r"));
    assert_eq!(
        scratch.json("build --prune --deny-warnings")["pruned"],
        pruned
    );
    scratch.write("assets/maps/one.map", &MAP[..40]);
    scratch.write(
        "assets/maps/town.tmx",
        "<map><tileset source='../tiles/a.tsx'/><layer/>",
    );
    let words = [
        "one.map: it is empty or cut",
        "town.tmx: it is empty or cut",
    ];
    scratch.ok("build --prune").says(&words);
}
