//! Puts the assets that a desktop game opens on disk beside it, where it looks for them.

use std::path::Path;

use rpak_archive::Message;
use rpak_pipeline::internal::{Opened, private};
use rpak_pipeline::{Diagnostic, Error, code};

use crate::checks::refuse;
use crate::job::Job;
use crate::output::copy::copy_file;
use crate::paths::resolved;

/// `folder` holds the executable, and lies in `staged`.
pub(crate) fn add(job: &mut Job, staged: &Path, folder: &Path) -> Result<(), Error> {
    let Some(opened) = Opened::of(&job.setup) else {
        return Ok(());
    };
    let (name, files) = (opened.folder.as_str(), &opened.files);
    if let Some((code_file, line)) = &opened.any_file
        && job.loose_folder.is_none()
    {
        let text = Message::new(
            format!(
                "{code_file}:{line} may open any file in {name}/ on disk, so all of them ship loose as well as in the pack"
            ),
            format!(
                "have that path start with a folder in {name}/, or read the file through the asset server"
            ),
        );
        job.warn(code::LOOSE_FILES, text)?;
    }
    let staged = resolved(staged);
    for file in &files.files {
        let from = files.location(file);
        let to = folder.join(name).join(file.path.as_str());
        if !resolved(&to).starts_with(&staged) {
            let cause = Message::new(
                format!("its {name} is a link to a place outside it"),
                "remove the link",
            );
            return Err(Error::at(code::RUNTIME, job.runtime, cause));
        }
        // The build has only looked at what its profile packs.
        if let Some(what) = private::in_file(&file.path, &from, file.stamp.size) {
            let error = Diagnostic::error(code::PRIVATE_FILE, private::refusal(what));
            refuse(&job.setup, error.in_asset(&file.path))?;
        }
        job.guard.protect(&from);
        copy_file(&from, &to)?;
    }
    Ok(())
}
