//! Leaves out what nothing refers to.

use rpak_archive::AssetPath;

use crate::diagnostic::Findings;
use crate::links::Links;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

/// Takes out of `files` what no root reaches, and gives its paths.
pub(crate) fn unreached(
    setup: &Setup,
    links: &Links,
    files: &mut Vec<Shipped>,
    findings: &mut Findings,
) -> Vec<AssetPath> {
    let main_scene = setup.project.main_scene();
    if setup.config.keep.is_empty() && !files.iter().any(|file| file.path == *main_scene) {
        let text = "there is no such main scene, so --prune would leave nothing; set `main_scene` or `keep` in project.toml";
        findings.error(code::NO_ROOTS, main_scene, text);
    }
    let reached = links.reach();
    for (_, problem) in links
        .problems
        .iter()
        .filter(|(at, _)| reached[*at].is_some())
    {
        if problem.code == code::UNREADABLE {
            // All that it names would be left out.
            findings.add(problem);
        } else if problem.is_error {
            findings.add(Diagnostic::from(problem).into_warning());
        }
    }
    let mut reached = reached.iter();
    let pruned = files.extract_if(.., |_| reached.next().is_some_and(Option::is_none));
    pruned.map(|file| file.path).collect()
}
