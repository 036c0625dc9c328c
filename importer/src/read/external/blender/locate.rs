//! Finds the Blender program.

use std::path::{Path, PathBuf};
use std::{env, fs};

use rpak_archive::Message;

use crate::{ErrorKind, Settings};

const VARIABLE: &str = "RPAK_BLENDER";
const IN_BUNDLE: &str = "Contents/MacOS/Blender";

/// A Blender that is named but absent is an error, so that another never runs in its place.
pub(super) fn program(settings: &Settings) -> Result<PathBuf, ErrorKind> {
    let variable = env::var_os(VARIABLE).filter(|value| !value.is_empty());
    let (named, by) = match (&settings.blender, variable) {
        (Some(path), _) => (path.clone(), "the `blender` setting"),
        (None, Some(path)) => (path.into(), VARIABLE),
        (None, None) => {
            return which::which("blender")
                .ok()
                .or_else(|| usual_places().iter().find_map(|place| at(place)))
                .ok_or(ErrorKind::NoBlender);
        }
    };
    at(&named).ok_or_else(|| {
        ErrorKind::Setting(Message::new(
            format!("{by} names {}, which is not a program", named.display()),
            "install Blender from blender.org and give its path",
        ))
    })
}

/// Changes whenever Blender is replaced, without the second that it takes to start it.
pub(in super::super) fn identity(settings: &Settings) -> Option<String> {
    let mut file = fs::canonicalize(program(settings).ok()?).ok()?;
    if file.ends_with("snap") {
        // Every snap is started through one launcher.
        file = fs::canonicalize("/snap/blender/current/blender").unwrap_or(file);
    }
    let facts = fs::metadata(&file).ok()?;
    let modified = facts.modified().ok();
    Some(format!("{} {} {modified:?}", file.display(), facts.len()))
}

/// The program that `place` is, or that its folder or bundle holds.
fn at(place: &Path) -> Option<PathBuf> {
    let candidates = [place.into(), place.join("blender"), place.join(IN_BUNDLE)];
    let found = candidates.iter().find_map(|path| which::which(path).ok())?;
    std::path::absolute(found).ok()
}

fn usual_places() -> Vec<PathBuf> {
    let home = env::home_dir();
    let in_home = |path: &str| home.as_ref().map(|home| home.join(path));
    let mut folders = Vec::new();
    let mut programs = Vec::new();
    if cfg!(windows) {
        for root in ["ProgramFiles", "ProgramFiles(x86)"].map(env::var_os) {
            for below in ["Blender Foundation", r"Steam\steamapps\common"] {
                folders.extend(root.as_ref().map(|root| Path::new(root).join(below)));
            }
        }
    } else if cfg!(target_os = "macos") {
        folders.push("/Applications".into());
        folders.extend(in_home("Applications"));
        programs.extend(in_home(
            "Library/Application Support/Steam/steamapps/common/Blender/Blender.app",
        ));
    } else {
        folders.push("/opt".into());
        folders.extend(in_home(".local/share/Steam/steamapps/common"));
        programs.extend(["/usr/local/bin", "/usr/bin", "/snap/bin"].map(PathBuf::from));
    }
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let name = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let mut installed = Vec::from_iter(entries.map(|entry| (name(&entry), entry.path())));
    installed.retain(|(name, _)| name.starts_with("blender"));
    // Folders are named after their version, so the newest comes first.
    installed.sort_by(|a, b| b.cmp(a));
    programs.extend(installed.into_iter().map(|(_, path)| path));
    programs
}
