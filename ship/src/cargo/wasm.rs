//! Turns cargo's `.wasm` into the folder that a web export takes.

use std::fs;
use std::path::Path;
use std::process::Command;

use memchr::memmem;
use rpak_archive::Message;
use rpak_pipeline::{Diagnostic, Error, code};

use super::toolchain::printed;

/// Earlier ones break the table of references that wasm-bindgen exports.
const OLDEST_WASM_OPT: u32 = 116;
/// Rust uses these by default, and a stripped module no longer says so.
const FEATURES: [&str; 6] = [
    "bulk-memory",
    "multivalue",
    "mutable-globals",
    "nontrapping-float-to-int",
    "reference-types",
    "sign-ext",
];

/// wasm-bindgen reads only what its own version of the crate wrote. `needed` is the game's version.
pub(crate) fn require_bindgen(needed: Option<&str>, manifest: &Path) -> Result<(), Error> {
    let failed = |text| Error::at(code::TOOLCHAIN, manifest, text);
    let Some(needed) = needed else {
        let text = Message::new(
            "the game does not use wasm-bindgen, so no page can start it",
            "turn on Bevy's feature `web`",
        );
        return Err(failed(text));
    };
    let found = printed(Command::new("wasm-bindgen").arg("--version"));
    let state = match found.as_deref().and_then(|it| it.split(' ').nth(1)) {
        Some(version) if version == needed => return Ok(()),
        Some(version) => format!("{version} is installed"),
        None => "it is not installed".into(),
    };
    let fix = format!("run `cargo install --locked wasm-bindgen-cli --version {needed}`");
    Err(failed(Message::new(
        format!("the game needs the program wasm-bindgen {needed}, and {state}"),
        fix,
    )))
}

/// As [`require_bindgen`], for a module that was compiled elsewhere.
pub(crate) fn require_bindgen_for(wasm: &Path) -> Result<(), Error> {
    let refused = |cause, fix| Err(Error::at(code::RUNTIME, wasm, Message::new(cause, fix)));
    let module = fs::read(wasm).map_err(Error::io(wasm))?;
    if !module.starts_with(b"\0asm") {
        return refused(
            "this is not a web build",
            "give the .wasm that cargo built, or the folder that wasm-bindgen or Trunk wrote",
        );
    }
    if let Some(version) = bindgen_version(&module) {
        return require_bindgen(Some(&version), wasm);
    }
    let stem = wasm.file_stem().unwrap_or_default().to_string_lossy();
    let script = format!("{}.js", stem.strip_suffix("_bg").unwrap_or(&stem));
    if wasm.with_file_name(script).is_file() {
        return refused(
            "wasm-bindgen has written this module, and it needs the script beside it",
            "give their folder as --runtime",
        );
    }
    refused(
        "this module has nothing for wasm-bindgen to read, so no page can start it",
        "give the .wasm as cargo built it, with Bevy's feature `web`, or the folder that wasm-bindgen wrote",
    )
}

/// The crate wasm-bindgen notes its version in a custom section, which the program of that name removes.
fn bindgen_version(module: &[u8]) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Note {
        version: String,
    }
    let section = &module[memmem::find(module, b"__wasm_bindgen_unstable")?..];
    let note = &section[memmem::find(section, br#"{"schema_version":""#)?..];
    let mut notes = serde_json::Deserializer::from_slice(note).into_iter::<Note>();
    let version = notes.next()?.ok()?.version;
    // A commit may follow it. The number goes into a command that the user is told to run.
    let number = version.split(' ').next()?;
    let is_plain = |it: char| it.is_ascii_alphanumeric() || ".-".contains(it);
    number.chars().all(is_plain).then(|| number.into())
}

/// Writes the game and its script into `folder`, and gives the warnings.
pub(crate) fn prepare(
    wasm: &Path,
    folder: &Path,
    optimise: bool,
) -> Result<Vec<Diagnostic>, Error> {
    let mut bindgen = Command::new("wasm-bindgen");
    bindgen
        .args(["--target", "web", "--no-typescript", "--out-dir"])
        .arg(folder)
        .arg(wasm);
    if optimise {
        bindgen.args(["--remove-name-section", "--remove-producers-section"]);
    }
    run(&mut bindgen).map_err(|said| {
        Error::at(
            code::TOOLCHAIN,
            wasm,
            format!("wasm-bindgen failed: {said}"),
        )
    })?;

    let mut name = wasm.file_stem().unwrap_or_default().to_owned();
    name.push("_bg.wasm");
    let shrunk = if optimise {
        shrink(&folder.join(name))
    } else {
        Ok(())
    };
    let warning = |cause| {
        let text = Message::new(
            format!("it ships without wasm-opt, which {cause}"),
            "install a current one with `npm install -g binaryen`",
        );
        Diagnostic::warning(code::SKIPPED_STEP, text).in_file(wasm)
    };
    Ok(Vec::from_iter(shrunk.err().map(warning)))
}

/// Runs wasm-opt, if it is installed.
fn shrink(module: &Path) -> Result<(), String> {
    let Some(about) = printed(Command::new("wasm-opt").arg("--version")) else {
        return Ok(());
    };
    let version = about.split(' ').find_map(|word| word.parse::<u32>().ok());
    if let Some(version) = version.filter(|it| *it < OLDEST_WASM_OPT) {
        return Err(format!(
            "in version {version} breaks what wasm-bindgen writes"
        ));
    }
    let smaller = module.with_extension("opt");
    let mut command = Command::new("wasm-opt");
    command
        .arg("-Os")
        .args(FEATURES.map(|it| format!("--enable-{it}")));
    let done = run(command.arg(module).arg("-o").arg(&smaller))
        .and_then(|()| fs::rename(&smaller, module).map_err(|cause| cause.to_string()));
    _ = fs::remove_file(&smaller);
    done.map_err(|said| format!("failed ({})", said.lines().next().unwrap_or_default()))
}

/// Fails with what the program said.
fn run(command: &mut Command) -> Result<(), String> {
    let run = command.output().map_err(|cause| cause.to_string())?;
    if run.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&run.stderr).trim().into())
    }
}
