//! Projects that the tests of several commands start from.

use crate::runtimes::write_web_build;
use crate::scratch::Scratch;

/// In `game/`, with one asset and this project.toml.
pub fn plain_project(config: &str) -> Scratch {
    Scratch::with(&[
        ("game/assets/hello.txt", "hello"),
        ("game/project.toml", config),
    ])
}

/// A cargo project, with a compiled game and a web build under `.built/`.
pub fn built_game(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.write("Cargo.toml", "[package]\nname = 'game'\nedition = '2021'");
    scratch.write("src/main.rs", "fn main() {}");
    scratch.write("assets/hello.txt", "hello");
    scratch.copy_fixture("programs/elf", ".built/game");
    write_web_build(&scratch, ".built/web", "\0asm");
    scratch
}

/// A cargo project with a name, a version, a licence and an icon.
#[cfg(target_os = "linux")]
pub fn game_with_icon() -> Scratch {
    let scratch = Scratch::with(&[
        (
            "Cargo.toml",
            "[package]\nname = 'harbour'\nversion = '1.2.3-beta'",
        ),
        (
            "project.toml",
            "[rpak.ship]\nname = 'Salt & <Pepper>'\nidentifier = 'org.example.salt'",
        ),
        ("assets/hello.txt", "hello"),
        ("LICENSE", "Do as you like."),
    ]);
    // Red, on a border of invisible green that must not bleed in.
    let pixel = |x: u32, _| {
        if x < 100 {
            [0, 255, 0, 0]
        } else {
            [255, 0, 0, 255]
        }
        .into()
    };
    scratch.write_image("icon.png", image::RgbaImage::from_fn(300, 300, pixel));
    scratch
}

#[track_caller]
#[cfg(target_os = "linux")]
pub fn assert_is_the_icon(scratch: &Scratch, file: &str, side: u32) {
    let icon = scratch.image(file).into_rgba8();
    assert_eq!(icon.dimensions(), (side, side));
    assert_eq!(
        (icon[(0, 0)][3], icon[(side - 1, 0)].0),
        (0, [255, 0, 0, 255])
    );
    assert!(icon.pixels().all(|pixel| pixel[1] == 0));
}
