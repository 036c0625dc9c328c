//! The Rust files of a game: the roots that cargo names, and what they include.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cargo_metadata::{Metadata, Package};
use rpak_archive::AssetPath;
use rpak_references::{Location, Outline};
use rpak_vfs::Manifest;
use walkdir::WalkDir;

use super::manifest::dependencies;
use super::{CARGO, metadata, name_in, workspace_of};
use crate::files::read_text;

/// What a Rust file is to the game. One that is included in several ways has the first of its roles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is compiled into the game.
    Game,
    /// It loads these assets, but is not what ships.
    Example,
    /// A test, a build script, or a crate of another workspace or with assets of its own.
    Other,
}

pub struct RustFile {
    /// From the project folder, for messages.
    pub path: AssetPath,
    pub place: PathBuf,
    pub role: Role,
    /// Or why it cannot be read.
    pub text: Result<String, String>,
    /// Empty if the text is not Rust.
    pub outline: Arc<Outline>,
}

/// A file that is still to be read.
struct Due {
    place: PathBuf,
    /// The folder in which `mod name;` looks.
    modules: PathBuf,
    role: Role,
}

impl Due {
    /// A file whose modules lie beside it, as those of main.rs and mod.rs do.
    fn root(place: PathBuf, role: Role) -> Self {
        Self {
            modules: place.with_file_name(""),
            place,
            role,
        }
    }
}

/// Of the packages in and below the folder `game`, and of those that they depend on by path.
pub(super) fn of(game: &Path, workspace: Option<&Metadata>) -> Vec<RustFile> {
    let mut known = Vec::from_iter(workspace.into_iter().flat_map(|it| it.packages.clone()));
    let mut files = BTreeMap::new();
    for folder in package_folders(game) {
        let is_here = |package: &Package| {
            let own = package.manifest_path.parent();
            own.is_some_and(|it| it.canonicalize().is_ok_and(|it| it == folder))
        };
        if folder != game && !known.iter().any(is_here) {
            known.extend(metadata(&folder).into_iter().flat_map(|it| it.packages));
        }
        let mut roots = match known.iter().find(|it| is_here(it)) {
            // What the plugin does with images and paths says nothing about the game.
            Some(package) if folder != game && is_rpaks(package) => Vec::new(),
            Some(package) => targets(package, folder.starts_with(game)),
            // The root of a workspace need not be a package.
            None if folder == game && workspace.is_some() => Vec::new(),
            None => any_file(&folder, Role::Game),
        };
        if !shares_assets(game, &folder) {
            roots.iter_mut().for_each(|it| it.role = Role::Other);
        }
        add_included(&mut files, roots, game, &folder);
    }
    let mut files = Vec::from_iter(files.into_values());
    files.sort_by_key(|it| !it.place.starts_with(game));
    files
}

fn is_rpaks(package: &Package) -> bool {
    package.name.as_str() == "bevy_rpak" || package.name.starts_with("rpak-")
}

pub(super) fn package_folders(game: &Path) -> BTreeSet<PathBuf> {
    let manifests = files_below(game).filter(|it| it.ends_with(CARGO));
    let mut due = Vec::from_iter(manifests.filter_map(|it| it.parent()?.canonicalize().ok()));
    let mut folders = BTreeSet::new();
    while let Some(folder) = due.pop() {
        if folders.insert(folder.clone()) {
            due.extend(dependencies(&folder).into_iter().filter_map(|it| it.folder));
        }
    }
    folders
}

/// Of a package that is not the game's `own`, only the library counts.
fn targets(package: &Package, is_own: bool) -> Vec<Due> {
    let mut roots = Vec::new();
    for target in &package.targets {
        let role = if target.is_example() {
            Role::Example
        } else if target.is_test() || target.is_bench() || target.is_custom_build() {
            Role::Other
        } else {
            Role::Game
        };
        if is_own || role == Role::Game && !target.is_bin() {
            roots.push(Due::root(target.src_path.clone().into(), role));
        }
    }
    roots
}

/// Every Rust file of the package in `folder`, for when it is not known which of them are used.
/// Those under src/ have this `role`.
fn any_file(folder: &Path, role: Role) -> Vec<Due> {
    let is_own = |file: &PathBuf| {
        file.extension().is_some_and(|it| it == "rs")
            && file.ancestors().find(|it| it.join(CARGO).is_file()) == Some(folder)
    };
    let due = |file: PathBuf| {
        let is_source = file.starts_with(folder.join("src"));
        Due::root(file, if is_source { role } else { Role::Other })
    };
    files_below(folder).filter(is_own).map(due).collect()
}

fn add_included(
    files: &mut BTreeMap<PathBuf, RustFile>,
    mut due: Vec<Due>,
    game: &Path,
    package: &Path,
) {
    while let Some(next) = due.pop() {
        // The compiler reports a module that has no file, unless a `cfg` leaves it out.
        let Ok(place) = next.place.canonicalize() else {
            continue;
        };
        let is_known = files.get(&place).is_some_and(|it| it.role <= next.role);
        let Some(path) = name_in(game, &place).filter(|_| !is_known) else {
            continue;
        };
        let text = read_text(&place).map_err(|cause| cause.to_string());
        let outline = text.as_deref().ok().and_then(Outline::of);
        match &outline {
            Some(outline) => due.extend(included_by(&next, outline, package)),
            // No mistake in one file may hide what the others load.
            None => due.extend(any_file(package, next.role)),
        }
        let file = RustFile {
            path,
            place: place.clone(),
            role: next.role,
            text,
            outline: Arc::new(outline.unwrap_or_default()),
        };
        files.insert(place, file);
    }
}

fn included_by(file: &Due, outline: &Outline, package: &Path) -> Vec<Due> {
    let mut due = Vec::new();
    for included in &outline.included {
        let role = if included.is_test {
            Role::Other
        } else {
            file.role
        };
        match &included.location {
            Location::Module(name) => {
                let modules = file.modules.join(name);
                due.push(Due::root(modules.join("mod.rs"), role));
                due.push(Due {
                    place: modules.with_extension("rs"),
                    modules,
                    role,
                });
            }
            Location::AmongModules(path) => due.push(Due::root(file.modules.join(path), role)),
            Location::Beside(path) => {
                due.push(Due::root(file.place.with_file_name("").join(path), role));
            }
            Location::Unknown => due.extend(any_file(package, role)),
        }
    }
    due
}

/// Whether the package in `folder` loads the assets of the `game`.
fn shares_assets(game: &Path, folder: &Path) -> bool {
    let assets = folder.join("assets");
    let has_own =
        folder.join(Manifest::FILE_NAME).exists() || assets.is_dir() && !assets.is_symlink();
    let root = |it| workspace_of(it).map(|it| it.0);
    folder == game || !has_own && (folder.starts_with(game) || root(folder) == root(game))
}

fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let items = walk.filter_entry(|it| it.depth() == 0 || !is_skipped(it.path()));
    items
        .flatten()
        .filter(|it| it.file_type().is_file())
        .map(|it| it.into_path())
}

fn is_skipped(place: &Path) -> bool {
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    let is_in_package = || place.with_file_name(CARGO).exists();
    name.starts_with('.')
        || name == "node_modules"
        || ["target", "assets", "vendor"].contains(&&*name) && is_in_package()
        // Cargo marks its build folders so, whatever their names.
        || place.is_dir() && place.join("CACHEDIR.TAG").exists()
}
