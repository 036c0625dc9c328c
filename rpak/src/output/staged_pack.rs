//! Puts a pack and its parts in the place of an older pack and its parts.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::guard::is_same_file;
use super::owners::{Links, root_hash};
use super::waiting::Waiting;
use crate::parts::part_file;
use crate::regular_file::open_file;
use crate::v3::cipher::Cipher;
use crate::v3::sections::PartLink;
use crate::{AtomicFile, ContentHash, Error, Guard, Message, Pack};

/// Finishes or undoes the write of the pack at `output`, if that was killed. Every write starts with this.
pub fn recover(output: &Path) -> Result<(), Error> {
    let _lock = AtomicFile::create(output)?;
    if Waiting::exists(output) {
        Waiting::claim(output).map_err(Error::io(output))?;
    }
    Ok(())
}

/// A pack that is being written. At every moment, either the old pack or the new one opens.
pub(crate) struct StagedPack {
    output: PathBuf,
    waiting: Option<Waiting>,
    main: AtomicFile,
    guard: Guard,
    old: Links,
    /// The parts that differ from those in place: each one's name, and where it was written.
    changed: Vec<(String, PathBuf)>,
}

impl StagedPack {
    pub fn create(output: &Path, cipher: Option<Cipher>) -> Result<Self, Error> {
        let mut staged = Self {
            main: AtomicFile::create(output)?,
            output: output.into(),
            waiting: None,
            guard: Guard::with_ciphers(cipher),
            old: Links::default(),
            changed: Vec::new(),
        };
        if Waiting::exists(output) {
            staged.waiting()?;
        }
        staged.old = staged.guard.links(output);
        if staged.old.is_guess {
            let cause = Message::new(
                "this is an encrypted split pack, and without its secret its parts cannot be told \
                from other packs",
                "remove it and its parts, or choose another output",
            );
            return Err(Error::refused(output.display(), cause));
        }
        Ok(staged)
    }

    pub fn output(&self) -> &Path {
        &self.output
    }

    /// The main file, to write to.
    pub fn file(&self) -> &File {
        self.main.file()
    }

    /// A place for a temporary file, which goes when the write ends.
    pub fn scratch_file(&mut self, folder: &str, name: &str) -> Result<PathBuf, Error> {
        let folder = self.waiting()?.scratch(folder);
        let folder = folder.map_err(Error::io(&self.output))?;
        Ok(folder.join(format!("{name}.rpak")))
    }

    /// Has `write` write the part `name`. It is given the file, and the path to name in errors.
    /// A part that is in place already with the same bytes stays untouched.
    pub fn add_part<T>(
        &mut self,
        name: &str,
        write: impl FnOnce(&File, &Path) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let place = part_file(&self.output, name);
        let file = self.scratch_file("new", name)?;
        let result = write(&File::create(&file).map_err(Error::io(&place))?, &place)?;
        if has_same_bytes(&file, &place).unwrap_or(false) {
            return fs::remove_file(&file)
                .map(|()| result)
                .map_err(Error::io(&place));
        }
        (self.guard).check_among(&place, |owner| is_same_file(owner, &self.output))?;
        let was_named =
            (self.old.parts.iter()).any(|link| is_same_part(&self.output, &link.name, name));
        if place.symlink_metadata().is_ok() && !was_named {
            let cause = Message::new(
                format!(
                    "a part of {} goes here, and this file is not one of its parts",
                    self.output.display()
                ),
                "remove it, or choose another output",
            );
            return Err(Error::refused(place.display(), cause));
        }
        self.changed.push((name.into(), file));
        Ok(result)
    }

    /// Copies the parts of `pack`, whose main file has been written, and commits.
    pub fn commit_copy_of(mut self, pack: &Pack) -> Result<(), Error> {
        for (name, part) in pack.named_parts() {
            let place = part_file(&self.output, name);
            if !part.files().iter().any(|file| is_same_file(file, &place)) {
                self.add_part(name, |file, place| {
                    part.copy_to(file)?.map_err(Error::io(place))
                })?;
            }
        }
        self.commit(pack.root_hash(), pack.part_links())
    }

    /// Switches to the new pack, which has this root hash and these parts. The old pack's other parts
    /// are removed, since in a folder of mods each would be mounted on its own.
    pub fn commit(mut self, new: Option<ContentHash>, links: &[PartLink]) -> Result<(), Error> {
        let output = self.output.clone();
        let old = root_hash(&output);
        // With the same root hash, as after signing, a part still serves the pack that names it.
        if old != new {
            self.guard.check(&output)?;
        }
        if let Some(old) = old {
            for name in self.dropped_parts(links) {
                let moved = self.waiting()?.add(&part_file(&output, &name), &name, old);
                moved.map_err(Error::io(&output))?;
            }
        }
        if let Some(new) = new {
            for (name, file) in std::mem::take(&mut self.changed) {
                let moved = self.waiting()?.add(&file, &name, new);
                moved.map_err(Error::io(&output))?;
            }
        }
        self.main.commit()?;
        let settled = self.waiting.as_ref().map_or(Ok(()), Waiting::settle);
        settled.map_err(Error::io(&output))
    }

    /// The old parts that neither the new pack nor any other has.
    fn dropped_parts(&self, links: &[PartLink]) -> Vec<String> {
        let output = &self.output;
        let is_dropped = |name: &&String| {
            let owners = self.guard.owners(&part_file(output, name));
            !(links.iter()).any(|link| is_same_part(output, &link.name, name))
                && owners.iter().all(|owner| is_same_file(owner, output))
        };
        let present = self.old.present(output).map(|link| &link.name);
        present.filter(is_dropped).cloned().collect()
    }

    fn waiting(&mut self) -> Result<&Waiting, Error> {
        let waiting = match self.waiting.take() {
            Some(waiting) => waiting,
            None => Waiting::claim(&self.output).map_err(Error::io(&self.output))?,
        };
        Ok(self.waiting.insert(waiting))
    }
}

/// Some file systems do not tell letter cases apart.
fn is_same_part(main: &Path, a: &str, b: &str) -> bool {
    a == b || a.eq_ignore_ascii_case(b) && is_same_file(&part_file(main, a), &part_file(main, b))
}

fn has_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    const PIECE: u64 = 1 << 16;
    let (mut a, mut b) = (open_file(a)?, open_file(b)?);
    let len = a.metadata()?.len();
    if len != b.metadata()?.len() {
        return Ok(false);
    }
    let (mut left, mut right) = (vec![0; PIECE as usize], vec![0; PIECE as usize]);
    for start in (0..len).step_by(PIECE as usize) {
        let end = PIECE.min(len - start) as usize;
        a.read_exact(&mut left[..end])?;
        b.read_exact(&mut right[..end])?;
        if left[..end] != right[..end] {
            return Ok(false);
        }
    }
    Ok(true)
}
