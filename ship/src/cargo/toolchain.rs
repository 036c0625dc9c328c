//! What a build for each platform needs on this machine.

use std::collections::BTreeSet;
use std::env::{self, consts::OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::Config;
use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use crate::Target;
use crate::outside::printed;

/// The halves of a universal app.
pub(super) const MAC_TRIPLES: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];

/// The triples to build the game in `folder` for. With none, it is this machine's own. A `chosen` item may list
/// several with commas, and the `configured` ones count if they are for this platform.
pub(super) fn triples(
    target: Target,
    chosen: &[String],
    configured: &[&str],
    folder: &Path,
) -> Result<Vec<String>, Message> {
    let (system, word, usual) = match target {
        Target::Linux => ("linux", "linux", None),
        Target::Windows => ("windows", "windows", Some("x86_64-pc-windows-gnu")),
        Target::Macos => ("macos", "apple-darwin", None),
        Target::Web => ("the web", "wasm32", Some("wasm32-unknown-unknown")),
        Target::Android => ("android", "android", Some("aarch64-linux-android")),
        Target::Ios => (
            "ios",
            "apple-ios",
            (OS == "macos").then_some("aarch64-apple-ios"),
        ),
    };
    let fits = |triple: &&str| {
        triple.contains(word) && triple.contains("android") == (target == Target::Android)
    };
    let named = chosen.iter().flat_map(|it| it.split(',')).map(str::trim);
    let mut triples = Vec::from_iter(BTreeSet::from_iter(named));
    if chosen.is_empty() {
        triples.extend(configured.iter().copied().filter(fits));
    }
    if let Some(triple) = triples.iter().find(|it| !fits(it)) {
        return Err(Message::new(
            format!("--target {triple} does not build for {system}"),
            format!("leave it out, or give a triple with `{word}` in it"),
        ));
    }
    if triples.len() > 1 && !target.takes_several_cpus() {
        if !chosen.is_empty() {
            let cause = format!("a game for {system} is for one CPU");
            return Err(Message::new(cause, "give one --target"));
        }
        triples.truncate(1);
    }
    if triples.is_empty() {
        let has_both = || {
            MAC_TRIPLES
                .iter()
                .all(|it| has_standard_library(folder, it))
        };
        match usual {
            _ if target == Target::Macos && has_both() => triples.extend(MAC_TRIPLES),
            _ if system == OS => {}
            Some(usual) => triples.push(usual),
            None => {
                return Err(Message::new(
                    format!("a game for {system} needs that system's libraries"),
                    "ship it where they are, give a game that was built there with --runtime, or name a cross-compiler's triple with --target",
                ));
            }
        }
    }
    Ok(triples.into_iter().map(Into::into).collect())
}

/// `folder` is the game's.
pub(super) fn require_cargo(folder: &Path) -> Result<(), Error> {
    if printed(Command::new("cargo").arg("--version").current_dir(folder)).is_none() {
        let text = Message::new(
            "cargo cannot be run",
            "install Rust with rustup, then run `rustup toolchain install` in the project",
        );
        return Err(Error::at(code::TOOLCHAIN, folder, text));
    }
    Ok(())
}

/// Each part that is missing to build for `triple`, or else for this machine, with the command that installs it.
pub(super) fn missing(config: &Config, triple: Option<&str>) -> Vec<Message> {
    let folder = config.current_dir();
    let mut missing = Vec::new();
    let builds_std = env::var_os("CARGO_UNSTABLE_BUILD_STD").is_some()
        || cargo_settings(folder).contains("build-std");
    if let Some(triple) = triple.filter(|it| !builds_std && !has_standard_library(folder, it)) {
        missing.push(Message::new(
            format!("Rust's standard library for {triple} is not installed"),
            format!("run `rustup target add {triple}`"),
        ));
    }
    // On Windows the compiler finds linkers that are not on the path.
    if let Some(host) = config.host_triple().ok().filter(|_| OS != "windows") {
        // Build scripts are linked for this machine, whatever the target.
        let linkers = [host]
            .into_iter()
            .chain(triple.filter(|it| !it.contains("android")));
        let linkers = BTreeSet::from_iter(linkers.flat_map(|it| linkers_for(config, it, host)));
        let absent = linkers.iter().filter(|it| which::which(it).is_err());
        missing.extend(absent.map(|it| missing_linker(it)));
    }
    missing
}

/// The outside programs that link for `triple`, as far as that is sure.
fn linkers_for(config: &Config, triple: &str, host: &str) -> Vec<PathBuf> {
    let flags = config.rustflags(triple).ok().flatten().unwrap_or_default();
    let has_flag = |part: &str| flags.flags.iter().any(|it| it.contains(part));
    if has_flag("linker") {
        return Vec::new();
    }
    let usual = match triple.strip_suffix("-pc-windows-gnu") {
        Some(cpu) => Some(format!("{cpu}-w64-mingw32-gcc").into()),
        None => (triple == host).then(|| "cc".into()),
    };
    let linker = config.linker(triple).ok().flatten().or(usual);
    // This one comes with Rust.
    let mut linkers = Vec::from_iter(linker.filter(|it| !it.ends_with("rust-lld")));
    linkers.extend(has_flag("-fuse-ld=mold").then(|| "mold".into()));
    linkers
}

fn missing_linker(linker: &Path) -> Message {
    let name = linker.display().to_string();
    let installer = if OS == "macos" { "brew" } else { "apt" };
    let fix = match name.as_str() {
        "cc" if OS == "macos" => "run `xcode-select --install`".into(),
        "cc" => "run `apt install build-essential`".into(),
        "clang" | "mold" => format!("run `{installer} install {name}`"),
        _ if name.ends_with("-w64-mingw32-gcc") => format!("run `{installer} install mingw-w64`"),
        _ => "install it, or take it out of cargo's settings".into(),
    };
    Message::new(format!("the linker {name} is not installed"), fix)
}

fn has_standard_library(folder: &Path, triple: &str) -> bool {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .current_dir(folder)
        .args(["--print", "target-libdir", "--target", triple]);
    printed(&mut rustc).is_some_and(|libraries| Path::new(&libraries).is_dir())
}

/// The text of the cargo settings in and above `folder`, without comments.
fn cargo_settings(folder: &Path) -> String {
    let files = folder.ancestors().map(|it| it.join(".cargo/config.toml"));
    let settings =
        files.filter_map(|file| fs::read_to_string(file).ok()?.parse::<toml::Table>().ok());
    settings.map(|it| it.to_string()).collect()
}
