//! Text of no known grammar, in which any line, quotation or word may be a path.

use crate::Kind;
use crate::found::{Found, has_extension};

pub(super) fn scan(text: &str, found: &mut Found) {
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        // From the longest pieces down, since a path may hold spaces and brackets.
        let quoted = line.split(['"', '\'', '`']);
        let fields = line.split(|it: char| it.is_control() || "=:,;|<>".contains(it));
        let words = line.split(|it: char| !it.is_alphanumeric() && !"/\\._-%+@".contains(it));
        for piece in quoted.chain(fields).chain(words) {
            let piece = piece.trim().trim_end_matches('.');
            if has_extension(piece) || piece.trim_matches('/').contains('/') {
                found.string(at, piece, Kind::Guess);
            }
        }
        at += line.len();
    }
}
