//! The game's binary in its cargo project, and how to build it.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::{Message, Metadata, MetadataCommand, Package};

use super::{CargoOptions, toolchain, wasm};
use crate::cargo::CARGO;
use crate::{Error, Target, code};

pub(super) struct Game<'a> {
    /// Cargo runs here, so that the project's toolchain and settings hold.
    folder: &'a Path,
    package: Package,
    bin: String,
    triple: Option<String>,
    options: &'a CargoOptions,
}

impl<'a> Game<'a> {
    /// Also checks that everything that the build needs is installed.
    pub fn find(
        target: Target,
        folder: &'a Path,
        options: &'a CargoOptions,
    ) -> Result<Self, Error> {
        let manifest = folder.join(CARGO);
        let triple = toolchain::triple(target, options.triple.as_deref())
            .map_err(|cause| Error::at(code::TOOLCHAIN, folder, cause))?;
        toolchain::require(folder, triple.as_deref())?;
        let mut read = MetadataCommand::new();
        let metadata = read
            .cargo_path("cargo")
            .current_dir(folder)
            .no_deps()
            .exec();
        let metadata = metadata
            .map_err(|cause| Error::at(code::TOOLCHAIN, &manifest, cause.to_string().trim()))?;
        let (package, bin) = choose(&metadata, options)
            .map_err(|cause| Error::at(code::ARGUMENT, &manifest, cause))?;
        let game = Self {
            folder,
            package: package.clone(),
            bin: bin.into(),
            triple,
            options,
        };
        if target == Target::Web {
            wasm::require_bindgen(game.cargo("tree"), &manifest)?;
        }
        Ok(game)
    }

    pub fn package_folder(&self) -> &Path {
        let manifest = self.package.manifest_path.as_std_path();
        manifest.parent().unwrap_or(self.folder)
    }

    pub fn is_optimised(&self) -> bool {
        self.profile() != "dev"
    }

    /// Gives the executable.
    pub fn build(&self) -> Result<PathBuf, Error> {
        let manifest = self.package.manifest_path.as_std_path();
        let mut command = self.cargo("build");
        command.args(["--bin", &self.bin, "--profile", self.profile()]);
        command.arg("--message-format=json-render-diagnostics");
        let mut cargo = command
            .stdout(Stdio::piped())
            .spawn()
            .map_err(Error::io(manifest))?;
        let mut built = None;
        let messages = cargo
            .stdout
            .take()
            .map(BufReader::new)
            .map(Message::parse_stream);
        for message in messages.into_iter().flatten().flatten() {
            if let Message::CompilerArtifact(artifact) = message
                && artifact.target.is_bin()
                && artifact.target.name == self.bin
            {
                built = artifact.executable;
            }
        }
        let status = cargo.wait().map_err(Error::io(manifest))?;
        built
            .filter(|_| status.success())
            .map(Into::into)
            .ok_or_else(|| {
                let cause = format!(
                    "cargo could not build {}; mend what it reports above",
                    self.bin
                );
                Error::at(code::TOOLCHAIN, manifest, cause)
            })
    }

    fn profile(&self) -> &str {
        self.options.profile.as_deref().unwrap_or("release")
    }

    /// A cargo command for this package, target and set of features.
    fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new("cargo");
        command.current_dir(self.folder).arg(subcommand);
        command.arg(format!("--package={}", self.package.id));
        command.args(self.triple.iter().map(|it| format!("--target={it}")));
        command.args(
            self.options
                .features
                .iter()
                .map(|it| format!("--features={it}")),
        );
        let switches = [
            ("--no-default-features", self.options.no_default_features),
            ("--locked", self.options.locked),
            ("--quiet", self.options.quiet),
        ];
        command.args(switches.iter().filter(|it| it.1).map(|it| it.0));
        command
    }
}

/// The binary that the options name, or else the one that is plainly the game.
fn choose<'a>(
    metadata: &'a Metadata,
    options: &CargoOptions,
) -> Result<(&'a Package, &'a str), String> {
    let binaries = |package: &'a Package| {
        let targets = package.targets.iter().filter(|it| it.is_bin());
        targets.map(move |it| (package, it.name.as_str()))
    };
    let all = Vec::from_iter(metadata.workspace_packages().into_iter().flat_map(binaries));
    let mut found = all.clone();
    found.retain(|(package, bin)| {
        options
            .package
            .as_ref()
            .is_none_or(|it| *it == *package.name)
            && options.bin.as_ref().is_none_or(|it| it == bin)
    });
    let defaults = metadata.workspace_default_packages();
    let is_bevy = |name: &str| ["bevy", "bevy_rpak"].contains(&name);
    prefer(&mut found, |package, _| {
        defaults.iter().any(|it| it.id == package.id)
    });
    prefer(&mut found, |package, _| {
        package.dependencies.iter().any(|it| is_bevy(&it.name))
    });
    if found.iter().all(|it| it.0.id == found[0].0.id) {
        prefer(&mut found, |package, bin| {
            package.default_run.as_deref() == Some(bin)
        });
        prefer(&mut found, |package, bin| *package.name == bin);
    }
    let flags = |list: &[(&Package, &str)]| {
        Vec::from_iter(
            list.iter()
                .map(|(package, bin)| format!("`--package {} --bin {bin}`", package.name)),
        )
        .join(", ")
    };
    match found[..] {
        [only] => Ok(only),
        [] if all.is_empty() => {
            Err("it has no binary; add src/main.rs, or give a built game with --runtime".into())
        }
        [] => Err(format!(
            "it has no such package or binary; choose {}",
            flags(&all)
        )),
        _ => Err(format!("it has several binaries; choose {}", flags(&found))),
    }
}

/// Keeps only the binaries that have this `sign` of being the game, if any has it.
fn prefer(binaries: &mut Vec<(&Package, &str)>, sign: impl Fn(&Package, &str) -> bool) {
    if binaries.iter().any(|it| sign(it.0, it.1)) {
        binaries.retain(|it| sign(it.0, it.1));
    }
}
