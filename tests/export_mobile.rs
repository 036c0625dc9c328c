//! `rpak export android` and `rpak export ios`.

use std::fs::{self, File};

use rpak_vfs::Vfs;
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::programs::installed;
use crate::run::assert_has;
use crate::runtimes::{LIBRARY, make_template, write_app};
use crate::scratch::{Scratch, noise};
use crate::zips::{open_zip, write_zip, write_zip_of_one};

const PASSWORD: &str = "RPAK_KEYSTORE_PASSWORD";

fn project() -> Scratch {
    let scratch = Scratch::with(&[("game/assets/hello.txt", "hello")]);
    scratch.write("game/assets/noise.bin", noise(1, 70_000));
    scratch.ok("build game -o game.rpak");
    scratch
}

/// The offset and size of an entry, which must be stored on a 16 KiB boundary.
#[track_caller]
fn mappable(scratch: &Scratch, file: &str, name: &str) -> (u64, u64) {
    let mut zip = open_zip(scratch, file);
    let entry = zip.by_name(name).unwrap();
    assert_eq!(entry.compression(), CompressionMethod::Stored);
    let start = entry.data_start().unwrap();
    assert_eq!(start % 16384, 0, "{name}");
    (start, entry.size())
}

#[track_caller]
fn assert_holds_pack(scratch: &Scratch, file: &str, name: &str) {
    let (start, size) = mappable(scratch, file, name);
    let held = &scratch.read(file)[start as usize..][..size as usize];
    assert!(held == scratch.read("game.rpak"));
    scratch.ok(&format!("verify {file}"));
    scratch.ok(&format!("diff game.rpak {file}"));
}

#[test]
fn an_apk_from_aapt_is_aligned_and_signed() {
    let scratch = project();
    if !make_template(&scratch, "t.apk", "key.p12") {
        return;
    }
    let sign = |runtime: &str, output: &str, password: &str| {
        let line = format!(
            "export android game --runtime {runtime} -o {output} --keystore key.p12 --key-alias game"
        );
        scratch.run_with(&line, &[(PASSWORD, password)])
    };
    sign("t.apk", "signed.apk", "sesame").exits(0);
    scratch.tool("zipalign -c -p 4 signed.apk");
    scratch.tool("apksigner verify signed.apk");
    let badging = scratch.tool("aapt dump badging signed.apk");
    assert_has(&badging, &["label:'Game'"]);
    mappable(&scratch, "signed.apk", LIBRARY);
    assert_holds_pack(&scratch, "signed.apk", "assets/game.rpak");

    // As installed: the code is in the APK, or unpacked beside it, and the pack may be in a split.
    scratch.copy("signed.apk", "app/base.apk");
    scratch.copy("t.apk", "play/base.apk");
    scratch.copy("signed.apk", "play/split_game_assets.apk");
    scratch.write("app/lib/arm64/libgame.so", "code");
    for code in ["app/base.apk", "app/lib/arm64/libgame.so", "play/base.apk"] {
        let vfs = Vfs::builder().exe(scratch.path(code)).pack_only();
        assert_eq!(&*vfs.build().unwrap().read("hello.txt").unwrap(), b"hello");
    }
    let (offset, len) = mappable(&scratch, "signed.apk", "assets/game.rpak");
    let apk = File::open(scratch.path("signed.apk")).unwrap();
    let vfs = Vfs::builder().descriptor(apk, offset, len).build().unwrap();
    assert!(*vfs.read("noise.bin").unwrap() == noise(1, 70_000));

    // Nothing is left of the signature or the earlier pack.
    scratch.ok("export android game --runtime t.apk -o plain.apk");
    scratch.ok("export android game --runtime signed.apk -o again.apk");
    scratch.tool("zipalign -c -p 4 plain.apk");
    assert!(scratch.read("plain.apk") == scratch.read("again.apk"));

    let files = || fs::read_dir(scratch.path("")).unwrap().count();
    let (before, run) = (files(), sign("t.apk", "wrong.apk", "guess"));
    run.exits(1).says(&["password was incorrect"]);
    assert_eq!(files(), before);
}

#[test]
fn an_apk_loses_only_its_signature_and_comes_with_an_asset_pack() {
    let scratch = project();
    let kept = [
        "AndroidManifest.xml",
        "META-INF/services/a.RSA",
        "META-INF/androidx.core.version",
        LIBRARY,
    ];
    let gone = [
        "assets/game.rpak",
        "META-INF/MANIFEST.MF",
        "META-INF/CERT.SF",
        "META-INF/cert.rsa",
    ];
    write_zip(&scratch, "t.apk", &[gone, kept].concat());
    scratch.ok("export android --pack game.rpak --runtime t.apk -o out/game.apk");
    let zip = open_zip(&scratch, "out/game.apk");
    assert!(zip.file_names().eq(kept.into_iter().chain([gone[0]])));
    mappable(&scratch, "out/game.apk", LIBRARY);
    assert_holds_pack(&scratch, "out/game.apk", gone[0]);
    let module = |name: &str| scratch.read(&format!("out/game-gradle/game_assets/{name}"));
    assert!(module("src/main/assets/game.rpak") == scratch.read("game.rpak"));
    let text = |name| String::from_utf8(module(name)).unwrap();
    assert!(text("build.gradle").contains("install-time"));
    assert!(text("app.gradle").contains("noCompress 'rpak'"));
}

#[cfg(unix)]
#[test]
fn an_ipa_keeps_modes_and_links() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = project();
    write_app(&scratch, "Game.app");
    for name in [
        "game.rpak",
        "_CodeSignature/CodeResources",
        "Frameworks/A.framework/_CodeSignature/CodeResources",
    ] {
        scratch.write(format!("Game.app/{name}"), name.repeat(50));
    }
    let mode = |name: &str| scratch.path(name).metadata().unwrap().permissions().mode();
    scratch.set_mode("Game.app/Game", 0o755);
    scratch.symlink("A.framework", "Game.app/Frameworks/Current");
    scratch.ok("export ios game --runtime Game.app/ -o first.ipa");
    assert_holds_pack(&scratch, "first.ipa", "Payload/Game.app/game.rpak");

    scratch.set_modified("Game.app/Info.plist", std::time::UNIX_EPOCH);
    scratch.ok("export ios game --runtime Game.app -o second.ipa");
    assert!(scratch.read("first.ipa") == scratch.read("second.ipa"));

    scratch.ok("export ios game --runtime first.ipa -o game.ipa");
    assert_holds_pack(&scratch, "game.ipa", "Payload/Game.app/game.rpak");
    if !installed("unzip") {
        return;
    }
    scratch.tool("unzip -q game.ipa");
    for name in [
        "Game.app/Game",
        "Game.app/Info.plist",
        "Game.app/Frameworks",
    ] {
        assert_eq!(mode(&format!("Payload/{name}")), mode(name), "{name}");
    }
    let app = scratch.path("Payload/Game.app");
    let link = app.join("Frameworks/Current");
    assert_eq!(link.read_link().unwrap().to_str(), Some("A.framework"));
    assert!(link.join("_CodeSignature/CodeResources").exists());
    assert!(!app.join("_CodeSignature").exists());
}

#[test]
fn bad_input_is_refused() {
    let scratch = project();
    write_zip(&scratch, "t.apk", &["AndroidManifest.xml"]);
    let app = ["Payload/A.app/Game", "Payload/A.app/Info.plist"];
    write_zip(&scratch, "junk.ipa", &app);
    write_app(&scratch, "Payload/A.app");
    write_zip(&scratch, "t.ipa", &app);
    write_zip(&scratch, "hollow.ipa", &app[1..]);
    let key = "Payload/A.app/notes";
    scratch.ok(&format!("keygen -o {key}"));
    write_zip(&scratch, "key.ipa", &[app[0], app[1], key]);
    for (runtime, cause) in [
        ("junk.ipa", "Info.plist is damaged"),
        ("hollow.ipa", "Game, is missing"),
        ("key.ipa", "notes: this is a private key"),
        ("Payload/A.app", "notes: this is a private key"),
    ] {
        let line = format!("export ios game --runtime {runtime} -o out");
        scratch.refuses(&line, &[runtime, cause]);
    }
    scratch.refuses("export android game --runtime t.apk -o a.aab", &["aapt2"]);
    scratch.write("Mac.app/Contents/Info.plist", "");
    scratch.write("key.p12", "");
    for (target, good, other, kind) in [
        ("android", "t.apk", "t.ipa", "not an APK"),
        ("ios", "t.ipa", "t.apk", "not an iOS app"),
    ] {
        let refuses = |rest: &str, words: &[&str]| {
            scratch.refuses(&format!("export {target} game --runtime {rest}"), words);
        };
        for wrong in [other, "game.rpak", "Mac.app"] {
            refuses(&format!("{wrong} -o out"), &[wrong, kind]);
        }
        let mut bytes = scratch.read(good);
        scratch.write("cut", &bytes[..600]);
        refuses("cut -o out", &["cut", "damaged"]);
        bytes[500] ^= 1;
        scratch.write("flipped", bytes);
        refuses("flipped -o out", &["flipped", "damaged"]);
        refuses(&format!("{good} -o {good}"), &["input"]);
        refuses(&format!("{good} -o game/project.toml"), &["input"]);
        refuses(&format!("{good} -o new/"), &["a file's name"]);
        refuses(&format!("{good} -o game/assets/out"), &["asset root"]);
        refuses(&format!("{good} -o out --embed"), &["--embed"]);
        refuses(
            &format!("{good} -o key.p12 --keystore key.p12"),
            &["keystore"],
        );
    }
    let line = "export android game --runtime t.apk -o out --keystore";
    scratch.refuses(&format!("{line} key.p12"), &[PASSWORD]);
    // Neither its name nor its content gives this one away.
    scratch.write("game/assets/upload.bin", "secret");
    let line = format!("{line} game/assets/upload.bin");
    let run = scratch.run_with(&line, &[(PASSWORD, "any")]);
    run.says(&["would ship in the pack"]);
}

#[test]
fn a_pack_is_read_from_zip64_and_refused_when_compressed() {
    let scratch = project();
    for (file, method) in [
        ("wide.apk", CompressionMethod::Stored),
        ("deflated.apk", CompressionMethod::Deflated),
    ] {
        let options = SimpleFileOptions::default().compression_method(method);
        let (pack, options) = (scratch.read("game.rpak"), options.large_file(true));
        write_zip_of_one(&scratch, file, "assets/game.rpak", &pack, options);
    }
    assert_eq!(scratch.ok("cat wide.apk hello.txt").stdout, b"hello");
    scratch.refuses("list deflated.apk", &["deflated.apk", "compressed"]);
    scratch.write("cut.apk", &scratch.read("wide.apk")[..5000]);
    scratch.refuses("list cut.apk", &["cut.apk", "corrupt"]);
    write_zip(&scratch, "bare.apk", &["AndroidManifest.xml"]);
    scratch.refuses("list bare.apk", &["no assets/game.rpak"]);
    scratch.refuses("embed bare.apk game.rpak -o out", &["rpak export"]);
}

#[test]
fn a_64_bit_library_that_is_linked_for_small_pages_is_named() {
    if !installed("clang lld") {
        return;
    }
    let scratch = project();
    scratch.write("game.c", "int start(void) { return 0; }");
    let export = "export android game --runtime t.apk -o out.apk";
    for (arch, library, page, warns) in [
        ("aarch64", LIBRARY, 16384, false),
        ("armv7a", "lib/armeabi-v7a/libgame.so", 4096, false),
        ("aarch64", LIBRARY, 4096, true),
    ] {
        scratch.write(library, "");
        scratch.tool(&format!("clang -target {arch}-linux-android -c game.c"));
        scratch.tool(&format!(
            "lld -flavor gnu -shared -z max-page-size={page} game.o -o {library}"
        ));
        write_zip(&scratch, "t.apk", &["AndroidManifest.xml", library]);
        let said = scratch.ok(export).stderr;
        assert_eq!(said.contains("16 KiB pages"), warns, "{said}");
    }
    scratch.refuses(&format!("{export} --deny-warnings"), &["denied"]);
    scratch.ok(export).says(&[LIBRARY, "max-page-size=16384"]);
}
