//! Links a Linux game against an older glibc than this machine's, with cargo-zigbuild.

use rpak_archive::Message;

use crate::listing::dotted;

/// That of Debian 10 and Red Hat Enterprise Linux 8. The Steam Runtime's is newer.
pub(crate) const OLD_GLIBC: [u32; 2] = [2, 28];
pub(crate) const INSTALL: &str = "run `pip install cargo-zigbuild`";

/// The glibc to link against for `triple`, unless that is this machine's. The user may have `chosen` one.
pub(super) fn glibc(
    triple: &str,
    chosen: Option<&str>,
    rustflags: &[String],
) -> Result<Option<String>, Message> {
    let is_static = rustflags.iter().any(|it| it.contains("+crt-static"));
    let has_glibc = triple.contains("-linux-gnu") && !is_static;
    let is_installed = which::which("cargo-zigbuild").is_ok();
    let is_version = |it: &str| {
        it.strip_prefix("2.")
            .is_some_and(|it| it.parse::<u8>().is_ok())
    };
    match chosen {
        Some("system") => Ok(None),
        None => Ok((has_glibc && is_installed).then(|| dotted(&OLD_GLIBC))),
        Some(_) if !has_glibc => Err(Message::new(
            format!("this build for {triple} loads no glibc"),
            "leave out --glibc",
        )),
        Some(other) if !is_version(other) => Err(Message::new(
            format!("{other} is no version of glibc"),
            "give --glibc one such as 2.31, or `system`",
        )),
        Some(_) if !is_installed => Err(Message::new("--glibc needs cargo-zigbuild", INSTALL)),
        Some(version) => Ok(Some(version.into())),
    }
}

/// The game's `rustflags`, made fit for Zig's linker.
pub(super) fn rustflags(rustflags: Vec<String>) -> Vec<String> {
    // This machine's libasound and the like need its glibc. A player's need the player's.
    let own = "-Clink-arg=-Wl,--allow-shlib-undefined".to_owned();
    [vec![own], without_other_linker(rustflags)].concat()
}

/// Takes out the flags that choose another linker, as Bevy's settings for fast builds do.
fn without_other_linker(rustflags: Vec<String>) -> Vec<String> {
    let mut kept = Vec::<String>::new();
    for flag in rustflags {
        let option = flag.trim_start_matches("-C");
        if !option.starts_with("linker=") && !option.starts_with("link-arg=-fuse-ld=") {
            kept.push(flag);
        } else if option == flag {
            // Its `-C` is a word of its own.
            kept.pop();
        }
    }
    kept
}

#[test]
fn only_the_flags_that_choose_a_linker_go() {
    let flags = "-C link-arg=-fuse-ld=mold --cfg ours -Clinker=clang -C link-arg=-s";
    let kept = without_other_linker(flags.split(' ').map(Into::into).collect());
    assert_eq!(kept.join(" "), "--cfg ours -C link-arg=-s");
}
