//! `rpak export web`.

use crate::programs::{browse, web_game};
use crate::projects::plain_project;
use crate::run::Run;
use crate::scratch::noise;

#[test]
fn a_web_export_names_its_pack_by_hash_and_keeps_a_page_of_its_own() {
    let scratch = plain_project("name = '</title><script>'");
    scratch.write("wasm/a game_bg.wasm", b"\0asm\x01\0\0\0");
    scratch.write("wasm/a game.js", "");
    let export = |runtime: &str, out: &str| {
        scratch.ok(&format!("export web game --runtime {runtime} -o {out}"));
        let page = scratch.text(&format!("{out}/index.html"));
        let names = scratch.files(out);
        assert_eq!(names.len(), 5, "{names:?}");
        let hash = blake3::hash(&scratch.read(&format!("{out}/{}", names[2]))).to_hex();
        assert!(page.contains(&format!("game.{}.rpak", &hash[..16])));
        page
    };
    let first = export("wasm", "out");
    assert!(first.contains("&lt;/title>&lt;script>") && first.contains("./a%20game.js"));
    assert_eq!(export("out", "again"), first);
    scratch.write("game/assets/hello.txt", "changed");
    scratch.write(
        "wasm/index.html",
        "<!DOCTYPE html><HEAD><script>own()</script>",
    );
    let own = export("wasm", "out");
    assert!(own.find("rpak-loader.js").unwrap() < own.find("own()").unwrap());
    scratch.write("wasm/a game_bg.wasm", "<html>");
    scratch.refuses(
        "export web game --runtime wasm -o out",
        &["game_bg.wasm", "damaged"],
    );
}

#[test]
fn chromium_reads_assets_from_a_web_export() {
    let Some(game) = web_game("game") else {
        return;
    };
    let scratch = plain_project("");
    let assets = [
        ("noise", noise(1, 300_000)),
        ("text", b"waves ".repeat(99_999)),
    ];
    let mut expected = String::new();
    for (name, bytes) in assets {
        expected += &format!("data/{name}={0},{0};", blake3::hash(&bytes));
        scratch.write(format!("game/assets/data/{name}"), bytes);
    }
    for out in ["out", "broken"] {
        let mut export = scratch.command(&format!("export web game -o {out} --runtime"));
        Run::of(export.arg(&game)).exits(0);
    }
    let names = scratch.files("broken");
    let pack = names.iter().find(|it| it.ends_with(".rpak"));
    scratch.write(format!("broken/{}", pack.unwrap()), "RPAK");
    if let Some(seen) = browse("game", &scratch) {
        assert_eq!(seen["read"], expected + "absent=true");
        assert!(seen["failure"].as_str().unwrap().contains("cut short"));
    }
}
