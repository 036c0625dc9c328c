//! Finds the libraries of an APK that were not linked for 16 KiB pages.

use std::io::{self, Read};

use goblin::container::Ctx;
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::{Elf, ProgramHeader};

use rpak_archive::Message;

use crate::output::zipped::PAGE;
use crate::targets::template::Template;

const HEADER_LEN: usize = 64;
const SEGMENT_LEN: usize = 56;

pub(super) fn warnings(template: &mut Template) -> Vec<Message> {
    let is_library = |name: &&str| name.starts_with("lib/") && name.ends_with(".so");
    let libraries = Vec::from_iter(template.names().filter(is_library).map(str::to_owned));
    let mut warnings = Vec::new();
    for name in libraries {
        let alignment = template.entry(&name).and_then(least_alignment);
        if alignment.is_some_and(|alignment| alignment < PAGE.into()) {
            warnings.push(Message::new(format!("{name} is not linked for 16 KiB pages, which Google Play and some devices require"), "link it with -Wl,-z,max-page-size=16384, or with NDK r28 or later"));
        }
    }
    warnings
}

/// The least alignment of a loaded segment. `None` for all but a 64-bit ELF file, since only 64-bit
/// devices have larger pages.
fn least_alignment(mut library: impl Read) -> Option<u64> {
    let mut start = [0; HEADER_LEN];
    library.read_exact(&mut start).ok()?;
    let header = Elf::parse_header(&start).ok()?;
    let layout = Ctx::new(header.container().ok()?, header.endianness().ok()?);
    if !layout.is_big() {
        return None;
    }
    let gap = header.e_phoff.checked_sub(HEADER_LEN as u64)?;
    io::copy(&mut library.by_ref().take(gap), &mut io::sink()).ok()?;
    let mut table = vec![0; usize::from(header.e_phnum) * SEGMENT_LEN];
    library.read_exact(&mut table).ok()?;
    let segments = ProgramHeader::parse(&table, 0, header.e_phnum.into(), layout).ok()?;
    let loaded = segments.iter().filter(|segment| segment.p_type == PT_LOAD);
    loaded.map(|segment| segment.p_align).min()
}
