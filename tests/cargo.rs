//! What rpak learns from cargo: Bevy's features, and the files that the game is made of.

use crate::crates::{write_bevy_crates, write_code, write_game};
use crate::images::photo;
use crate::programs::has_cargo;
use crate::scratch::{Scratch, fixture_bytes};

/// The files of what `line` reports, with spaces between them.
fn reported(scratch: &Scratch, line: &str) -> String {
    let run = scratch.run(&format!("{line} --json"));
    let mut paths = run.diagnostics(&["path"]);
    paths.sort();
    paths.join(" ")
}

fn media() -> Scratch {
    Scratch::with(&[
        ("assets/a.jpg", ""),
        ("assets/b.wav", ""),
        ("assets/c.png", ""),
        ("assets/d.ogg", ""),
    ])
}

/// What a profile makes of an image whose name says that it is a texture, and why.
fn texture(scratch: &Scratch, profile: &str) -> (String, String) {
    scratch.write_image("assets/rock_albedo.png", photo(96, 96));
    let line = format!("why rock_albedo.png --profile {profile} --json");
    let image = scratch.run(&line).json()["image"].take();
    let text = |key: &str| image[key].as_str().unwrap().to_owned();
    (text("usage"), text("cause"))
}

#[test]
fn a_format_needs_its_feature_in_the_release() {
    if !has_cargo() {
        return;
    }
    let scratch = media();
    for (more, lacking) in [
        ("", "a.jpg b.wav"),
        ("bevy.features = ['jpeg', 'wav']", ""),
        (
            "bevy.default-features = false\nbevy.features = ['2d']",
            "a.jpg",
        ),
        ("bevy_rpak.path = 'bevy_rpak'", "a.jpg b.wav"),
        ("bevy_kira_audio.path = 'bevy_kira_audio'", "a.jpg"),
        (
            "bevy_image = { path = 'bevy_image', features = ['jpeg'] }",
            "b.wav",
        ),
        ("[features]\nphotos = ['bevy/jpeg']", "a.jpg b.wav"),
        (
            "[features]\nphotos = ['bevy/jpeg']\ndefault = ['photos']",
            "b.wav",
        ),
        (
            "[package.metadata.bevy_cli.release]\nfeatures = ['bevy/wav']",
            "a.jpg",
        ),
        (
            "[dev-dependencies]\nbevy = { path = 'bevy', features = ['wav'] }",
            "a.jpg b.wav",
        ),
    ] {
        write_game(&scratch, &format!("bevy.path = 'bevy'\n{more}"));
        assert_eq!(reported(&scratch, "check"), lacking, "{more}");
        assert_eq!(reported(&scratch, "build"), lacking, "{more}");
    }
    assert!(!scratch.exists("Cargo.lock"));

    write_game(
        &scratch,
        "bevy = { path = 'bevy', default-features = false, features = ['2d'] }",
    );
    scratch.set_config("[[rpak.rule]]\nmatch = '*.jpg'\ncompress = 'bc'");
    let run = scratch.ok("check");
    run.says(&["a.jpg: Bevy needs its `ktx2` feature"]);
    assert!(!run.stderr.contains("jpeg"));
}

#[test]
fn a_profile_has_the_features_of_its_platform() {
    if !has_cargo() {
        return;
    }
    let scratch = Scratch::new();
    let manifest = "bevy = { path = 'bevy', default-features = false, features = ['2d'] }
        [target.'cfg(not(target_os = \"ios\"))'.dependencies]
        bevy = { path = 'bevy' }";
    write_game(&scratch, manifest);
    assert_eq!(texture(&scratch, "desktop").0, "color");
    assert!(texture(&scratch, "mobile").1.contains("`ktx2` feature off"));
}

#[test]
fn a_workspace_gives_its_game_dependencies_and_patches() {
    if !has_cargo() {
        return;
    }
    let scratch = media();
    write_bevy_crates(&scratch, "0.19.0");
    scratch.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['game']\n[workspace.dependencies]\nbevy = '0.19'\n[patch.crates-io]\nbevy.path = 'bevy'",
    );
    let game =
        "[package]\nname = 'game'\n[dependencies]\nbevy = { workspace = true, features = ['wav'] }";
    scratch.write("game/Cargo.toml", game);
    scratch.write("game/src/main.rs", "fn main() {}");
    assert_eq!(reported(&scratch, "check"), "a.jpg");

    // The answer that was kept no longer holds.
    scratch.replace_text("bevy/Cargo.toml", "default = [", "default = ['jpeg', ");
    assert_eq!(reported(&scratch, "check"), "");
}

#[test]
fn the_real_bevy_image_names_its_features_as_rpak_does_and_the_lock_stays() {
    if !has_cargo() {
        return;
    }
    let scratch = media();
    write_game(
        &scratch,
        "bevy_image = { version = '0.19', features = ['png'] }",
    );
    let lock = fixture_bytes("../Cargo.lock");
    scratch.write("Cargo.lock", &lock);
    assert_eq!(reported(&scratch, "check"), "a.jpg");
    assert!(scratch.read("Cargo.lock") == lock);
}

#[test]
fn in_doubt_no_image_needs_a_feature_that_its_source_does_not() {
    if !has_cargo() {
        return;
    }
    let scratch = Scratch::new();
    write_game(&scratch, "bevy.path = 'bevy'");
    assert_eq!(texture(&scratch, "desktop").0, "color");

    write_bevy_crates(&scratch, "0.99.0");
    assert_eq!(texture(&scratch, "desktop").0, "exact");
    scratch
        .ok("build --profile desktop")
        .says(&["Bevy is newer", "newer rpak"]);

    write_game(&scratch, "bevy.path = 'gone'");
    assert_eq!(texture(&scratch, "desktop").0, "exact");
    scratch
        .ok("build --profile desktop")
        .says(&["cargo cannot tell", "cargo fetch"]);
    scratch.ok("build --deny-warnings");
    assert_eq!(texture(&scratch, "web").0, "color");

    write_game(&scratch, "other.path = 'gone'");
    assert_eq!(texture(&scratch, "desktop").0, "color");
}

#[test]
fn only_the_files_that_a_crate_includes_are_read() {
    if !has_cargo() {
        return;
    }
    let main = r#"
        // mod commented;
        mod flat; mod folder;
        mod inline { mod inner; #[path = "other.rs"] mod renamed; }
        #[path = "../elsewhere/far.rs"] mod far;
        #[cfg_attr(unix, path = "unix.rs")] mod system;
        cfg_if! { if #[cfg(unix)] { mod r#type; } }
        include!("pasted.rs");
        #[cfg(test)] mod checks;"#;
    let included = [
        "elsewhere/far.rs",
        "src/bin/tool.rs",
        "src/flat.rs",
        "src/flat/child.rs",
        "src/folder/child.rs",
        "src/folder/mod.rs",
        "src/inline/inner.rs",
        "src/inline/other.rs",
        "src/pasted.rs",
        "src/system.rs",
        "src/type.rs",
        "src/unix.rs",
    ];
    let others = [
        "src/checks.rs",
        "src/commented.rs",
        "src/far.rs",
        "src/inner.rs",
    ];
    let scratch = Scratch::with(&[("assets/a.txt", "a")]);
    write_code(&scratch, main);
    for file in included.iter().chain(&others) {
        scratch.write(
            file,
            r#"mod child; fn f(assets: AssetServer) { assets.load("gone.png"); }"#,
        );
    }
    assert_eq!(reported(&scratch, "check"), included.join(" "));

    // A macro may name any of them.
    scratch.write(
        "src/main.rs",
        "macro_rules! m { ($name:ident) => { mod $name; } }",
    );
    assert!(reported(&scratch, "check").contains("src/commented.rs"));
}

#[test]
fn a_comment_is_no_evidence() {
    let scratch = Scratch::new();
    write_game(&scratch, "");
    let load = r#"fn f(a: Res<AssetServer>) { StandardMaterial { base_color_texture: a.load("rock_albedo.png") }; }"#;
    for (more, usage) in [
        ("/// Not with get_color_at.\nfn g() {}", "color"),
        ("fn g() { info!(\"get_color_at\"); }", "color"),
        ("fn g(it: Image) { it.get_color_at_3d(0, 0, 0); }", "exact"),
    ] {
        scratch.write("src/main.rs", format!("{load}\n{more}"));
        assert_eq!(texture(&scratch, "desktop").0, usage, "{more}");
    }
}

#[test]
fn the_plugins_own_code_is_no_evidence() {
    if !has_cargo() {
        return;
    }
    let load = r#"fn f(a: Res<AssetServer>) { StandardMaterial { base_color_texture: a.load("rock_albedo.png") }; }"#;
    for (name, usage) in [("bevy_rpak", "color"), ("bevy_kira_audio", "exact")] {
        let scratch = Scratch::new();
        write_game(&scratch, &format!("{name}.path = '{name}'"));
        scratch.write("src/main.rs", load);
        let cuts = "fn g(it: Image) { it.reinterpret_stacked_2d_as_array(6); }";
        scratch.write(format!("{name}/src/lib.rs"), cuts);
        assert_eq!(texture(&scratch, "web").0, usage, "{name}");
    }
}
