//! Leaves out what nothing refers to.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use rayon::prelude::*;
use rpak_archive::{AssetPath, Message};

use crate::diagnostic::Findings;
use crate::links::{Links, doubt};
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

/// What pruning left out of one folder, not counting the folders in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrunedFolder {
    /// The folder.
    pub path: AssetPath,
    /// How many of its files were left out.
    pub files: u64,
    /// Their size before cooking.
    pub bytes: u64,
}

/// Takes out of `files` what no root reaches, and gives it.
pub(crate) fn unreached(
    setup: &Setup,
    links: &Links,
    files: &mut Vec<Shipped>,
    findings: &mut Findings,
) -> Vec<Shipped> {
    let main_scene = setup.project.main_scene();
    let has_main_scene = files.iter().any(|file| file.path == *main_scene);
    let has_roots = has_main_scene || !setup.config.keep.is_empty() || links.has_outside_roots();
    if !has_roots {
        let text = Message::new(
            "there is no such main scene, and no Rust code here names an asset, so --prune would leave nothing",
            "set `main_scene` or `keep` in project.toml",
        );
        findings.error(code::NO_ROOTS, main_scene, text);
    }
    let reached = links.reach(files);
    for (at, problem) in &links.problems {
        if at.is_some_and(|at| reached[at].is_none()) {
            continue;
        }
        if problem.code == code::UNREADABLE {
            // All that it names would be left out.
            findings.add(problem.clone());
        } else if problem.is_error() || problem.code == code::DROPPED_DATA {
            findings.add(problem.clone().into_warning());
        }
    }
    let mut reached = reached.iter();
    let pruned =
        Vec::from_iter(files.extract_if(.., |_| reached.next().is_some_and(Option::is_none)));
    if has_roots && !pruned.is_empty() {
        let doubts = files.par_iter().filter_map(|file| doubt(setup, file));
        findings.0.extend(doubts.collect::<Vec<_>>());
        findings.0.extend(most_is_dropped(files, &pruned));
    }
    pruned
}

fn most_is_dropped(kept: &[Shipped], pruned: &[Shipped]) -> Option<Diagnostic> {
    // Less than this is plain to see from the list.
    const FEW_FILES: usize = 4;
    const FEW_BYTES: u64 = 1_000_000;
    let [kept_bytes, bytes] =
        [kept, pruned].map(|files| files.iter().map(|it| it.size).sum::<u64>());
    if pruned.len() <= kept.len().max(FEW_FILES) && bytes <= kept_bytes.max(FEW_BYTES) {
        return None;
    }
    let [part, whole] = [bytes, bytes + kept_bytes].map(|it| ByteSize(it).display().si());
    let text = Message::new(
        format!(
            "it leaves out most of the project, {} of {} files and {part} of {whole}",
            pruned.len(),
            pruned.len() + kept.len()
        ),
        "if the game uses them, name its first files in `keep`, or record a play",
    );
    Some(Diagnostic::warning(code::MOSTLY_PRUNED, text).about("--prune"))
}

/// The largest first.
pub(crate) fn by_folder(pruned: &[Shipped]) -> Vec<PrunedFolder> {
    let mut folders = BTreeMap::new();
    for file in pruned {
        let path = file.path.parent().unwrap_or_else(AssetPath::root);
        let (files, bytes) = folders.entry(path).or_insert((0, 0));
        *files += 1;
        *bytes += file.size;
    }
    let folder = |(path, (files, bytes))| PrunedFolder { path, files, bytes };
    let mut folders = Vec::from_iter(folders.into_iter().map(folder));
    folders.sort_by_key(|it| std::cmp::Reverse(it.bytes));
    folders
}

/// For a server's build that is not pruned: warns where what it keeps refers to data that it drops.
pub(crate) fn warn_of_dropped_data(links: &Links, findings: &mut Findings) {
    let problems = links.problems.iter().map(|(_, problem)| problem);
    for problem in problems.filter(|it| it.code == code::DROPPED_DATA) {
        findings.add(problem.clone());
    }
}
