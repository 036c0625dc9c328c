//! Lists the files of a project that a build looks at.

use std::path::Path;

use rpak_importer::Passes;
use rpak_registry::Index;

use crate::Error;
use crate::diagnostic::Findings;
use crate::setup::Setup;

/// The index of the sources that a build of the project in `folder` starts from.
pub fn scan(folder: &Path) -> Result<Index, Error> {
    let setup = Setup::read(folder, &Passes::default(), None, None)?;
    let mut findings = Findings::default();
    let index = sources(&setup, &mut findings);
    Error::if_any(findings.0).map(|_| index)
}

pub(crate) fn sources(setup: &Setup, findings: &mut Findings) -> Index {
    let index = Index::scan(setup.project.asset_root(), |path| setup.leaves_out(path));
    for fault in &index.faults {
        findings.add(fault);
    }
    index
}
