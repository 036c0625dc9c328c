//! References: `check`, `why` and `build --prune`.

use serde_json::json;

use crate::crates::write_code;
use crate::models::TRIANGLE;
use crate::scratch::Scratch;

/// Each kind of reference leads on to the next, and nothing to the files in `unused/`.
const LINKED: [(&str, &str); 24] = [
    (
        "project.toml",
        "icon = 'icon.png'\n[editor]\nopen = 'unused/a.png'\n[rpak]\nkeep = ['kept']\n[[rpak.rule]]\nmatch = 'unused/b.obj'\n[[rpak.rule]]\nmatch = 'hero.obj'\nlods = [0.9]",
    ),
    ("icon.png", ""),
    ("kept/a", ""),
    (
        "scenes/main.ron",
        "// \"unused/a.png\"\n(entities: {1: (components: {\n\"Model\": (Path(\"models/hero.glb#Scene0\")),\n\"Nested\": (source: r#\"room.bsn\"#),\n\"renzora_gizmo::Icon\": (\"gizmo.png\")})})",
    ),
    ("gizmo.png", ""),
    ("models/hero.obj", TRIANGLE),
    ("models/hero.glb.meta", ""),
    (
        "scenes/room.bsn",
        "entity 1 { a::Script: (\"scripts\\\\main.lua\"), a::Paint: (\"../data/a%20b.json\") }",
    ),
    (
        "scripts/main.lua",
        "--[[ require 'unused.c' ]] require 'lib.door'\nplay('steps/grass' .. n .. '.ogg')",
    ),
    ("scripts/lib/door/init.lua", "return [[data/level.xml]]"),
    ("steps/grass1.ogg", ""),
    ("data/a b.json", "{\"next\": \"caf\\u00e9.toml\"}"),
    (
        "data/café.toml",
        "# 'unused/a.png'\nshader = 'shaders/sea.wgsl'",
    ),
    (
        "data/level.xml",
        "<!-- <a b='unused/a.png'/> --><a mesh='r&amp;d.dds'> shaders/sky.wesl </a>",
    ),
    ("art/skins/r&d.dds", ""),
    (
        "shaders/sea.wgsl",
        "#import \"shaders/foam.wgsl\"::foam\n#import game::{waves::height, x}\n#import bevy_pbr::mesh",
    ),
    ("shaders/foam.wgsl", ""),
    ("shaders/w.wgsl", "#define_import_path game::waves"),
    ("shaders/sky.wesl", "import super::air::{haze, sun::disc};"),
    ("shaders/air.wesl", ""),
    ("shaders/air/sun.wesl", ""),
    ("unused/a.png", ""),
    ("unused/b.obj", TRIANGLE),
    (
        "unused/c.lua",
        "x = 'and/or', 'https://example.org/a.png', '1.5', 'saves/%d.ron', 'pos.x', 'Could not load a.json'",
    ),
];

#[test]
fn prune_follows_every_kind_of_reference_and_lists_the_rest() {
    let scratch = Scratch::with(&LINKED);
    assert_eq!(scratch.json("check")["problems"], json!([]));
    let unused = json!(["unused/a.png", "unused/b.glb", "unused/c.lua"]);
    assert_eq!(scratch.json("build --prune")["pruned"], unused);
    assert_eq!(scratch.listed("game.rpak").len(), LINKED.len() - 2);
    assert!(scratch.is_packed("models/hero_lod1.glb"));
    let run = scratch.ok("build --prune --profile client");
    assert!(run.printed().starts_with("Left out gizmo.png\n"));

    let chain = scratch.ok("why steps/grass1.ogg").printed();
    let expected = "scenes/main.ron:4 (main_scene)\n  -> scenes/room.bsn:1\n  -> scripts/main.lua:2\n  -> steps/grass1.ogg\n";
    assert_eq!(chain, expected);
    assert_eq!(scratch.json("why kept/a")["root"], "keep");
    assert_eq!(
        scratch.json("why models/hero.obj")["chain"][1]["path"],
        "models/hero.glb"
    );
    assert_eq!(scratch.run("why unused/a.png").status, Some(1));
    scratch.refuses("why nothing.png", &["no such file"]);
    Scratch::with(&[("scenes/main.ron", "(\n[)")])
        .refuses("build --prune", &["main.ron", "line 2", "bracket"]);
    Scratch::with(&[("a.txt", "")]).refuses("build --prune", &["main scene"]);
}

#[test]
fn a_broken_reference_has_its_file_line_and_near_name() {
    let scene = "(\n\"textures/Wood.png\",\n\"textures/wod.png\",\n\"models/hero.obj\",\nPath(\"wood.png\"),\n\"art/a.psd\", \"wip/a.png\",\n\"saves/slot.ron\", \"dlc/a.png\", \"C:/Users/me/a.png\", \"stretch:textures/wood.png\")";
    let gltf = "{\"asset\": {\"version\": \"2.0\"},\n\"images\": [{\"uri\": \"../textures/lost%20one.png\"}]}";
    let scratch = Scratch::with(&[
        (
            "project.toml",
            "main_scene = 'main.ron'\n[rpak]\nexclude = ['wip']\nallow_missing = ['dlc']",
        ),
        ("assets/main.ron", scene),
        ("assets/textures/wood.png", ""),
        ("assets/wip/a.png", ""),
        ("assets/models/hero.obj", TRIANGLE),
        ("assets/models/sign.gltf", gltf),
        ("assets/a.wesl", "\nimport package::gone::f;"),
    ]);
    let run = scratch.run("check --json").exits(1);
    run.says(&[
        "error: main.ron:2: \"textures/Wood.png\" differs in letter case",
        "error: main.ron:3: \"textures/wod.png\" does not exist; did you mean textures/wood.png?",
        "error: main.ron:4: \"models/hero.obj\" is a source, which ships converted; did you mean models/hero.glb?",
        "error: main.ron:5: \"wood.png\" does not exist; did you mean textures/wood.png?",
        "error: main.ron:6: \"wip/a.png\" is left out",
        "error: main.ron:7: \"C:/Users/me/a.png\" is outside the asset root",
        "warning: main.ron:7: \"saves/slot.ron\" may name",
        "error: models/sign.gltf:2: \"../textures/lost%20one.png\" does not exist",
        "error: a.wesl:2: \"package::gone::f\"",
    ]);
    assert_eq!(run.json()["errors"].as_array().unwrap().len(), 8);
    scratch.ok("build --prune").says(&["main.ron:3"]);
}

#[test]
fn a_string_that_only_might_be_a_path_fails_nothing() {
    let scratch = Scratch::with(&[
        ("scenes/main.ron", "(\"a.lua\")"),
        ("a.lua", "require 'socket'\nload('sounds/gone.ogg')"),
    ]);
    scratch
        .ok("check")
        .says(&["warning: a.lua:1", "warning: a.lua:2"]);
    scratch.ok("build --prune --deny-warnings");
}

#[test]
#[cfg(target_os = "linux")]
fn names_and_budgets_are_checked() {
    let budgets = "[[rpak.budget]]\nmatch = '*.bin'\neach = '1 kB'\ntotal = 1500\n[[rpak.budget]]\nprofile = 'server'\ntotal = 1";
    let scratch = Scratch::with(&[("project.toml", budgets), ("a.bin", &"a".repeat(1000))]);
    scratch.ok("check");
    // A server's pack has no a.bin.
    scratch.write("main.ron", "()");
    scratch.refuses(
        "check --profile server",
        &["project.toml:5", "over the budget of 1 B"],
    );
    for name in ["b.bin", "Aux.txt", "what?.txt", "dot./a", "X", "x"] {
        scratch.write(name, "b".repeat(1001));
    }
    let words = [
        "b.bin: it is",
        "project.toml:1",
        "AUX is the name",
        "'?'",
        "\"dot.\"",
        "letter case",
    ];
    scratch.refuses("check", &words);
}

#[test]
fn a_build_that_differs_is_named_by_its_first_entry() {
    let scratch = Scratch::with_demo(".");
    let hash = scratch.json("check --reproducible")["blake3"].clone();
    scratch.ok("build");
    assert_eq!(hash, *blake3::hash(&scratch.read("game.rpak")).to_hex());

    let mut options = rpak_cli::BuildOptions::default();
    let runs = std::sync::atomic::AtomicU32::new(0);
    let passes = options.importer.passes_mut();
    let counting = passes.add("count", move |scene, _| {
        scene.nodes[0].name = runs
            .fetch_add(1, std::sync::atomic::Ordering::SeqCst)
            .to_string();
        Ok(())
    });
    counting.unwrap();
    let error = rpak_cli::check_reproducible(&scratch.path(""), &options).unwrap_err();
    let error = error.to_string();
    assert!(
        error.starts_with("models/crate.glb: the first entry"),
        "{error}"
    );
}

#[test]
fn a_build_warns_of_a_passed_budget_and_fails_if_warnings_are_denied() {
    let budget = "[[rpak.budget]]\nmatch = '*.bin'\neach = 4";
    let scratch = Scratch::with(&[("project.toml", budget), ("a.bin", "1234")]);
    scratch.ok("build --deny-warnings");
    scratch.write("a.bin", "12345");
    let words = ["a.bin", "1 B over the budget of 4 B"];
    scratch.refuses("build --deny-warnings", &words);
    scratch.ok("build").says(&words);
}

#[test]
fn a_file_that_the_game_writes_is_no_missing_asset() {
    let written = r#"
        const SLOT: &str = "saves/slot.ron";
        const EDITED: &str = "levels/edited.ron";
        fn save(dir: PathBuf, mut path: PathBuf, image: DynamicImage) {
            dir.join("save.ron");
            dir.join("screenshot.png");
            path.push("keys.toml");
            PathBuf::from("harbour-graphics.json");
            for name in ["cmd.json", "state.json"] { fs::remove_file(dir.join(name)); }
            fs::write(EDITED, "");
            image.save("atlas.png");
        }"#;
    let mistyped = [
        r#"const A: &str = "levels/gone.ron";"#,
        r#"const B: &str = "harbuor.ron";"#,
        r#"const C: &str = "levles/wav.ron";"#,
        r#"fn a(dir: &Path) { dir.join("hero.png"); }"#,
        r#"fn b() { fs::read("assets/gone.json"); }"#,
        r#"#[cfg(unix)] fn c(assets: Res<AssetServer>) { assets.load("settings.ron"); }"#,
    ];
    let scratch = Scratch::with(&[
        ("assets/levels/harbour.ron", "()"),
        ("assets/levels/wave.ron", "()"),
    ]);
    write_code(&scratch, written);
    assert_eq!(scratch.json("check")["problems"], json!([]));

    scratch.write("src/main.rs", mistyped.join("\n") + written);
    let result = scratch.json("check");
    let problems = result["diagnostics"].as_array().unwrap().iter();
    let lines = Vec::from_iter(problems.map(|it| it["line"].as_u64().unwrap()));
    assert_eq!(lines, [1, 2, 3, 4, 5, 6], "{result}");

    // A game that never touches the disk can only mean an asset.
    scratch.write("src/main.rs", r#"const BOSS: &str = "kraken.ron";"#);
    scratch.ok("check").says(&["kraken.ron"]);
}
