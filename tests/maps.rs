//! The files of LDtk and Tiled in a project.

use crate::drawings::samples::{BLUE, GREEN, RED, blinking};
use crate::drawings::{RULE, project};
use crate::images::pixels;
use crate::scratch::Scratch;

#[test]
fn a_map_names_the_png_of_the_frame_that_its_editor_shows() {
    let scratch = project(&format!("[rpak]\nkeep = 'maps'\n{RULE}"));
    scratch.write("assets/art/a&b.ase", blinking(&[BLUE]));
    let maps = [
        (
            "world.ldtk",
            r#"{"relPath": "../art/hero.aseprite", "__tilesetRelPath": "../art/hero.aseprite", "doc": "../art/a&b.ase"}"#,
        ),
        ("world/one.ldtkl", r#"{"bgRelPath": "../art/sky.psd"}"#),
        (
            "ground.tsx",
            "<tileset><image source='../art/a&amp;b.ase'/></tileset>",
        ),
        ("ground.tsj", r#"{"image": "..\/art\/hero.aseprite"}"#),
        ("plain.tmx", r#"<map><tileset source="ground.tsx"/></map>"#),
    ];
    scratch.write_all("assets/maps", &maps);
    scratch.ok("build --prune");
    for (name, text) in maps {
        let wanted = text
            .replace(".aseprite", ".aseprite.png")
            .replace(".psd", ".png")
            .replace("b.ase'", "b.png'");
        assert_eq!(scratch.packed(&format!("maps/{name}")), wanted.as_bytes());
        // The game gets the same from the project folder.
        let served = rpak_vfs::Vfs::builder()
            .project(scratch.path(""))
            .build()
            .unwrap()
            .without_packs()
            .unwrap();
        assert!(*served.read(format!("maps/{name}")).unwrap() == *wanted.as_bytes());
    }
    for (path, colour) in [
        ("hero.aseprite.png", RED),
        ("a&b.png", BLUE),
        ("sky.png", BLUE),
    ] {
        assert_eq!(pixels(&scratch.packed(&format!("art/{path}"))), [colour]);
    }
    assert_eq!(
        pixels(&scratch.read(".rpak/imported/art/hero.png")),
        [RED, GREEN]
    );
    assert_eq!(scratch.json("build")["converted"], 0);
}

#[test]
fn a_map_names_the_export_of_a_drawing_that_is_excluded() {
    let scratch = project(&format!("[rpak]\nexclude = ['hero.aseprite']\n{RULE}"));
    scratch.write_image("assets/art/hero.png", image::RgbImage::new(1, 1));
    scratch.write("assets/ground.tsj", r#"{"image": "art/hero.aseprite"}"#);
    scratch.ok("check");
    scratch.ok("build");
    assert_eq!(
        scratch.packed("ground.tsj"),
        br#"{"image": "art/hero.png"}"#
    );
}

#[test]
fn backups_stay_behind_and_a_hint_is_written_from_the_maps_folder() {
    let world = r#"{"relPath": "tiles.ppm"}"#;
    let folder = "assets/world/backups/0a1b2c30-0000-11f0-8000-000000000001_2026-03-04_10-15-00";
    let scratch = Scratch::with(&[
        (&format!("{folder}/world.ldtk"), world),
        (&format!("{folder}_crash/world/one.ldtkl"), world),
        ("assets/game.tiled-session", "{}"),
        ("assets/takes_2026-03-04_10-15-00/a.txt", ""),
        ("assets/tiles.txt", ""),
    ]);
    scratch.ok("build");
    assert_eq!(
        scratch.listed("game.rpak"),
        ["takes_2026-03-04_10-15-00/a.txt", "tiles.txt"]
    );
    scratch.write("assets/maps/old/world.ldtk", r#"{"relPath": "tiles.txt"}"#);
    scratch.run("check").says(&[
        "\"tiles.txt\" does not exist",
        "did you mean ../../tiles.txt?",
    ]);
}
