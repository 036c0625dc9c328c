//! Uploads a release to itch.io with butler.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use rpak_archive::Message;
use rpak_pipeline::internal::Setup;
use rpak_pipeline::{Diagnostic, Error, code};

use crate::listing::Listing;
use crate::output::archive::Archive;
use crate::paths::{files_below, has_extension, resolved};
use crate::targets::android::debug_key;
use crate::{Exported, ShipOptions, Target, outside};

/// butler reads it by itself.
pub(crate) const KEY: &str = "BUTLER_API_KEY";

pub(crate) struct Upload {
    butler: PathBuf,
    /// As in `user/game:channel`.
    address: String,
    version: Option<String>,
}

impl Upload {
    /// Fails with all that would stop it, before the game is built.
    pub fn prepare(
        target: Target,
        setup: &Setup,
        listing: &Listing,
        output: &Path,
        options: &ShipOptions,
    ) -> Result<Self, Error> {
        let mut faults = Vec::new();
        let mut refuse = |code, cause: &str, fix: &str| {
            faults.push(Diagnostic::error(code, Message::new(cause, fix)).in_file(output));
        };
        let is_debug_key = |it: &Path| resolved(it) == resolved(&debug_key::place());
        let is_android = target == Target::Android;
        if target == Target::Ios || is_android && !has_extension(output, "apk") {
            let cause = "a player cannot install this kind of file from itch.io";
            refuse(code::ARGUMENT, cause, "leave out --upload");
        } else if is_android && options.export.keystore.as_deref().is_none_or(is_debug_key) {
            let cause = "an APK for players needs your own key, or no update will install";
            refuse(code::SIGNING, cause, "give --keystore");
        }
        // itch.io tags a channel with the system that its name holds.
        let usual = target.name();
        let channel = options.channel.as_deref().unwrap_or(&usual);
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
        if channel.is_empty() || !channel.chars().all(is_plain) {
            let cause = "a channel's name takes letters, digits and hyphens";
            refuse(
                code::ARGUMENT,
                cause,
                "give --channel one such as linux-beta",
            );
        } else if options.channel.is_none() && setup.profile.is_server() {
            let cause = "a server would take the place of the players' game";
            refuse(code::ARGUMENT, cause, "give it a --channel of its own");
        }
        let project = setup.config.ship.itch.as_deref();
        if project.is_none() {
            let fix = "add `itch = \"user/game\"` under [rpak.ship]";
            refuse(code::CONFIG, "project.toml names no itch.io project", fix);
        }
        // CI systems give an empty value for a secret that is not set.
        if env::var_os(KEY).is_none_or(|it| it.is_empty()) {
            let fix = format!("put it in the environment variable {KEY}");
            refuse(code::DELIVERY, "there is no API key for itch.io", &fix);
        }
        let butler = which::which("butler");
        if butler.is_err() {
            let fix = "get it from https://itch.io/docs/butler, and put it on PATH";
            refuse(code::TOOLCHAIN, "butler is not installed", fix);
        }
        Error::if_any(faults)?;
        Ok(Self {
            butler: butler.unwrap_or_default(),
            address: format!("{}:{channel}", project.unwrap_or_default()),
            version: listing.version.clone(),
        })
    }

    /// Gives the project and channel that it went to. It may write into the folder `work`.
    pub fn run(self, done: &Exported, work: &Path) -> Result<String, Error> {
        let output = &done.outputs[0];
        let failed = |cause: String, fix| {
            let cause = format!("it was written, but not uploaded: {cause}");
            Error::at(code::DELIVERY, output, Message::new(cause, fix))
        };
        // butler follows no link.
        let mut source = match output.read_link() {
            Ok(_) => resolved(output),
            Err(_) => output.clone(),
        };
        if let Some(Archive::TarGz) = Archive::named(output) {
            // butler opens only a zip, and would offer players this as one file that no patch fits.
            source = work.join("upload");
            let unpacked = Archive::TarGz.unpack(output, &source);
            unpacked.map_err(Error::io(output))?;
        } else if output.is_dir() {
            let is_ours =
                |path: &&PathBuf| done.files.iter().any(|it| **path == Path::new(&it.path));
            if let Some(other) = files_below(output).iter().find(|it| !is_ours(it)) {
                let cause = format!(
                    "it also holds {}, which is no part of the game",
                    other.display()
                );
                return Err(failed(cause, "remove that, or ship to a .zip"));
            }
        }
        let mut butler = Command::new(&self.butler);
        let source = path::absolute(source).map_err(Error::io(output))?;
        butler.arg("push").arg(source).arg(&self.address);
        if let Some(version) = &self.version {
            // butler takes a word that starts with `-` or `@` for something else.
            butler
                .arg("--userversion")
                .arg(version.trim_start_matches(['-', '@']));
        }
        outside::run_aloud(&mut butler).map_err(|it| failed(it, "mend what it reports above"))?;
        Ok(self.address)
    }
}
