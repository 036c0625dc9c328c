//! Which files go to which part of a split pack.

use std::path::Path;
use std::str::FromStr;

use rpak_archive::{AssetPath, PackWriter, Part, Written};

use crate::globs::Globs;
use crate::{Error, PackOptions};

/// A part of a split pack, with the patterns of its files. It parses from `NAME=PATTERN`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartRule {
    /// Its name, and whether the pack opens without it.
    pub part: Part,
    pub(crate) globs: Globs,
}

impl FromStr for PartRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let usage = || Error::new("a part is NAME=PATTERN, such as fr=voice/fr/**");
        let (name, pattern) = text.split_once('=').ok_or_else(usage)?;
        Ok(Self {
            part: Part::new(name),
            globs: Globs::new([pattern]).map_err(|(_, cause)| Error::new(cause))?,
        })
    }
}

impl PackOptions {
    /// Of the rules that match a file, the last counts.
    pub(crate) fn part_of(&self, path: &AssetPath) -> Option<&Part> {
        let rule = self.parts.iter().rfind(|rule| rule.globs.matches(path));
        rule.map(|rule| &rule.part)
    }

    /// Has `writer` write `output`, and the parts that these options ask for.
    pub(crate) fn write(&self, writer: &mut PackWriter, output: &Path) -> Result<Written, Error> {
        if self.parts.is_empty() && self.max_size.is_none() {
            return Ok(writer.write(output)?);
        }
        Ok(writer.write_split(output, |path| self.part_of(path), self.max_size)?)
    }
}
