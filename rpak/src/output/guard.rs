//! Decides whether an output may take the place of what is there.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use file_id::{FileId, get_file_id};

use super::file::check_replaceable;
use super::owners::{Links, owners_in};
use crate::parts::part_file;
use crate::v3::cipher::Cipher;
use crate::{Error, Message, Secret};

/// The check that comes before a file is written. It refuses to replace an input, a part of a split
/// pack, a private key or a folder. Files are compared by identity, so that no link or spelling hides one.
#[derive(Default)]
pub struct Guard {
    inputs: HashMap<FileId, PathBuf>,
    ciphers: Vec<Cipher>,
    /// For each folder that was asked about, the main files of each part in it.
    owners: Mutex<HashMap<PathBuf, HashMap<PathBuf, Vec<PathBuf>>>>,
}

impl Guard {
    /// A guard with no inputs yet. `secrets` let it read which parts an encrypted pack has.
    pub fn new(secrets: &[Secret]) -> Self {
        Self::with_ciphers(secrets.iter().map(Cipher::new))
    }

    pub(crate) fn with_ciphers(ciphers: impl IntoIterator<Item = Cipher>) -> Self {
        Self {
            ciphers: Vec::from_iter(ciphers),
            ..Self::default()
        }
    }

    /// Notes `file` as an input, if it exists.
    pub fn protect(&mut self, file: impl AsRef<Path>) -> &mut Self {
        if let Ok(id) = get_file_id(&file) {
            self.inputs.insert(id, file.as_ref().into());
        }
        self
    }

    /// Notes as inputs the pack at `file` and the parts that it names.
    pub fn protect_pack(&mut self, file: impl AsRef<Path>) -> &mut Self {
        let file = file.as_ref();
        for link in self.links(file).parts {
            self.protect(part_file(file, &link.name));
        }
        self.protect(file)
    }

    /// Whether `file` is one of the inputs.
    pub fn is_input(&self, file: &Path) -> bool {
        self.input_at(file).is_some()
    }

    /// The parts that lie beside the pack at `file`. Writing a pack there replaces or removes them.
    pub fn parts_of(&self, file: &Path) -> Vec<PathBuf> {
        let links = self.links(file);
        let parts = links.present(file).map(|link| part_file(file, &link.name));
        parts.collect()
    }

    /// Fails if writing the file `output` would do harm.
    pub fn check(&self, output: &Path) -> Result<(), Error> {
        self.check_among(output, |_| false)
    }

    /// As [`Guard::check`], for a pack, which also takes the place of an older pack's parts.
    pub fn check_pack(&self, output: &Path) -> Result<(), Error> {
        self.check(output)?;
        (self.parts_of(output).iter()).try_for_each(|part| self.check_no_input(part))
    }

    /// As [`Guard::check`], where the files for which `is_replaced` holds are written too.
    pub(super) fn check_among(
        &self,
        output: &Path,
        is_replaced: impl Fn(&Path) -> bool,
    ) -> Result<(), Error> {
        self.check_no_input(output)?;
        check_replaceable(output)?;
        let Some(owner) = self.owners(output).into_iter().find(|it| !is_replaced(it)) else {
            return Ok(());
        };
        let owner = owner.file_name().unwrap_or_default().display();
        let cause = Message::new(
            format!("this is a part of {owner}, which would no longer open"),
            format!("choose another output, or remove {owner}"),
        );
        Err(Error::refused(output.display(), cause))
    }

    /// The main files that have `file` as a part.
    pub(super) fn owners(&self, file: &Path) -> Vec<PathBuf> {
        let Ok(file) = file.canonicalize() else {
            return Vec::new();
        };
        // A part is STEM.NAME.rpak.
        let has_part_name = file.extension().is_some_and(|end| end == "rpak")
            && file.with_extension("").extension().is_some();
        let Some(folder) = file.parent().filter(|_| has_part_name) else {
            return Vec::new();
        };
        let mut folders = self.owners.lock().unwrap_or_else(PoisonError::into_inner);
        let owners = folders
            .entry(folder.into())
            .or_insert_with(|| owners_in(folder, &self.ciphers));
        owners.get(&file).cloned().unwrap_or_default()
    }

    pub(super) fn links(&self, main: &Path) -> Links {
        Links::of(main, &self.ciphers)
    }

    fn input_at(&self, file: &Path) -> Option<&PathBuf> {
        self.inputs.get(&get_file_id(file).ok()?)
    }

    fn check_no_input(&self, output: &Path) -> Result<(), Error> {
        let Some(input) = self.input_at(output) else {
            return Ok(());
        };
        let input = input.display();
        let cause = Message::new(
            format!("the output would replace an input, {input}"),
            "choose another name",
        );
        Err(Error::refused(output.display(), cause))
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guard({} inputs)", self.inputs.len())
    }
}

/// Whether both lead to one file that exists.
pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((get_file_id(a), get_file_id(b)), (Ok(a), Ok(b)) if a == b)
}
