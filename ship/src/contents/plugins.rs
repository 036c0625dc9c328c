//! The files beside a desktop runtime that ship with it.

use std::path::Path;

use rpak_archive::AssetPath;
use rpak_pipeline::internal::path_under;
use rpak_pipeline::{Diagnostic, Error, code};
use rpak_registry::Index;

use crate::job::Job;
use crate::output::copy::copy_file;

/// Whether it is the bundle whose presence turns the game into the editor.
pub(crate) fn is_editor(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let bare = name.strip_prefix("lib").unwrap_or(&name);
    let extension = bare.strip_prefix("renzora_editor.");
    matches!(extension, Some("dll" | "so" | "dylib"))
}

/// The libraries with this extension in `plugins/` beside `exe`, as project.toml narrows and extends them.
pub(crate) fn choose(job: &mut Job, exe: &Path, extension: &str) -> Result<Index, Error> {
    let folder = Path::new(".").join(exe.parent().unwrap_or(exe));
    let settings = &job.setup.config.plugins;
    let (include, exclude) = (&settings.include, &settings.exclude);
    let in_plugins = |path: &AssetPath| path.as_str().split('/').next() == Some("plugins");
    let own = path_under(&folder, job.output);
    let mut index = Index::scan(&folder, |path| {
        own.as_ref() == Some(path) || include.is_empty() && !in_plugins(path)
    });

    // A plugin's crate holds its sources, and in `target/` the libraries of its build scripts.
    let is_source = |path: &AssetPath| {
        let above = std::iter::successors(path.parent(), AssetPath::parent);
        above.take_while(|it| it.as_str().contains('/')).any(|it| {
            it.file_name() == "target" || folder.join(it.as_str()).join("Cargo.toml").exists()
        })
    };
    let is_library = |path: &AssetPath| {
        // `libsteam.so.1` is one too.
        let mut parts = path.file_name().rsplit('.');
        let end = parts.find(|part| part.parse::<u32>().is_err());
        end.is_some_and(|end| end.eq_ignore_ascii_case(extension)) && parts.next().is_some()
    };
    let ships = |path: &AssetPath| {
        let by_default = in_plugins(path) && is_library(path) && !is_source(path);
        let chosen = include.matches(path) || by_default && !exclude.matches(path);
        chosen && !is_editor(path.file_name()) && Some(path.as_str().as_ref()) != exe.file_name()
    };
    index.files.retain(|file| ships(&file.path));
    let concerns_us = |fault: &&rpak_registry::Fault| {
        let path = fault.path.strip_prefix(&folder).ok().and_then(Path::to_str);
        (path.and_then(|it| it.parse().ok())).is_some_and(|path| ships(&path))
    };
    if let Some(fault) = index.faults.iter().find(concerns_us) {
        return Err(Diagnostic::from(fault).into());
    }
    if !include.is_empty() && !index.files.iter().any(|file| include.matches(&file.path)) {
        let folder = folder.display();
        job.warn(
            code::UNMATCHED_PATTERN,
            format!("`include` under [rpak.plugins] matches no file in {folder}"),
        )?;
    }
    for file in &index.files {
        job.guard.protect(index.location(file));
    }
    Ok(index)
}

pub(crate) fn copy(files: &Index, to: &Path) -> Result<(), Error> {
    (files.files.iter())
        .try_for_each(|file| copy_file(&files.location(file), &to.join(file.path.as_str())))
}
