//! `rpak-cli` as it was released.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rpak_archive::{AssetPath, ContentHash, KeyError, Pack, Part, Secret, Written};
use rpak_cli::{
    BuildOptions, Built, Chain, Change, Checked, Difference, Error, Event, ExportOptions, Exported,
    Format, ImportOptions, ImportedModels, PackOptions, PartRule, Problem, Progress, Shard, Stage,
    Target, Watch, WatchOptions,
};
use rpak_importer::{CacheSize, Importer, Settings};
use rpak_registry::Index;

implements!(BuildOptions: Debug + Default + Send + Sync);
fields! { BuildOptions {
    output: Option<PathBuf>, pack: PackOptions, profile: Option<String>, prune: bool,
    no_cache: bool, cache: Option<String>, cache_read_only: bool, shard: Option<Shard>,
    deny_warnings: bool, importer: Importer,
} }

implements!(Built: Debug + Send + Sync);
fields! { Built {
    output: PathBuf, files: u64, bytes: u64, converted: u64, cached: u64, pruned: Vec<AssetPath>,
    warnings: Vec<String>,
} }

implements!(Shard: Copy + Debug + Eq + FromStr<Err = Error> + Send + Sync);

implements!(Checked: Debug + Send + Sync);
fields! { Checked {
    files: u64, problems: Vec<Problem>, faults: Vec<String>, warnings: Vec<String>,
} }
functions! { Checked {
    fn holds(this: &Checked) -> bool;
} }

implements!(Change: Copy + Debug + Eq + Send + Sync);
variants! { Change { Added, Removed, Changed } }

implements!(Difference: Clone + Debug + Eq + Send + Sync);
fields! { Difference {
    path: AssetPath, change: Change, old_size: Option<u64>, new_size: Option<u64>,
} }

implements!(Error: Default + Display + std::error::Error + From<rpak_archive::Error>);
implements!(Error: From<rpak_vfs::ProjectError> + Send + Sync);
fields! { Error { faults: Vec<String>, warnings: Vec<String> } }

implements!(Target: Copy + Debug + Eq + clap::ValueEnum + Send + Sync);
variants! { Target { Linux, Windows, Macos, Android, Ios, Web } }

implements!(ExportOptions: Debug + Default + Send + Sync);
fields! { ExportOptions {
    build: BuildOptions, pack: Option<PathBuf>, secrets: Vec<Secret>, embed: bool,
    keystore: Option<PathBuf>, key_alias: Option<String>,
} }

implements!(Exported: Debug + Send + Sync);
fields! { Exported { outputs: Vec<PathBuf>, pack_bytes: u64, warnings: Vec<String> } }

implements!(ImportOptions: Clone + Debug + Default + Send + Sync);
fields! { ImportOptions { settings: Settings, progress: Progress } }

implements!(ImportedModels: Debug + Send + Sync);
fields! { ImportedModels { outputs: Vec<PathBuf>, warnings: Vec<String> } }

implements!(Problem: Clone + Debug + Eq + Display + Send + Sync);
fields! { Problem {
    file: AssetPath, line: Option<usize>, message: String, near: Option<AssetPath>,
    is_error: bool,
} }

implements!(PackOptions: Clone + Debug + Default + Send + Sync);
fields! { PackOptions {
    format: Format, level: u8, secret: Option<Secret>, delete: Vec<AssetPath>,
    parts: Vec<PartRule>, max_size: Option<u64>, progress: Progress,
} }

implements!(Stage: Copy + Debug + Eq + Send + Sync);
variants! { Stage { Import, Cook, Pack } }

implements!(Progress: Clone + Default + Debug + Send + Sync);
functions! { Progress {
    fn new(listener: impl Fn(Stage, u64, u64) + Send + Sync + 'static) -> Progress;
} }

implements!(PartRule: Clone + Debug + FromStr<Err = Error> + Send + Sync);
fields! { PartRule { part: Part } }

implements!(WatchOptions: Debug + Default + Send + Sync);
fields! { WatchOptions { importer: Importer, progress: Progress } }

implements!(Event: Clone + Debug + Eq + Send + Sync);
variants! { Event {
    Ready, Converted(AssetPath), Removed(AssetPath),
    Failed { path: AssetPath, cause: String, .. }, Warning(String),
} }

implements!(Watch: Iterator<Item = Event> + Debug + Send);
functions! { Watch {
    fn start(folder: &Path, options: WatchOptions) -> Result<Watch, Error>;
} }

implements!(Chain: Clone + Debug + Eq + Send + Sync);
fields! { Chain { root: &'static str, files: Vec<(AssetPath, Option<usize>)> } }

functions! { rpak_cli {
    fn build(folder: &Path, options: &BuildOptions) -> Result<Built, Error>;
    fn cache(folder: &Path, trim_to: Option<u64>) -> Result<CacheSize, Error>;
    fn check(folder: &Path, options: &BuildOptions) -> Result<Checked, Error>;
    fn check_reproducible(folder: &Path, options: &BuildOptions) -> Result<ContentHash, Error>;
    fn diff(old: &Pack, new: &Pack) -> Result<Vec<Difference>, Error>;
    fn export(
        target: Target,
        folder: &Path,
        runtime: &Path,
        output: &Path,
        options: &ExportOptions,
    ) -> Result<Exported, Error>;
    fn import(
        source: &Path,
        output: &Path,
        options: &ImportOptions,
    ) -> Result<ImportedModels, Error>;
    fn new_signing_key(file: &Path) -> Result<PathBuf, Error>;
    fn new_secret(file: &Path) -> Result<(), Error>;
    fn pack(folder: &Path, output: &Path, options: &PackOptions) -> Result<Written, Error>;
    fn report(pack: &Pack, older: Option<&Pack>, output: &Path) -> Result<(), Error>;
    fn scan(folder: &Path) -> Result<Index, Error>;
    fn new_project(folder: &Path) -> Result<Vec<PathBuf>, Error>;
    fn why(folder: &Path, path: &AssetPath, options: &BuildOptions) -> Result<Option<Chain>, Error>;
} }

const _: fn(Format) -> rpak_archive::Format = |same| same;
fn read_key<K: FromStr<Err = KeyError>>(file: &Path) -> Result<K, Error> {
    rpak_cli::read_key::<K>(file)
}
