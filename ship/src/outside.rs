//! Runs the programs of toolchains, platforms and stores.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use rpak_archive::Message;

/// Gives what it printed. An error has what it said.
pub(crate) fn run(command: &mut Command) -> Result<String, Message> {
    let name = name_of(command);
    let run = (command.output()).map_err(|cause| format!("{name} cannot be run: {cause}"))?;
    if run.status.success() {
        return Ok(String::from_utf8_lossy(&run.stdout).into());
    }
    let said = [run.stderr, run.stdout].concat();
    let said = String::from_utf8_lossy(&said);
    // Java's stack frames are the lines that start with a tab.
    let said = Vec::from_iter(said.lines().filter(|line| !line.starts_with('\t'))).join("\n  ");
    Err(format!("{name} failed:\n  {said}").into())
}

/// What `command` prints, if it runs and succeeds.
pub(crate) fn printed(command: &mut Command) -> Option<String> {
    let run = command.output().ok().filter(|run| run.status.success())?;
    Some(String::from_utf8_lossy(&run.stdout).trim().into())
}

/// For one that takes long. What it prints goes to stderr, and it can ask nothing.
pub(crate) fn run_aloud(command: &mut Command) -> Result<(), String> {
    let name = name_of(command);
    match command.stdin(Stdio::null()).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{name} failed ({status})")),
        Err(cause) => Err(format!("{name} cannot be run: {cause}")),
    }
}

fn name_of(command: &Command) -> String {
    let stem = Path::new(command.get_program()).file_stem();
    stem.unwrap_or_default().to_string_lossy().into()
}
