//! Has cargo build the game.

use std::env;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use cargo_metadata::{Artifact, Message as CargoMessage};
use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use super::Game;
use crate::cargo::{getrandom, linking, profile, rustc, toolchain, zig};
use crate::deliver::itch;
use crate::job::Compiled;
use crate::listing::dotted;
use crate::targets::android::{self, ndk::Ndk};
use crate::targets::ios;
use crate::{Exported, Target};

impl Game<'_> {
    pub fn build(&self) -> Result<Compiled, Error> {
        let (mut command, rustflags) = self.build_command()?;
        let mut cargo = command
            .stdout(Stdio::piped())
            .spawn()
            .map_err(Error::io(self.manifest()))?;
        let mut executable = None;
        let mut library_folders = linking::mingw_folders(&self.config, self.triple()?);
        // A relative folder starts where cargo runs the compiler.
        library_folders.extend(linking::searched_by(&rustflags).map(|it| self.workspace.join(it)));
        let printed = cargo.stdout.take().map(BufReader::new).into_iter();
        for message in printed.flat_map(CargoMessage::parse_stream).flatten() {
            match message {
                CargoMessage::CompilerArtifact(it) => executable = self.game_in(it).or(executable),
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
            let fix = match self.glibc()? {
                Some(_) => {
                    "mend what it reports above, or build without cargo-zigbuild by giving `--glibc system`"
                }
                None => "mend what it reports above",
            };
            let cause = Message::new(format!("cargo could not build {}", self.name), fix);
            return Err(Error::at(code::TOOLCHAIN, self.manifest(), cause));
        };
        // Cargo reports them in the order that the scripts happen to finish.
        library_folders.sort();
        Ok(Compiled {
            executable,
            library_folders,
        })
    }

    /// The command, and the flags that it gives the compiler.
    fn build_command(&self) -> Result<(Command, Vec<String>), Error> {
        let triple = self.triple()?;
        // The variable hides every other source of flags, so it has to hold them all.
        let mut rustflags = [linking::rustflags(triple), self.own_rustflags()?].concat();
        rustflags.extend(getrandom::rustflag(self.crates()?, triple, &rustflags));
        let mut command;
        if self.target == Target::Android {
            command = self.cargo("rustc", Some(triple));
            command.args(["--lib", "--crate-type=cdylib"]);
            let ndk = Ndk::find().map_err(|it| Error::at(code::TOOLCHAIN, &self.folder, it))?;
            ndk.set_up(&mut command, triple, &mut rustflags);
        } else if let Some(glibc) = self.glibc()? {
            command = self.cargo("zigbuild", Some(&format!("{triple}.{glibc}")));
            command.args(["--bin", &self.name]);
            rustflags = zig::rustflags(rustflags);
        } else {
            command = self.cargo("build", self.triple.as_deref());
            command.args(["--bin", &self.name]);
        }
        command.args(self.profile_flags());
        command.arg("--message-format=json-render-diagnostics");
        rustc::wrap(&mut command, &self.config, &mut rustflags);
        command.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));

        // Rust and Apple's C compiler each have a default of their own, and do not link together.
        const LEAST_IOS: &str = "IPHONEOS_DEPLOYMENT_TARGET";
        let is_chosen = env::var_os(LEAST_IOS).is_some() || self.config.env.contains_key(LEAST_IOS);
        if self.target == Target::Ios && !is_chosen {
            command.env(LEAST_IOS, dotted(&ios::app::LEAST_VERSION));
        }
        // No crate's build script needs them.
        for secret in android::PASSWORDS.into_iter().chain([itch::KEY]) {
            command.env_remove(secret);
        }
        Ok((command, rustflags))
    }

    fn game_in(&self, built: Artifact) -> Option<PathBuf> {
        if built.package_id != self.package.id || built.target.name != self.name {
            return None;
        }
        let file = match self.target {
            Target::Android => {
                (built.filenames.into_iter()).find(|it| it.extension() == Some("so"))
            }
            _ => built.executable,
        };
        file.map(Into::into)
    }

    fn profile_flags(&self) -> Vec<String> {
        match (&self.options.profile, self.target) {
            (Some(name), _) => vec![format!("--profile={name}")],
            (None, Target::Web) => profile::for_web(&self.folder, &self.workspace),
            (None, _) => vec!["--profile=release".into()],
        }
    }

    /// The one that it links against, unless that is this machine's.
    pub(super) fn glibc(&self) -> Result<Option<String>, Error> {
        let chosen = self.options.glibc.as_deref();
        zig::glibc(self.triple()?, chosen, &self.own_rustflags()?)
            .map_err(|cause| Error::at(code::TOOLCHAIN, &self.folder, cause))
    }

    /// How the release that is `done` could run on more machines, where the user has made no choice.
    pub fn reach_advice(&self, done: &Exported) -> Option<String> {
        let has_new_glibc = done.glibc.as_ref().is_some_and(|version| {
            let numbers = version.split('.').filter_map(|it| it.parse::<u32>().ok());
            numbers.gt(zig::OLD_GLIBC)
        });
        if has_new_glibc && self.options.glibc.is_none() && self.glibc().ok()?.is_none() {
            return Some(format!(
                "For older Linux systems, {} and ship again",
                zig::INSTALL
            ));
        }
        let triples = toolchain::MAC_TRIPLES.join(" ");
        (self.target == Target::Macos && self.triple.is_none())
            .then(|| format!("For one app that runs on every Mac, run `rustup target add {triples}` and ship again"))
    }
}
