//! Joins a compiled game and its pack into what a store accepts.

mod android;
mod apksigner;
mod desktop;
mod ios;
mod macos;
mod output;
mod page_size;
mod plugins;
mod template;
mod web;
mod zipped;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rpak_archive::{Guard, Opener, Pack, Secret, is_private_key};
use rpak_vfs::Project;

use crate::build::Session;
use crate::config::Config;
use crate::{BuildOptions, Error};

/// A platform to export for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "terminal", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Target {
    /// A folder, from an ELF executable.
    Linux,
    /// A folder, from a PE executable.
    Windows,
    /// An `.app`, from a Mach-O executable or an `.app`.
    Macos,
    /// An APK and a Gradle asset pack, from a template APK.
    Android,
    /// An IPA, from an `.app` or an IPA.
    Ios,
    /// A folder to serve, from the output of `wasm-bindgen --target web`.
    Web,
}

/// How [`export`] works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// How the pack is built. Its `output` is not used, and its `profile` defaults to `client`.
    pub build: BuildOptions,
    /// A pack to ship unchanged, in place of building one.
    pub pack: Option<PathBuf>,
    /// The secrets that may open `pack`, beside that of `build`.
    pub secrets: Vec<Secret>,
    /// On the desktop, puts the pack inside the executable.
    pub embed: bool,
    /// On Android, the keystore that `apksigner` signs with. Its password is read from the environment
    /// variable `RPAK_KEYSTORE_PASSWORD`, and the key's, if it differs, from `RPAK_KEY_PASSWORD`.
    pub keystore: Option<PathBuf>,
    /// The key to sign with, if the keystore has several.
    pub key_alias: Option<String>,
}

/// What [`export`] wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The files and folders that were written.
    pub outputs: Vec<PathBuf>,
    /// The size of the pack in them.
    pub pack_bytes: u64,
    /// The build's warnings, and the store limits that were passed.
    pub warnings: Vec<String>,
}

/// One export, as each target's module sees it.
struct Job<'a> {
    target: Target,
    project: Project,
    config: Config,
    runtime: &'a Path,
    output: &'a Path,
    options: &'a ExportOptions,
    warnings: Vec<String>,
    pack_bytes: u64,
    /// Protects every file that the export reads.
    guard: Guard,
}

/// Writes the game `runtime`, with the pack of the project in `folder`, to `output`. No input is changed.
pub fn export(
    target: Target,
    folder: &Path,
    runtime: &Path,
    output: &Path,
    options: &ExportOptions,
) -> Result<Exported, Error> {
    let project = Project::open(folder)?;
    let mut job = Job {
        config: Config::read(&project, options.build.importer.passes())?,
        target,
        project,
        runtime,
        output,
        options,
        warnings: Vec::new(),
        pack_bytes: 0,
        guard: Guard::default(),
    };
    runtime.metadata().map_err(Error::io(runtime))?;
    job.check_output(output)?;
    job.protect_inputs();
    if options.embed && matches!(target, Target::Android | Target::Ios | Target::Web) {
        let cause = "--embed is for linux, windows and macos; leave it out";
        return Err(Error::at(output, cause));
    }
    if options.build.shard.is_some() {
        return Err(Error::at(
            output,
            "a shard makes no pack to export; run the shards with `build`",
        ));
    }
    if options.keystore.is_some() && target != Target::Android {
        let cause = "--keystore signs only for android; leave it out";
        return Err(Error::at(output, cause));
    }
    let outputs = match target {
        Target::Linux => desktop::export(&mut job, &desktop::LINUX),
        Target::Windows => desktop::export(&mut job, &desktop::WINDOWS),
        Target::Macos => macos::export(&mut job),
        Target::Web => web::export(&mut job),
        Target::Android => android::export(&mut job),
        Target::Ios => ios::export(&mut job),
    };
    match outputs {
        Ok(outputs) => Ok(Exported {
            outputs,
            pack_bytes: job.pack_bytes,
            warnings: job.warnings,
        }),
        Err(mut error) => {
            error.warnings.extend(job.warnings);
            Err(error)
        }
    }
}

impl Job<'_> {
    fn opener(&self) -> Opener {
        let mut opener = self.options.build.pack.opener();
        opener.secrets.extend_from_slice(&self.options.secrets);
        opener
    }

    /// Builds or opens the pack, and verifies it. It may take long, so the runtime is checked first.
    fn pack(&mut self) -> Result<Pack, Error> {
        let opener = self.opener();
        let pack = match &self.options.pack {
            Some(file) => opener.open(file)?,
            None => {
                let file = self.project.state_dir().join("export.rpak");
                let options = &self.options.build;
                let profile = options.profile.as_deref().unwrap_or("client");
                // Its lock keeps the pack this build's until it is open.
                let mut session =
                    Session::new(&self.project, options, Some(profile), !options.no_cache)?;
                let built = session.build(file)?;
                self.warnings.extend(built.warnings);
                opener.open(built.output)?
            }
        };
        pack.require_whole()?;
        if self.options.build.pack.secret.is_some() && !pack.is_encrypted() {
            let cause =
                "it is not encrypted, and --pack ships it unchanged; build it with the secret";
            return Err(Error::at(pack.name().as_ref(), cause));
        }
        if pack.is_split() && matches!(self.target, Target::Android | Target::Ios | Target::Web) {
            let cause = "only a desktop export takes a split pack; leave out --split and --max-size, and give the parts in project.toml a `profile` that this export does not use";
            return Err(Error::at(self.output, cause));
        }
        pack.require_sound()?;
        self.pack_bytes = pack.size();
        Ok(pack)
    }

    /// Notes a warning about the output, or fails if they are denied. It comes before the commit.
    fn warn(&mut self, warning: impl std::fmt::Display) -> Result<(), Error> {
        let output = self.output.display();
        self.warnings.push(format!("{output}: {warning}"));
        match self.options.build.deny_warnings {
            true => Err(Error::at(
                self.output,
                "not written, because warnings are denied",
            )),
            false => Ok(()),
        }
    }
}

/// `path` with links followed as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        match part {
            std::path::Component::ParentDir => _ = place.pop(),
            part => place.push(part),
        }
        place = place.canonicalize().unwrap_or(place);
    }
    place
}

/// Copies a file with its permissions, and makes the folder for it.
fn copy_file(from: &Path, to: &Path) -> Result<(), Error> {
    if !from.is_file() {
        return Err(Error::at(
            from,
            "this is a pipe or device, not a file; remove it",
        ));
    }
    require_no_key(from.display(), File::open(from).map_err(Error::io(from))?)?;
    std::fs::create_dir_all(to.parent().unwrap_or(to)).map_err(Error::io(to))?;
    let copied = std::fs::copy(from, to);
    let failed = |cause| Error::at(from, format_args!("cannot be copied: {cause}"));
    copied.map(drop).map_err(failed)
}

fn require_no_key(name: impl std::fmt::Display, content: impl Read) -> Result<(), Error> {
    match is_private_key(content) {
        true => Err(Error::new(format_args!(
            "{name}: this is a private key, which never ships; take it out of the runtime"
        ))),
        false => Ok(()),
    }
}
