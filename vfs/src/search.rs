//! Finds and opens the packs of the rpak layer.

use std::collections::HashSet;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use rpak_archive::Error::WrongBase;
use rpak_archive::{Opener, Pack};

use crate::bundle::Bundle;
use crate::mount::Mount;
use crate::url::{Downloads, as_url};
use crate::{Error, android};

/// Where packs are sought. Each field's packs lie over those of the one before.
#[derive(Clone, Default)]
pub(crate) struct Search {
    /// Not used once a pack is named.
    pub exe: Option<PathBuf>,
    pub bundle: Option<Bundle>,
    pub named: Vec<PathBuf>,
    pub mods: Option<PathBuf>,
    /// Mounted while the game runs.
    pub later: Vec<PathBuf>,
    /// Named packs and mods that the game has unmounted.
    pub unmounted: Vec<PathBuf>,
    pub opener: Opener,
    pub downloads: Downloads,
    pub required: bool,
    /// What the last run left out, and why.
    pub warnings: Vec<String>,
}

impl Search {
    /// The packs in search order, with each place that had none before the lowest.
    pub fn run(&mut self) -> Result<Vec<Mount>, Error> {
        let mut tried = Vec::new();
        let shipped = self.named.is_empty().then(|| self.shipped(&mut tried));
        let mut opened = Vec::from_iter(shipped.transpose()?.flatten());
        let is_wanted = |file: &&PathBuf| !self.unmounted.contains(file);
        for file in self.named.iter().filter(is_wanted) {
            opened.push(self.open(file)?);
        }
        let (first_mod, mods) = (opened.len(), self.mod_files()?);
        // Also those of mods that are unmounted, whose parts are no mods either.
        let mut parts = HashSet::new();
        for pack in mods.iter().flat_map(|file| self.opener.open(file)) {
            parts.extend(pack.parts().map(|part| PathBuf::from(part.name())));
        }
        for file in mods.iter().filter(is_wanted) {
            if !parts.contains(file) {
                opened.push(self.opener.open(file)?);
            }
        }
        let found_in_mods = first_mod..opened.len();
        for file in &self.later {
            opened.push(self.open(file)?);
        }

        let mut packs = Vec::new();
        self.warnings.clear();
        for (number, pack) in opened.into_iter().enumerate() {
            if !pack.is_patch() {
                packs.push(pack);
                continue;
            }
            match pack.over(&packs) {
                Ok((at, patched)) => packs[at] = patched,
                // A store updates the game's pack, and leaves the folder of mods as it is.
                Err(stale @ WrongBase { .. }) if found_in_mods.contains(&number) => {
                    let warning = format!("{stale}; it is left out, and can be deleted");
                    self.warnings.push(warning);
                }
                Err(error) => return Err(error.into()),
            }
        }
        if self.required && packs.is_empty() {
            let places = Vec::from_iter(tried.iter().map(|file| file.display().to_string()));
            return Err(Error::NoPack(if places.is_empty() {
                "packs are switched off, as by --no-rpak".into()
            } else {
                format!("looked in {}", places.join(", "))
            }));
        }
        let (base, over) = packs.split_at(packs.len().min(1));
        let mount = |pack: &Pack| Mount::Pack(pack.clone());
        let tried = tried.into_iter().map(Mount::NoPack);
        let mounts = over.iter().rev().map(mount).chain(tried);
        Ok(mounts.chain(base.iter().map(mount)).collect())
    }

    fn open(&self, place: &Path) -> Result<Pack, Error> {
        match as_url(place) {
            Some(url) => self.downloads.open(&self.opener, url),
            None => Ok(self.opener.open(place)?),
        }
    }

    /// The game's own pack. `tried` gets each place before it.
    fn shipped(&self, tried: &mut Vec<PathBuf>) -> Result<Option<Pack>, Error> {
        if let Some(exe) = &self.exe {
            let holders = |files: Vec<PathBuf>| files.into_iter().map(|file| (file, true));
            let places = holders(vec![exe.clone()]).chain(beside(exe).map(|file| (file, false)));
            for (file, may_lack_one) in places.chain(holders(android::apks(exe))) {
                let pack = if may_lack_one {
                    self.opener.open_embedded(&file)?
                } else if file.symlink_metadata().is_ok() {
                    // A broken link is a pack that is present and unreadable.
                    Some(self.opener.open(&file)?)
                } else {
                    None
                };
                if pack.is_some() {
                    return Ok(pack);
                }
                tried.push(file);
            }
        }
        let bundled = self.bundle.as_ref().map(|it| it.open(&self.opener));
        bundled.transpose()
    }

    /// In the order of their names, whatever their letter case.
    fn mod_files(&self) -> Result<Vec<PathBuf>, Error> {
        let Some(folder) = &self.mods else {
            return Ok(Vec::new());
        };
        let listed = folder
            .read_dir()
            .and_then(|items| items.map(|it| Ok(it?.path())).collect());
        let mut files: Vec<PathBuf> = match listed {
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Vec::new(),
            listed => listed.map_err(|cause| Error::io(folder, cause))?,
        };
        let name = |file: &PathBuf| {
            file.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase()
        };
        files.retain(|file| name(file).ends_with(".rpak") && !name(file).starts_with('.'));
        files.sort_by_cached_key(|file| (name(file), file.clone()));
        Ok(files)
    }

    /// The files that a rebuild would replace or make, and the folder of mods. A running executable is not among them.
    #[cfg(feature = "watch")]
    pub fn places(&self) -> Vec<PathBuf> {
        let exe = self.exe.iter().filter(|_| self.named.is_empty());
        let named = self.named.iter().filter(|it| as_url(it).is_none());
        let others = named.chain(&self.mods).cloned();
        exe.flat_map(|exe| beside(exe)).chain(others).collect()
    }
}

/// A macOS or iOS bundle is told by its layout and not by the host, so that it can be checked on any system.
fn beside(exe: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let file = exe.with_extension("rpak");
    let folder = exe.parent().filter(|it| it.ends_with("Contents/MacOS"));
    let bundled = folder.zip(file.file_name());
    let bundled = bundled.map(|(folder, name)| folder.with_file_name("Resources").join(name));
    let is_app = |folder: &&Path| folder.extension().is_some_and(|it| it == "app");
    let flat = exe.parent().filter(is_app).map(|app| app.join("game.rpak"));
    let flat = flat.filter(|flat| *flat != file);
    [file].into_iter().chain(bundled).chain(flat)
}
