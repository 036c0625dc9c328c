//! Splits scenes, scripts, shaders and data files into strings, words and marks, without their comments.
//! It takes any text, in one pass and with no recursion.

use std::borrow::Cow;
use std::ops::Range;

/// How a language writes strings and comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// RON and BSN.
    Ron,
    /// Lua and Luau.
    Lua,
    /// JSON, JavaScript, Rhai and shaders.
    C,
    /// TOML and Python.
    Hash,
}

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind<'a> {
    /// What stands between the quotes, and whether a backslash escapes there.
    Text(&'a str, bool),
    /// A name or a number. `::` does not end it.
    Word(&'a str),
    /// Any other character.
    Mark(u8),
}

/// One string, word or mark.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Token<'a> {
    /// What it is.
    pub kind: Kind<'a>,
    /// Its bytes in the text, with any quotes.
    pub span: Range<usize>,
}

/// The tokens of `text`, in order.
pub fn tokens(text: &str, syntax: Syntax) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at = text.len() - text[at..].trim_ascii_start().len();
            let rest = Some(&text[at..]).filter(|rest| !rest.is_empty())?;
            if let Some(len) = comment(rest, syntax) {
                at += len;
                continue;
            }
            let (kind, len) = string(rest, syntax).unwrap_or_else(|| word(rest));
            at += len;
            let span = at - len..at;
            return Some(Token { kind, span });
        }
    })
}

fn comment(rest: &str, syntax: Syntax) -> Option<usize> {
    let line = || rest.find('\n').unwrap_or(rest.len());
    match (syntax, rest.as_bytes()) {
        (Syntax::Lua, [b'-', b'-', ..]) => {
            Some(long_bracket(&rest[2..]).map_or_else(line, |(_, len)| 2 + len))
        }
        (Syntax::Hash, [b'#', ..]) | (Syntax::Ron | Syntax::C, [b'/', b'/', ..]) => Some(line()),
        (Syntax::Ron | Syntax::C, bytes @ [b'/', b'*', ..]) => {
            let (mut at, mut depth) = (2, 1);
            while depth > 0 && at < bytes.len() {
                (at, depth) = match bytes[at..] {
                    [b'*', b'/', ..] => (at + 2, depth - 1),
                    [b'/', b'*', ..] if syntax == Syntax::Ron => (at + 2, depth + 1),
                    _ => (at + 1, depth),
                };
            }
            Some(at)
        }
        _ => None,
    }
}

fn string(rest: &str, syntax: Syntax) -> Option<(Kind<'_>, usize)> {
    match (syntax, rest.as_bytes()) {
        (Syntax::Lua, [b'[', ..]) => long_bracket(rest),
        (Syntax::Ron, [b'r', b'"' | b'#', ..]) => {
            let hashes = rest[1..].bytes().take_while(|byte| *byte == b'#').count();
            let opened = rest[1 + hashes..].starts_with('"');
            opened.then(|| until(rest, hashes + 2, &format!("\"{}", "#".repeat(hashes))))
        }
        (Syntax::Hash, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
            Some(until(rest, 3, &rest[..3]))
        }
        (Syntax::Hash, [b'\'', ..]) => Some(quoted(rest, false, false)),
        (Syntax::Ron, [b'"', ..]) | (Syntax::C, [b'`', ..]) => Some(quoted(rest, true, true)),
        (_, [b'"' | b'\'', ..]) => Some(quoted(rest, true, false)),
        _ => None,
    }
}

/// Lua's `[[…]]` and `[==[…]==]`.
fn long_bracket(rest: &str) -> Option<(Kind<'_>, usize)> {
    let inner = rest.strip_prefix('[')?;
    let level = inner.bytes().take_while(|byte| *byte == b'=').count();
    (inner[level..].starts_with('['))
        .then(|| until(rest, level + 2, &format!("]{}]", &inner[..level])))
}

fn until<'a>(rest: &'a str, start: usize, end: &str) -> (Kind<'a>, usize) {
    let text = rest[start..].split(end).next().unwrap_or_default();
    let len = start + text.len() + end.len();
    (Kind::Text(text, false), len.min(rest.len()))
}

/// Unless it `spans_lines`, it ends with its line at the latest, so that a stray quote hides little.
fn quoted(rest: &str, escapes: bool, spans_lines: bool) -> (Kind<'_>, usize) {
    let (bytes, mut at) = (rest.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] && (spans_lines || bytes[at] != b'\n') {
        at += if escapes && bytes[at] == b'\\' { 2 } else { 1 };
    }
    let end = at.min(rest.len());
    let len = (end + 1).min(rest.len());
    (Kind::Text(&rest[1..end], escapes), len)
}

fn word(rest: &str) -> (Kind<'_>, usize) {
    let (bytes, mut len) = (rest.as_bytes(), 0);
    loop {
        len += match bytes[len..] {
            [b':', b':', ..] => 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() => 1,
            _ if len == 0 => return (Kind::Mark(bytes[0]), 1),
            _ => return (Kind::Word(&rest[..len]), len),
        };
    }
}

/// The string that a literal stands for. An escape that no path would hold stays as it is written,
/// since it is more likely a Windows path.
pub(crate) fn unescaped(text: &str, escapes: bool) -> Cow<'_, str> {
    if !escapes || !text.contains('\\') {
        return text.into();
    }
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let code = |hex: &str| char::from_u32(u32::from_str_radix(hex, 16).ok()?);
        let letter = match after.as_bytes() {
            [same @ (b'\\' | b'/' | b'"' | b'\''), ..] => Some((char::from(*same), 1)),
            [b'u', b'{', digits @ ..] => (digits.iter().take(7).position(|byte| *byte == b'}'))
                .and_then(|len| Some((code(&after[2..2 + len])?, len + 3))),
            [b'u', ..] => after.get(1..5).and_then(code).map(|letter| (letter, 5)),
            _ => None,
        };
        let (letter, len) = letter.unwrap_or(('\\', 0));
        plain.extend(before.chars().chain([letter]));
        rest = &after[len..];
    }
    (plain + rest).into()
}

/// Gives the line of offsets that do not go backwards.
pub(crate) fn line_counter(text: &str) -> impl FnMut(usize) -> usize {
    let (mut at, mut line) = (0, 1);
    move |offset| {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[at..offset]).count();
        at = offset;
        line
    }
}
