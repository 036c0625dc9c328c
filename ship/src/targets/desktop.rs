//! Linux and Windows: a folder with the executable, its assets and its plugins.

use std::path::{Path, PathBuf};

use rpak_archive::{Executable, Message, Pack};
use rpak_pipeline::internal::Blocks;
use rpak_pipeline::{Error, code};

use crate::checks::glibc;
use crate::contents::{libraries, notices, opened, plugins, unpacked};
use crate::job::{Job, Platform};
use crate::listing::dotted;
use crate::output::copy::copy_file;
use crate::targets::{linux, windows};

pub(crate) struct System {
    pub format: Executable,
    pub name: &'static str,
    /// The extension of its libraries.
    pub library: &'static str,
}

pub(crate) const LINUX: System = System {
    format: Executable::Elf,
    name: "Linux (ELF)",
    library: "so",
};
pub(crate) const WINDOWS: System = System {
    format: Executable::Pe,
    name: "Windows (PE)",
    library: "dll",
};
pub(crate) const MACOS: System = System {
    format: Executable::MachO,
    name: "macOS (Mach-O)",
    library: "dylib",
};

pub(crate) const LINUX_PLATFORM: Platform = Platform {
    flags: &["--embed"],
    takes_split_pack: true,
    reads: Some(Blocks::Bc),
    export: |job| export(job, &LINUX),
};

pub(crate) const WINDOWS_PLATFORM: Platform = Platform {
    export: |job| export(job, &WINDOWS),
    ..LINUX_PLATFORM
};

fn export(job: &mut Job, system: &System) -> Result<Vec<PathBuf>, Error> {
    check_runtime(job, job.runtime, system)?;
    let mut plugins = plugins::choose(job, job.runtime, system.library)?;
    let libraries = libraries::choose(job, job.runtime, &job.games[0].library_folders)?;
    let (pack, out) = (job.pack()?, job.stage(job.output)?);
    job.leave_out_packed(&pack, &mut plugins, |_| false);
    let name = Path::new(job.runtime.file_name().unwrap_or_default());
    let beside = name.with_extension("rpak");
    let written = |name: &Path| out.path().join(name);
    let (mut runtime, exe) = (job.runtime, written(name));
    match job.listing {
        Some(listing) if system.format == Executable::Pe => {
            windows::add_resources(job, listing, &exe)?;
            runtime = &exe;
        }
        Some(listing) => linux::add_desktop_entry(listing, &exe)?,
        None => {}
    }
    write_game(job, runtime, &pack, &exe, &written(&beside))?;
    if job.listing.is_some() && system.format == Executable::Elf && !libraries.is_empty() {
        linux::share_search_path(&exe)?;
    }
    plugins::copy(&plugins, out.path())?;
    libraries::copy(&libraries, out.path())?;
    job.done.glibc = glibc::needed_by(out.path()).map(|it| dotted(&it));
    let loose = job.loose_folder.clone();
    if let Some(folder) = &loose {
        unpacked::write(job, &pack, out.path(), &out.path().join(folder))?;
    }
    opened::add(job, out.path(), out.path())?;
    notices::add(job, out.path())?;

    // A game takes these up whoever put them there.
    let is_loaded = |path: &Path| {
        let is_pack = path.extension().is_some_and(|end| end == "rpak")
            && path.parent() == beside.parent()
            && path.file_prefix() == beside.file_prefix();
        let is_asset = loose.as_ref().is_some_and(|it| path.starts_with(it));
        is_pack
            || is_asset
            || path.starts_with("plugins")
            || plugins::is_editor(&path.to_string_lossy())
    };
    job.commit(out, job.output, Some(&is_loaded))?;
    Ok(vec![job.output.to_owned()])
}

pub(crate) fn check_runtime(job: &Job, exe: &Path, system: &System) -> Result<(), Error> {
    let format = if exe.is_dir() {
        None
    } else {
        Executable::of(exe)?
    };
    if format != Some(system.format) {
        let other = [LINUX, WINDOWS, MACOS]
            .into_iter()
            .find(|it| Some(it.format) == format);
        let is = other.map_or(String::new(), |it| format!(", but one for {}", it.name));
        let (name, fix) = (system.name, "give the game as built for that system");
        let cause = Message::new(format!("this is not an executable for {name}{is}"), fix);
        return Err(Error::at(code::RUNTIME, exe, cause));
    }
    if format == Some(Executable::Elf) && linux::is_library(exe)? {
        let cause = Message::new(
            "this is a library, such as an Android game is, and not an executable",
            "give the game's binary as built for Linux",
        );
        return Err(Error::at(code::RUNTIME, exe, cause));
    }
    if !job.options.embed && job.opener().open_embedded(exe)?.is_some() {
        let cause = Message::new(
            "it embeds a pack, which the game would read in place of the one beside it",
            "pass --embed to replace that, or give the executable as it was built",
        );
        return Err(Error::at(code::RUNTIME, exe, cause));
    }
    Ok(())
}

/// Writes the executable to `to`, where it may be already, and any pack that ships inside it or to `beside`.
pub(crate) fn write_game(
    job: &Job,
    exe: &Path,
    pack: &Pack,
    to: &Path,
    beside: &Path,
) -> Result<(), Error> {
    if job.options.embed {
        rpak_archive::embed(exe, pack, to)?;
    } else {
        if exe != to {
            copy_file(exe, to)?;
        }
        if job.loose_folder.is_none() {
            pack.write_copy(beside)?;
        }
    }
    // A build that came as a CI artifact or from Windows has lost the bit.
    #[cfg(unix)]
    std::fs::set_permissions(to, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .map_err(Error::io(to))?;
    Ok(())
}
