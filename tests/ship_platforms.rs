//! What `rpak ship` adds for each platform, as outside tools read it back.
#![cfg(target_os = "linux")]

use sha2::{Digest, Sha256};

use crate::programs::installed;
use crate::projects::{assert_is_the_icon, game_with_icon};
use crate::run::assert_has;
use crate::runtimes::{
    C_MAIN, check_signature, link_mach_o, make_certificate, make_template, module_manifest,
    write_web_build,
};

#[test]
fn linux_gets_a_valid_desktop_entry() {
    let scratch = game_with_icon();
    scratch.copy_fixture("programs/elf", "built/a$b");
    scratch.ok("ship linux --runtime built/a$b -o out");
    let entry = scratch.text("out/a$b.desktop");
    assert_has(&entry, &["Name=Salt & <Pepper>\nExec=\"a\\\\$b\"\n"]);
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
    let scratch = game_with_icon();
    scratch.write("main.c", C_MAIN);
    scratch.tool("x86_64-w64-mingw32-gcc main.c -o game.exe");
    make_certificate(&scratch, "game");
    for (folder, flag) in [("beside", ""), ("inside", "--embed")] {
        scratch.ok(&format!(
            "ship windows --runtime game.exe -o {folder} {flag}"
        ));
        let exe = format!("{folder}/game.exe");
        let resources = scratch.tool(&format!("x86_64-w64-mingw32-windres -J coff -i {exe}"));
        let wanted = [
            "FILEVERSION 1, 2, 3, 0",
            r#""ProductName", "Salt & <Pepper>""#,
            r#""FileVersion", "1.2.3-beta""#,
        ];
        assert_has(&resources, &wanted);
        scratch.tool(&format!("wrestool -x -t14 -o icon.ico {exe}"));
        scratch.tool("icotool -x icon.ico");
        assert_is_the_icon(&scratch, "icon_3_48x48x32.png", 48);
        let symbols = scratch.tool(&format!("x86_64-w64-mingw32-nm {exe}"));
        assert!(symbols.contains(" T main"));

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
    let scratch = game_with_icon();
    for (arch, flag) in [("arm64", ""), ("x86_64", "--embed")] {
        link_mach_o(&scratch, arch, C_MAIN);
        scratch.ok(&format!("ship macos --runtime {arch} -o {arch}.zip {flag}"));
        scratch.tool(&format!("unzip {arch}.zip"));
        let app = format!("{arch}.app/Contents");
        scratch.rename("Salt &  Pepper .app", format!("{arch}.app"));
        scratch.ok(&format!("resolve hello.txt --exe {app}/MacOS/{arch}"));
        let info = scratch.text(&format!("{app}/Info.plist"));
        assert_has(&info, &["org.example.salt", ">1.2.3<", "AppIcon.icns"]);
        scratch.tool(&format!("icns2png -x {app}/Resources/AppIcon.icns"));
        assert_is_the_icon(&scratch, "AppIcon_256x256x32.png", 256);

        let list = scratch.read(&format!("{app}/_CodeSignature/CodeResources"));
        let sealed = plist::Value::from_reader_xml(&list[..]).unwrap();
        let sealed = sealed.as_dictionary().unwrap()["files2"]
            .as_dictionary()
            .unwrap();
        let resources = scratch.files(&format!("{app}/Resources"));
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
    let scratch = game_with_icon();
    scratch.write(
        "src/main.rs",
        "Window {\n    canvas: Some(\"#bevy\".to_owned()),\n}",
    );
    write_web_build(&scratch, "wasm", "\0asm");
    scratch.ok("ship web --runtime wasm -o out");
    let page = scratch.text("out/index.html");
    let wanted = [
        "<title>Salt &amp; &lt;Pepper></title>",
        r#"href="rpak-icon.png""#,
        r#"<canvas id="bevy">"#,
    ];
    assert_has(&page, &wanted);
    assert_is_the_icon(&scratch, "out/rpak-icon.png", 128);

    scratch.write(
        "own.html",
        "<title>Mine</title><link rel='icon' href='mine.png'>",
    );
    scratch.set_config("[rpak.ship]\npage = 'own.html'");
    scratch.ok("ship web --runtime wasm -o own");
    let page = scratch.text("own/index.html");
    assert!(
        page.matches("<title>").count() == 1
            && page.contains("Mine")
            && !page.contains("rpak-icon"),
        "{page}"
    );
}

#[test]
fn an_app_bundle_has_a_base_module_and_an_install_time_asset_pack() {
    let scratch = game_with_icon();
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
    assert_eq!(scratch.files("out").join(" "), expected);
    let run = scratch.ok("cat out/game_assets/assets/game.rpak hello.txt");
    assert_eq!(run.stdout, b"hello");

    assert!(module_manifest(&scratch, "base").contains("minSdkVersion"));
    let wanted = [
        "org.example.game",
        "game_assets",
        "asset-pack",
        "install-time",
    ];
    assert_has(&module_manifest(&scratch, "game_assets"), &wanted);
    scratch.write("decode", "protoc --decode_raw <$1 | tr -d ' \n'");
    assert_eq!(
        scratch.tool("sh decode out/base/native.pb"),
        r#"1{1:"lib/arm64-v8a"2{1{1:3}}}"#
    );
    let config = scratch.tool("sh decode out/BundleConfig.pb");
    assert!(config.ends_with(r#"3{1:"assets/game.rpak"}"#));

    let line = "ship android --runtime t.apk -o game.aab --keystore key.jks";
    scratch
        .run_with(line, &[("RPAK_KEYSTORE_PASSWORD", "sesame")])
        .exits(0);
    let report = scratch.tool("jarsigner -verify game.aab");
    assert_has(&report, &["jar verified"]);
}
