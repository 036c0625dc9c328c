//! Choosing the layers.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rpak_archive::{Opener, PublicKey, Secret, Source};

use crate::bundle::Bundle;
use crate::packs::Packs;
use crate::record::Recorder;
use crate::search::Search;
use crate::url::{Downloads, anchored};
use crate::vfs::Layers;
use crate::{Error, Layer, Project, Vfs, loose};

/// The settings of a [`Vfs`]. No file is opened until [`build`](Self::build).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct VfsBuilder {
    project: Option<PathBuf>,
    exe: Option<PathBuf>,
    cwd: Option<PathBuf>,
    packs: Vec<PathBuf>,
    bundle: Option<Bundle>,
    no_packs: bool,
    pack_only: bool,
    allow_loose: bool,
    mods: Option<PathBuf>,
    no_mods: bool,
    opener: Opener,
    downloads: Downloads,
    record: Option<PathBuf>,
    ignores_env: bool,
}

impl Vfs {
    /// Starts from this process's executable and working directory, with no project.
    pub fn builder() -> VfsBuilder {
        VfsBuilder::default()
    }
}

impl VfsBuilder {
    /// The project folder. Without one there is no project layer.
    pub fn project(mut self, dir: impl Into<PathBuf>) -> Self {
        self.project = Some(dir.into());
        self
    }

    /// The executable whose pack and `assets/` are used, in place of this process's.
    pub fn exe(mut self, file: impl Into<PathBuf>) -> Self {
        self.exe = Some(file.into());
        self
    }

    /// The working directory, in place of this process's. The other paths are relative to it.
    pub fn cwd(mut self, dir: impl Into<PathBuf>) -> Self {
        self.cwd = Some(dir.into());
        self
    }

    /// Mounts a pack, or a file that embeds one, over those named before, or a patch over its base.
    /// Once a pack is named, none is sought in or beside the executable. With the feature `http`, `file` may be a URL.
    pub fn pack(mut self, file: impl Into<PathBuf>) -> Self {
        self.packs.push(file.into());
        self
    }

    /// How the packs that URLs name are fetched. By default they are cached in the user's cache folder.
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    pub fn client(mut self, client: crate::Client) -> Self {
        self.downloads.client = Some(client);
        self
    }

    /// The platform's pack is the `len` bytes at `offset` in `file`, and is read in place. It is the
    /// last place that a pack is sought, for a game that has it from `AAsset_openFileDescriptor` or the like.
    pub fn descriptor(mut self, file: File, offset: u64, len: u64) -> Self {
        let file = file.into();
        self.bundle = Some(Bundle::Descriptor { file, offset, len });
        self
    }

    /// As [`descriptor`](Self::descriptor), for a pack in memory. On the web, the bytes that the
    /// page put in `globalThis.rpakBytes` are the default.
    pub fn bytes(mut self, pack: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        self.bundle = Some(Bundle::Injected(Source::memory(pack)));
        self
    }

    /// The folder whose `.rpak` files are mounted over the others, in the order of their names. The
    /// default, unless a pack is named, is `mods/` beside the executable.
    pub fn mods(mut self, dir: impl Into<PathBuf>) -> Self {
        self.mods = Some(dir.into());
        self
    }

    /// Mounts no folder of mods.
    pub fn no_mods(mut self) -> Self {
        self.no_mods = true;
        self
    }

    /// Mounts only packs and patches that are signed by this key, or another that is trusted. Any other
    /// is an error. The VFS is then [`pack_only`](Self::pack_only), short of [`allow_loose`](Self::allow_loose).
    pub fn trust(mut self, key: PublicKey) -> Self {
        self.opener.trusted.push(key);
        self
    }

    /// Serves files from folders, which nobody has signed, although a key is trusted.
    pub fn allow_loose(mut self) -> Self {
        self.allow_loose = true;
        self
    }

    /// Opens the packs that are encrypted with this secret. It can be called for several.
    pub fn secret(mut self, secret: Secret) -> Self {
        self.opener.secrets.push(secret);
        self
    }

    /// Skips all packs, named ones too.
    pub fn no_packs(mut self) -> Self {
        self.no_packs = true;
        self
    }

    /// Switches off every layer but the packs, so that a file missing from a release fails on the
    /// developer's machine too. Having no pack is then an error.
    pub fn pack_only(mut self) -> Self {
        self.pack_only = true;
        self
    }

    /// Reads pack files with positioned reads in place of a map. If one is then overwritten or cut
    /// short while the game runs, reads fail as corrupt; a map could end the process.
    pub fn unmapped(mut self) -> Self {
        self.opener.unmapped = true;
        self
    }

    /// Adds each asset path that is asked for to this file, unless it is there already, for
    /// `rpak build --prune` and `rpak check`. The default is the file that `RPAK_RECORD` names, if any.
    pub fn record(mut self, file: impl Into<PathBuf>) -> Self {
        self.record = Some(file.into());
        self
    }

    /// Ignores `RPAK_RECORD`, for a VFS that does not serve the project's assets.
    pub fn ignore_env(mut self) -> Self {
        self.ignores_env = true;
        self
    }

    /// Takes `--rpak PATH`, `--rpak=PATH` and `--no-rpak` from this process's arguments.
    pub fn process_args(self) -> Self {
        self.args(env::args_os().skip(1))
    }

    /// Takes `--rpak PATH`, `--rpak=PATH` and `--no-rpak` from `args`, up to a `--`.
    /// All others are the game's own, and are ignored.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let args = args.into_iter().map(Into::into);
        let mut args = args.take_while(|arg| arg != "--").peekable();
        while let Some(arg) = args.next() {
            if arg == "--no-rpak" {
                self.no_packs = true;
            } else if arg == "--rpak" {
                // A missing value is kept as the empty path, for `build` to report.
                let value = args.next_if(|next| !next.as_encoded_bytes().starts_with(b"--"));
                self.packs.push(value.unwrap_or_default().into());
            } else if let Some(value) = arg.to_string_lossy().strip_prefix("--rpak=") {
                self.packs.push(value.into());
            }
        }
        self
    }

    /// Opens the project and the packs. A pack that is named or present but unreadable is an error.
    pub fn build(self) -> Result<Vfs, Error> {
        if self.packs.iter().any(|pack| pack.as_os_str().is_empty()) {
            return Err(Error::MissingPackPath);
        }
        // Paths are made absolute now, since a game may change its working directory later.
        let cwd = match (env::current_dir().ok(), self.cwd) {
            (Some(current), Some(given)) => Some(current.join(given)),
            (current, given) => given.or(current),
        };
        let anchor = |path: &Path| anchored(cwd.as_deref().unwrap_or(Path::new("")), path);
        let exe = self.exe.as_deref().map(anchor).or_else(current_exe);

        let pack_only = self.pack_only || !self.opener.trusted.is_empty() && !self.allow_loose;
        let mut search = Search {
            opener: self.opener,
            downloads: self.downloads,
            required: pack_only,
            ..Search::default()
        };
        if !self.no_packs {
            search.named = self.packs.iter().map(|file| anchor(file)).collect();
            search.exe = exe.clone();
            let beside = exe.as_ref().filter(|_| search.named.is_empty());
            let named = self.mods.as_deref().map(anchor);
            let mods = named.or(beside.map(|it| it.with_file_name("mods")));
            search.mods = mods.filter(|_| !self.no_mods);
            search.bundle = self.bundle.or_else(Bundle::of_page);
        }
        let packs = Packs::open(search)?;

        let (mut project, mut bases) = (None, Vec::new());
        if !pack_only {
            project = (self.project.map(|dir| Project::open(anchor(&dir)))).transpose()?;
            let exe_dir = exe.as_deref().and_then(Path::parent);
            bases.extend(exe_dir.map(|dir| (Layer::Exe, dir.to_owned())));
            bases.extend(cwd.clone().map(|dir| (Layer::Cwd, dir)));
        }
        let mut loose = Vec::from_iter(project.iter().flat_map(loose::of_project));
        loose.extend(loose::beside(&bases, "assets".as_ref()));
        let named = env::var_os("RPAK_RECORD").filter(|it| !it.is_empty() && !self.ignores_env);
        let record = self.record.or(named.map(Into::into));
        let recorder = record
            .map(|file| Recorder::open(anchor(&file)))
            .transpose()?
            .or_else(|| Recorder::of_page().filter(|_| !self.ignores_env));
        Ok(Vfs(Arc::new(Layers {
            recorder: recorder.map(Arc::new),
            packs: packs.into(),
            loose: loose.into(),
            bases,
            listeners: Default::default(),
            project,
            pack_only,
            anchor: cwd.unwrap_or_default(),
        })))
    }
}

#[cfg(target_os = "android")]
fn current_exe() -> Option<PathBuf> {
    crate::android::own_code()
}

/// Some systems report the link that a game was started through, and its pack is not beside that.
#[cfg(not(target_os = "android"))]
fn current_exe() -> Option<PathBuf> {
    let exe = env::current_exe().ok()?;
    if exe.is_symlink() {
        return exe.canonicalize().ok();
    }
    Some(exe)
}
