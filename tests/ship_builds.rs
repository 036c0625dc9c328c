//! The game that `rpak ship` compiles starts on another machine, and holds nothing of this one.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::crates::cargo_toml;
use crate::programs::{available, installed};
use crate::run::assert_has;
use crate::runtimes::C_MAIN;
use crate::scratch::Scratch;

const BASE: &str = "int base(void) { return 40; }";
const STORE: &str = "int base(void); int store(void) { return base() + 2; }";
const USES_STORE: &str = "int store(void); int main(void) { return store(); }";

fn package(name: &str, rest: &str) -> String {
    cargo_toml(name, "1.0.0", rest)
}

#[test]
fn two_checkouts_give_one_game_with_the_projects_own_flags() {
    let scratch = Scratch::new();
    let generate = r#"fn main() {
        let file = std::env::var("OUT_DIR").unwrap() + "/made.rs";
        std::fs::write(file, "pub const MADE: &str = file!();").unwrap();
    }"#;
    let part = r#"include!(concat!(env!("OUT_DIR"), "/made.rs")); pub struct Part; pub const FILE: &str = file!();"#;
    let main = r#"fn main() {
        println!("{} {} {} {:?}", cfg!(ours), part::FILE, part::MADE, std::any::TypeId::of::<part::Part>());
    }"#;
    for top in ["one", "elsewhere"] {
        let sources = [
            ("part/Cargo.toml", &*package("part", "")),
            ("part/build.rs", generate),
            ("part/src/lib.rs", part),
            (
                "game/Cargo.toml",
                &package("game", "[dependencies]\npart.path = '../part'"),
            ),
            (
                "game/.cargo/config.toml",
                "[target.'cfg(unix)']\nrustflags = ['--cfg', 'ours']",
            ),
            ("game/src/main.rs", main),
            ("game/assets/a.txt", ""),
        ];
        scratch.write_all(top, &sources);
        let run = scratch.ok(&format!("ship linux {top}/game -o {top}/out"));
        assert!(!run.stderr.contains("holds the path"), "{}", run.stderr);
    }
    let said = scratch.tool("./one/out/game");
    assert!(
        said.starts_with("true part-1.0.0/src/lib.rs part-1.0.0/out/made.rs"),
        "{said}"
    );
    assert!(scratch.read("one/out/game") == scratch.read("elsewhere/out/game"));

    scratch.write(
        "one/game/src/main.rs",
        r#"fn main() { println!(env!("CARGO_MANIFEST_DIR")); }"#,
    );
    scratch
        .ok("ship linux one/game -o one/out")
        .says(&["holds the path", "env!"]);
}

#[test]
fn a_member_ships_with_the_assets_that_cargo_run_gives_it() {
    let scratch = Scratch::with(&[
        (
            "Cargo.toml",
            "[workspace]\nresolver = '2'\nmembers = ['crates/*']",
        ),
        ("assets/top.txt", ""),
        ("crates/game/Cargo.toml", &package("game", "")),
        ("crates/game/src/main.rs", "fn main() {}"),
        ("crates/game/assets/own.txt", ""),
    ]);
    let line = "ship linux -p game --cargo-profile dev -o out";
    scratch.ok(line);
    assert_eq!(scratch.listed("out/game.rpak"), ["own.txt"]);

    scratch.set_config("[rpak]\nexclude = ['own.txt']");
    scratch.refuses(line, &["project.toml", "crates/game/assets"]);

    scratch.write(
        ".cargo/config.toml",
        "[env]\nBEVY_ASSET_ROOT = { value = '.', relative = true }",
    );
    scratch.ok(line);
    assert_eq!(scratch.listed("out/game.rpak"), ["project.toml", "top.txt"]);
}

#[test]
fn dynamic_bevy_stops_the_build_unless_the_release_settings_turn_it_off() {
    let features = "[dependencies]\nbevy.path = 'bevy'\n[features]\ndefault = ['dev_native', 'steam']\n\
        dev_native = ['dev']\ndev = ['bevy/dynamic_linking']\nsteam = []\n";
    let bevy = "[dependencies]\nbevy_dylib = { path = '../dylib', optional = true }\n\
        [features]\ndynamic_linking = ['dep:bevy_dylib']";
    let scratch = Scratch::with(&[
        ("Cargo.toml", &package("game", features)),
        (
            "src/main.rs",
            r#"fn main() { println!("{} {}", cfg!(feature = "steam"), cfg!(ours)); }"#,
        ),
        ("assets/a.txt", ""),
        ("bevy/Cargo.toml", &package("bevy", bevy)),
        ("bevy/src/lib.rs", ""),
        ("dylib/Cargo.toml", &package("bevy_dylib", "")),
        ("dylib/src/lib.rs", ""),
    ]);
    scratch.tool("cargo generate-lockfile --offline");
    let line = "ship linux --cargo-profile dev -o out";
    scratch.refuses(
        line,
        &["dynamically", "`--no-default-features --features steam`"],
    );

    let settings = "[package.metadata.bevy_cli]\nrustflags = ['--cfg ours']\n\
        [package.metadata.bevy_cli.release]\ndefault-features = false\n\
        [package.metadata.bevy_cli.native.release]\nfeatures = ['steam']\n\
        [package.metadata.bevy_cli.web]\nfeatures = ['dev']";
    scratch.write(
        "Cargo.toml",
        package("game", &format!("{features}{settings}")),
    );
    scratch.refuses(&format!("{line} -F dev"), &["leave out the feature `dev`"]);
    scratch.ok(line);
    assert_eq!(scratch.tool("./out/game"), "true true\n");

    scratch.write("a.c", C_MAIN);
    scratch.tool("cc -shared a.c -o libbevy_dylib-1f.so");
    scratch.tool("cc a.c -o linked -L. -Wl,--no-as-needed -lbevy_dylib-1f");
    scratch.refuses("ship linux --runtime linked -o out", &["dynamic_linking"]);
}

#[test]
fn the_libraries_that_a_game_links_ship_and_are_found() {
    let script = r#"fn main() {
        println!("cargo:rustc-link-search=native={}/sdk", std::env::var("CARGO_MANIFEST_DIR").unwrap());
        println!("cargo:rustc-link-lib=dylib=store");
    }"#;
    let scratch = Scratch::with(&[
        ("Cargo.toml", &package("game", "")),
        ("build.rs", script),
        (
            "src/main.rs",
            r#"extern "C" { fn store() -> i32; } fn main() { println!("{}", unsafe { store() }); }"#,
        ),
        ("assets/a.txt", ""),
        ("sdk/base.c", BASE),
        ("sdk/store.c", STORE),
        ("sdk/main.c", USES_STORE),
    ]);
    scratch.tool("cc -shared -fPIC sdk/base.c -o sdk/libbase.so");
    scratch.tool("cc -shared -fPIC sdk/store.c -o sdk/libstore.so -Lsdk -lbase");
    scratch.tool("cc sdk/main.c -o plain -Lsdk -lstore -Wl,-rpath-link,sdk");
    let plain = "ship linux --runtime plain -o other";
    scratch.ok(plain).says(&["needs libstore.so", "`files`"]);
    scratch.set_config("[rpak.ship]\nfiles = ['sdk/libstore.so']");
    scratch.refuses(plain, &["libstore.so", "$ORIGIN"]);

    scratch.set_config("");
    let line = "ship linux --cargo-profile dev -o out";
    scratch.ok(line);
    assert_eq!(
        scratch.files("out"),
        [
            "game",
            "game.desktop",
            "game.rpak",
            "libbase.so",
            "libstore.so"
        ]
    );
    scratch.tool("cc -shared -fPIC sdk/store.c -o sdk/libstore.so -Lsdk -lbase -Wl,--enable-new-dtags,-rpath,/sdk");
    let run = scratch.run(line).exits(1);
    run.says(&["libstore.so", "only where it was built"]);
    scratch.remove_folder("sdk");
    assert_eq!(scratch.tool("./out/game"), "42\n");
}

#[test]
fn a_windows_game_gets_its_libraries_and_no_console() {
    if !installed("x86_64-w64-mingw32-gcc x86_64-w64-mingw32-objdump") {
        return;
    }
    let scratch = Scratch::with(&[
        ("assets/a.txt", ""),
        ("built/store.c", "int store(void) { return 0; }"),
        ("built/main.c", USES_STORE),
    ]);
    scratch.tool("x86_64-w64-mingw32-gcc -shared built/store.c -o built/Store.dll");
    scratch.tool("x86_64-w64-mingw32-gcc built/main.c built/Store.dll -o built/game.exe");
    for (profile, subsystem) in [("desktop", "(Windows GUI)"), ("server", "(Windows CUI)")] {
        scratch.ok(&format!(
            "ship windows --runtime built/game.exe --profile {profile} -o out"
        ));
        assert_eq!(scratch.files("out"), ["Store.dll", "game.exe", "game.rpak"]);
        let headers = scratch.tool("x86_64-w64-mingw32-objdump -p out/game.exe");
        assert_has(&headers, &[subsystem]);
    }
}

#[test]
fn with_zigbuild_a_game_needs_an_old_glibc_and_still_finds_its_libraries() {
    let zig = std::env::var("RPAK_TEST_ZIGBUILD").unwrap_or_default();
    let what = "cargo-zigbuild (in the folder that RPAK_TEST_ZIGBUILD names)";
    if !available(
        what,
        Command::new(format!("{zig}/cargo-zigbuild")).arg("--version"),
    ) || !installed("objdump")
    {
        return;
    }
    let script = r#"fn main() {
        println!("cargo:rustc-link-search=native={}/sdk", std::env::var("CARGO_MANIFEST_DIR").unwrap());
        println!("cargo:rustc-link-lib=dylib=store\ncargo:rustc-link-lib=dylib=z");
    }"#;
    let main = r#"extern "C" { fn store() -> i32; fn zlibVersion(); }
        fn main() { unsafe { zlibVersion() }; println!("{}", std::thread::spawn(|| unsafe { store() }).join().unwrap()); }"#;
    let scratch = Scratch::with(&[
        ("Cargo.toml", &package("game", "")),
        ("build.rs", script),
        ("src/main.rs", main),
        (
            ".cargo/config.toml",
            "[build]\nrustflags = ['-C', 'link-arg=-fuse-ld=bfd']",
        ),
        ("assets/a.txt", ""),
        (
            "sdk/z.c",
            "int dlclose(void *); void zlibVersion(void) { dlclose(0); }",
        ),
        ("sdk/base.c", BASE),
        ("sdk/store.c", STORE),
    ]);
    scratch.tool("cc -shared -fPIC sdk/base.c -o sdk/libbase.so");
    scratch.tool(
        "cc -shared -fPIC sdk/store.c -o sdk/libstore.so -Lsdk -lbase -Wl,-soname,libstore.so",
    );
    // It stands for a library of the system, which needs the system's glibc and does not ship.
    scratch.tool("cc -shared -fPIC sdk/z.c -o sdk/libz.so -Wl,-soname,libz.so.1");
    let path = scratch.path_with(&zig);
    let newest_symbol = |flags: &str, folder: &str| {
        let line = format!("ship linux --cargo-profile dev --json -o {folder} {flags}");
        let said = scratch.run_with(&line, &[("PATH", &path)]).json()["glibc"].take();
        let symbols = scratch.tool(&format!("objdump -T {folder}/game"));
        let strong = symbols.lines().filter(|it| !it.contains(" w "));
        let versions =
            strong.filter_map(|it| it.split_once("GLIBC_2.")?.1.split(['.', ')', ' ']).next());
        let newest = versions.map(|it| it.parse::<u32>().unwrap()).max().unwrap();
        (said.as_str().unwrap().to_owned(), newest)
    };
    let (said, newest) = newest_symbol("", "old");
    assert!(said == "2.28" && newest <= 28, "{said} {newest}");
    let (said, newest) = newest_symbol("--glibc system", "new");
    assert!(
        newest > 28 && said == format!("2.{newest}"),
        "{said} {newest}"
    );
    scratch.remove_folder("sdk");
    assert_eq!(scratch.tool("./old/game"), "42\n");
}
