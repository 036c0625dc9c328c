//! The chain of references that ships a file.

use std::path::Path;

use rpak_archive::AssetPath;
use rpak_vfs::Project;

use crate::build::Session;
use crate::links::{Links, Reason};
use crate::{BuildOptions, Error};

/// Why a pruned pack holds a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// What ships the first file: `main_scene`, `keep`, or for project.toml `always`.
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
    let project = Project::open(folder)?;
    let mut session = Session::open(&project, options)?;
    let (sources, files) = session.gather(None)?;
    let Some(mut at) = files.iter().position(|file| file.names().contains(&path)) else {
        session.findings.finish()?;
        let cause = match project.asset_root().join(path.as_str()).is_file() {
            true => "the build leaves it out, with or without --prune",
            false => "the project has no such file; give its path from the asset root",
        };
        return Err(Error::new(format_args!("{path}: {cause}")));
    };
    let reached = Links::of(&session, &sources, &files).reach();
    let mut chain = vec![(files[at].path.clone(), None)];
    loop {
        match reached[at] {
            None => return Ok(None),
            Some(Reason::Root(root)) => return Ok(Some(Chain { root, files: chain })),
            Some(Reason::From(from, line)) => {
                at = from;
                chain.insert(0, (files[at].path.clone(), line));
            }
        }
    }
}
