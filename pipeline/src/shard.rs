//! One machine's share of a build's conversions.

use std::str::FromStr;

use crate::{Error, code};

/// Share `I` of `N`, counted from 1. It parses from `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) fn has(self, number: usize) -> bool {
        number % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.trim().parse::<usize>().ok();
        let shard = text.split_once('/').and_then(|(index, count)| {
            let (index, count) = (number(index)?.checked_sub(1)?, number(count)?);
            (index < count).then_some(Self { index, count })
        });
        let usage = "a shard is I/N with I from 1 to N, such as 2/3";
        shard.ok_or_else(|| Error::new(code::ARGUMENT, usage))
    }
}
