//! What cargo says of the game that a project's assets are for. Each question is asked once, and only if a stage needs it.

pub mod bevy_cli;
pub mod choose;
mod crates;
mod manifest;
mod plugin;
mod resolve;
mod sources;

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use cargo_metadata::{Metadata, MetadataCommand};
use rpak_archive::AssetPath;
use rpak_vfs::Project;

pub use crates::Crates;
pub(crate) use manifest::dependencies;
pub use manifest::{package_text, read_manifest, workspace_of};
pub(crate) use plugin::{NEWEST, OLDEST, minor_version};
pub use sources::{Role, RustFile};

/// The name of a package's manifest.
pub const CARGO: &str = "Cargo.toml";

/// The game's cargo project.
pub(crate) struct CargoProject {
    folder: PathBuf,
    metadata: OnceLock<Option<Metadata>>,
    rust_files: OnceLock<Vec<RustFile>>,
}

impl CargoProject {
    pub fn of(project: &Project) -> Option<Self> {
        Some(Self {
            folder: game_folder(project)?,
            metadata: OnceLock::new(),
            rust_files: OnceLock::new(),
        })
    }

    /// The files that the game's crates include, and those of the crates that it depends on by path.
    pub fn rust_files(&self) -> &[RustFile] {
        self.rust_files
            .get_or_init(|| sources::of(&self.folder, self.metadata()))
    }

    /// The version of `bevy` that the game asks for, as in `0.19`.
    pub fn bevy_requirement(&self) -> Option<String> {
        let mut all = self.all_dependencies();
        all.find_map(|it| it.version.filter(|_| it.name == "bevy"))
    }

    /// What the game's packages, and those that they name by path, depend on.
    fn all_dependencies(&self) -> impl Iterator<Item = manifest::Dependency> {
        let packages = sources::package_folders(&self.folder).into_iter();
        packages.flat_map(|it| dependencies(&it))
    }

    fn metadata(&self) -> Option<&Metadata> {
        self.metadata
            .get_or_init(|| metadata(&self.folder))
            .as_ref()
    }
}

/// The packages and targets of the workspace of `folder`. For these cargo needs no network and writes no Cargo.lock.
fn metadata(folder: &Path) -> Option<Metadata> {
    let mut read = MetadataCommand::new();
    read.cargo_path("cargo").current_dir(folder).no_deps();
    read.env("RUSTUP_AUTO_INSTALL", "0");
    read.other_options(["--offline".into()]).exec().ok()
}

/// The folder of the game's Cargo.toml. A project may also be given by its `assets/` folder.
pub fn game_folder(project: &Project) -> Option<PathBuf> {
    let dir = project.dir().canonicalize().ok()?;
    let parent = dir.parent().filter(|_| dir.ends_with("assets"));
    let mut folders = [&*dir].into_iter().chain(parent);
    folders.find(|it| it.join(CARGO).is_file()).map(Into::into)
}

/// `file` from `dir`, or if it lies outside, from the last folder that both are in.
pub(crate) fn name_in(dir: &Path, file: &Path) -> Option<AssetPath> {
    let pairs = dir.components().zip(file.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let rest = file.components().skip(shared);
    let rest = rest.filter(|it| matches!(it, Component::Normal(_)));
    AssetPath::new(rest.collect::<PathBuf>().to_str()?).ok()
}
