//! Asks cargo which crates and features a release of the game has, without touching the game's Cargo.lock.
//!
//! Cargo cannot resolve a package without writing that file. So it is given a stand-in: a package in a
//! scratch folder with the game's dependencies, features and patches, and a copy of its Cargo.lock.

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::Package;
use rpak_archive::AtomicFolder;
use toml::{Table, Value, toml};

use super::bevy_cli::Settings;
use super::manifest::dependencies;
use super::{CARGO, CargoProject, Crates, choose, read_manifest, workspace_of};
use crate::files::{read_checked, write_checked};

const LOCK: &str = "Cargo.lock";

impl CargoProject {
    /// The crates of each package that may be the game, for `triple` or else for this machine. Packages
    /// that name no part of Bevy are left out. The answers are kept in `state`.
    pub fn crates(&self, triple: Option<&str>, state: &Path) -> Result<Vec<Crates>, String> {
        let mut packages = Vec::new();
        for package in self.packages() {
            let is_web = triple.is_some_and(|it| it.starts_with("wasm"));
            let settings = Settings::of_release(package, is_web).map_err(|it| it.cause)?;
            packages.push((folder_of(package), settings));
        }
        if packages.is_empty() {
            packages.push((&self.folder, Settings::default()));
        }
        packages.retain(|(folder, _)| names_bevy(folder));
        let ask = |(folder, settings): (&Path, Settings)| {
            let features = settings.features.iter();
            let mut flags = Vec::from_iter(features.map(|it| format!("--features={it}")));
            if settings.default_features == Some(false) {
                flags.push("--no-default-features".into());
            }
            if let Some(target) = triple.or(settings.target.as_deref()) {
                flags.push(format!("--target={target}"));
            }
            let question = Question {
                game: &self.folder,
                package: folder,
                workspace: workspace_of(folder).map_or(folder, |it| it.0),
                flags,
            };
            question.answer(state)
        };
        packages.into_iter().map(ask).collect()
    }

    /// The name of the game's package, if it is in a workspace.
    pub fn member_name(&self) -> Option<&str> {
        workspace_of(&self.folder)?;
        let mut packages = self.packages().into_iter();
        Some(&packages.find(|it| names_bevy(folder_of(it)))?.name)
    }

    /// The package that `ship` would choose, or else all those that `cargo build` builds.
    fn packages(&self) -> Vec<&Package> {
        let Some(metadata) = self.metadata() else {
            return Vec::new();
        };
        match choose::binary(metadata, None, None) {
            Ok((package, _)) if names_bevy(folder_of(package)) => vec![package],
            _ => metadata.workspace_default_packages(),
        }
    }
}

fn folder_of(package: &Package) -> &Path {
    let manifest = package.manifest_path.as_std_path();
    manifest.parent().unwrap_or(manifest)
}

/// Whether the package in `folder`, or one that it reaches by path, depends on Bevy or a crate made for it.
fn names_bevy(folder: &Path) -> bool {
    let (mut due, mut seen) = (vec![folder.to_owned()], BTreeSet::new());
    while let Some(folder) = due.pop() {
        for dependency in dependencies(&folder) {
            if dependency.name.starts_with("bevy") {
                return true;
            }
            due.extend(dependency.folder.filter(|it| seen.insert(it.clone())));
        }
    }
    false
}

/// One run of `cargo tree`.
struct Question<'a> {
    /// Where cargo runs.
    game: &'a Path,
    package: &'a Path,
    workspace: &'a Path,
    flags: Vec<String>,
}

impl Question<'_> {
    fn answer(&self, state: &Path) -> Result<Crates, String> {
        let name = blake3::hash(format!("{:?} {:?}", self.package, self.flags).as_bytes());
        let file = state.join("cargo").join(&name.to_hex()[..16]);
        let kept = read_checked(&file).and_then(|it| String::from_utf8(it).ok());
        if let Some((hash, tree)) = kept.as_ref().and_then(|it| it.split_once('\n')) {
            let crates = Crates::parse(tree);
            if hash == self.hash_of_inputs(&crates) {
                return Ok(crates);
            }
        }
        let scratch = AtomicFolder::create(state.join("stand-in")).map_err(|it| it.to_string())?;
        let tree = self.ask(scratch.path())?;
        let crates = Crates::parse(&tree);
        let hash = self.hash_of_inputs(&crates);
        // Without the file, the next run only has to ask again.
        _ = write_checked(&file, format!("{hash}\n{tree}").as_bytes());
        Ok(crates)
    }

    fn ask(&self, scratch: &Path) -> Result<String, String> {
        let manifest = std::path::absolute(scratch.join(CARGO)).map_err(|it| it.to_string())?;
        let lock = fs::read(self.workspace.join(LOCK)).unwrap_or_default();
        fs::write(&manifest, self.stand_in().to_string())
            .and_then(|()| fs::write(scratch.join(LOCK), lock))
            .map_err(|it| it.to_string())?;
        let tree = |network: &[&str]| {
            let mut command = cargo(self.game);
            command.args(["tree", "--manifest-path"]).arg(&manifest);
            command.args(Crates::TREE_ARGUMENTS).args(&self.flags);
            printed(command.args(network))
        };
        // Cargo goes to the network only for crates that it does not have, and soon gives up.
        tree(&["--offline"])
            .or_else(|_| tree(&["--config=net.retry=0", "--config=http.timeout=10"]))
    }

    fn stand_in(&self) -> Table {
        let mut own = with_full_paths(self.package);
        let mut root = with_full_paths(self.workspace);
        let mut workspace = toml! { resolver = "2" };
        if let Some(shared) = root.get("workspace").and_then(|it| it.get("dependencies")) {
            workspace.insert("dependencies".into(), shared.clone());
        }
        let mut stand_in = toml! {
            [package]
            name = "rpak-stand-in"
            edition = "2021"
            [lib]
            path = "lib.rs"
        };
        stand_in.insert("workspace".into(), workspace.into());
        let keys = [
            "dependencies",
            "build-dependencies",
            "dev-dependencies",
            "target",
            "features",
        ];
        own.retain(|key, _| keys.contains(&key));
        root.retain(|key, _| key == "patch" || key == "replace");
        stand_in.extend(own.into_iter().chain(root));
        stand_in
    }

    /// Of the lock, and of the manifests and cargo's settings in and above each folder that took part.
    fn hash_of_inputs(&self, crates: &Crates) -> String {
        // The first is the stand-in.
        let others = crates.0.iter().skip(1);
        let by_path = others.filter_map(|it| it.folder.as_deref());
        let folders = by_path.chain([self.game, self.package]);
        let folders = folders.flat_map(Path::ancestors);
        let names = [CARGO, ".cargo/config.toml", ".cargo/config"];
        let mut files =
            BTreeSet::<PathBuf>::from_iter(folders.flat_map(|it| names.map(|name| it.join(name))));
        files.insert(self.workspace.join(LOCK));
        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher.update(blake3::hash(&fs::read(file).unwrap_or_default()).as_bytes());
        }
        // They can set a `cfg` that dependencies are chosen by.
        let flags = [
            "RUSTFLAGS",
            "CARGO_ENCODED_RUSTFLAGS",
            "CARGO_BUILD_RUSTFLAGS",
        ];
        hasher.update(format!("{:?}", flags.map(env::var_os)).as_bytes());
        hasher.finalize().to_string()
    }
}

/// The Cargo.toml of `folder`, with paths that hold from any other folder.
fn with_full_paths(folder: &Path) -> Table {
    fn complete(table: &mut Table, folder: &Path) {
        for (key, value) in table {
            match value {
                Value::Table(inner) => complete(inner, folder),
                Value::String(path) if key == "path" => {
                    *path = folder.join(&path).to_string_lossy().into();
                }
                _ => {}
            }
        }
    }
    let mut manifest = read_manifest(&folder.join(CARGO)).unwrap_or_default();
    complete(&mut manifest, folder);
    manifest
}

/// Cargo runs in the game's folder, so that its toolchain and settings hold.
fn cargo(folder: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(folder).stdin(Stdio::null());
    command.env("RUSTUP_AUTO_INSTALL", "0").arg("--color=never");
    command
}

/// What cargo prints, or the first line of its error.
fn printed(cargo: &mut Command) -> Result<String, String> {
    let run = cargo
        .output()
        .map_err(|cause| format!("it cannot be run: {cause}"))?;
    if run.status.success() {
        return Ok(String::from_utf8_lossy(&run.stdout).into());
    }
    let said = String::from_utf8_lossy(&run.stderr);
    let error = said.lines().find_map(|it| it.strip_prefix("error: "));
    Err(error.unwrap_or(said.trim()).into())
}
