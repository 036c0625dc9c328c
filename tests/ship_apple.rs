//! The iOS app and the universal macOS app that `rpak ship` makes from executables, as outside tools read them back.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::programs::installed;
use crate::projects::game_with_icon;
use crate::run::assert_has;
use crate::runtimes::{C_MAIN, check_signature, make_certificate};
use crate::scratch::Scratch;

fn project() -> Option<Scratch> {
    installed("clang lld llvm-config openssl python3 unzip").then(game_with_icon)
}

/// Links the C code `source`. `rest` has the output and the libraries.
fn link(scratch: &Scratch, cpu: &str, system: &str, source: &str, rest: &str) {
    scratch.write(format!("{cpu}/main.c"), source);
    scratch.tool(&format!(
        "clang -target {cpu}-apple-{system}15 -c {cpu}/main.c"
    ));
    scratch.tool(&format!(
        "lld -flavor darwin -arch {cpu} -platform_version {system} 15.2 17 main.o -o {rest}"
    ));
}

/// A property list, as Python reads it.
fn plist(scratch: &Scratch, file: &str) -> Value {
    let script =
        "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    scratch.write("read.py", script);
    serde_json::from_str(&scratch.tool(&format!("python3 read.py {file}"))).unwrap()
}

#[test]
fn an_executable_alone_becomes_an_ipa() {
    let Some(scratch) = project() else {
        return;
    };
    link(&scratch, "arm64", "macos", C_MAIN, "arm64/salt");
    let line = "ship ios --runtime arm64/salt -o game.ipa";
    scratch.refuses(line, &["not an executable for iOS"]);
    link(&scratch, "arm64", "ios", C_MAIN, "arm64/salt");
    scratch.refuses(
        "ship macos --runtime arm64/salt -o game.zip",
        &["not an executable for macOS"],
    );
    scratch.ok(line);
    let first = scratch.read("game.ipa");
    scratch.ok(line);
    assert!(first == scratch.read("game.ipa"));

    scratch.tool("unzip game.ipa");
    let info = plist(&scratch, "Payload/salt.app/Info.plist");
    for (key, value) in [
        ("CFBundleDisplayName", json!("Salt & <Pepper>")),
        ("CFBundleIdentifier", json!("org.example.salt")),
        ("CFBundleExecutable", json!("salt")),
        ("CFBundleShortVersionString", json!("1.2.3")),
        ("CFBundleVersion", json!("1002003")),
        ("MinimumOSVersion", json!("15.2")),
        ("UILaunchScreen", json!({})),
        ("UIDeviceFamily", json!([1, 2])),
    ] {
        assert_eq!(info[key], value, "{key}");
    }
    let names = &info["CFBundleIcons~ipad"]["CFBundlePrimaryIcon"]["CFBundleIconFiles"];
    for (at, rest, side) in [(0, "@3x", 180), (1, "@2x~ipad", 152), (2, "@2x~ipad", 167)] {
        let file = format!("Payload/salt.app/{}{rest}.png", names[at].as_str().unwrap());
        let icon = scratch.image(file);
        let icon = icon.as_rgb8().unwrap();
        assert_eq!(
            (icon[(0, 0)].0, icon[(side - 1, side - 1)].0),
            ([0; 3], [255, 0, 0])
        );
    }
    scratch.tool("test -x Payload/salt.app/salt");
    let run = scratch.ok("resolve hello.txt --exe Payload/salt.app/salt");
    assert_has(&run.printed(), &["salt.app/game.rpak"]);
}

/// Signs a provisioning profile for the apps `pattern`, as Apple does.
fn write_profile(scratch: &Scratch, pattern: &str, year: u32) {
    let list = format!(
        "<?xml version='1.0'?><plist><dict><key>ExpirationDate</key><date>{year}-01-01T00:00:00Z</date>\
        <key>ProvisionedDevices</key><array/><key>Entitlements</key><dict>\
        <key>application-identifier</key><string>TEAM.{pattern}</string><key>get-task-allow</key><true/>\
        <key>keychain-access-groups</key><array><string>TEAM.*</string></array></dict></dict></plist>"
    );
    scratch.write("profile.plist", list);
    make_certificate(scratch, "signer");
    scratch.tool("openssl cms -sign -nodetach -binary -in profile.plist -signer cert.pem -inkey key.pem -outform DER -out game.mobileprovision");
}

#[test]
fn codesign_gets_the_whole_app_with_the_profiles_entitlements() {
    let Some(scratch) = project() else {
        return;
    };
    link(&scratch, "arm64", "ios", C_MAIN, "arm64/salt");
    let codesign = r#"while [ $# -gt 1 ]; do
          case $1 in --sign) identity=$2 ;; --entitlements) cp "$2" used.plist ;; esac
          shift
        done
        [ "$identity" = Developer ] || { echo "$identity: no identity found" >&2; exit 1; }
        mkdir "$1/_CodeSignature" && ls "$1" >"$1/_CodeSignature/CodeResources""#;
    scratch.stand_in("bin/codesign", codesign);
    let ship = |identity: &str| {
        let flags = format!("--identity {identity} --provisioning-profile game.mobileprovision");
        let line = format!("ship ios --runtime arm64/salt -o game.ipa {flags}");
        scratch.run_with(&line, &[("PATH", &scratch.path_with("bin"))])
    };
    for (pattern, year, identity, words) in [
        (
            "org.other.*",
            2999,
            "Developer",
            "is for the app org.other.*",
        ),
        ("*", 2020, "Developer", "expired"),
        ("org.example.*", 2999, "Nobody", "no identity found"),
    ] {
        write_profile(&scratch, pattern, year);
        ship(identity).says(&[words]);
        assert!(!scratch.exists("game.ipa"));
    }
    ship("Developer").exits(0);
    assert_eq!(
        plist(&scratch, "used.plist"),
        json!({"application-identifier": "TEAM.org.example.salt", "get-task-allow": true})
    );
    scratch.tool("unzip game.ipa");
    let sealed = scratch.text("Payload/salt.app/_CodeSignature/CodeResources");
    assert!(sealed.contains("embedded.mobileprovision") && sealed.contains("game.rpak"));
    assert_eq!(scratch.ok("cat game.ipa hello.txt").stdout, b"hello");
    scratch.tool("test -x Payload/salt.app/salt");
}

#[test]
fn two_executables_and_their_libraries_become_one_universal_app() {
    let Some(scratch) = project() else {
        return;
    };
    for cpu in ["arm64", "x86_64"] {
        let library = format!("{cpu}/libstore.dylib");
        let rest = format!("{library} -dylib -install_name @executable_path/libstore.dylib");
        link(&scratch, cpu, "macos", "int store;", &rest);
        let rest = format!("{cpu}/salt {library}");
        link(&scratch, cpu, "macos", C_MAIN, &rest);
    }
    let tools = scratch.tool("llvm-config --bindir");
    let llvm = |line: &str| scratch.tool(&format!("{}/llvm-{line}", tools.trim()));
    for (app, flag) in [("beside.app", ""), ("inside.app", "--embed")] {
        scratch.ok(&format!(
            "ship macos --runtime arm64/salt --runtime x86_64/salt -o {app} {flag}"
        ));
        let code = format!("{app}/Contents/MacOS");
        assert_eq!(scratch.files(&code), ["libstore.dylib", "salt"]);
        scratch.tool(&format!("test -x {code}/salt"));
        scratch.ok(&format!("resolve hello.txt --exe {code}/salt"));
        for cpu in ["arm64", "x86_64"] {
            llvm(&format!(
                "lipo {code}/libstore.dylib -thin {cpu} -output half"
            ));
            assert!(scratch.read("half") == scratch.read(&format!("{cpu}/libstore.dylib")));
            llvm(&format!("lipo {code}/salt -thin {cpu} -output half"));
            check_signature(
                &scratch.read("half"),
                &llvm("objdump --macho --private-headers half"),
            );
        }
    }
    scratch.refuses(
        "ship macos --runtime arm64/salt --runtime arm64/salt -o twice.app",
        &["same CPU"],
    );
    scratch.refuses(
        "ship linux --runtime arm64/salt --runtime x86_64/salt -o out",
        &["one --runtime"],
    );
    scratch.copy("arm64/libstore.dylib", "x86_64/libstore.dylib");
    scratch
        .ok("ship macos --runtime arm64/salt --runtime x86_64/salt -o half.app")
        .says(&["libstore.dylib lacks a CPU"]);
}
