//! The code of an app: its executable, plugins and libraries, from one runtime or from one for each CPU.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use super::universal;
use crate::contents::{libraries, plugins};
use crate::job::Job;
use crate::output::copy::copy_file;
use crate::targets::desktop::{MACOS, check_runtime};

pub(super) struct Code {
    exes: Vec<PathBuf>,
    /// The plugins and libraries, each with its path from the executable's folder. A path comes once for each CPU.
    others: Vec<(String, PathBuf)>,
}

impl Code {
    /// `first` is the executable of the job's first runtime.
    pub fn choose(job: &mut Job, first: &Path) -> Result<Self, Error> {
        let (mut exes, mut others, mut cpus) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (at, game) in job.games.iter().enumerate() {
            let exe = if at == 0 { first } else { &game.executable };
            check_runtime(job, exe, &MACOS)?;
            if universal::is_for_other_system(exe)? {
                let cause = Message::new(
                    "this is not an executable for macOS, but one for another of Apple's systems",
                    "give the game as built for a target that ends in apple-darwin",
                );
                return Err(Error::at(code::RUNTIME, exe, cause));
            }
            if !universal::cpus(exe)?.into_iter().all(|it| cpus.insert(it)) {
                let cause = Message::new(
                    "an earlier runtime is for the same CPU",
                    "give one for arm64 and one for x86_64",
                );
                return Err(Error::at(code::RUNTIME, exe, cause));
            }
            let plugins = plugins::choose(job, exe, MACOS.library)?;
            let places = plugins.files.iter();
            others.extend(places.map(|it| (it.path.to_string(), plugins.location(it))));
            others.extend(libraries::choose(job, exe, &game.library_folders)?);
            exes.push(exe.to_owned());
        }
        Ok(Self { exes, others })
    }

    /// Writes the executable as `exe`, and the rest beside it.
    pub fn write(&self, job: &mut Job, exe: &Path) -> Result<(), Error> {
        copy_file(&self.exes[0], exe)?;
        for half in &self.exes[1..] {
            universal::add(half, exe)?;
        }
        let folder = exe.parent().unwrap_or(exe);
        for (path, place) in &self.others {
            let to = folder.join(path);
            if !to.exists() {
                copy_file(place, &to)?;
            } else if !universal::cpus(place)?.is_empty() {
                universal::add(place, &to)?;
            }
        }
        let needed = universal::cpus(exe)?;
        for path in BTreeSet::from_iter(self.others.iter().map(|it| &it.0)) {
            let cpus = universal::cpus(&folder.join(path))?;
            if !cpus.is_empty() && needed.iter().any(|it| !cpus.contains(it)) {
                let text = Message::new(
                    format!("{path} lacks a CPU that the game has, and will not load there"),
                    "build it for each, and keep it beside that runtime",
                );
                job.warn(code::MISSING_LIBRARY, text)?;
            }
        }
        Ok(())
    }
}
