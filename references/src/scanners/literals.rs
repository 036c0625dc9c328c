//! The string literals of a text, for the scanners that need no more of its grammar.

use std::borrow::Cow;

use crate::found::LONGEST;
use crate::tokens::Kind::{Mark, Text, Word};
use crate::tokens::{Syntax, tokens, unescaped};

pub(super) struct Literal<'a> {
    /// Its offset in the text.
    pub at: usize,
    /// The word or key before it, as in `Path("…")` or `"uri": "…"`. It is empty if there is none.
    pub key: &'a str,
    pub value: Cow<'a, str>,
}

/// Those that are short enough to be paths.
pub(super) fn literals(text: &str, syntax: Syntax) -> impl Iterator<Item = Literal<'_>> {
    let mut next_key = "";
    tokens(text, syntax).filter_map(move |token| {
        let key = next_key;
        next_key = match token.kind {
            Word(word) | Text(word, _) => word,
            Mark(b'(' | b':' | b'=') => key,
            Mark(_) => "",
        };
        match token.kind {
            Text(value, escapes) if value.len() <= LONGEST => Some(Literal {
                at: token.span.start,
                key,
                value: unescaped(value, escapes),
            }),
            _ => None,
        }
    })
}
