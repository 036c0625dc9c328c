//! The chain of references that ships a file, and what is done to an image.

use std::path::Path;

use rpak_archive::{AssetPath, Message};

use crate::cache::Caches;
use crate::links::{Links, Reason};
use crate::setup::Setup;
use crate::shipped::{Shipped, position};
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

/// What [`explain`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The shortest chain that leads to the file. `None` if pruning leaves it out.
    pub chain: Option<Chain>,
    /// For an image, what a built-in profile takes it for, and why. The first is `exact`, the `usage`
    /// of a texture, or `rule` if a rule compresses it. Under any other profile, the answer is that of `web`.
    pub image: Option<(String, String)>,
}

/// Why the project in `folder` ships `path`, a shipped file or its source, and what is decided about an image.
pub fn explain(
    folder: &Path,
    path: &AssetPath,
    options: &BuildOptions,
) -> Result<Explanation, Error> {
    let setup = &Setup::of_build(folder, options)?;
    let caches = &Caches::of_build(setup, options)?;
    let mut findings = setup.findings();
    let (sources, left_out) = scan::sources(setup, &mut findings);
    let imports = import::models(setup, caches, options, &sources, &left_out, &mut findings);
    let files = contents::shipped(setup, caches, options, &sources, imports, &mut findings)?;
    let made_from_it = || files.iter().position(|file| file.names().contains(&path));
    let Some(at) = position(&files, path.as_str()).or_else(made_from_it) else {
        Error::if_any(setup.conclude(findings, None))?;
        let cause = if setup.is_on_disk(path) {
            "the build leaves it out, with or without --prune".into()
        } else {
            let fix = "give its path from the asset root";
            Message::new("the project has no such file", fix)
        };
        return Err(Diagnostic::at(code::ARGUMENT, path, cause).into());
    };
    let links = Links::of(setup, options, &sources, &files, true)?;
    Ok(Explanation {
        chain: chain(&links, &files, at),
        #[cfg(feature = "textures")]
        image: decision(setup, &sources, &files, &files[at]),
        #[cfg(not(feature = "textures"))]
        image: None,
    })
}

#[cfg(feature = "textures")]
fn decision(
    setup: &Setup,
    sources: &rpak_registry::Index,
    files: &[Shipped],
    file: &Shipped,
) -> Option<(String, String)> {
    use rpak_cook::{Request, is_image, treatment};

    if !is_image(&file.path) {
        return None;
    }
    let purposes = crate::purposes::Purposes::of(setup, sources, files);
    let (purpose, evidence) = purposes.get(&file.path)?.clone();
    let rules = setup.cooking(file);
    if let Some(blocks) = rules.get("compress").filter(|it| *it != "none") {
        return Some(("rule".into(), format!("a rule says compress = {blocks}")));
    }
    let locate = |path: &str| position(files, path).map(|at| files[at].place.clone());
    let mut request = Request::new(&file.path, &rules, &setup.profile.components);
    (request.platform, request.purpose) = (setup.profile.cooks_for(), purpose);
    request.locate = &locate;
    let (usage, cause) = match treatment(&request, &file.place) {
        Ok(treatment) => (treatment.usage, treatment.cause),
        // A build ships such a file as it is, with a warning.
        Err(error) => (None, Some(error.to_string())),
    };
    let usage = usage.map_or("exact".into(), |it| format!("{it:?}").to_lowercase());
    Some((usage, cause.unwrap_or(evidence)))
}

fn chain(links: &Links, files: &[Shipped], mut at: usize) -> Option<Chain> {
    let reached = links.reach(files);
    let mut chain = vec![(files[at].path.clone(), None)];
    loop {
        match reached[at] {
            None => return None,
            Some(Reason::Root(root)) => return Some(Chain { root, files: chain }),
            Some(Reason::Outside(number, line)) => {
                let (path, root) = links.outside[number].clone();
                chain.insert(0, (path, Some(line)));
                return Some(Chain { root, files: chain });
            }
            Some(Reason::From(from, line)) => {
                at = from;
                chain.insert(0, (files[at].path.clone(), line));
            }
        }
    }
}
