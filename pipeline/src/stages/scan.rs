//! Lists the files of a project that a build looks at.

use std::path::Path;
use std::sync::mpsc;

use rpak_archive::AssetPath;
use rpak_importer::Passes;
use rpak_registry::Index;

use crate::Error;
use crate::diagnostic::Findings;
use crate::setup::Setup;

/// The index of the sources that a build of the project in `folder` starts from.
pub fn scan(folder: &Path) -> Result<Index, Error> {
    let setup = Setup::read(folder, &Passes::default(), None, None)?;
    let mut findings = Findings::default();
    let (index, _) = sources(&setup, &mut findings);
    Error::if_any(findings.0).map(|_| index)
}

/// Also gives the files and folders that were skipped.
pub(crate) fn sources(setup: &Setup, findings: &mut Findings) -> (Index, Vec<AssetPath>) {
    let (skipped, left_out) = mpsc::channel();
    let mut index = Index::scan(setup.project.asset_root(), |path| {
        let skips = setup.leaves_out(path);
        if skips {
            _ = skipped.send(path.clone());
        }
        skips
    });
    // The scan lets through what might have been a folder.
    let exclude = &setup.config.exclude;
    if exclude.may_spare_any() {
        index.files.retain(|file| !exclude.matches(&file.path));
    }
    for fault in &index.faults {
        findings.add(fault);
    }
    (index, left_out.try_iter().collect())
}
