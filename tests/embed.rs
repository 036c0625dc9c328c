//! Packs inside real executables, and the tools that come after.

use crate::programs::installed;
use crate::runtimes::{C_MAIN, check_signature, link_mach_o, make_certificate};
use crate::scratch::{Scratch, noise};

const HELLO: &str = "int puts(const char *); int main(void) { puts(\"hello\"); return 0; }";

fn with_packs() -> Scratch {
    let scratch = Scratch::with(&[("hello.c", HELLO), ("two/b", "2")]);
    scratch.write("one/a", noise(1, 100_001));
    scratch.ok("pack one -o one.rpak");
    scratch.ok("pack two -o two.rpak --format 2");
    scratch
}

#[track_caller]
fn assert_holds(scratch: &Scratch, file: &str, pack: &str) {
    scratch.ok(&format!("verify {file}"));
    scratch.ok(&format!("diff {file} {pack}.rpak"));
}

/// Leaves `first` with pack one and `second` with pack two.
#[track_caller]
fn embed_twice(scratch: &Scratch, exe: &str) {
    scratch.ok(&format!("embed {exe} one.rpak -o first"));
    scratch.ok(&format!("embed {exe} two.rpak -o second"));
    for (from, pack, same) in [("first", "two", "second"), ("second", "one", "first")] {
        scratch.ok(&format!("embed {from} {pack}.rpak -o again"));
        assert!(scratch.read("again") == scratch.read(same), "{exe} {pack}");
        assert_holds(scratch, same, pack);
    }
    let whole = scratch.read("first");
    scratch.write("cut", &whole[..whole.len() - 50_000]);
    scratch.refuses("list cut", &["cut", "corrupt"]);
    scratch.refuses("embed cut two.rpak -o out", &["cut", "damaged"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_elf_keeps_its_pack_through_every_strip() {
    if !installed("cc strip llvm-strip eu-strip") {
        return;
    }
    let scratch = with_packs();
    scratch.tool("cc -g hello.c -o game");
    embed_twice(&scratch, "game");
    for strip in ["strip", "llvm-strip", "eu-strip"] {
        scratch.tool(&format!("{strip} first -o stripped"));
        assert_holds(&scratch, "stripped", "one");
        scratch.ok("embed stripped two.rpak -o again");
        assert!(scratch.read("again").len() < scratch.read("stripped").len());
        assert_eq!(scratch.tool("./again"), "hello\n");
        scratch.tool(&format!("{strip} again"));
        assert_holds(&scratch, "again", "two");
    }
}

#[test]
fn a_pe_runs_and_is_signed_with_its_pack() {
    if !installed("x86_64-w64-mingw32-gcc wine osslsigncode openssl llvm-objcopy") {
        return;
    }
    let scratch = with_packs();
    let wine = |line: &[&str]| {
        let mut command = scratch.program(line[0]);
        command.env("WINEPREFIX", scratch.path("wine"));
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command.args(&line[1..]).output().unwrap()
    };
    // The same program with no room left in its headers, and with a debug directory to move.
    let filler =
        |count| (0..count).map(|n| format!("__attribute__((section(\".s{n}\"))) int s{n} = 1;"));
    scratch.write("full.c", String::from_iter(filler(4)));
    scratch.tool("x86_64-w64-mingw32-gcc -s -Wl,--build-id hello.c full.c -o full.exe");
    scratch.ok("embed full.exe one.rpak -o grown.exe");
    let headers = |file| u32::from_le_bytes(scratch.read(file)[0xd4..0xd8].try_into().unwrap());
    assert!(headers("grown.exe") > headers("full.exe"));

    scratch.tool("x86_64-w64-mingw32-gcc hello.c -o game.exe");
    embed_twice(&scratch, "game.exe");
    make_certificate(&scratch, "game");
    scratch.tool("osslsigncode sign -certs cert.pem -key key.pem -in first -out signed.exe");
    let report = scratch.tool("osslsigncode verify -CAfile cert.pem -in signed.exe");
    assert!(report.contains("Signature verification: ok"), "{report}");
    scratch.refuses(
        "embed signed.exe two.rpak -o out",
        &["signed with an identity"],
    );

    // An icon editor rewrites the file from its sections, and adds one.
    scratch.tool("llvm-objcopy --add-section .rsrc=hello.c --set-section-flags .rsrc=data,readonly first edited.exe");
    scratch.ok("embed edited.exe two.rpak -o again.exe");
    scratch.tool("x86_64-w64-mingw32-strip first -o stripped.exe");
    let runs = [
        "grown.exe",
        "signed.exe",
        "edited.exe",
        "stripped.exe",
        "again.exe",
    ]
    .map(|exe| {
        let pack = if exe == "again.exe" { "two" } else { "one" };
        assert_holds(&scratch, exe, pack);
        wine(&["wine", exe])
    });
    wine(&["wineserver", "-k"]);
    for run in runs {
        assert_eq!(run.stdout, b"hello\r\n", "{run:?}");
    }
}

#[test]
fn a_pe_stays_under_4_gib() {
    if !installed("x86_64-w64-mingw32-gcc") {
        return;
    }
    let scratch = with_packs();
    scratch.tool("x86_64-w64-mingw32-gcc hello.c -o game.exe");
    let sparse = scratch.open_for_writing("game.exe");
    sparse.set_len((1 << 32) - 1000).unwrap();
    let run = scratch.run("embed game.exe one.rpak -o out").exits(1);
    run.says(&["game.exe", "4 GiB", "beside"]);
    assert!(!scratch.exists("out"));
}

#[test]
fn a_mach_o_stays_valid_and_is_signed_anew() {
    if !installed("clang lld llvm-objdump") {
        return;
    }
    let scratch = with_packs();
    let headers = |file| {
        scratch.tool(&format!(
            "llvm-objdump --macho --private-headers --syms {file}"
        ))
    };
    for arch in ["x86_64", "arm64"] {
        link_mach_o(&scratch, arch, C_MAIN);
        embed_twice(&scratch, arch);
        assert!(headers("first").contains("_main") && !headers("first").contains("past end"));
    }
    let signature = |file| {
        let headers = scratch.tool(&format!("llvm-objdump --macho --private-headers {file}"));
        check_signature(&scratch.read(file), &headers)
    };
    let flags = signature("arm64");
    signature("first");
    signature("second");

    let mut identity = scratch.read("arm64");
    identity[flags..flags + 4].fill(0);
    scratch.write("identity", identity);
    scratch.refuses(
        "embed identity one.rpak -o out",
        &["signed with an identity"],
    );

    let lipo = scratch.tool("llvm-config --bindir").trim().to_owned() + "/llvm-lipo";
    scratch.tool(&format!("{lipo} -create x86_64 arm64 -output universal"));
    embed_twice(&scratch, "universal");
    scratch.tool(&format!("{lipo} first -thin arm64 -output thin"));
    assert_holds(&scratch, "thin", "one");
    signature("thin");
}

#[test]
fn an_arm64_mach_o_stays_below_the_libraries_of_the_system() {
    if !installed("clang lld") {
        return;
    }
    let scratch = with_packs();
    // Zeroes take addresses and no room in the file. These leave 64 KiB, enough only for pack two.
    let zeroes = (1920 << 20) - (80 << 10);
    let source = format!("char big[{zeroes}]; int main(void) {{ return 0; }}");
    for arch in ["x86_64", "arm64"] {
        link_mach_o(&scratch, arch, &source);
    }
    scratch.refuses("embed arm64 one.rpak -o out", &["arm64", "2 GiB", "beside"]);
    scratch.ok("embed arm64 two.rpak -o out");
    scratch.ok("embed x86_64 one.rpak -o out");
}
