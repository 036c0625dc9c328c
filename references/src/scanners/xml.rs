//! The attribute values and texts of XML, well-formed or not.

use crate::Kind;
use crate::found::Found;

pub(super) fn scan(text: &str, found: &mut Found) {
    values(text, |at, value| found.string(at, value, Kind::Possible));
}

/// Hands each to `take`, with its offset.
pub(super) fn values(text: &str, mut take: impl FnMut(usize, &str)) {
    let mut give = |start: usize, end: usize| {
        let value = text[start..end].trim_ascii_start();
        let (at, value) = (end - value.len(), value.trim_ascii_end());
        if value.contains('&') {
            let entities = [("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
            let plain = |text: String, (entity, letter)| text.replace(entity, letter);
            take(at, &entities.into_iter().fold(value.into(), plain));
        } else if !value.is_empty() {
            take(at, value);
        }
    };
    let (bytes, len) = (text.as_bytes(), text.len());
    let or_end = |from: usize, found: Option<usize>| found.map_or(len, |at| from + at);
    let next = |from: usize, byte: u8| or_end(from, memchr::memchr(byte, &bytes[from..]));
    let mut at = 0;
    while at < len {
        let open = next(at, b'<');
        give(at, open);
        at = open;
        if text[at..].starts_with("<!--") {
            at = or_end(at, text[at..].find("-->")) + 3;
        } else if text[at..].starts_with("<![CDATA[") {
            let end = or_end(at, text[at..].find("]]>"));
            give(at + 9, end);
            at = end + 3;
        } else {
            loop {
                at = or_end(at, memchr::memchr3(b'>', b'"', b'\'', &bytes[at..])) + 1;
                let Some(&quote @ (b'"' | b'\'')) = bytes.get(at - 1) else {
                    break;
                };
                let end = next(at, quote);
                give(at, end);
                at = len.min(end + 1);
            }
        }
    }
}

/// The name of the attribute whose value starts at `at`.
pub(super) fn attribute_at(text: &str, at: usize) -> &str {
    let before = text[..at].trim_end().trim_end_matches(['"', '\'']);
    let before = before.trim_end().strip_suffix('=').unwrap_or_default();
    let mut words = before.split_whitespace();
    words.next_back().unwrap_or_default()
}
