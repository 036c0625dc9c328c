//! Which glibc a Linux release needs.

use std::fs;
use std::path::Path;

use goblin::elf::Elf;
use goblin::elf::symver::VER_FLG_WEAK;
use rpak_archive::Executable;

use crate::paths::files_below;

/// The oldest that can load every program and library in `folder`, as in `[2, 28]`. None may need it at all.
pub(crate) fn needed_by(folder: &Path) -> Option<Vec<u32>> {
    let files = files_below(folder).into_iter().map(|it| folder.join(it));
    let code = files.filter(|it| matches!(Executable::of(it), Ok(Some(Executable::Elf))));
    code.filter_map(|it| needed_by_file(&fs::read(it).ok()?))
        .max()
}

fn needed_by_file(bytes: &[u8]) -> Option<Vec<u32>> {
    let elf = Elf::parse(bytes).ok()?;
    let mut versions = Vec::new();
    for library in elf.verneed.as_ref()? {
        // The loader goes on without a weak one.
        let required = library.iter().filter(|it| it.vna_flags & VER_FLG_WEAK == 0);
        versions.extend(required.filter_map(|it| version(elf.dynstrtab.get_at(it.vna_name)?)));
    }
    versions.into_iter().max()
}

fn version(name: &str) -> Option<Vec<u32>> {
    match name.strip_prefix("GLIBC_")? {
        "ABI_DT_RELR" => Some(vec![2, 36]),
        numbers => numbers.split('.').map(|it| it.parse().ok()).collect(),
    }
}
