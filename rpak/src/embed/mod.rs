//! Puts a pack inside an executable, where the tools that come after leave it alone.

mod ad_hoc;
mod elf;
mod macho;
mod pe;
mod plan;
mod seal;

use std::path::Path;

use crate::error::Fault;
use crate::locate::{self, MAGIC, ZIP_MAGIC, before_footer};
use crate::output::StagedPack;
use crate::regular_file::open_file;
use crate::{Error, Guard, Message, Pack, Source};
use plan::Plan;
pub use seal::seal;

/// The file format of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Executable {
    /// Linux.
    Elf,
    /// Windows.
    Pe,
    /// macOS and iOS, with one architecture or several.
    MachO,
}

impl Executable {
    /// The format of the program at `path`, or `None` for any other file. One that is cut short is an error.
    pub fn of(path: &Path) -> Result<Option<Self>, Error> {
        let host = open_file(path).and_then(Source::positioned);
        Self::read(&host.map_err(Error::io(path))?).map_err(|fault| in_executable(fault, path))
    }

    fn read(host: &Source) -> Result<Option<Self>, Fault> {
        Ok(if let Some(file) = locate::elf::Elf::read(host)? {
            elf::is_program(&file).then_some(Self::Elf)
        } else if let Some(file) = locate::pe::Pe::read(host)? {
            pe::sections_end(&file, host)?;
            pe::is_program(&file).then_some(Self::Pe)
        } else {
            macho::is_program(host)?.then_some(Self::MachO)
        })
    }
}

/// Writes `executable` with `pack` inside it to `output`, and returns the size of that. A pack that
/// the executable already holds is replaced, and its permissions carry over. To a file that is not
/// ELF, PE or Mach-O, the pack is appended. The parts of a split pack go beside it.
///
/// The pack is verified first, so that damage stops here rather than on a player's machine.
pub fn embed(executable: &Path, pack: &Pack, output: &Path) -> Result<u64, Error> {
    let file = open_file(executable).map_err(Error::io(executable))?;
    let found = file.metadata().map_err(Error::io(executable))?;
    let host = Source::custom(file, found.len());
    let plan = plan(&host, pack).map_err(|fault| in_executable(fault, executable))?;
    pack.require_whole()?;
    pack.require_sound()?;

    let out = StagedPack::create(output, pack.cipher())?;
    let len = plan.write(&executable.display().to_string(), out.file(), output)?;
    (out.file().set_permissions(found.permissions())).map_err(Error::io(output))?;
    // It may take the place of the only copy, and some file systems replace no file that is open.
    if Guard::default().protect(executable).is_input(output) {
        out.file().sync_all().map_err(Error::io(output))?;
    }
    drop(host);
    out.commit_copy_of(pack).map(|()| len)
}

fn plan<'a>(file: &Source, pack: &'a Pack) -> Result<Plan<'a>, Fault> {
    let magic = file.get(0, file.len().min(4))?;
    if magic.is_empty() || *magic == *MAGIC {
        let cause = Message::new(
            "this is a pack or an empty file",
            "give the executable first, then the pack",
        );
        return Err(Fault::Refused(cause));
    }
    if *magic == *ZIP_MAGIC {
        let cause = Message::new("this is a zip", "for an APK or an IPA, use `rpak export`");
        return Err(Fault::Refused(cause));
    }
    let appended = before_footer(file, 0..file.len())?;
    // What is left when a pack that no header knows of is taken off the end.
    let bare = appended.and_then(|old| file.range(0, old.start));
    let bare = bare.as_ref().unwrap_or(file);

    if let Some(found) = locate::elf::Elf::read(file)?.filter(|it| !it.sections.is_empty()) {
        let host = found.ours().map_or(bare, |_| file);
        return elf::plan(found, Plan::new(host, pack));
    }
    if let Some(found) = locate::pe::Pe::read(file)? {
        let host = found.ours().map_or(bare, |_| file);
        return pe::plan(found, Plan::new(host, pack));
    }
    let images = locate::macho::images(file)?;
    if let Some(last) = images.into_iter().max_by_key(|image| image.header.at) {
        return macho::plan(&last, Plan::new(file, pack));
    }
    let mut plan = Plan::new(bare, pack);
    plan.copy(0..bare.len())?;
    plan.add_pack(1);
    Ok(plan)
}

fn in_executable(fault: Fault, path: &Path) -> Error {
    match fault {
        Fault::Corrupt(cause) => Error::refused(
            path.display(),
            Message::new(
                format!("the executable is damaged ({cause})"),
                "build or download it again",
            ),
        ),
        other => other.in_file(&path.display().to_string()),
    }
}

/// Offsets in PE, Mach-O and 32-bit ELF files have 32 bits.
fn require_32_bits(len: u64) -> Result<(), Fault> {
    if len <= u32::MAX.into() {
        return Ok(());
    }
    Err(Fault::Refused(Message::new(
        "with the pack inside it would pass 4 GiB, the most that this kind of executable can be",
        "ship the pack beside it",
    )))
}

fn signed() -> Fault {
    Fault::Refused(Message::new(
        "it is signed with an identity, and a pack would break that signature",
        "embed into the unsigned build, and sign the result",
    ))
}
