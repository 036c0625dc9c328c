//! Turns cargo's `.wasm` into the folder that a web export takes.

use std::fs;
use std::path::Path;
use std::process::Command;

use memchr::memmem;
use rpak_archive::Message;
use rpak_pipeline::internal::{read_checked, write_checked};
use rpak_pipeline::{Error, Progress, Stage, code};
use rpak_registry::Index;

use crate::outside::printed;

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

/// Has wasm-bindgen write the game and its script into `folder`, unless that still holds what the same
/// program and flags made of the same `module`. That is the content of the file `wasm`.
pub(crate) fn prepare(
    wasm: &Path,
    module: &[u8],
    folder: &Path,
    optimise: bool,
    progress: &Progress,
) -> Result<(), Error> {
    let mut flags = vec!["--target", "web", "--no-typescript"];
    if optimise {
        flags.extend(["--remove-name-section", "--remove-producers-section"]);
    }
    let version = printed(Command::new("wasm-bindgen").arg("--version"));
    let name = wasm.file_name().unwrap_or_default().display();
    let input = format!("{version:?} {flags:?} {name} {}", blake3::hash(module));
    let record = folder.with_extension("hashes");
    let hashes = || hash_of_files(folder).map(|output| format!("{input} {output}").into_bytes());
    if read_checked(&record).is_some_and(|it| hashes().is_ok_and(|now| now == it)) {
        return Ok(());
    }

    if folder.exists() {
        fs::remove_dir_all(folder).map_err(Error::io(folder))?;
    }
    let advance = progress.start(Stage::Bindgen, 1);
    let mut bindgen = Command::new("wasm-bindgen");
    let done = run(bindgen.arg("--out-dir").arg(folder).arg(wasm).args(flags));
    advance(1);
    let failed = |said| format!("wasm-bindgen failed: {said}");
    done.map_err(|said| Error::at(code::TOOLCHAIN, wasm, failed(said)))?;
    write_checked(&record, &hashes()?)
}

fn hash_of_files(folder: &Path) -> Result<blake3::Hash, Error> {
    let (index, mut hasher) = (Index::scan(folder, |_| false), blake3::Hasher::new());
    for file in &index.files {
        let place = index.location(file);
        let content = fs::read(&place).map_err(Error::io(&place))?;
        hasher.update(file.path.as_str().as_bytes());
        hasher.update(blake3::hash(&content).as_bytes());
    }
    Ok(hasher.finalize())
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
