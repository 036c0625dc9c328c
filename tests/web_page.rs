//! The page that `rpak ship web` writes, as a browser sees it.

use serde_json::json;

use crate::programs::browse;
use crate::scratch::Scratch;

/// Stands in for wasm-bindgen's script. The loader holds back `instantiate` until the pack is there.
const SCRIPT: &str = r#"
export default async function ({ module_or_path } = { module_or_path: new URL("game_bg.wasm", import.meta.url) }) {
  window.starts = (window.starts ?? 0) + 1;
  await WebAssembly.instantiateStreaming(fetch(module_or_path));
  window.packSize = rpakBytes.length;
}"#;

const TRUNK_PAGE: &str = r#"<!DOCTYPE html>
<html><head>
<base data-trunk-public-url/>
<link data-trunk rel="rust" data-wasm-opt="s"/>
<link data-trunk rel="copy-dir" href="../assets"/>
<link data-trunk rel="copy-dir" href="extras" data-target-path="more"/>
<link data-trunk rel="copy-file" href="robots.txt"/>
<link data-trunk rel="icon" href="../icon.png"/>
<link data-trunk rel="css" href="my style.css"/>
<link data-trunk rel="inline" href="margin.css"/>
<!-- <link data-trunk rel="scss" href="absent.scss"/> -->
</head><body>
<canvas id="bevy"></canvas>
<link data-trunk rel="inline" href="first.js"/>
<script data-trunk src="second.js" data-target-path="js" defer></script>
</body></html>"#;

fn game() -> Scratch {
    let scratch = Scratch::with(&[
        ("Cargo.toml", "[package]\nname = 'salt'\nversion = '1.0.0'"),
        (
            "src/main.rs",
            "Window {\n    canvas: Some(\"#bevy\".into()),\n}",
        ),
        ("assets/level.txt", "level"),
        ("assets/logo.png", ""),
        ("wasm/game.js", SCRIPT),
        ("wasm/game_bg.wasm", "\0asm\x01\0\0\0"),
        ("web/boot/main.js", "import './next.js';"),
        ("web/boot/next.js", "import init from '../game.js'; init();"),
        ("web/extras/about.txt", "about"),
        ("web/extras/.env", "hush"),
        ("web/robots.txt", "robots"),
        (
            "web/my style.css",
            "body { color: #010203; background: url(assets/logo.png) }",
        ),
        ("web/margin.css", "body { margin: 3px }"),
        ("web/first.js", "window.notes = ['</script>'];"),
        (
            "web/second.js",
            "addEventListener('TrunkApplicationStarted', () => notes.push('started'));",
        ),
    ]);
    let icon = image::RgbaImage::from_pixel(256, 256, [9, 9, 9, 255].into());
    scratch.write_image("icon.png", icon);
    scratch
}

fn name_page(scratch: &Scratch, page: &str, settings: &str) {
    scratch.write("web/index.html", page);
    scratch.set_config(format!("[rpak.ship]\npage = 'web/index.html'\n{settings}"));
}

#[test]
fn each_kind_of_page_starts_the_game_once_with_its_pack() {
    const START: &str = "<script type=module>import init from './game.js'; init()</script>";
    let scratch = game();
    scratch.ok("ship web --runtime wasm -o sites/plain");
    scratch.ok("ship web --runtime sites/plain -o sites/again");
    let decoys = format!(
        "<!-- <head><title>No</title><link rel=icon href=no> --><!doctype html><html lang='<head>'>\
         <script>'<head></head><title></body>'</script><body><svg><title>No</title></svg><template>{START}</template>\
         <noscript></body></noscript><!-- {START} -->"
    );
    let own = format!(
        "<!doctype html><TITLE>Möwe</TITLE><LINK REL='Shortcut Icon' href=own.png><canvas id=bevy></canvas>{START}"
    );
    let indirect =
        "<!doctype html><canvas id=bevy></canvas><script type=module src=boot/main.js></script>";
    let preloaded = "<!doctype html><link rel=modulepreload href=game.js><canvas id=bevy></canvas>\
        <script type=module>import(document.querySelector('link').href).then((game) => game.default())</script>";
    let uncalled = "<!doctype html><script type=module src=game.js></script>";
    let elsewhere = format!("<!doctype html>{}", START.replace("./", "./out/"));
    for (name, page, settings) in [
        ("decoys", decoys.as_str(), ""),
        ("own", &own, ""),
        ("indirect", indirect, "files = ['web/boot']"),
        ("preloaded", preloaded, ""),
        ("uncalled", uncalled, ""),
        ("elsewhere", &elsewhere, ""),
        ("trunk", TRUNK_PAGE, ""),
    ] {
        name_page(&scratch, page, settings);
        scratch.ok(&format!("ship web --runtime wasm -o sites/{name}"));
    }
    // Trunk adds a hash to both names, and the script does not know it.
    scratch.write("dist/game-0a1b.js", SCRIPT);
    scratch.copy("wasm/game_bg.wasm", "dist/game-0a1b_bg.wasm");
    scratch.ok("ship web --runtime dist -o sites/trunk-hashed");

    let Some(seen) = browse("pages", &scratch) else {
        return;
    };
    assert_eq!(seen.as_object().unwrap().len(), 10);
    for (name, page) in seen.as_object().unwrap() {
        let (title, icon) = match name.as_str() {
            "own" => ("Möwe", "own.png"),
            "trunk" | "trunk-hashed" => ("salt", "icon.png"),
            _ => ("salt", "rpak-icon.png"),
        };
        let found = ["starts", "canvases", "mode", "title", "icons"].map(|key| &page[key]);
        assert_eq!(
            json!(found),
            json!([1, 1, "CSS1Compat", title, [icon]]),
            "{name}"
        );
    }
    assert_eq!(seen["trunk"]["style"], json!(["rgb(1, 2, 3)", "3px"]));
    assert_eq!(seen["trunk"]["notes"], json!(["</script>", "started"]));
}

#[test]
fn a_trunk_page_brings_its_files_and_only_the_assets_that_it_names() {
    let scratch = game();
    name_page(&scratch, TRUNK_PAGE, "");
    scratch.ok("ship web --runtime wasm -o out");
    let mut names = scratch.files("out");
    names.retain(|it| !it.ends_with(".rpak") && !it.starts_with('.'));
    let expected = "assets/logo.png|game.js|game_bg.wasm|icon.png|index.html|js/second.js|more/about.txt|\
                    my style.css|robots.txt|rpak-loader.js";
    assert_eq!(names.join("|"), expected);
    scratch.refuses("ship web --runtime wasm -o web", &["web"]);
}

#[test]
fn a_page_that_cannot_be_made_to_work_is_refused() {
    let scratch = game();
    scratch.write("web/extras/robots.txt", "other");
    let copy = "<link data-trunk rel=copy-file href=robots.txt";
    for (page, words) in [
        ("<link data-trunk rel=scss href=margin.css>", "trunk build"),
        ("<link data-trunk rel=rust data-type=worker>", "a worker"),
        ("<link data-trunk rel=css href=absent.css>", "absent.css"),
        ("<link data-trunk rel=css>", "names no file"),
        ("<link data-trunk rel=copy-dir href=..>", "holds the assets"),
        ("<script data-trunk src='first.js'/>", "</script>"),
        (&format!("{copy} data-target-path=..>"), "inside the export"),
        (
            &format!("{copy}><link data-trunk rel=copy-file href=extras/robots.txt>"),
            "two of its files",
        ),
        ("<body><!-- open", "inside a comment"),
    ] {
        name_page(&scratch, page, "");
        scratch.refuses("ship web --runtime wasm -o out", &["index.html", words]);
    }
}

#[test]
fn a_page_for_the_bevy_cli_or_trunk_is_used_with_no_setting() {
    let scratch = game();
    scratch.write("wasm/snippets/a/b.js", "");
    scratch.write(
        "web/boot/next.js",
        "import init from '../build/game.js'; init();",
    );
    let head = "<!doctype html><link rel=stylesheet href='my style.css'><link rel=icon href=robots.txt>\
                <canvas id=bevy></canvas>";
    let import =
        |from| format!("<script type=module>import init from '{from}.js'; init()</script>");
    for (name, start) in [
        ("template", import("{% entrypoint %}")),
        ("literal", import("./build/game")),
        (
            "indirect",
            "<script type=module src=boot/main.js></script>".into(),
        ),
    ] {
        scratch.write("web/index.html", format!("{head}{start}"));
        scratch.ok(&format!("ship web --runtime wasm -o sites/{name}"));
    }
    let shipped = scratch.files("sites/template");
    let has = |start: &str| shipped.iter().any(|it| it.starts_with(start));
    for start in [
        "build/game",
        "build/snippets/a/b.js",
        "extras/about.txt",
        "assets/logo.png",
    ] {
        assert!(has(start), "{start} in {shipped:?}");
    }
    for start in ["game.js", "game_bg", "extras/.env", "assets/level.txt"] {
        assert!(!has(start), "{start} in {shipped:?}");
    }
    scratch.refuses("ship web --runtime wasm -o web", &["web"]);

    // This one is a web site's, so the page for Trunk is next.
    scratch.write(
        "web/index.html",
        "<!-- ./build/game.js --><h1>About us</h1>",
    );
    let for_trunk = "<!doctype html><link data-trunk rel=css href='web/my style.css'>\
                     <link data-trunk rel=copy-dir href=assets>";
    scratch.write("index.html", for_trunk);
    scratch.ok("ship web --runtime wasm -o sites/trunk");
    assert!(!scratch.exists("sites/trunk/robots.txt"));

    if let Some(seen) = browse("pages", &scratch) {
        for name in ["template", "literal", "indirect", "trunk"] {
            let page = &seen[name];
            let found = json!([page["starts"], page["canvases"], page["style"][0]]);
            assert_eq!(found, json!([1, 1, "rgb(1, 2, 3)"]), "{name}");
        }
        assert_eq!(seen["template"]["icons"], json!(["robots.txt"]));
    }

    scratch.write(
        "index.html",
        "<link data-trunk rel=scss href=a.scss><h1>Sass</h1>",
    );
    let run = scratch.ok("ship web --runtime wasm -o plain");
    run.says(&["a plain page", "trunk build"]);
    let page = scratch.text("plain/index.html");
    assert!(
        !page.contains("Sass") && page.contains("<title>salt"),
        "{page}"
    );
}
