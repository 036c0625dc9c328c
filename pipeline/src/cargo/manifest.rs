//! Reads Cargo.toml as it is written, which also works where cargo does not.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::CARGO;
use crate::files::read_text;

/// A TOML file, unless it is absent or damaged.
pub fn read_manifest(file: &Path) -> Option<Table> {
    read_text(file).ok()?.parse().ok()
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

pub(crate) struct Dependency {
    pub name: String,
    pub version: Option<String>,
    /// Its folder, if it is named by path.
    pub folder: Option<PathBuf>,
}

/// The crates that the package in `folder` depends on, on any platform.
pub(crate) fn dependencies(folder: &Path) -> Vec<Dependency> {
    let top = read_manifest(&folder.join(CARGO)).unwrap_or_default();
    let workspace = workspace_of(folder);
    let targets = top.get("target").and_then(Value::as_table);
    let tables = (targets.into_iter().flat_map(Table::values))
        .filter_map(|it| it.get("dependencies"))
        .chain(top.get("dependencies"));
    let mut found = Vec::new();
    for (name, entry) in tables.filter_map(Value::as_table).flatten() {
        let inherited = workspace
            .as_ref()
            .filter(|_| entry.get("workspace").is_some())
            .and_then(|(root, table)| Some((*root, table.get("dependencies")?.get(name)?)));
        let (base, entry) = inherited.unwrap_or((folder, entry));
        let text = |key| entry.get(key).and_then(Value::as_str);
        found.push(Dependency {
            name: text("package").unwrap_or(name).into(),
            version: text("version").or(entry.as_str()).map(Into::into),
            folder: text("path").and_then(|path| base.join(path).canonicalize().ok()),
        });
    }
    found
}
