//! `rpak-registry` as it was released.

use std::fmt::Debug;
use std::fs::Metadata;
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, PathError};
use rpak_registry::{Cause, Fault, File, Index, Kind, Stamp};

implements!(Fault: std::error::Error + Send + Sync);
fields! { Fault { path: PathBuf, cause: Cause } }

implements!(Cause: std::error::Error + Send + Sync);
variants! { Cause {
    Io(io::Error), BrokenLink(PathBuf), Loop(PathBuf), Special, NotUtf8, Backslash,
    Path(PathError), CaseClash(PathBuf), FormClash(PathBuf),
} }

implements!(Index: Debug + Default + Send + Sync);
fields! { Index {
    root: PathBuf, files: Vec<File>, empty_folders: Vec<AssetPath>, faults: Vec<Fault>,
} }
functions! { Index {
    fn scan(root: impl AsRef<Path>, skip: impl Fn(&AssetPath) -> bool + Sync) -> Index;
    fn get<'a>(this: &'a Index, path: &AssetPath) -> Option<&'a File>;
    fn location(this: &Index, file: &File) -> PathBuf;
} }

implements!(File: Clone + Debug + Send + Sync);
fields! { File { path: AssetPath, stamp: Stamp } }
functions! { File {
    fn kind(this: &File) -> Kind;
} }

implements!(Stamp: Copy + Debug + Eq + Hash + for<'a> From<&'a Metadata> + Send + Sync);
fields! { Stamp { size: u64, modified: i64, changed: i64, identity: u64 } }

implements!(Kind: Copy + Debug + Ord + Hash + Send + Sync);
variants! { Kind { Model, Texture, Material, Scene, Audio, Video, Script, Shader, Font, Other } }
functions! { Kind {
    fn of(path: &AssetPath) -> Kind;
    fn name(this: Kind) -> &'static str;
} }
