//! The chain of references that ships a file.

use std::path::Path;

use rpak_archive::AssetPath;

use crate::cache::Caches;
use crate::links::{Links, Reason};
use crate::setup::Setup;
use crate::stages::{contents, import, scan};
use crate::{BuildOptions, Diagnostic, Error, code};

/// Why a pruned pack holds a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// What ships the first file: `main_scene`, `keep`, or for project.toml `always`. With `code` or
    /// `recorded`, the first file is a Rust file or a recorded play, by its path in the project.
    pub root: &'static str,
    /// Each file, with the line on which it names the next, if it does so in its text.
    pub files: Vec<(AssetPath, Option<usize>)>,
}

/// The shortest chain that leads to `path`, a shipped file or its source, in the project in `folder`.
/// `None` if pruning leaves it out.
pub fn why(
    folder: &Path,
    path: &AssetPath,
    options: &BuildOptions,
) -> Result<Option<Chain>, Error> {
    let setup = &Setup::of_build(folder, options)?;
    let caches = &Caches::of_build(setup, options)?;
    let mut findings = setup.findings();
    let sources = scan::sources(setup, &mut findings);
    let imports = import::models(setup, caches, options, &sources, &mut findings);
    let files = contents::shipped(setup, caches, &sources, imports, &mut findings)?;
    let Some(mut at) = files.iter().position(|file| file.names().contains(&path)) else {
        Error::if_any(setup.conclude(findings, None))?;
        let cause = if setup.project.asset_root().join(path.as_str()).is_file() {
            "the build leaves it out, with or without --prune"
        } else {
            "the project has no such file; give its path from the asset root"
        };
        return Err(Diagnostic::error(code::ARGUMENT, cause)
            .in_asset(path)
            .into());
    };
    let links = Links::of(setup, options, &sources, &files, true)?;
    let reached = links.reach(&files);
    let mut chain = vec![(files[at].path.clone(), None)];
    loop {
        match reached[at] {
            None => return Ok(None),
            Some(Reason::Root(root)) => return Ok(Some(Chain { root, files: chain })),
            Some(Reason::Outside(number, line)) => {
                let (path, root) = links.outside[number].clone();
                chain.insert(0, (path, Some(line)));
                return Ok(Some(Chain { root, files: chain }));
            }
            Some(Reason::From(from, line)) => {
                at = from;
                chain.insert(0, (files[at].path.clone(), line));
            }
        }
    }
}
