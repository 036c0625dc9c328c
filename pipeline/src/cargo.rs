//! Finds the Rust code of the game that a project's assets are for.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use rpak_archive::AssetPath;
use rpak_vfs::{Manifest, Project};
use toml::{Table, Value};
use walkdir::WalkDir;

/// The name of a package's manifest.
pub const CARGO: &str = "Cargo.toml";

/// What a Rust file is to the game.
#[derive(Clone, Copy, PartialEq)]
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
}

/// The folder of the game's Cargo.toml. A project may also be given by its `assets/` folder.
pub fn game_folder(project: &Project) -> Option<PathBuf> {
    let dir = project.dir().canonicalize().ok()?;
    let parent = dir.parent().filter(|_| dir.ends_with("assets"));
    let found = [Some(&*dir), parent]
        .into_iter()
        .flatten()
        .find(|it| it.join(CARGO).is_file());
    found.map(Into::into)
}

/// The files of the game's package or workspace, and of the crates that it depends on by path.
pub fn rust_files(project: &Project) -> Vec<RustFile> {
    let Some(game) = game_folder(project) else {
        return Vec::new();
    };
    let (mut due, mut seen) = (vec![game.clone()], BTreeSet::from([game.clone()]));
    let mut files = Vec::new();
    let mut places = BTreeSet::new();
    while let Some(folder) = due.pop() {
        // Of another's crate only the library counts, and it may hold this very game.
        let top = if folder == game {
            folder.clone()
        } else {
            folder.join("src")
        };
        let mut manifests = vec![folder.join(CARGO)];
        let walk = WalkDir::new(top)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        let items = walk
            .filter_entry(|it| it.depth() == 0 || !is_skipped(it.path()))
            .flatten();
        for place in items
            .filter(|it| it.file_type().is_file())
            .map(|it| it.into_path())
        {
            if place.ends_with(CARGO) {
                manifests.push(place);
            } else if place.extension().is_some_and(|it| it == "rs")
                && places.insert(place.clone())
                && let Some(path) = name_in(&game, &place)
            {
                files.push(RustFile {
                    role: role(&game, &place),
                    path,
                    place,
                });
            }
        }
        for other in manifests.iter().flat_map(|it| path_dependencies(it)) {
            if !other.starts_with(&game) && seen.insert(other.clone()) {
                due.push(other);
            }
        }
    }
    files
}

/// `file` from `dir`, or if it lies outside, from the last folder that both are in.
pub(crate) fn name_in(dir: &Path, file: &Path) -> Option<AssetPath> {
    let shared = dir
        .components()
        .zip(file.components())
        .take_while(|(a, b)| a == b)
        .count();
    let rest = file
        .components()
        .skip(shared)
        .filter(|it| matches!(it, Component::Normal(_)));
    AssetPath::new(rest.collect::<PathBuf>().to_str()?).ok()
}

fn is_skipped(place: &Path) -> bool {
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    let is_in_package = || place.with_file_name(CARGO).exists();
    name.starts_with('.')
        || name == "node_modules"
        || ["target", "assets"].contains(&&*name) && is_in_package()
        || name == "vendor" && is_in_package()
        // Cargo marks its build folders so, whatever their names.
        || place.is_dir() && place.join("CACHEDIR.TAG").exists()
}

fn role(game: &Path, file: &Path) -> Role {
    let Some(package) = file.ancestors().find(|it| it.join(CARGO).is_file()) else {
        return Role::Other;
    };
    let own = package.join("assets");
    let has_own_assets = package != game
        && (package.join(Manifest::FILE_NAME).exists() || own.is_dir() && !own.is_symlink());
    let below = file.strip_prefix(package).unwrap_or(file);
    let is_test =
        below.starts_with("benches") || below.iter().any(|it| it == "tests" || it == "tests.rs");
    let is_foreign = !package.starts_with(game)
        && workspace_of(package).map(|it| it.0) != workspace_of(game).map(|it| it.0);
    if has_own_assets || is_foreign || is_test || below == Path::new("build.rs") {
        Role::Other
    } else if below.starts_with("examples") {
        Role::Example
    } else {
        Role::Game
    }
}

/// A TOML file, unless it is absent or damaged.
pub fn read_manifest(file: &Path) -> Option<Table> {
    encoding_rs::UTF_8
        .decode(&fs::read(file).ok()?)
        .0
        .parse()
        .ok()
}

/// A text of `[package]` in the Cargo.toml of `folder`, which may come from its workspace.
pub fn package_text(folder: &Path, key: &str) -> Option<String> {
    let own = read_manifest(&folder.join(CARGO))?;
    let text = match own.get("package")?.get(key)? {
        Value::Table(_) => workspace_of(folder)?.1.get("package")?.get(key)?.clone(),
        text => text.clone(),
    };
    text.as_str().map(Into::into)
}

/// The folder and the `[workspace]` table of the workspace that the package in `folder` belongs to.
pub fn workspace_of(folder: &Path) -> Option<(&Path, Value)> {
    folder
        .ancestors()
        .find_map(|dir| Some((dir, read_manifest(&dir.join(CARGO))?.remove("workspace")?)))
}

/// The folders of the crates that `manifest` depends on by path.
pub(crate) fn path_dependencies(manifest: &Path) -> Vec<PathBuf> {
    let (Some(top), Some(folder)) = (read_manifest(manifest), manifest.parent()) else {
        return Vec::new();
    };
    let workspace = workspace_of(folder);
    let targets = top
        .get("target")
        .and_then(Value::as_table)
        .into_iter()
        .flat_map(Table::values);
    let tables = targets
        .filter_map(|it| it.get("dependencies"))
        .chain(top.get("dependencies"));
    let mut folders = Vec::new();
    for (name, entry) in tables.filter_map(Value::as_table).flatten() {
        let inherited = workspace
            .as_ref()
            .filter(|_| entry.get("workspace").is_some());
        let (base, entry) = match inherited {
            Some((dir, table)) => (*dir, table.get("dependencies").and_then(|it| it.get(name))),
            None => (folder, Some(entry)),
        };
        let path = entry.and_then(|it| it.get("path")?.as_str());
        folders.extend(path.and_then(|path| base.join(path).canonicalize().ok()));
    }
    folders
}
