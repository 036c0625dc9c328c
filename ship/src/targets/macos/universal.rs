//! Joins Mach-O files for different CPUs into one, as `lipo` does.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use goblin::mach::fat::FAT_MAGIC;
use goblin::mach::load_command::{CommandVariant, PLATFORM_MACCATALYST, PLATFORM_MACOS};
use goblin::mach::{Mach, MachO};
use rpak_archive::Message;
use rpak_pipeline::{Error, code};

/// Each half starts at a multiple of 2 to this power, which is a page on Apple silicon.
const ALIGNMENT: u32 = 14;

/// The code for each CPU, by its type.
type Halves<'a> = BTreeMap<u32, Half<'a>>;

struct Half<'a> {
    subtype: u32,
    bytes: &'a [u8],
}

/// The types of the CPUs that `file` has code for.
pub(super) fn cpus(file: &Path) -> Result<Vec<u32>, Error> {
    let bytes = fs::read(file).map_err(Error::io(file))?;
    Ok(halves(&bytes).unwrap_or_default().into_keys().collect())
}

/// Whether any half of `file` was built for another of Apple's systems, such as iOS.
pub(super) fn is_for_other_system(file: &Path) -> Result<bool, Error> {
    let bytes = fs::read(file).map_err(Error::io(file))?;
    let halves = halves(&bytes).unwrap_or_default().into_values();
    let code = halves.filter_map(|it| MachO::parse(it.bytes, 0).ok());
    Ok(code
        .flat_map(|it| it.load_commands)
        .any(|it| match it.command {
            CommandVariant::BuildVersion(it) => {
                ![PLATFORM_MACOS, PLATFORM_MACCATALYST].contains(&it.platform)
            }
            CommandVariant::VersionMinIphoneos(_) => true,
            _ => false,
        }))
}

/// Adds to the file `to` the code that `from` has for other CPUs.
pub(super) fn add(from: &Path, to: &Path) -> Result<(), Error> {
    let new = fs::read(from).map_err(Error::io(from))?;
    let old = fs::read(to).map_err(Error::io(to))?;
    let refused = |cause, fix| Error::at(code::RUNTIME, from, Message::new(cause, fix));
    let (Some(mut all), Some(present)) = (halves(&new), halves(&old)) else {
        return Err(refused(
            "it or its other half is not a sound Mach-O file",
            "build both again",
        ));
    };
    let count = present.len();
    all.extend(present);
    if all.len() == count {
        return Ok(());
    }
    let joined = join(&all).ok_or_else(|| {
        refused(
            "a universal file must be under 4 GiB",
            "ship each half alone",
        )
    })?;
    // A copy may be read-only, as its source is.
    let written = fs::remove_file(to).and_then(|()| fs::write(to, joined));
    written.map_err(Error::io(to))
}

fn halves(file: &[u8]) -> Option<Halves<'_>> {
    match Mach::parse(file).ok()? {
        Mach::Binary(only) => {
            let half = Half {
                subtype: only.header.cpusubtype,
                bytes: file,
            };
            Some([(only.header.cputype, half)].into())
        }
        Mach::Fat(parts) => {
            let mut all = Halves::new();
            for part in parts.arches().ok()? {
                let half = Half {
                    subtype: part.cpusubtype,
                    bytes: file
                        .get(part.offset as usize..)?
                        .get(..part.size as usize)?,
                };
                all.insert(part.cputype, half);
            }
            Some(all)
        }
    }
}

fn join(halves: &Halves) -> Option<Vec<u8>> {
    let mut header = vec![FAT_MAGIC, halves.len() as u32];
    let mut file = vec![0; 1 << ALIGNMENT];
    for (cpu, half) in halves {
        file.resize(file.len().next_multiple_of(1 << ALIGNMENT), 0);
        let start = u32::try_from(file.len()).ok()?;
        file.extend(half.bytes);
        let end = u32::try_from(file.len()).ok()?;
        header.extend([*cpu, half.subtype, start, end - start, ALIGNMENT]);
    }
    let header = Vec::from_iter(header.into_iter().flat_map(u32::to_be_bytes));
    file.get_mut(..header.len())?.copy_from_slice(&header);
    Some(file)
}
