//! The game's binary or library in its cargo project, and what cargo says of it.

mod build;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::Config;
use cargo_metadata::{Metadata, MetadataCommand, Package};
use rpak_archive::Message;
use rpak_pipeline::internal::{CARGO, Crates, bevy_cli, choose};
use rpak_pipeline::{Diagnostic, Error, code};

use super::{activity, getrandom, linking, toolchain, wasm};
use crate::targets::android::ndk::Ndk;
use crate::{CargoOptions, Target};

pub(crate) struct Game<'a> {
    target: Target,
    /// Cargo runs here, so that the project's toolchain and settings hold.
    folder: PathBuf,
    workspace: PathBuf,
    config: Config,
    package: Package,
    /// That of the binary, or for Android the library.
    name: String,
    triple: Option<String>,
    features: Vec<String>,
    default_features: bool,
    rustflags: Vec<String>,
    options: &'a CargoOptions,
    crates: OnceCell<Crates>,
}

impl<'a> Game<'a> {
    /// The game for each CPU that it ships to.
    pub fn find(
        target: Target,
        folder: &Path,
        options: &'a CargoOptions,
    ) -> Result<Vec<Self>, Error> {
        let manifest = folder.join(CARGO);
        let failed = |cause: String| Error::at(code::TOOLCHAIN, &manifest, cause.trim());
        toolchain::require_cargo(folder)?;
        let mut read = MetadataCommand::new();
        read.cargo_path("cargo").current_dir(folder).no_deps();
        let metadata = read.exec().map_err(|it| failed(it.to_string()))?;
        let config = Config::load_with_cwd(folder).map_err(|it| failed(it.to_string()))?;
        let (package, bin) = (options.package.as_deref(), options.bin.as_deref());
        let (package, name) = match target {
            Target::Android => choose::library(&metadata, package, bin),
            _ => choose::binary(&metadata, package, bin),
        }
        .map_err(|cause| Error::at(code::ARGUMENT, &manifest, cause))?;

        let own = bevy_cli::Settings::of_release(package, target == Target::Web)
            .map_err(|cause| Error::at(code::CONFIG, package.manifest_path.as_ref(), cause))?;
        let by_default = config.build.target.iter().flatten().map(|it| it.triple());
        let configured = Vec::from_iter(own.target.as_deref().into_iter().chain(by_default));
        let triples = toolchain::triples(target, &options.triples, &configured, folder)
            .map_err(|cause| Error::at(code::TOOLCHAIN, folder, cause))?;
        let mut triples = Vec::from_iter(triples.into_iter().map(Some));
        if triples.is_empty() {
            // Cargo would build for the other platform that its settings name.
            let host = config.build.target.is_some().then(|| config.host_triple());
            let host = host.transpose().map_err(|it| failed(it.to_string()))?;
            triples.push(host.map(Into::into));
        }
        let game = |triple| Self {
            target,
            folder: folder.into(),
            workspace: metadata.workspace_root.clone().into(),
            config: config.clone(),
            package: package.clone(),
            name: name.into(),
            triple,
            features: [&own.features[..], &options.features].concat(),
            default_features: !options.no_default_features && own.default_features != Some(false),
            rustflags: own.rustflags(),
            options,
            crates: OnceCell::new(),
        };
        Ok(triples.into_iter().map(game).collect())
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

    /// An error for each tool or setting that the build needs and lacks.
    pub fn missing_tools(&self) -> Vec<Diagnostic> {
        let mut missing = toolchain::missing(&self.config, self.triple.as_deref());
        if self.target == Target::Android {
            missing.extend(self.crates().ok().and_then(activity::fault));
            missing.extend(Ndk::find().err());
        }
        let error = |text| Diagnostic::error(code::TOOLCHAIN, text).in_file(&self.folder);
        let mut errors = Vec::from_iter(missing.into_iter().map(error));
        errors.extend(self.glibc().err().into_iter().flat_map(|it| it.diagnostics));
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
        let mut tree = self.cargo("tree", self.triple.as_deref());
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

    fn feature_flags(&self) -> Vec<String> {
        let features = self.features.iter().map(|it| format!("--features={it}"));
        let no_default = (!self.default_features).then(|| "--no-default-features".into());
        features.chain(no_default).collect()
    }

    /// A cargo command for this package and set of features.
    fn cargo(&self, subcommand: &str, triple: Option<&str>) -> Command {
        let mut command = Command::new("cargo");
        command.current_dir(&self.folder).arg(subcommand);
        command.arg(format!("--package={}", self.package.id));
        command.args(triple.map(|it| format!("--target={it}")));
        command.args(self.feature_flags());
        command.args(self.options.locked.then_some("--locked"));
        command.args(self.options.quiet.then_some("--quiet"));
        command
    }
}
