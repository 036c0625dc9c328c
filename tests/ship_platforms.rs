//! What `rpak ship` adds for each platform, as outside tools read it back.
#![cfg(target_os = "linux")]

use sha2::{Digest, Sha256};

use crate::embed::{check_signature, link_mach_o};
use crate::export_desktop::files;
use crate::export_mobile::{make_template, write_zip};
use crate::programs::installed;
use crate::scratch::{Scratch, fixture};

pub fn game() -> Scratch {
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
    image::RgbaImage::from_fn(300, 300, pixel)
        .save(scratch.path("icon.png"))
        .unwrap();
    scratch
}

#[track_caller]
pub fn assert_is_the_icon(scratch: &Scratch, file: &str, side: u32) {
    let icon = image::open(scratch.path(file)).unwrap().into_rgba8();
    assert_eq!(icon.dimensions(), (side, side));
    assert_eq!(
        (icon[(0, 0)][3], icon[(side - 1, 0)].0),
        (0, [255, 0, 0, 255])
    );
    assert!(icon.pixels().all(|pixel| pixel[1] == 0));
}

pub fn text(scratch: &Scratch, file: &str) -> String {
    String::from_utf8(scratch.read(file)).unwrap()
}

#[test]
fn linux_gets_a_valid_desktop_entry() {
    let scratch = game();
    scratch.write("built/a$b", std::fs::read(fixture("programs/elf")).unwrap());
    scratch.ok("ship linux --runtime built/a$b -o out");
    assert!(text(&scratch, "out/a$b.desktop").contains("Name=Salt & <Pepper>\nExec=\"a\\\\$b\"\n"));
    assert_is_the_icon(&scratch, "out/a$b.png", 256);
    if installed("desktop-file-validate") {
        assert_eq!(scratch.tool("desktop-file-validate out/a$b.desktop"), "");
    }
}

#[test]
fn a_windows_executable_has_its_icon_and_version_and_can_be_signed() {
    if !installed("x86_64-w64-mingw32-gcc wrestool icotool openssl osslsigncode") {
        return;
    }
    let scratch = game();
    scratch.write("main.c", "int main(void) { return 0; }");
    scratch.tool("x86_64-w64-mingw32-gcc main.c -o game.exe");
    scratch.tool(
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=game -keyout key.pem -out cert.pem",
    );
    for (folder, flag) in [("beside", ""), ("inside", "--embed")] {
        scratch.ok(&format!(
            "ship windows --runtime game.exe -o {folder} {flag}"
        ));
        let exe = format!("{folder}/game.exe");
        let resources = scratch.tool(&format!("x86_64-w64-mingw32-windres -J coff -i {exe}"));
        for words in [
            "FILEVERSION 1, 2, 3, 0",
            r#""ProductName", "Salt & <Pepper>""#,
            r#""FileVersion", "1.2.3-beta""#,
        ] {
            assert!(resources.contains(words), "{resources}");
        }
        scratch.tool(&format!("wrestool -x -t14 -o icon.ico {exe}"));
        scratch.tool("icotool -x icon.ico");
        assert_is_the_icon(&scratch, "icon_3_48x48x32.png", 48);
        assert!(
            scratch
                .tool(&format!("x86_64-w64-mingw32-nm {exe}"))
                .contains(" T main")
        );

        scratch.tool(&format!(
            "osslsigncode sign -certs cert.pem -key key.pem -in {exe} -out {folder}.exe"
        ));
        scratch.tool(&format!(
            "osslsigncode verify -CAfile cert.pem -in {folder}.exe"
        ));
    }
    scratch.ok("diff beside/game.rpak inside.exe");
    scratch
        .ok("ship windows --runtime beside.exe -o signed")
        .says(&["would break its signature"]);
    assert!(scratch.read("signed/beside.exe") == scratch.read("beside.exe"));
}

#[test]
fn a_macos_app_has_its_icon_and_a_seal_over_every_file() {
    if !installed("clang lld llvm-objdump icns2png unzip") {
        return;
    }
    let scratch = game();
    for (arch, flag) in [("arm64", ""), ("x86_64", "--embed")] {
        link_mach_o(&scratch, arch);
        scratch.ok(&format!("ship macos --runtime {arch} -o {arch}.zip {flag}"));
        scratch.tool(&format!("unzip {arch}.zip"));
        let app = format!("{arch}.app/Contents");
        std::fs::rename(
            scratch.path("Salt &  Pepper .app"),
            scratch.path(format!("{arch}.app")),
        )
        .unwrap();
        scratch.ok(&format!("resolve hello.txt --exe {app}/MacOS/{arch}"));
        let info = text(&scratch, &format!("{app}/Info.plist"));
        assert!(
            ["org.example.salt", ">1.2.3<", "AppIcon.icns"]
                .iter()
                .all(|it| info.contains(it)),
            "{info}"
        );
        scratch.tool(&format!("icns2png -x {app}/Resources/AppIcon.icns"));
        assert_is_the_icon(&scratch, "AppIcon_256x256x32.png", 256);

        let list = scratch.read(&format!("{app}/_CodeSignature/CodeResources"));
        let sealed: plist::Dictionary = plist::Value::from_reader_xml(&list[..])
            .unwrap()
            .into_dictionary()
            .unwrap();
        let sealed = sealed["files2"].as_dictionary().unwrap();
        let resources = files(&scratch, &format!("{app}/Resources"));
        assert!(resources.contains(&"LICENSE".into()) && resources.len() == sealed.len());
        for name in resources.iter().map(|it| format!("Resources/{it}")) {
            let hash = Sha256::digest(scratch.read(&format!("{app}/{name}")));
            assert_eq!(
                sealed[&name].as_dictionary().unwrap()["hash2"].as_data(),
                Some(&hash[..])
            );
        }

        let exe = scratch.read(&format!("{app}/MacOS/{arch}"));
        let headers = scratch.tool(&format!(
            "llvm-objdump --macho --private-headers {app}/MacOS/{arch}"
        ));
        let directory = check_signature(&exe, &headers) - 12;
        let hashes =
            directory + u32::from_be_bytes(exe[directory + 16..][..4].try_into().unwrap()) as usize;
        assert_eq!(exe[hashes - 32..hashes], Sha256::digest(&info)[..]);
        assert_eq!(exe[hashes - 96..hashes - 64], Sha256::digest(&list)[..]);
    }
}

#[test]
fn a_page_has_the_title_the_icon_and_the_canvas_that_the_game_names() {
    let scratch = game();
    scratch.write(
        "src/main.rs",
        "Window {\n    canvas: Some(\"#bevy\".to_owned()),\n}",
    );
    scratch.write("wasm/game.js", "");
    scratch.write("wasm/game_bg.wasm", "\0asm");
    scratch.ok("ship web --runtime wasm -o out");
    let page = text(&scratch, "out/index.html");
    for words in [
        "<title>Salt &amp; &lt;Pepper></title>",
        r#"href="rpak-icon.png""#,
        r#"<canvas id="bevy">"#,
    ] {
        assert!(page.contains(words), "{page}");
    }
    assert_is_the_icon(&scratch, "out/rpak-icon.png", 128);

    scratch.write(
        "own.html",
        "<title>Mine</title><link rel='icon' href='mine.png'>",
    );
    scratch.write("project.toml", "[rpak.ship]\npage = 'own.html'");
    scratch.ok("ship web --runtime wasm -o own");
    let page = text(&scratch, "own/index.html");
    assert!(
        page.matches("<title>").count() == 1
            && page.contains("Mine")
            && !page.contains("rpak-icon"),
        "{page}"
    );
}

#[test]
fn an_app_bundle_has_a_base_module_and_an_install_time_asset_pack() {
    let scratch = game();
    if !make_template(&scratch, "t.apk", "key.jks") || !installed("aapt2 jarsigner protoc unzip") {
        return;
    }
    scratch.ok("ship android --runtime t.apk -o game.aab");
    let first = scratch.read("game.aab");
    scratch.ok("ship android --runtime t.apk -o game.aab");
    assert!(first == scratch.read("game.aab"));
    scratch.tool("unzip game.aab -d out");
    let expected = "BundleConfig.pb base/lib/arm64-v8a/libgame.so base/manifest/AndroidManifest.xml base/native.pb \
        base/resources.pb game_assets/assets/game.rpak game_assets/assets.pb game_assets/manifest/AndroidManifest.xml";
    assert_eq!(files(&scratch, "out").join(" "), expected);
    assert_eq!(
        scratch
            .ok("cat out/game_assets/assets/game.rpak hello.txt")
            .stdout,
        b"hello"
    );

    // A module's manifest and resources, at the top of a zip, are an APK that aapt2 reads.
    let manifest = |module: &str| {
        scratch.write(
            "AndroidManifest.xml",
            scratch.read(&format!("out/{module}/manifest/AndroidManifest.xml")),
        );
        scratch.write("resources.pb", scratch.read("out/base/resources.pb"));
        write_zip(
            &scratch,
            "module.apk",
            &["AndroidManifest.xml", "resources.pb"],
        );
        scratch.tool("aapt2 dump xmltree module.apk --file AndroidManifest.xml")
    };
    assert!(manifest("base").contains("minSdkVersion"));
    let manifest = manifest("game_assets");
    for words in [
        "org.example.game",
        "game_assets",
        "asset-pack",
        "install-time",
    ] {
        assert!(manifest.contains(words), "{manifest}");
    }
    scratch.write("decode", "protoc --decode_raw <$1 | tr -d ' \n'");
    assert_eq!(
        scratch.tool("sh decode out/base/native.pb"),
        r#"1{1:"lib/arm64-v8a"2{1{1:3}}}"#
    );
    assert!(
        scratch
            .tool("sh decode out/BundleConfig.pb")
            .ends_with(r#"3{1:"assets/game.rpak"}"#)
    );

    let mut signing =
        scratch.command("ship android --runtime t.apk -o game.aab --keystore key.jks");
    let run = signing
        .env("RPAK_KEYSTORE_PASSWORD", "sesame")
        .output()
        .unwrap();
    assert!(run.status.success(), "{run:?}");
    assert!(
        scratch
            .tool("jarsigner -verify game.aab")
            .contains("jar verified")
    );
}
