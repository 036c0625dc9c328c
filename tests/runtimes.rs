//! Stand-ins for a compiled game, for each platform.

use std::process::Command;

use sha2::{Digest, Sha256};

use crate::programs::{available, installed};
use crate::scratch::{Scratch, noise};

const FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";
const MANIFEST: &str = r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.example.game">
<uses-sdk android:minSdkVersion="21" android:targetSdkVersion="29"/>
<application android:label="@string/name" android:hasCode="false"/></manifest>"#;
pub const C_MAIN: &str = "int main(void) { return 0; }";
pub const LIBRARY: &str = "lib/arm64-v8a/libgame.so";

/// One of `fixtures/programs`, with texts such as Bevy and the plugin leave in a game.
#[cfg(target_os = "linux")]
pub fn write_marked(scratch: &Scratch, program: &str, file: &str, marks: &str) {
    let program = crate::scratch::fixture_bytes(&format!("programs/{program}"));
    scratch.write(file, [&program, marks.as_bytes()].concat());
}

/// What wasm-bindgen would leave in `folder`, with an empty script.
pub fn write_web_build(scratch: &Scratch, folder: &str, module: &str) {
    scratch.write_all(folder, &[("game.js", ""), ("game_bg.wasm", module)]);
}

pub fn write_app(scratch: &Scratch, folder: &str) {
    let info = "<plist><dict><key>CFBundleExecutable</key><string>Game</string></dict></plist>";
    scratch.write(format!("{folder}/Info.plist"), info);
    scratch.copy_fixture("programs/mach-o", &format!("{folder}/Game"));
}

/// Makes an APK with `aapt`, and a keystore whose password is `sesame`. Says whether the tools are there.
pub fn make_template(scratch: &Scratch, apk: &str, keystore: &str) -> bool {
    let has_framework = || {
        available(
            "android-framework-res",
            Command::new("test").args(["-f", FRAMEWORK]),
        )
    };
    if !(installed("aapt zipalign apksigner keytool") && has_framework()) {
        return false;
    }
    scratch.write("AndroidManifest.xml", MANIFEST);
    let strings = r#"<resources><string name="name">Game</string></resources>"#;
    scratch.write("res/values/strings.xml", strings);
    scratch.write(format!("raw/{LIBRARY}"), noise(3, 5001));
    scratch.tool(&format!(
        "aapt package -M AndroidManifest.xml -S res -I {FRAMEWORK} -0 so -F {apk} raw"
    ));
    scratch.tool(&format!("keytool -genkeypair -keystore {keystore} -storepass sesame -alias game -keyalg RSA -dname CN=game"));
    true
}

/// The manifest of a module of the app bundle that is unpacked in `out/`, as aapt2 prints it.
#[cfg(target_os = "linux")]
pub fn module_manifest(scratch: &Scratch, module: &str) -> String {
    // A module's manifest and resources, at the top of a zip, are an APK that aapt2 reads.
    let manifest = "AndroidManifest.xml";
    scratch.copy(&format!("out/{module}/manifest/{manifest}"), manifest);
    scratch.copy("out/base/resources.pb", "resources.pb");
    crate::zips::write_zip(scratch, "module.apk", &[manifest, "resources.pb"]);
    scratch.tool("aapt2 dump xmltree module.apk --file AndroidManifest.xml")
}

/// Links the C code `source` for macOS, as a file that is named after `arch`.
pub fn link_mach_o(scratch: &Scratch, arch: &str, source: &str) {
    scratch.write("main.c", source);
    scratch.tool(&format!("clang -target {arch}-apple-macos11 -c main.c"));
    let system = "-platform_version macos 11 11";
    scratch.tool(&format!(
        "lld -flavor darwin -arch {arch} {system} main.o -o {arch}"
    ));
}

/// Checks each page against the signature, as the kernel would. Gives the place of its flags.
pub fn check_signature(file: &[u8], headers: &str) -> usize {
    let command = headers.split_once("LC_CODE_SIGNATURE").unwrap().1;
    let numbers = command
        .split_whitespace()
        .filter_map(|word| word.parse().ok());
    let [_, start, len]: [usize; 3] = Vec::from_iter(numbers).try_into().unwrap();
    assert_eq!(start + len, file.len());
    let word = |at: usize| u32::from_be_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    let directory = start + word(start + 16);
    assert_eq!((word(start + 4), word(directory + 32)), (len, start));
    let hashes = &file[directory + word(directory + 16)..][..word(directory + 28) * 32];
    let pages = file[..start].chunks(1 << file[directory + 39]);
    assert!(Vec::from_iter(pages.flat_map(Sha256::digest)) == hashes);
    directory + 12
}

/// Writes `key.pem` and `cert.pem`, to sign with under `name`.
pub fn make_certificate(scratch: &Scratch, name: &str) {
    let new = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem";
    scratch.tool(&format!("{new} -subj /CN={name}"));
}
