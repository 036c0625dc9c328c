//! A starter project.

use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFolder, Message};

use crate::files::write_whole;
use crate::{Error, code};

/// Writes a small project that builds into `folder`, and lists its files. The folder may exist, as a
/// game's crate does, but no file in it is replaced.
pub fn new_project(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let absolute = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let name = absolute.file_name().unwrap_or("game".as_ref());
    let name = toml::Value::from(&*name.to_string_lossy());
    let manifest = format!("name = {name}\n{}", include_str!("project.toml"));
    let files = [
        ("project.toml", manifest.as_str()),
        ("assets/scenes/main.ron", include_str!("main.ron")),
        ("assets/models/cube.obj", include_str!("cube.obj")),
    ];

    let places = files.map(|(name, _)| folder.join(name));
    if let Some(taken) = places.iter().find(|file| file.symlink_metadata().is_ok()) {
        let fix = "give a folder that holds no project yet";
        let text = Message::new("this file exists already", fix);
        return Err(Error::at(code::OUTPUT, taken, text));
    }
    let out = AtomicFolder::create(folder)?;
    for (name, text) in files {
        write_whole(&out.path().join(name), text.as_bytes())?;
    }
    out.commit()?;
    Ok(places.into())
}
