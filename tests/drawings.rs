//! Aseprite and Photoshop files in a project.

#[allow(dead_code, reason = "the importer's own tests use the rest")]
#[path = "../importer/src/drawing/samples.rs"]
pub mod samples;

use crate::images::pixels;
use crate::run::assert_has;
use crate::scratch::Scratch;
use samples::{BLUE, GREEN, PSD, RED, blinking};

pub const RULE: &str = "[[rpak.rule]]\nmatch = 'art'\nto_png = true\n";

pub fn project(manifest: &str) -> Scratch {
    let scratch = Scratch::with(&[("project.toml", manifest)]);
    scratch.write("assets/art/hero.aseprite", blinking(&[RED, GREEN]));
    scratch.write("assets/art/sky.psd", PSD.file(1, &[&[0], &[0], &[255]]));
    scratch
}

#[test]
fn drawings_convert_while_a_rule_asks_and_only_once() {
    let scratch = project(RULE);
    assert_eq!(scratch.json("build")["converted"], 2);
    let converted = [
        "art/hero.json",
        "art/hero.png",
        "art/sky.png",
        "project.toml",
    ];
    assert_eq!(scratch.listed("game.rpak"), converted);
    assert_eq!(pixels(&scratch.packed("art/hero.png")), [RED, GREEN]);
    assert_eq!(pixels(&scratch.read(".rpak/imported/art/sky.png")), [BLUE]);
    let again = scratch.json("build");
    assert_eq!([&again["converted"], &again["cached"]], [0, 2]);
    scratch.ok("check --deny-warnings");

    let taken_back = format!("{RULE}[[rpak.rule]]\nmatch = 'art/*'\nto_png = false");
    for manifest in [&taken_back, "name = 'x'"] {
        scratch.set_config(manifest);
        scratch.ok("build");
        assert_eq!(
            scratch.listed("game.rpak"),
            ["art/hero.aseprite", "project.toml"]
        );
        assert!(!scratch.exists(".rpak/imported/art"));
    }
}

#[test]
fn a_sheet_and_its_description_are_checked_and_pruned_together() {
    let scratch = project(&format!("main_scene = 'main.ron'\n{RULE}"));
    for named in ["art/hero.png", "art/hero.json"] {
        scratch.write("assets/main.ron", format!("({named:?})"));
        scratch.ok("build --prune --deny-warnings");
        let kept = ["art/hero.json", "art/hero.png", "main.ron", "project.toml"];
        assert_eq!(scratch.listed("game.rpak"), kept);
    }
    let chain = scratch.ok("why art/hero.aseprite").printed();
    assert_has(&chain, &["main.ron", "art/hero.json"]);
    scratch.write("assets/main.ron", "(Path(\"art/sky.psd\"))");
    let said = scratch.run("check").all_output();
    assert_has(&said, &["ships converted; did you mean art/sky.png?"]);
}

#[test]
fn an_authored_png_wins_and_other_clashes_are_errors() {
    let scratch = project(RULE);
    scratch.write("assets/art/Hero.png", crate::media::tiny("a.png").unwrap());
    scratch
        .ok("build")
        .says(&["art/hero.aseprite", "art/Hero.png takes its place"]);
    assert_eq!(
        scratch.listed("game.rpak"),
        ["art/Hero.png", "art/sky.png", "project.toml"]
    );
    scratch.remove("assets/art/Hero.png");
    scratch.write("assets/art/hero.json", "{}");
    scratch.write("assets/art/sky.ase", blinking(&[RED]));
    scratch.refuses(
        "build",
        &["both ship as art/hero.json", "both ship as art/sky.png"],
    );
}

#[test]
fn a_bad_drawing_or_rule_stops_the_build() {
    let scratch = project(RULE);
    scratch.write("assets/art/hero.aseprite", &blinking(&[RED])[..150]);
    scratch.refuses("build", &["hero.aseprite", "cut short"]);
    scratch.set_config(format!("{RULE}profile = 'release'"));
    scratch.refuses("build", &["`to_png` holds in every profile"]);
}
