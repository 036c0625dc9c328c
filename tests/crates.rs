//! Cargo projects that need no network, with crates that stand in for Bevy's.

use crate::scratch::Scratch;

/// Crates with the names of Bevy's, which hand features on as those do and need no network.
const CRATES: [(&str, &str); 8] = [
    (
        "bevy",
        "[dependencies]
        bevy_audio = { path = '../bevy_audio', optional = true }
        bevy_image.path = '../bevy_image'
        bevy_render.path = '../bevy_render'
        [features]
        default = ['2d', 'ktx2', 'bevy_audio/vorbis']
        2d = ['bevy_image/png']
        jpeg = ['bevy_image/jpeg']
        ktx2 = ['bevy_image/ktx2']
        wav = ['bevy_audio/wav']",
    ),
    (
        "bevy_audio",
        "[dependencies]\nrodio.path = '../rodio'\n[features]\nvorbis = []\nwav = []",
    ),
    ("bevy_image", "[features]\njpeg = []\nktx2 = []\npng = []"),
    ("bevy_kira_audio", ""),
    ("bevy_render", ""),
    (
        "bevy_rpak",
        "[dependencies]\nbevy_image.path = '../bevy_image'",
    ),
    ("opus", ""),
    ("rodio", ""),
];

pub fn write_bevy_crates(scratch: &Scratch, version: &str) {
    for (name, rest) in CRATES {
        let manifest = format!("[package]\nname = '{name}'\nversion = '{version}'\n{rest}");
        scratch.write(format!("{name}/Cargo.toml"), manifest);
        scratch.write(format!("{name}/src/lib.rs"), "");
    }
}

/// A game whose Cargo.toml ends with these `dependencies`, and the crates that it may name.
pub fn write_game(scratch: &Scratch, dependencies: &str) {
    write_bevy_crates(scratch, "0.19.0");
    let manifest = format!("[package]\nname = 'game'\n[dependencies]\n{dependencies}");
    scratch.write("Cargo.toml", manifest);
    scratch.write("src/main.rs", "fn main() {}");
}

/// A game with no dependencies, whose src/main.rs is `code`.
pub fn write_code(scratch: &Scratch, code: &str) {
    scratch.write("Cargo.toml", "[package]\nname = 'game'");
    scratch.write("src/main.rs", code);
}

/// A Cargo.toml that ends with `rest`.
pub fn cargo_toml(name: &str, version: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n{rest}")
}

/// An empty library, or a program if its name is `game`. Its manifest ends with `rest`.
pub fn write_crate(scratch: &Scratch, folder: &str, name: &str, version: &str, rest: &str) {
    scratch.write(
        format!("{folder}/Cargo.toml"),
        cargo_toml(name, version, rest),
    );
    let source = if name == "game" { "main" } else { "lib" };
    scratch.write(format!("{folder}/src/{source}.rs"), "");
}
