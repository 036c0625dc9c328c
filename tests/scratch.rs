//! A scratch folder to run the binary in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../fixtures")
        .join(name)
}

pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Every file under `root` with its content, and every folder with none.
pub fn tree(root: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            found.insert(
                path.strip_prefix(root).unwrap().to_owned(),
                fs::read(&path).ok(),
            );
            folders.extend(path.is_dir().then_some(path));
        }
    }
    found
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A media file with no text gets the bytes of a real one.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        for (name, text) in files {
            match crate::media::tiny(name).filter(|_| text.is_empty()) {
                Some(bytes) => scratch.write(name, bytes),
                None => scratch.write(name, text),
            }
        }
        scratch
    }

    /// With the demo project's sources under `name`.
    pub fn with_demo(name: &str) -> Self {
        let scratch = Self::new();
        for (path, bytes) in tree(&fixture("demo")) {
            if let Some(bytes) =
                bytes.filter(|_| path.starts_with("assets") || path == Path::new("project.toml"))
            {
                scratch.write(Path::new(name).join(path), bytes);
            }
        }
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let file = self.path(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `rpak` with the words of `line`, to be run in the folder.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rpak"));
        command
            .args(line.split_whitespace())
            .env_remove("GITHUB_ACTIONS")
            .env("CARGO_NET_OFFLINE", "true")
            .env("ANDROID_USER_HOME", self.path(".android"))
            .current_dir(self.0.path());
        command
    }

    /// Runs an outside program in the folder. It must succeed, and what it printed is the result.
    #[track_caller]
    pub fn tool(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let mut command = match program.strip_prefix("./") {
            Some(ours) => Command::new(self.path(ours)),
            None => Command::new(program),
        };
        let run = command
            .args(words)
            .current_dir(self.path(""))
            .output()
            .unwrap();
        assert!(run.status.success(), "{line}: {run:?}");
        String::from_utf8(run.stdout).unwrap()
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_with(line, &[])
    }

    /// Writes a shell script that stands in for a program, where `path_with("bin")` finds it.
    #[cfg(unix)]
    pub fn stand_in(&self, name: &str, script: &str) {
        self.write(name, format!("#!/bin/sh\n{script}"));
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        fs::set_permissions(self.path(name), mode).unwrap();
    }

    /// The search path for programs, with `folder` first.
    #[cfg(unix)]
    pub fn path_with(&self, folder: &str) -> String {
        format!(
            "{}:{}",
            self.path(folder).display(),
            std::env::var("PATH").unwrap()
        )
    }

    /// As [`run`](Self::run), with these environment variables.
    pub fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Run {
        let output = self
            .command(line)
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        Run {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.status, Some(0), "rpak {line}: {}", run.stderr);
        run
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("{line} --json")).json()
    }

    /// Runs a command that must fail with `words` in its message, and leave all but `.rpak/` as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, words: &[&str]) {
        let visible = || {
            let mut files = tree(self.0.path());
            files.retain(|path, _| !path.iter().any(|part| part == ".rpak"));
            files
        };
        let (before, run) = (visible(), self.run(line));
        assert_eq!(run.status, Some(1), "rpak {line}: {}", run.stderr);
        run.says(words);
        // Windows puts this before a canonical path, and no user has typed it.
        assert!(!run.stderr.contains(r"\\?\"), "{}", run.stderr);
        assert!(
            before == visible(),
            "rpak {line} left {:?}",
            visible().keys()
        );
    }

    #[track_caller]
    pub fn listed(&self, pack: &str) -> Vec<String> {
        let rows = self.json(&format!("list {pack}"));
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row["path"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The JSON of a GLB in a pack.
    #[track_caller]
    pub fn packed_gltf(&self, pack: &str, path: &str) -> Value {
        gltf_of(&self.ok(&format!("cat {pack} {path}")).stdout)
    }
}

pub fn gltf_of(glb: &[u8]) -> Value {
    let len = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&glb[20..20 + len]).unwrap()
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn says(&self, words: &[&str]) {
        for word in words {
            assert!(
                self.stderr.contains(word),
                "no {word:?} in: {}",
                self.stderr
            );
        }
    }
}
