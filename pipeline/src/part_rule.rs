//! Which files go to which part of a split pack.

use std::str::FromStr;

use rpak_archive::Part;

use crate::globs::Globs;
use crate::{Error, code};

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
        let Some((name, pattern)) = text.split_once('=') else {
            let usage = "a part is NAME=PATTERN, such as fr=voice/fr/**";
            return Err(Error::new(code::ARGUMENT, usage));
        };
        Ok(Self {
            part: Part::new(name),
            globs: Globs::new([pattern]).map_err(|(_, cause)| Error::new(code::ARGUMENT, cause))?,
        })
    }
}
