//! Writes the files of a pack one by one, for a game that has no plugin to read it.

use std::fs::{self, File};
use std::path::{MAIN_SEPARATOR, Path};

use rayon::prelude::*;
use rpak_archive::{Entry, Message, Pack};
use rpak_pipeline::{Error, code};
use rpak_registry::Index;

use crate::job::Job;
use crate::output::zipped::Zipped;
use crate::paths::resolved;

/// Writes them below `folder`, which lies in `staged`, in place of any copies that the runtime has brought.
pub(crate) fn write(job: &mut Job, pack: &Pack, staged: &Path, folder: &Path) -> Result<(), Error> {
    let (files, staged) = (files(job, pack)?, resolved(staged));
    let write_file = |(name, entry): &(String, Entry)| -> Result<(), Error> {
        let to = folder.join(name);
        if !resolved(&to).starts_with(&staged) {
            let cause = Message::new(
                format!("the place of {name} in it is a link that leads outside"),
                "remove the link",
            );
            return Err(Error::at(code::RUNTIME, job.runtime, cause));
        }
        let failed = |cause| Error::at(code::IO, job.output, format!("cannot add {name}: {cause}"));
        fs::create_dir_all(to.parent().unwrap_or(folder)).map_err(failed)?;
        let file = File::create(&to).map_err(failed)?;
        entry.copy_to(file)?.map_err(failed)
    };
    files.par_iter().try_for_each(write_file)?;
    (job.unpacked).extend(files.iter().map(|(name, _)| folder.join(name)));
    Ok(())
}

/// Adds them below `folder` in an app.
pub(crate) fn add_to_zip(
    job: &Job,
    pack: &Pack,
    out: &mut Zipped,
    folder: &str,
) -> Result<(), Error> {
    for (name, entry) in files(job, pack)? {
        let name = format!("{folder}/{name}");
        out.file(&name, 0o644, entry.size(), None, &mut entry.reader())?;
    }
    Ok(())
}

/// Each file with the name that finds it under `cargo run`. A pack's names are in NFC, and Bevy normalises none.
pub(crate) fn files(job: &Job, pack: &Pack) -> Result<Vec<(String, Entry)>, Error> {
    let root = job.setup.project.asset_root();
    let sources = Index::scan(root, |path| job.setup.leaves_out(path));
    let name_on_disk = |entry: &Entry| {
        let place = sources.location(sources.get(entry.path())?);
        let name = place.strip_prefix(root).ok()?.to_str()?;
        Some(name.replace(MAIN_SEPARATOR, "/"))
    };
    let mut files = Vec::new();
    for entry in pack.entries() {
        let entry = entry?;
        let mut name = entry.path().to_string();
        if !name.is_ascii() && !root.join(&name).exists() {
            name = name_on_disk(&entry).unwrap_or(name);
        }
        files.push((name, entry));
    }
    Ok(files)
}
