//! Keeps a pack from being taken for a source, or written over one.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rpak_archive::{Guard, Message};
use rpak_registry::Index;

use crate::files::path_under;
use crate::{Error, PackOptions, code};

/// The place where a pack is about to be written, and what is there now.
pub(crate) struct PackOutput<'a> {
    file: &'a Path,
    /// An earlier pack there and its parts, which are not packed.
    earlier: Guard,
    /// The sizes of those files, or of the other file that is there. They spare most files a closer look.
    sizes: Vec<u64>,
    /// Whether the file there is not a pack, and so may be a source.
    is_other: bool,
}

impl<'a> PackOutput<'a> {
    /// Refuses at once an output that is a part of another pack, or a file under `root` that is no pack.
    pub fn new(file: &'a Path, root: &Path, options: &PackOptions) -> Result<Self, Error> {
        let mut earlier = options.guard();
        earlier.check(file)?;
        // This would make the folder, and a build that fails leaves none.
        if (file.parent()).is_some_and(|folder| Path::new(".").join(folder).exists()) {
            rpak_archive::recover(file)?;
        }
        let mut files = earlier.parts_of(file);
        files.push(file.into());
        for file in &files {
            earlier.protect(file);
        }
        let real = file.canonicalize().ok();
        let output = Self {
            sizes: Vec::from_iter(files.iter().flat_map(|it| it.metadata()).map(|it| it.len())),
            is_other: real.as_deref().is_some_and(|real| !is_pack_file(real)),
            file,
            earlier,
        };
        let is_under_root = |place: &Path| path_under(root, place).is_some();
        if output.is_other && real.as_deref().is_some_and(is_under_root) {
            return Err(output.replaces_source());
        }
        Ok(output)
    }

    /// Takes the earlier pack out of `sources`, and fails if the output is any other of them.
    pub fn leave_out_of(&self, sources: &mut Index) -> Result<(), Error> {
        let mut files = std::mem::take(&mut sources.files);
        let count = files.len();
        files.retain(|file| {
            !self.sizes.contains(&file.stamp.size)
                || !self.earlier.is_input(&sources.location(file))
        });
        if self.is_other && files.len() < count {
            return Err(self.replaces_source());
        }
        sources.files = files;
        Ok(())
    }

    /// Fails if the output is one of `files`, which models read.
    pub fn require_none_of<'f>(
        &self,
        mut files: impl Iterator<Item = &'f Path>,
    ) -> Result<(), Error> {
        if self.is_other && files.any(|file| self.earlier.is_input(file)) {
            return Err(self.replaces_source());
        }
        Ok(())
    }

    fn replaces_source(&self) -> Error {
        let cause = Message::new(
            "the output would replace one of the files to pack",
            "choose another name",
        );
        Error::at(code::OUTPUT, self.file, cause)
    }
}

/// By its name or its first bytes, so that a damaged pack is one too, and a game that embeds one is not.
fn is_pack_file(file: &Path) -> bool {
    let mut magic = [0; 4];
    _ = File::open(file).and_then(|mut it| it.read_exact(&mut magic));
    magic == *b"RPAK" || (file.extension()).is_some_and(|end| end.eq_ignore_ascii_case("rpak"))
}
