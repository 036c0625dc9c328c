//! What a build for each platform needs on this machine.

use std::env::{self, consts::OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use cargo_config2::Config;
use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use crate::Target;

/// The triple to build for. `None` is this machine's own. A `configured` one counts if it is for this platform.
pub(super) fn triple(
    target: Target,
    chosen: Option<&str>,
    configured: &[&str],
) -> Result<Option<String>, Message> {
    let (system, word, usual) = match target {
        Target::Linux => ("linux", "linux", None),
        Target::Windows => ("windows", "windows", Some("x86_64-pc-windows-gnu")),
        Target::Macos => ("macos", "apple-darwin", None),
        Target::Web => ("the web", "wasm32", Some("wasm32-unknown-unknown")),
        Target::Android => {
            return Err(Message::new(
                "cargo alone makes no Android app",
                "build an APK with Gradle or cargo-apk, and give it with --runtime",
            ));
        }
        Target::Ios => {
            return Err(Message::new(
                "cargo alone makes no iOS app",
                "build it with Xcode, and give the .app or IPA with --runtime",
            ));
        }
    };
    let chosen = chosen.or(configured.iter().copied().find(|it| it.contains(word)));
    match chosen {
        Some(triple) if !triple.contains(word) => Err(Message::new(format!("--target {triple} does not build for {system}"), format!("leave it out, or give a triple with `{word}` in it"))),
        None if system == OS => Ok(None),
        _ => chosen.or(usual).map(|it| Some(it.into())).ok_or_else(|| {
            Message::new(format!("a game for {system} needs that system's libraries"), "ship it there, give a game that was built there with --runtime, or name a cross-compiler's triple with --target")
        }),
    }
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

/// Fails with each part that is missing to build for `triple`, and the command that installs it.
pub(super) fn require_target(config: &Config, triple: &str) -> Result<(), Error> {
    let folder = config.current_dir();
    let missing = |text: Message| Error::at(code::TOOLCHAIN, folder, text);
    let mut faults = Vec::new();
    let builds_std = env::var_os("CARGO_UNSTABLE_BUILD_STD").is_some()
        || cargo_settings(folder).contains("build-std");
    if !builds_std && !has_standard_library(folder, triple) {
        let text = Message::new(
            format!("Rust's standard library for {triple} is not installed"),
            format!("run `rustup target add {triple}`"),
        );
        faults.extend(missing(text).diagnostics);
    }
    let has_own_linker = matches!(config.linker(triple), Ok(Some(_)));
    if let Some(cpu) = triple
        .strip_suffix("-pc-windows-gnu")
        .filter(|_| OS != "windows" && !has_own_linker)
    {
        let linker = format!("{cpu}-w64-mingw32-gcc");
        if printed(Command::new(&linker).arg("--version")).is_none() {
            let installer = if OS == "macos" { "brew" } else { "apt" };
            let text = Message::new(
                format!("the linker {linker} is not installed"),
                format!("run `{installer} install mingw-w64`"),
            );
            faults.extend(missing(text).diagnostics);
        }
    }
    Error::if_any(faults).map(drop)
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

/// What `command` prints, if it runs and succeeds.
pub(super) fn printed(command: &mut Command) -> Option<String> {
    let run = command.output().ok().filter(|run| run.status.success())?;
    Some(String::from_utf8_lossy(&run.stdout).trim().into())
}
