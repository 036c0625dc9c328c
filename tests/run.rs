//! Running `rpak` and other programs in a scratch folder, and reading what they print.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::scratch::Scratch;

pub const RPAK: &str = env!("CARGO_BIN_EXE_rpak");

/// A program that has ended.
#[derive(Debug)]
pub struct Run {
    command: String,
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            command: format!("{command:?}"),
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Checks that the exit status is `status`.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        let (command, printed) = (&self.command, String::from_utf8_lossy(&self.stdout));
        assert_eq!(
            self.status,
            Some(status),
            "{command}\n{printed}{}",
            self.stderr
        );
        self
    }

    /// Checks that stderr has each of `words`.
    #[track_caller]
    pub fn says(&self, words: &[&str]) {
        assert_has(&self.stderr, words);
    }

    /// Stdout, as text.
    pub fn printed(&self) -> String {
        String::from_utf8(self.stdout.clone()).unwrap()
    }

    /// Stdout and then stderr.
    pub fn all_output(&self) -> String {
        self.printed() + &self.stderr
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).expect(&self.stderr)
    }

    /// These `fields` of each diagnostic in the JSON, with spaces between them.
    #[track_caller]
    pub fn diagnostics(&self, fields: &[&str]) -> Vec<String> {
        let text = |it: &Value| {
            Vec::from_iter(fields.iter().map(|field| it[field].as_str().unwrap())).join(" ")
        };
        let result = self.json();
        Vec::from_iter(result["diagnostics"].as_array().unwrap().iter().map(text))
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no {word:?} in: {text}");
    }
}

/// A program that runs until this is dropped.
pub struct Background(pub Child);

impl Background {
    /// Starts a program that prints nothing of use.
    pub fn silent(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        Self(child.unwrap())
    }

    /// Starts a program, and gives the lines that it prints.
    pub fn with_lines(command: &mut Command) -> (Self, Lines<BufReader<ChildStdout>>) {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        (Self(child), lines)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Scratch {
    /// A program to be run in the folder. With `./` before its name, it is one of the folder's files.
    pub fn program(&self, name: &str) -> Command {
        let mut command = match name.strip_prefix("./") {
            Some(ours) => Command::new(self.path(ours)),
            None => Command::new(name),
        };
        command.current_dir(self.root());
        command
    }

    /// Runs an outside program in the folder. It must succeed, and what it printed is the result.
    #[track_caller]
    pub fn tool(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let mut command = self.program(words.next().unwrap());
        Run::of(command.args(words)).exits(0).printed()
    }

    /// Writes a shell script that stands in for a program, where `path_with("bin")` finds it.
    #[cfg(unix)]
    pub fn stand_in(&self, name: &str, script: &str) {
        self.write(name, format!("#!/bin/sh\n{script}"));
        self.set_mode(name, 0o755);
    }

    /// The search path for programs, with `folder` first.
    #[cfg(unix)]
    pub fn path_with(&self, folder: impl AsRef<std::path::Path>) -> String {
        let rest = std::env::var("PATH").unwrap();
        format!("{}:{rest}", self.path(folder).display())
    }

    /// `rpak` with the words of `line`, to be run in the folder.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(RPAK);
        command
            .args(line.split_whitespace())
            .env_remove("GITHUB_ACTIONS")
            .env("CARGO_NET_OFFLINE", "true")
            .env("ANDROID_USER_HOME", self.path(".android"));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// As [`run`](Self::run), with these environment variables.
    pub fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Run {
        Run::of(self.command(line).envs(variables.iter().copied()))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.run(line).exits(0)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("{line} --json")).json()
    }

    /// The severity, code and path of all that a command reports, whether or not it fails.
    #[track_caller]
    pub fn diagnostics(&self, line: &str) -> Vec<String> {
        let run = self.run(&format!("{line} --json"));
        run.diagnostics(&["severity", "code", "path"])
    }

    /// Runs a command that must fail with `words` in its message, and leave all but `.rpak/` as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, words: &[&str]) {
        let visible = || {
            let mut files = self.tree("");
            files.retain(|path, _| !path.iter().any(|part| part == ".rpak"));
            files
        };
        let (before, run) = (visible(), self.run(line).exits(1));
        run.says(words);
        // Windows puts this before a canonical path, and no user has typed it.
        assert!(!run.stderr.contains(r"\\?\"), "{}", run.stderr);
        let after = visible();
        assert!(before == after, "rpak {line} left {:?}", after.keys());
    }

    #[track_caller]
    pub fn listed(&self, pack: &str) -> Vec<String> {
        let rows = self.json(&format!("list {pack}"));
        let path = |row: &Value| row["path"].as_str().unwrap().to_owned();
        rows.as_array().unwrap().iter().map(path).collect()
    }

    /// Whether game.rpak has this file.
    #[track_caller]
    pub fn is_packed(&self, path: &str) -> bool {
        self.listed("game.rpak").contains(&path.into())
    }

    /// A file in game.rpak.
    #[track_caller]
    pub fn packed(&self, path: &str) -> Vec<u8> {
        self.ok(&format!("cat game.rpak {path}")).stdout
    }

    #[track_caller]
    pub fn packed_text(&self, path: &str) -> String {
        String::from_utf8(self.packed(path)).unwrap()
    }
}
