//! `rpak-vfs` as it was released.

use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::fs::File;
use std::hash::Hash;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rpak_archive::{Pack, PathError};
use rpak_vfs::{
    Asset, AssetFile, AssetPath, Attempt, Bytes, Change, ContentHash, DirEntry, Error,
    FolderChanges, FolderWatcher, Layer, Manifest, MediaBytes, MediaStream, Outcome, Project,
    ProjectError, PublicKey, Resolution, Secret, SourceText, Subscription, Vfs, VfsBuilder,
    VfsWatcher,
};

implements!(Asset: Clone + Debug + Send + Sync);
functions! { Asset {
    fn size(this: &Asset) -> u64;
    fn read(this: &Asset) -> Result<Bytes, Error>;
    fn open(this: &Asset) -> Result<AssetFile, Error>;
} }

implements!(AssetFile: Read + Seek + Debug + Send + Sync);

implements!(MediaBytes: Clone + Debug + Send + Sync);
fields! { MediaBytes { bytes: Bytes, extension: Option<String> } }

implements!(MediaStream: Debug + Read + Seek + Send + Sync);
functions! { MediaStream {
    fn size(this: &MediaStream) -> u64;
    fn extension(this: &MediaStream) -> Option<&str>;
} }

implements!(Vfs: Clone + Debug + Send + Sync);
functions! { Vfs {
    fn media(this: &Vfs, path: impl AsRef<str>) -> Result<MediaBytes, Error>;
    fn media_stream(this: &Vfs, path: impl AsRef<str>) -> Result<MediaStream, Error>;
    fn subscribe(this: &Vfs, on_change: impl FnMut(&[Change]) + Send + 'static) -> Subscription;
    fn remount(this: &Vfs) -> Result<Vec<Change>, Error>;
    fn mount(this: &Vfs, file: impl AsRef<Path>) -> Result<Vec<Change>, Error>;
    fn unmount(this: &Vfs, file: impl AsRef<Path>) -> Result<Vec<Change>, Error>;
    fn text(this: &Vfs, path: impl AsRef<str>) -> Result<SourceText, Error>;
    fn version(this: &Vfs, path: impl AsRef<str>) -> Result<ContentHash, Error>;
    fn builder() -> VfsBuilder;
    fn project(this: &Vfs) -> Option<&Project>;
    fn packs(this: &Vfs) -> Vec<Pack>;
    fn find(this: &Vfs, path: impl AsRef<str>) -> Result<Option<Asset>, Error>;
    fn get(this: &Vfs, path: impl AsRef<str>) -> Result<Asset, Error>;
    fn read(this: &Vfs, path: impl AsRef<str>) -> Result<Bytes, Error>;
    fn open(this: &Vfs, path: impl AsRef<str>) -> Result<AssetFile, Error>;
    fn resolve(this: &Vfs, path: impl AsRef<str>) -> Result<Resolution, Error>;
    fn is_dir(this: &Vfs, path: impl AsRef<str>) -> Result<bool, Error>;
    fn read_dir(this: &Vfs, path: impl AsRef<str>) -> Result<Vec<DirEntry>, Error>;
    fn watch(
        this: &Vfs,
        on_change: impl FnMut(&[Change]) + Send + 'static,
    ) -> Result<VfsWatcher, Error>;
} }

implements!(VfsBuilder: Clone + Debug + Default + Send + Sync);
functions! { VfsBuilder {
    fn project(this: VfsBuilder, dir: impl Into<PathBuf>) -> VfsBuilder;
    fn exe(this: VfsBuilder, file: impl Into<PathBuf>) -> VfsBuilder;
    fn cwd(this: VfsBuilder, dir: impl Into<PathBuf>) -> VfsBuilder;
    fn pack(this: VfsBuilder, file: impl Into<PathBuf>) -> VfsBuilder;
    fn descriptor(this: VfsBuilder, file: File, offset: u64, len: u64) -> VfsBuilder;
    fn bytes(this: VfsBuilder, pack: impl AsRef<[u8]> + Send + Sync + 'static) -> VfsBuilder;
    fn mods(this: VfsBuilder, dir: impl Into<PathBuf>) -> VfsBuilder;
    fn no_mods(this: VfsBuilder) -> VfsBuilder;
    fn trust(this: VfsBuilder, key: PublicKey) -> VfsBuilder;
    fn allow_loose(this: VfsBuilder) -> VfsBuilder;
    fn secret(this: VfsBuilder, secret: Secret) -> VfsBuilder;
    fn no_packs(this: VfsBuilder) -> VfsBuilder;
    fn pack_only(this: VfsBuilder) -> VfsBuilder;
    fn unmapped(this: VfsBuilder) -> VfsBuilder;
    fn process_args(this: VfsBuilder) -> VfsBuilder;
    fn args(this: VfsBuilder, args: impl IntoIterator<Item = impl Into<OsString>>) -> VfsBuilder;
    fn build(this: VfsBuilder) -> Result<Vfs, Error>;
} }

implements!(Change: Clone + Debug + Eq + Display + Send + Sync);
variants! { Change {
    Added(AssetPath), Modified(AssetPath), Removed(AssetPath),
    Hidden { path: AssetPath, pack: String, .. }, Failed(String),
} }

implements!(Subscription: Debug + Send + Sync);

implements!(Error: std::error::Error + From<PathError> + From<rpak_archive::Error>);
implements!(Error: From<ProjectError> + Send + Sync);
variants! { Error {
    NotFound(Box<Resolution>), Path(PathError), Pack(rpak_archive::Error), Project(ProjectError),
    Io { path: PathBuf, cause: io::Error, .. }, Link(PathBuf),
    NotText { path: String, line: usize, .. }, NotMounted(PathBuf), MissingPackPath,
    NoPack(String),
} }

implements!(Manifest: Clone + Debug + Send + Sync);
const _: &str = Manifest::FILE_NAME;
functions! { Manifest {
    fn path(this: &Manifest) -> &Path;
    fn text(this: &Manifest) -> &str;
    fn error(this: &Manifest, span: Range<usize>, cause: impl Into<String>) -> ProjectError;
} }

implements!(Project: Clone + Debug + Send + Sync);
functions! { Project {
    fn open(dir: impl AsRef<Path>) -> Result<Project, ProjectError>;
    fn dir(this: &Project) -> &Path;
    fn asset_root(this: &Project) -> &Path;
    fn name(this: &Project) -> &str;
    fn main_scene(this: &Project) -> &AssetPath;
    fn manifest(this: &Project) -> Option<&Manifest>;
    fn skips(this: &Project, path: &AssetPath) -> bool;
    fn state_dir(this: &Project) -> PathBuf;
    fn imported_dir(this: &Project) -> PathBuf;
    fn cache_dir(this: &Project) -> PathBuf;
} }

implements!(ProjectError: std::error::Error + Send + Sync);
variants! { ProjectError {
    NotAFolder(PathBuf), Io { path: PathBuf, cause: io::Error, .. },
    Manifest { path: PathBuf, line: usize, cause: String, .. },
} }

implements!(Layer: Copy + Debug + Eq + Hash + Display + Send + Sync);
variants! { Layer { Absolute, Rpak, Project, Exe, Cwd } }
functions! { Layer {
    fn as_str(this: Layer) -> &'static str;
} }

implements!(Outcome: Copy + Debug + Eq + Display + Send + Sync);
variants! { Outcome { Found, Absent, NoPack, Skipped, SwitchedOff, Deleted, Shadowed } }

implements!(Attempt: Clone + Debug + Eq + Display + Send + Sync);
fields! { Attempt { layer: Layer, place: String, outcome: Outcome } }

implements!(Resolution: Clone + Debug + Eq + Display + Send + Sync);
fields! { Resolution {
    path: String, layer: Option<Layer>, tried: Vec<Attempt>, shadowed: Vec<Attempt>,
    near: Option<AssetPath>,
} }

implements!(SourceText: Clone + Debug + Eq + Send + Sync);
fields! { SourceText { text: String, version: ContentHash } }

implements!(DirEntry: Clone + Debug + Eq + Send + Sync);
fields! { DirEntry { path: AssetPath, is_dir: bool } }

implements!(FolderChanges: Clone + Debug + Default + Send + Sync);
fields! { FolderChanges { paths: Vec<PathBuf>, lost_events: bool } }

implements!(FolderWatcher: Debug + Send + Sync);
functions! { FolderWatcher {
    fn start(
        roots: &[PathBuf],
        skip: impl Fn(&Path) -> bool + Send + 'static,
        on_change: impl FnMut(FolderChanges) + Send + 'static,
    ) -> Result<FolderWatcher, Error>;
} }

implements!(VfsWatcher: Debug + Send + Sync);

const _: fn(Secret) -> rpak_archive::Secret = |same| same;
const _: fn(PublicKey) -> rpak_archive::PublicKey = |same| same;
const _: fn(ContentHash) -> rpak_archive::ContentHash = |same| same;
const _: fn(Bytes) -> rpak_archive::Bytes = |same| same;
const _: fn(AssetPath) -> rpak_archive::AssetPath = |same| same;
implements!(io::Error: From<Error>);
