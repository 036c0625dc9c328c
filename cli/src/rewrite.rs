//! Writes a changed form of a pack, perhaps in its place or inside its executable.

use std::path::Path;

use rpak_archive::{AtomicFolder, Error, Guard, Opener, Pack};

pub struct Rewrite<'a> {
    input: &'a Path,
    output: &'a Path,
    opener: Opener,
    is_in_place: bool,
}

impl<'a> Rewrite<'a> {
    /// `guard` protects the command's other inputs.
    pub fn new(
        input: &'a Path,
        output: &'a Path,
        mut guard: Guard,
        mut opener: Opener,
    ) -> Result<Self, Error> {
        let is_in_place = Guard::default().protect(input).is_input(output);
        // In place it may be a part, since an update patches each file of a split pack.
        if !is_in_place || guard.is_input(output) {
            Guard::new(&opener.secrets)
                .protect_pack(input)
                .check(output)?;
            guard.protect(input).check_pack(output)?;
        }
        opener.reopens = is_in_place;
        Ok(Self {
            input,
            output,
            opener,
            is_in_place,
        })
    }

    /// Has `write` write the new form of the pack to the path that it is given.
    pub fn run<T>(self, write: impl FnOnce(&Pack, &Path) -> Result<T, Error>) -> Result<T, Error> {
        let pack = self.opener.open(self.input)?;
        let is_bare = (self.input.metadata()).is_ok_and(|found| found.len() == pack.size());
        let names_pack =
            (self.output.extension()).is_some_and(|it| it.eq_ignore_ascii_case("rpak"));
        if is_bare || names_pack && !self.is_in_place {
            return write(&pack, self.output);
        }
        // Never committed, and cleared by the next run if this one is killed.
        let scratch = AtomicFolder::create(self.output.with_added_extension("pack.rpak-tmp"))?;
        let bare = scratch.path().join("game.rpak");
        let result = write(&pack, &bare)?;
        rpak_archive::embed(self.input, &self.opener.open(&bare)?, self.output)?;
        Ok(result)
    }
}
