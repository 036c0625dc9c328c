//! One export, as each target's file sees it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rpak_archive::{Guard, Message, Opener, Pack};
use rpak_pipeline::internal::{Blocks, Setup, build_and_open, loose_folder, warnings_denied};
use rpak_pipeline::{Diagnostic, Error, code};

use crate::advice::sound::Oggs;
use crate::listing::Listing;
use crate::options::ExportOptions;
use crate::{Exported, Target};

/// What a target supports, and how it is exported.
pub(crate) struct Platform {
    /// Of those that only some targets take.
    pub flags: &'static [&'static str],
    pub takes_split_pack: bool,
    /// The compressed textures that its GPUs read, if they have any in common.
    pub reads: Option<Blocks>,
    /// Gives the files and folders that it wrote.
    pub export: fn(&mut Job) -> Result<Vec<PathBuf>, Error>,
}

/// What cargo built, or the user gave.
pub(crate) struct Compiled {
    /// For Android, it is a library.
    pub executable: PathBuf,
    /// Where the linker found libraries that are not the system's.
    pub library_folders: Vec<PathBuf>,
}

impl From<PathBuf> for Compiled {
    fn from(executable: PathBuf) -> Self {
        Self {
            executable,
            library_folders: Vec::new(),
        }
    }
}

pub(crate) struct Job<'a> {
    pub target: Target,
    pub setup: Setup,
    pub runtime: &'a Path,
    pub output: &'a Path,
    pub options: &'a ExportOptions,
    /// Only `ship` has one. With it, the game is also finished as its platform's players expect it.
    pub listing: Option<&'a Listing>,
    /// What the `runtime` is or was made from, for each CPU.
    pub games: &'a [Compiled],
    /// Whether the output goes straight to a device.
    pub must_install: bool,
    /// The results so far.
    pub done: Exported,
    /// Where the project's own licences and `files` were staged.
    pub notices: BTreeSet<PathBuf>,
    /// For a game with no plugin, where Bevy looks for its assets, from the folder of its executable or its page.
    pub loose_folder: Option<String>,
    /// Where such a game's assets were staged.
    pub unpacked: BTreeSet<PathBuf>,
    /// Counted only for advice.
    pub oggs: Oggs,
    /// Protects every file that the export reads.
    pub guard: Guard,
}

impl<'a> Job<'a> {
    pub fn new(
        target: Target,
        setup: Setup,
        runtime: &'a Path,
        games: &'a [Compiled],
        output: &'a Path,
        options: &'a ExportOptions,
    ) -> Self {
        Self {
            target,
            loose_folder: setup.profile.is_loose.then(|| loose_folder(&setup)),
            setup,
            runtime,
            output,
            options,
            listing: None,
            games,
            must_install: false,
            done: Exported::default(),
            notices: BTreeSet::new(),
            unpacked: BTreeSet::new(),
            oggs: Oggs::default(),
            guard: Guard::default(),
        }
    }

    pub fn opener(&self) -> Opener {
        let mut opener = self.options.build.pack.opener();
        opener.secrets.extend_from_slice(&self.options.secrets);
        opener
    }

    /// Builds or opens the pack, and verifies it. It may take long, so the runtime is checked first.
    /// With a `loose_folder`, the target ships the pack's files in its place.
    pub fn pack(&mut self) -> Result<Pack, Error> {
        let pack = match &self.options.pack {
            Some(file) => self.opener().open(file)?,
            None => {
                let (pack, warnings) =
                    build_and_open(&self.setup, &self.options.build, &self.opener())?;
                self.done.warnings.extend(warnings);
                pack
            }
        };
        pack.require_whole()?;
        if self.options.build.pack.secret.is_some() && !pack.is_encrypted() {
            let cause = Message::new(
                "it is not encrypted, and --pack ships it unchanged",
                "build it with the secret",
            );
            return Err(Error::at(code::ARGUMENT, pack.name().as_ref(), cause));
        }
        if pack.is_split() && !self.target.platform().takes_split_pack {
            let cause = Message::new(
                "only a desktop export and a streamed web export take a split pack",
                "leave out --split and --max-size, and give the parts in project.toml a `profile` that this export does not use",
            );
            return Err(Error::at(code::ARGUMENT, self.output, cause));
        }
        pack.require_sound()?;
        crate::checks::textures::warn_of_unreadable(self, &pack)?;
        if self.loose_folder.is_some() {
            let sizes = pack.entries().map(|entry| entry.map(|it| it.size()));
            self.done.loose_asset_bytes = Some(sizes.sum::<Result<u64, _>>()?);
        } else {
            crate::checks::fitness::warn_of_unfit_game(self, &pack)?;
            self.done.pack_bytes = pack.size();
        }
        if self.gives_advice() && self.options.pack.is_none() {
            self.oggs = Oggs::of(&self.setup, &pack)?;
        }
        Ok(pack)
    }

    /// Whether the `runtime` is what the user gave or cargo built, and not what rpak has made of that.
    pub fn has_own_runtime(&self) -> bool {
        self.games[0].executable == self.runtime
    }

    /// Only `ship web` does.
    pub fn gives_advice(&self) -> bool {
        self.target == Target::Web && self.listing.is_some()
    }

    /// Notes a warning about the output, or fails if they are denied. It comes before the commit.
    pub fn warn(&mut self, code: &'static str, text: impl Into<Message>) -> Result<(), Error> {
        let warning = Diagnostic::warning(code, text).in_file(self.output);
        if self.setup.allows(&warning) {
            return Ok(());
        }
        self.done.warnings.push(warning);
        if self.options.build.deny_warnings {
            return Err(warnings_denied(self.output).into());
        }
        Ok(())
    }
}
