//! `rpak export` for Linux, Windows and macOS.

use crate::programs::installed;
use crate::projects::plain_project;
use crate::run::assert_has;
use crate::runtimes::{C_MAIN, link_mach_o};

#[test]
#[cfg(target_os = "linux")]
fn a_linux_game_runs_from_another_folder_also_after_strip() {
    let scratch = plain_project("");
    // The binary finds its own pack as any game does.
    std::fs::copy(crate::run::RPAK, scratch.path("harbour")).unwrap();
    scratch.ok("export linux game --runtime harbour -o beside");
    scratch.ok("export linux game --runtime harbour -o inside --embed");
    assert_eq!(scratch.files("beside"), ["harbour", "harbour.rpak"]);
    assert_eq!(scratch.files("inside"), ["harbour"]);
    for folder in ["beside", "inside"] {
        for _ in 0..2 {
            let said = scratch.tool(&format!("./{folder}/harbour resolve hello.txt"));
            assert!(said.contains("served by the rpak layer"), "{said}");
            scratch.tool(&format!("strip {folder}/harbour"));
        }
    }
    let run = scratch.run("export linux game --runtime inside/harbour -o out");
    run.says(&["embeds a pack", "--embed"]);
    scratch.write("beside/harbour.mod.rpak", "");
    let run = scratch.ok("export linux game --runtime harbour -o beside --embed");
    run.says(&["harbour.mod.rpak", "remove it"]);
    assert_eq!(scratch.files("beside"), ["harbour", "harbour.mod.rpak"]);
}

#[test]
fn built_plugins_ship_and_the_editor_does_not() {
    if !installed("x86_64-w64-mingw32-gcc") {
        return;
    }
    let scratch = plain_project("");
    for name in [
        "renzora_editor.dll",
        "steam_api64.dll",
        "plugins/Renzora_Editor.DLL",
        "plugins/audio.dll",
        "plugins/audio.pdb",
        "plugins/libaudio.so",
        "plugins/net/net.dll",
        "plugins/fog/Cargo.toml",
        "plugins/fog/target/debug/macros.dll",
    ] {
        scratch.write(format!("built/{name}"), name);
    }
    scratch.write("main.c", C_MAIN);
    scratch.tool("x86_64-w64-mingw32-gcc main.c -o built/game.exe");
    let export = |out: &str| {
        scratch.ok(&format!(
            "export windows game --runtime built/game.exe -o {out} --embed"
        ));
        scratch.files(out)
    };
    assert_eq!(
        export("out"),
        ["game.exe", "plugins/audio.dll", "plugins/net/net.dll"]
    );
    export("twin");
    assert!(scratch.tree("out") == scratch.tree("twin"));
    let narrowed = "[rpak.plugins]\nexclude = ['plugins/net']\ninclude = ['/*.dll']";
    scratch.write("game/project.toml", narrowed);
    assert_eq!(
        export("out"),
        ["game.exe", "plugins/audio.dll", "steam_api64.dll"]
    );

    let refuses = |rest: &str, words: &[&str]| scratch.refuses(&format!("export {rest}"), words);
    refuses(
        "linux game --runtime built/game.exe -o o",
        &["Linux", "one for Windows"],
    );
    refuses(
        "windows game --runtime main.c -o o",
        &["main.c", "not an executable"],
    );
    refuses("macos game --runtime built -o o", &["not a macOS app"]);
    refuses("web game --runtime built -o o", &["not a web build"]);
    refuses(
        "windows game --runtime built/game.exe -o game/assets/o",
        &["asset root"],
    );
    refuses("windows game --runtime built/game.exe -o built", &["input"]);
    scratch.write("cut.exe", &scratch.read("built/game.exe")[..3000]);
    refuses(
        "windows game --runtime cut.exe -o o",
        &["cut.exe", "damaged"],
    );
}

#[test]
fn macos_gets_an_app_with_the_verified_pack_unchanged() {
    if !installed("clang lld") {
        return;
    }
    let scratch = plain_project("name = 'Salt & <Pepper>'");
    link_mach_o(&scratch, "arm64", C_MAIN);
    scratch.write("plugins/libaudio.dylib", "");
    scratch.ok("build game -o ci.rpak --level 9");
    scratch.ok("export macos game --runtime arm64 -o Harbour.app --pack ci.rpak");
    assert!(scratch.read("Harbour.app/Contents/Resources/arm64.rpak") == scratch.read("ci.rpak"));
    let info = scratch.text("Harbour.app/Contents/Info.plist");
    assert_has(&info, &["Salt &amp; &lt;Pepper&gt;"]);
    scratch.ok("resolve hello.txt --exe Harbour.app/Contents/MacOS/arm64");

    scratch.write("Harbour.app/Contents/_CodeSignature/CodeResources", "");
    scratch.write("Harbour.app/Contents/MacOS/librenzora_editor.dylib", "");
    scratch.ok("export macos game --runtime Harbour.app -o out --embed");
    assert_eq!(
        scratch.files("out/Harbour.app/Contents"),
        ["Info.plist", "MacOS/arm64", "MacOS/plugins/libaudio.dylib"]
    );
    scratch.ok("diff ci.rpak out/Harbour.app/Contents/MacOS/arm64");
}

#[test]
fn no_key_ships_and_a_secret_is_never_ignored() {
    let scratch = plain_project("");
    scratch.copy_fixture("programs/elf", "bin/exe");
    scratch.ok("keygen -o secret --encryption");
    scratch.ok("keygen -o other --encryption");
    scratch.ok("build game -o plain.rpak --split x=hello.txt");
    scratch.ok("build game -o sealed.rpak --secret secret");
    let export = "export linux game --runtime bin/exe -o out --pack";
    let line = format!("{export} plain.rpak --secret secret");
    scratch.refuses(&line, &["plain.rpak", "not encrypted"]);
    scratch.ok(&format!("{export} plain.rpak"));
    let line = format!("{export} sealed.rpak --secret other --secret secret");
    scratch.ok(&line);
    assert_eq!(scratch.files("out"), ["exe", "exe.rpak"]);
    let secret = scratch.text("secret");
    let line = format!("{export} sealed.rpak");
    scratch
        .run_with(&line, &[("RPAK_SECRET", &secret)])
        .exits(0);

    scratch.write("bin/plugins/a.so", &secret);
    scratch.refuses(&format!("{export} plain.rpak"), &["a.so", "private key"]);
    let web = [("g.js", ""), ("g_bg.wasm", "\0asm"), ("notes", &secret)];
    scratch.write_all("wasm", &web);
    let line = "export web game --runtime wasm -o web";
    scratch.refuses(line, &["notes", "private key"]);
}
