//! What `ship` adds to a Linux game: its desktop entry, its icon and the way to its libraries.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use goblin::elf::Elf;
use goblin::elf::dynamic::{DT_RPATH, DT_RUNPATH};
use goblin::elf::header::ET_DYN;
use goblin::elf::program_header::PT_DYNAMIC;
use rpak_pipeline::Error;

use crate::listing::Listing;
use crate::paths::file_name;

/// Writes them beside the executable `exe`. Both go by its bare name, as packagers expect.
pub(crate) fn add_desktop_entry(listing: &Listing, exe: &Path) -> Result<(), Error> {
    let name = file_name(exe);
    let command = command(&name);
    let mut keys = vec![
        ("Type", "Application"),
        ("Name", &listing.name),
        ("Exec", &command),
    ];
    keys.extend(listing.description.as_deref().map(|it| ("Comment", it)));
    keys.extend([("Terminal", "false"), ("Categories", "Game;")]);
    if let Some(icon) = &listing.icon {
        keys.push(("Icon", &name));
        let png = icon.png(256).map_err(Error::internal)?;
        fs::write(exe.with_added_extension("png"), png).map_err(Error::io(exe))?;
    }
    let mut entry = "[Desktop Entry]\n".to_owned();
    for (key, value) in keys {
        let value = value.replace('\\', "\\\\").replace('\n', "\\n");
        entry += &format!("{key}={value}\n");
    }
    fs::write(exe.with_added_extension("desktop"), entry).map_err(Error::io(exe))
}

/// Whether the ELF `file` is a shared object with nowhere to start.
pub(crate) fn is_library(file: &Path) -> Result<bool, Error> {
    let mut start = Vec::new();
    let read = File::open(file).and_then(|it| it.take(64).read_to_end(&mut start));
    read.map_err(Error::io(file))?;
    Ok(Elf::parse_header(&start).is_ok_and(|it| it.e_type == ET_DYN && it.e_entry == 0))
}

/// Makes the search path of `exe` the older kind, which also serves the libraries that its libraries need.
/// Some linkers, such as Zig's, write only the newer kind.
pub(crate) fn share_search_path(exe: &Path) -> Result<(), Error> {
    let mut bytes = fs::read(exe).map_err(Error::io(exe))?;
    let Some(at) = place_of_run_path(&bytes) else {
        return Ok(());
    };
    bytes[at] = DT_RPATH as u8;
    fs::write(exe, bytes).map_err(Error::io(exe))
}

/// Where the lowest byte of its tag is, in the dynamic section.
fn place_of_run_path(exe: &[u8]) -> Option<usize> {
    let elf = Elf::parse(exe).ok().filter(|it| it.little_endian)?;
    let section = elf
        .program_headers
        .iter()
        .find(|it| it.p_type == PT_DYNAMIC)?;
    let entries = &elf.dynamic.as_ref()?.dyns;
    let index = entries.iter().position(|it| it.d_tag == DT_RUNPATH)?;
    Some(section.p_offset as usize + index * if elf.is_64 { 16 } else { 8 })
}

/// `name` as one word of `Exec`.
fn command(name: &str) -> String {
    if name
        .chars()
        .all(|it| it.is_alphanumeric() || "-_.".contains(it))
    {
        return name.into();
    }
    let mut word = name.replace('%', "%%");
    for reserved in ["\\", "\"", "`", "$"] {
        word = word.replace(reserved, &format!("\\{reserved}"));
    }
    format!("\"{word}\"")
}
