//! The workflow for GitHub Actions.

use std::path::{Path, PathBuf};

use rpak_archive::{ContentHash, Message};

use super::installed::Installed;
use crate::{Error, code};

/// The workflow's place, at the top of the repository, and its text. It installs rpak from `source`.
pub(super) fn of(folder: &Path, source: &Installed) -> Result<(PathBuf, String), Error> {
    let game = folder.canonicalize().map_err(Error::io(folder))?;
    let top = game.ancestors().find(|it| it.join(".git").exists());
    let top = top.unwrap_or(&game);
    let below = game.strip_prefix(top).unwrap_or(&game);
    let below = Vec::from_iter(below.iter().map(|it| it.to_string_lossy()));
    let path = if below.is_empty() {
        ".".into()
    } else {
        format!("./{}", below.join("/"))
    };
    let (source, commit) = match source {
        Installed::Git { url, commit } => (format!("--git={url}"), commit.as_str()),
        Installed::Checkout(top) => (format!("--path={}", top.join("cli").display()), ""),
        Installed::Registry => (concat!("--version=", env!("CARGO_PKG_VERSION")).into(), ""),
    };
    if let Some(name) = [&path, &source].into_iter().find(|it| it.contains("${{")) {
        let cause = Message::new(
            format!("GitHub would run a part of {name} as an expression"),
            "rename the folder",
        );
        return Err(Error::at(code::ARGUMENT, folder, cause));
    }
    // A JSON string is also a YAML string.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let key = ContentHash::of(source.as_bytes()).to_string();
    let install = include_str!("github-install.yml").replace("{key}", &key[..8]);
    let text = include_str!("github.yml")
        .replace("      # {install}\n", &install)
        .replace("\"{commit}\"", &quoted(commit))
        .replace("\"{source}\"", &quoted(&source))
        .replace("\"{project}\"", &quoted(&path));
    let top = if below.is_empty() { folder } else { top };
    Ok((top.join(".github/workflows/rpak.yml"), text))
}
