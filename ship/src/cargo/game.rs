//! The game's binary in its cargo project, and how to build it.

use std::cell::OnceCell;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_config2::Config;
use cargo_metadata::{Message as CargoMessage, Metadata, MetadataCommand, Package};
use rpak_archive::Message;
use rpak_pipeline::internal::{CARGO, Crates, bevy_cli, choose};
use rpak_pipeline::{Diagnostic, Error, code};

use super::{getrandom, linking, profile, rustc, toolchain, wasm};
use crate::CargoOptions;
use crate::Target;

pub(crate) struct Game<'a> {
    target: Target,
    /// Cargo runs here, so that the project's toolchain and settings hold.
    folder: PathBuf,
    workspace: PathBuf,
    config: Config,
    package: Package,
    bin: String,
    triple: Option<String>,
    features: Vec<String>,
    default_features: bool,
    rustflags: Vec<String>,
    options: &'a CargoOptions,
    crates: OnceCell<Crates>,
}

/// What cargo built.
pub(crate) struct Compiled {
    pub executable: PathBuf,
    /// Where the linker found libraries that are not the system's.
    pub library_folders: Vec<PathBuf>,
}

impl<'a> Game<'a> {
    pub fn find(target: Target, folder: &Path, options: &'a CargoOptions) -> Result<Self, Error> {
        let manifest = folder.join(CARGO);
        let failed = |cause: String| Error::at(code::TOOLCHAIN, &manifest, cause.trim());
        toolchain::require_cargo(folder)?;
        let mut read = MetadataCommand::new();
        read.cargo_path("cargo").current_dir(folder).no_deps();
        let metadata = read.exec().map_err(|it| failed(it.to_string()))?;
        let config = Config::load_with_cwd(folder).map_err(|it| failed(it.to_string()))?;
        let (package, bin) = choose::binary(
            &metadata,
            options.package.as_deref(),
            options.bin.as_deref(),
        )
        .map_err(|cause| Error::at(code::ARGUMENT, &manifest, cause))?;

        let own = bevy_cli::Settings::of_release(package, target == Target::Web)
            .map_err(|cause| Error::at(code::CONFIG, package.manifest_path.as_ref(), cause))?;
        let by_default = config.build.target.iter().flatten().map(|it| it.triple());
        let configured = Vec::from_iter(own.target.as_deref().into_iter().chain(by_default));
        let mut triple = toolchain::triple(target, options.triple.as_deref(), &configured)
            .map_err(|cause| Error::at(code::TOOLCHAIN, folder, cause))?;
        if triple.is_none() && config.build.target.is_some() {
            // Cargo would build for the other platform that its settings name.
            triple = Some(
                config
                    .host_triple()
                    .map_err(|it| failed(it.to_string()))?
                    .into(),
            );
        }
        Ok(Self {
            target,
            folder: folder.into(),
            workspace: metadata.workspace_root.clone().into(),
            config,
            package: package.clone(),
            bin: bin.into(),
            triple,
            features: [&own.features[..], &options.features].concat(),
            default_features: !options.no_default_features && own.default_features != Some(false),
            rustflags: own.rustflags(),
            options,
            crates: OnceCell::new(),
        })
    }

    pub fn manifest(&self) -> &Path {
        self.package.manifest_path.as_std_path()
    }

    pub fn package_folder(&self) -> &Path {
        self.manifest().parent().unwrap_or(&self.folder)
    }

    pub fn is_optimised(&self) -> bool {
        self.options.profile.as_deref() != Some("dev")
    }

    /// The folders of this machine whose names the compiled game should not hold.
    pub fn private_folders(&self) -> impl Iterator<Item = &Path> {
        [Some(self.package_folder()), self.config.cargo_home()]
            .into_iter()
            .flatten()
    }

    /// An error for each tool that the build needs and this machine lacks.
    pub fn missing_tools(&self) -> Vec<Diagnostic> {
        let missing = toolchain::missing(&self.config, self.triple.as_deref());
        let error = |text| Diagnostic::error(code::TOOLCHAIN, text).in_file(&self.folder);
        let mut errors = Vec::from_iter(missing.into_iter().map(error));
        if self.target == Target::Web {
            errors.extend(self.missing_for_web().unwrap_or_else(|it| it.diagnostics));
        }
        errors
    }

    fn missing_for_web(&self) -> Result<Vec<Diagnostic>, Error> {
        let crates = self.crates()?;
        let package = (self.package_folder() != self.workspace).then(|| self.package.name.as_str());
        let missing =
            getrandom::missing_features(crates, self.triple()?, &self.own_rustflags()?, package);
        let error = |text| Diagnostic::error(code::TOOLCHAIN, text).in_file(self.manifest());
        let mut errors = Vec::from_iter(missing.into_iter().map(error));
        let bindgen = wasm::require_bindgen(crates.version("wasm-bindgen"), self.manifest());
        errors.extend(bindgen.err().into_iter().flat_map(|it| it.diagnostics));
        Ok(errors)
    }

    fn crates(&self) -> Result<&Crates, Error> {
        if let Some(crates) = self.crates.get() {
            return Ok(crates);
        }
        let mut tree = self.cargo("tree");
        tree.args(Crates::TREE_ARGUMENTS).arg("--color=never");
        let run = tree.output().map_err(Error::io(self.manifest()))?;
        if !run.status.success() {
            let said = String::from_utf8_lossy(&run.stderr);
            let text = format!("cargo cannot resolve it:\n{}", said.trim());
            return Err(Error::at(code::TOOLCHAIN, self.manifest(), text));
        }
        let tree = String::from_utf8_lossy(&run.stdout);
        Ok(self.crates.get_or_init(|| Crates::parse(&tree)))
    }

    /// The manifests of its crates, and their features. It changes no lock file.
    pub fn metadata(&self, may_download: bool) -> Option<Metadata> {
        let mut options = self.feature_flags();
        options.push(format!("--filter-platform={}", self.triple().ok()?));
        options.push(if may_download { "--locked" } else { "--frozen" }.into());
        let mut read = MetadataCommand::new();
        read.cargo_path("cargo").current_dir(&self.folder);
        read.manifest_path(self.manifest()).other_options(options);
        read.exec().ok()
    }

    /// The crates that the game is made of. Fails if they show that it could not start.
    pub fn check_crates(&self, may_link_dynamically: bool) -> Result<&Crates, Error> {
        let crates = self.crates()?;
        if crates.version("bevy_dylib").is_some() && !may_link_dynamically {
            let fix =
                linking::without_dynamic_bevy(&self.package, &self.features, self.default_features);
            let text = Message::new(
                "the game would link Bevy dynamically, and not start on a player's machine",
                fix,
            );
            return Err(Error::at(code::DYNAMIC_LINKING, self.manifest(), text));
        }
        Ok(crates)
    }

    pub fn build(&self) -> Result<Compiled, Error> {
        let triple = self.triple()?;
        let mut command = self.cargo("build");
        command
            .args(["--bin", &self.bin])
            .args(self.profile_flags());
        command.arg("--message-format=json-render-diagnostics");
        // The variable hides every other source of flags, so it has to hold them all.
        let mut rustflags = [linking::rustflags(triple), self.own_rustflags()?].concat();
        rustflags.extend(getrandom::rustflag(self.crates()?, triple, &rustflags));
        rustc::wrap(&mut command, &self.config, &mut rustflags);
        command.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));

        let mut cargo = command
            .stdout(Stdio::piped())
            .spawn()
            .map_err(Error::io(self.manifest()))?;
        let mut executable = None;
        let mut library_folders = linking::mingw_folders(&self.config, triple);
        // A relative folder starts where cargo runs the compiler.
        library_folders.extend(linking::searched_by(&rustflags).map(|it| self.workspace.join(it)));
        let messages = cargo
            .stdout
            .take()
            .map(BufReader::new)
            .map(CargoMessage::parse_stream);
        for message in messages.into_iter().flatten().flatten() {
            match message {
                CargoMessage::CompilerArtifact(it)
                    if it.target.is_bin() && it.target.name == self.bin =>
                {
                    executable = it.executable;
                }
                CargoMessage::BuildScriptExecuted(script) => {
                    let paths = script
                        .linked_paths
                        .iter()
                        .filter_map(|it| linking::own_folder(it.as_str()));
                    library_folders.extend(paths.map(|it| self.workspace.join(it)));
                }
                _ => {}
            }
        }
        let status = cargo.wait().map_err(Error::io(self.manifest()))?;
        let Some(executable) = executable.filter(|_| status.success()) else {
            let cause = Message::new(
                format!("cargo could not build {}", self.bin),
                "mend what it reports above",
            );
            return Err(Error::at(code::TOOLCHAIN, self.manifest(), cause));
        };
        // Cargo reports them in the order that the scripts happen to finish.
        library_folders.sort();
        Ok(Compiled {
            executable: executable.into(),
            library_folders,
        })
    }

    fn triple(&self) -> Result<&str, Error> {
        match &self.triple {
            Some(triple) => Ok(triple),
            None => self
                .config
                .host_triple()
                .map_err(|it| self.misconfigured(&it)),
        }
    }

    /// Those of the Bevy CLI's settings, and of cargo's.
    fn own_rustflags(&self) -> Result<Vec<String>, Error> {
        let configured = self.config.rustflags(self.triple()?);
        let configured = configured.map_err(|it| self.misconfigured(&it))?;
        Ok([self.rustflags.clone(), configured.unwrap_or_default().flags].concat())
    }

    fn misconfigured(&self, cause: &cargo_config2::Error) -> Error {
        Error::at(code::TOOLCHAIN, self.manifest(), cause.to_string())
    }

    fn profile_flags(&self) -> Vec<String> {
        match (&self.options.profile, self.target) {
            (Some(name), _) => vec![format!("--profile={name}")],
            (None, Target::Web) => profile::for_web(&self.folder, &self.workspace),
            (None, _) => vec!["--profile=release".into()],
        }
    }

    fn feature_flags(&self) -> Vec<String> {
        let features = self.features.iter().map(|it| format!("--features={it}"));
        let no_default = (!self.default_features).then(|| "--no-default-features".into());
        features.chain(no_default).collect()
    }

    /// A cargo command for this package, target and set of features.
    fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new("cargo");
        command.current_dir(&self.folder).arg(subcommand);
        command.arg(format!("--package={}", self.package.id));
        command.args(self.triple.iter().map(|it| format!("--target={it}")));
        command.args(self.feature_flags());
        let switches = [
            ("--locked", self.options.locked),
            ("--quiet", self.options.quiet),
        ];
        command.args(switches.iter().filter(|it| it.1).map(|it| it.0));
        command
    }
}
