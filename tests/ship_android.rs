//! The Android app that `rpak ship` makes from a game's library, as the SDK's tools read it back.
#![cfg(target_os = "linux")]

use std::process::Command;

use rpak_vfs::Vfs;

use crate::programs::{available, installed};
use crate::projects::{assert_is_the_icon, game_with_icon};
use crate::run::assert_has;
use crate::runtimes::module_manifest;
use crate::scratch::Scratch;

const ENTRY: &str = "void ANativeActivity_onCreate(void) {}";
const TOOLCHAIN: &str = "sdk/ndk/28.1.1/toolchains/llvm/prebuilt/linux-x86_64";

fn project() -> Option<Scratch> {
    installed("aapt2 apksigner clang keytool ld.lld llvm-readelf unzip zipalign")
        .then(game_with_icon)
}

/// Links the C code `source` for `cpu`. `rest` has the output and the libraries.
fn link(scratch: &Scratch, cpu: &str, source: &str, rest: &str) {
    scratch.write("built/main.c", source);
    scratch.tool(&format!(
        "clang --target={cpu}-linux-android26 -fuse-ld=lld -nostdlib -shared -fPIC -Wl,-z,max-page-size=16384 built/main.c -o {rest}"
    ));
}

/// Links a game that needs a second library.
fn link_with_store(scratch: &Scratch) {
    link(scratch, "aarch64", "int store;", "built/libstore.so");
    let rest = "built/libsalt.so -Lbuilt -lstore";
    link(scratch, "aarch64", ENTRY, rest);
}

#[test]
fn libraries_alone_become_an_apk_that_installs() {
    let Some(scratch) = project() else {
        return;
    };
    let settings = r#"[rpak.ship]
        name = '''@It's 100% "Salt" & <Pépper> \n 🧂'''
        identifier = 'org.example.salt-game'
        orientation = 'landscape'
        permissions = ['VIBRATE', 'com.android.vending.BILLING']"#;
    scratch.set_config(settings);
    scratch.write("x86/placeholder", "");
    link_with_store(&scratch);
    link(&scratch, "x86_64", ENTRY, "x86/other.so");
    let line = "ship android --runtime built/libsalt.so --runtime x86/other.so -o game.apk";
    scratch.ok(line).says(&["debug key", "--keystore"]);
    assert!(!scratch.exists("game-gradle"));

    assert_has(
        &scratch.tool("aapt2 dump badging game.apk"),
        &[
            "name='org.example.salt_game' versionCode='1002003' versionName='1.2.3-beta'",
            r#"application-label:'@It's 100% \"Salt\" & <Pépper> \\n 🧂'"#,
            "application-icon-640:'res/mipmap-xxxhdpi",
            "launchable-activity: name='android.app.NativeActivity'",
            "native-code: 'arm64-v8a' 'x86_64'",
            "name='android.permission.VIBRATE'",
            "name='com.android.vending.BILLING'",
            "android.hardware.screen.landscape",
        ],
    );
    let manifest = scratch.tool("aapt2 dump xmltree game.apk --file AndroidManifest.xml");
    assert_has(&manifest, &["android.app.lib_name", "=\"salt\""]);
    scratch.tool("zipalign -c -p 4 game.apk");
    assert_has(
        &scratch.tool("apksigner verify --print-certs game.apk"),
        &["CN=Android Debug"],
    );

    scratch.tool("unzip game.apk -d out");
    assert_eq!(
        scratch.files("out/lib"),
        [
            "arm64-v8a/libsalt.so",
            "arm64-v8a/libstore.so",
            "x86_64/libsalt.so"
        ]
    );
    assert_eq!(
        scratch.text("out/assets/notices/LICENSE"),
        "Do as you like."
    );
    let icons = scratch.files("out/res");
    let largest = icons.iter().find(|it| it.contains("xxxhdpi")).unwrap();
    assert_is_the_icon(&scratch, &format!("out/res/{largest}"), 192);

    // Android runs the library from inside the APK, which it names so.
    let apk = scratch.read("game.apk");
    scratch.write("app/base.apk", &apk);
    let vfs = Vfs::builder().exe(scratch.path("app/base.apk")).pack_only();
    assert_eq!(&*vfs.build().unwrap().read("hello.txt").unwrap(), b"hello");
    let library = memchr::memmem::find(&apk, &scratch.read("built/libsalt.so"));
    assert_eq!(library.unwrap() % 16384, 0);

    scratch.ok(line);
    assert!(scratch.read("game.apk") == apk);
}

#[test]
fn a_library_alone_becomes_a_bundle_that_says_it_has_no_java() {
    let Some(scratch) = project() else {
        return;
    };
    link(&scratch, "aarch64", ENTRY, "built/libsalt.so");
    scratch.ok("ship android --runtime built/libsalt.so -o game.aab");
    scratch.tool("unzip game.aab -d out");
    let names = scratch.files("out").join(" ");
    assert_has(
        &names,
        &[
            "base/lib/arm64-v8a/libsalt.so",
            "base/res/mipmap-",
            "game_assets/assets/game.rpak",
        ],
    );
    assert!(
        !names.contains("META-INF") && !names.contains("base/root"),
        "{names}"
    );

    assert_has(
        &module_manifest(&scratch, "base"),
        &[
            "hasCode(0x0101000c)=false",
            "=1002003",
            "android.permission.INTERNET",
        ],
    );
}

#[test]
fn a_library_that_would_not_start_is_refused() {
    let Some(scratch) = project() else {
        return;
    };
    let line = "ship android --runtime built/libsalt.so -o game.apk";
    let no_main =
        "void android_main(void); void ANativeActivity_onCreate(void) { android_main(); }";
    for (source, words) in [
        (
            "void GameActivity_onCreate(void) {}",
            "android-native-activity",
        ),
        ("int nothing;", "ANativeActivity_onCreate"),
        (no_main, "#[bevy_main]"),
    ] {
        link(&scratch, "aarch64", source, "built/libsalt.so");
        scratch.refuses(line, &[words]);
    }
    scratch.write("built/main.c", ENTRY);
    scratch.tool("cc -shared built/main.c -o built/libsalt.so -Wl,--no-as-needed -lc");
    scratch.refuses(line, &["not built for Android"]);

    link_with_store(&scratch);
    scratch.refuses(
        &format!("{line} --runtime built/libsalt.so"),
        &["once for each ABI"],
    );
    link(&scratch, "x86_64", "int store;", "built/libstore.so");
    scratch.refuses(line, &["needs libstore.so for arm64-v8a"]);
    scratch.set_config("[rpak.ship]\nidentifier = 'org.2d'");
    scratch.refuses(line, &["org.2d", "starting with a letter"]);
    assert!(!scratch.exists("game.apk"));
}

#[test]
fn an_android_library_is_no_game_for_linux() {
    let Some(scratch) = project() else {
        return;
    };
    link(&scratch, "x86_64", ENTRY, "built/libsalt.so");
    let line = "ship linux --runtime built/libsalt.so -o game.tar.gz";
    scratch.refuses(line, &["libsalt.so", "is a library"]);
}

#[test]
fn odd_versions_and_names_are_kept_right_and_the_keystore_never_ships() {
    let Some(scratch) = project() else {
        return;
    };
    link(&scratch, "aarch64", ENTRY, "built/lib2048.so");
    let line = "ship android --runtime built/lib2048.so -o game.apk";
    scratch.set_config("[rpak.ship]\nversion = 'V1.2.3rc1'");
    scratch.ok(line);
    assert_has(
        &scratch.tool("aapt2 dump xmltree game.apk --file AndroidManifest.xml"),
        &["=1002003", "=\"game_2048\"", "local.game_2048"],
    );
    scratch.set_config("[rpak.ship]\nversion = '20270101'");
    scratch.refuses(line, &["`version_code`"]);

    scratch.set_config("[rpak.ship]\nfiles = ['extra']");
    scratch.copy(".android/debug.keystore", "extra/upload");
    scratch.refuses(line, &["extra/upload", "private key"]);
    scratch.refuses(
        &line.replace("game.apk", "extra/game.apk"),
        &["lie in extra"],
    );
}

#[test]
fn adb_from_the_sdk_installs_the_apk() {
    let Some(scratch) = project() else {
        return;
    };
    link(&scratch, "aarch64", ENTRY, "built/libsalt.so");
    let line = "ship android --runtime built/libsalt.so -o game.apk --install --json";
    let sdk = scratch.path("sdk").display().to_string();
    scratch.stand_in(
        "sdk/platform-tools/adb",
        "echo Success; [ \"$1 $2\" = 'install -r' ] && cp \"$3\" phone.apk",
    );
    let run = scratch.run_with(line, &[("ANDROID_HOME", &sdk)]);
    assert_eq!(run.json()["outputs"][0], "game.apk");
    assert!(scratch.read("phone.apk") == scratch.read("game.apk"));

    scratch.stand_in(
        "sdk/platform-tools/adb",
        "echo 'adb: no devices/emulators found' >&2; exit 1",
    );
    let run = scratch.run_with(line, &[("ANDROID_HOME", &sdk)]).exits(1);
    run.says(&["no devices", "not installed"]);
}

/// Lays out an NDK with this machine's clang and lld. Its system libraries are empty, which a library may be linked against.
fn write_ndk(scratch: &Scratch) {
    let libraries = format!("{TOOLCHAIN}/sysroot/usr/lib/aarch64-linux-android");
    scratch.write(format!("{libraries}/26/libunwind.a"), "!<arch>\n");
    for name in [
        "26/libc",
        "26/libm",
        "26/libdl",
        "26/liblog",
        "libc++_shared",
    ] {
        link(scratch, "aarch64", "", &format!("{libraries}/{name}.so"));
    }
    for name in ["crtbegin_so", "crtend_so"] {
        scratch.tool(&format!(
            "clang --target=aarch64-linux-android26 -c built/main.c -o {libraries}/26/{name}.o"
        ));
    }
    let clang = "exec clang --sysroot \"$(dirname \"$0\")/../sysroot\" -fuse-ld=lld -Qunused-arguments \"$@\"";
    scratch.stand_in(&format!("{TOOLCHAIN}/bin/clang"), clang);
    scratch.symlink("/usr/bin/ar", format!("{TOOLCHAIN}/bin/llvm-ar"));
    scratch.write("sdk/ndk/9.0.0/source.properties", "");
}

#[test]
fn the_games_source_is_built_with_the_ndk() {
    let rust = std::env::var("RPAK_TEST_PHONE_RUST").unwrap_or_default();
    let what = "a Rust with Android's library (in the folder that RPAK_TEST_PHONE_RUST names)";
    let Some(scratch) =
        project().filter(|_| available(what, Command::new(format!("{rust}/cargo")).arg("-V")))
    else {
        return;
    };
    write_ndk(&scratch);
    let top = "[package]\nname = 'harbour'\nversion = '1.2.3'\n[workspace]\nmembers = ['mobile']\nexclude = ['activity']";
    let mobile = |feature: &str| {
        format!(
            "[package]\nname = 'mobile'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ncrate-type = ['staticlib', 'cdylib']\n\
            [package.metadata.android]\npackage = 'org.example.harbour'\n\
            [dependencies]\nandroid-activity = {{ path = '../activity', features = ['{feature}'] }}"
        )
    };
    // It compiles C as the crate cc does, by the variables for the target.
    let script = r#"fn main() {
        let variable = |name| std::env::var(name).unwrap();
        let object = variable("OUT_DIR") + "/c.o";
        let mut clang = std::process::Command::new(variable("CC_aarch64_linux_android"));
        clang.args(variable("CFLAGS_aarch64_linux_android").split_whitespace());
        assert!(clang.args(["-fPIC", "-c", "c.c", "-o", &object]).status().unwrap().success());
        println!("cargo:rustc-link-arg={object}\ncargo:rustc-link-arg=-Wl,--no-as-needed,-lc++_shared");
    }"#;
    let library = r#"extern "C" { fn from_c(); }
        #[no_mangle] extern "C" fn ANativeActivity_onCreate() { println!("hello"); unsafe { from_c() } }"#;
    let sources = [
        ("Cargo.toml", top),
        ("project.toml", ""),
        ("src/lib.rs", ""),
        ("src/main.rs", "fn main() {}"),
        ("mobile/Cargo.toml", &mobile("game-activity")),
        ("mobile/build.rs", script),
        ("mobile/c.c", "void from_c(void) {}"),
        ("mobile/src/lib.rs", library),
        (
            "activity/Cargo.toml",
            "[package]\nname = 'android-activity'\n[features]\ngame-activity = []\nnative-activity = []",
        ),
        ("activity/src/lib.rs", ""),
    ];
    scratch.write_all("", &sources);
    let path = scratch.path_with(&rust);
    let sdk = scratch.path("sdk").display().to_string();
    let ship = |sdk: &str| {
        let variables = [
            ("PATH", &*path),
            ("ANDROID_HOME", sdk),
            ("ANDROID_NDK_HOME", ""),
            ("ANDROID_NDK_ROOT", ""),
        ];
        scratch.run_with("ship android -o game.apk", &variables)
    };
    let run = ship("nowhere");
    run.says(&[
        "GameActivity",
        "android-native-activity",
        "--runtime",
        "NDK is not installed",
    ]);
    assert!(run.status == Some(1) && !run.stderr.contains("Compiling"));

    scratch.write("mobile/Cargo.toml", mobile("native-activity"));
    let said = ship(&sdk).exits(0).stderr;
    assert!(!said.contains("16 KiB"), "{said}");
    assert_has(
        &scratch.tool("aapt2 dump badging game.apk"),
        &[
            "name='org.example.harbour' versionCode='1002003'",
            "label:'harbour'",
        ],
    );
    scratch.tool("unzip game.apk -d out");
    assert_eq!(
        scratch.files("out/lib/arm64-v8a"),
        ["libc++_shared.so", "libmobile.so"]
    );
    let headers = scratch.tool("llvm-readelf -hlW out/lib/arm64-v8a/libmobile.so");
    let segments = Vec::from_iter(headers.lines().filter(|it| it.contains("LOAD")));
    assert!(
        headers.contains("AArch64") && !segments.is_empty(),
        "{headers}"
    );
    assert!(
        segments.iter().all(|it| it.ends_with("0x4000")),
        "{headers}"
    );
}
