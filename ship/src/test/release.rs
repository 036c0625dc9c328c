//! A copy of a shipped folder or archive, and what a player starts in it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rpak_archive::{Executable, Message};
use walkdir::WalkDir;

use crate::Target;
use crate::output::archive::{Archive, is_script};

pub(super) struct Release {
    pub target: Target,
    /// The executable, or the page.
    pub start: PathBuf,
}

impl Release {
    /// `folder` is empty.
    pub fn unpack(output: &Path, folder: &Path) -> Result<Self, Message> {
        let unpacked = match Archive::named(output) {
            _ if output.is_dir() => copy_folder(output, folder),
            Some(archive) => archive.unpack(output, folder),
            None => {
                output.metadata().map_err(|cause| cause.to_string())?;
                return Err(Message::new(
                    "it is not a folder, a .zip or a .tar.gz",
                    "give what `rpak ship` wrote for Linux, Windows, macOS or the web",
                ));
            }
        };
        unpacked.map_err(|cause| format!("it cannot be unpacked: {cause}"))?;
        Self::find(folder)
    }

    pub fn folder(&self) -> &Path {
        self.start.parent().unwrap_or(&self.start)
    }

    fn find(folder: &Path) -> Result<Self, Message> {
        let children = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut children = Vec::from_iter(children.map(|it| it.path()));
        children.sort();
        let mut programs = Vec::from_iter(children.iter().filter_map(|it| Self::of_program(it)));
        if programs.len() > 1 && programs.iter().any(Self::is_marked) {
            programs.retain(Self::is_marked);
        }
        if programs.len() > 1 {
            let names = programs.iter().filter_map(|it| it.start.file_name());
            let names = Vec::from_iter(names.map(|it| it.to_string_lossy()));
            return Err(Message::new(
                format!("it has several programs: {}", names.join(", ")),
                "test a copy that has only the game",
            ));
        }
        if let Some(program) = programs.pop() {
            return Ok(program);
        }
        let page = folder.join("index.html");
        if page.is_file() {
            return Ok(Self {
                target: Target::Web,
                start: page,
            });
        }
        let app = children
            .iter()
            .find(|it| it.extension().is_some_and(|end| end == "app"));
        match (app, &children[..]) {
            _ if folder.join("Contents/MacOS").is_dir() => {
                Self::find(&folder.join("Contents/MacOS"))
            }
            (Some(inner), _) | (None, [inner]) if inner.is_dir() && !inner.is_symlink() => {
                Self::find(inner)
            }
            _ => Err(Message::new(
                "it has no executable and no index.html",
                "give what `rpak ship` wrote for Linux, Windows, macOS or the web",
            )),
        }
    }

    fn of_program(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_string_lossy().to_lowercase();
        let is_library = name
            .split('.')
            .skip(1)
            .any(|it| ["so", "dll", "dylib"].contains(&it));
        if is_library || !file.is_file() {
            return None;
        }
        let target = match Executable::of(file) {
            Ok(Some(Executable::Elf)) => Target::Linux,
            Ok(Some(Executable::Pe)) => Target::Windows,
            Ok(Some(Executable::MachO)) => Target::Macos,
            _ if is_script(file) => Target::Linux,
            _ => return None,
        };
        Some(Self {
            target,
            start: file.into(),
        })
    }

    /// Whether it has a pack or a desktop entry, which tell the game from a tool that ships with it.
    fn is_marked(&self) -> bool {
        self.start.with_extension("rpak").exists()
            || self.start.with_added_extension("desktop").exists()
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    let from = from.canonicalize()?;
    if to.canonicalize()?.starts_with(&from) {
        return Err(io::Error::other("it holds the temporary folder"));
    }
    for item in WalkDir::new(&from).follow_links(true).min_depth(1) {
        let item = item.map_err(|cause| match cause.path().filter(|it| it.is_symlink()) {
            Some(link) => io::Error::other(format!("{} is a broken link", link.display())),
            None => cause.into(),
        })?;
        let below = item.path().strip_prefix(&from).map_err(io::Error::other)?;
        if item.path_is_symlink() && !item.path().canonicalize()?.starts_with(&from) {
            let cause = format!(
                "{} is a link to a place that players do not have",
                below.display()
            );
            return Err(io::Error::other(cause));
        }
        if item.file_type().is_dir() {
            fs::create_dir(to.join(below))?;
        } else if item.file_type().is_file() {
            fs::copy(item.path(), to.join(below))?;
        }
    }
    Ok(())
}
