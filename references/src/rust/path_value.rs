//! Works out the path that a Rust expression builds, with `*` for each part that cannot be known.

use proc_macro2::{Delimiter, TokenTree};

use super::trees::{arguments_in, behind, ident, is_mark, is_word, string_value, tokens_of};

const DEEPEST: usize = 8;
const UNKNOWN: &str = "*";
/// These functions give their argument in another type.
const WRAPPERS: [&str; 4] = ["Path", "PathBuf", "String", "OsString"];
/// These methods add to a path.
const BUILDERS: [&str; 3] = ["join", "push", "with_extension"];
/// Methods whose names start so give the same path in another form.
const CONVERSIONS: [&str; 10] = [
    "as_",
    "canonicalize",
    "clone",
    "display",
    "expect",
    "into",
    "ok",
    "to_",
    "unwrap",
    "borrow",
];

/// The value of a variable, a constant, a `.field` or a `function()`, if it is known.
pub(super) type Known<'a> = dyn Fn(&str) -> Option<String> + 'a;

pub(super) fn value_of(tokens: &[TokenTree], known: &Known) -> String {
    let value = sum(tokens, known, 0)
        .replace('\\', "/")
        .replace("/**/*", "/*");
    let mut parts = Vec::from_iter(value.split('/').filter(|it| !it.is_empty()));
    parts.dedup_by(|a, b| *a == UNKNOWN && *b == UNKNOWN);
    let root = if value.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// How many of `tokens` build a path, before a block or a method that does something else with it.
pub(super) fn path_length(tokens: &[TokenTree]) -> usize {
    let is_call = |at: usize| matches!(tokens.get(at + 2), Some(TokenTree::Group(_)));
    let joins_later = tokens.iter().rposition(|it| is_word(Some(it), &["join"]));
    let ends = |at: &usize| match &tokens[*at] {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        TokenTree::Punct(mark) if mark.as_char() == '.' && is_call(*at) => {
            let name = tokens[at + 1].to_string();
            // The game's own method may give the start of a path.
            let is_on_self = *at == 1 && tokens[0].to_string() == "self";
            let mut starts = BUILDERS.iter().chain(&CONVERSIONS);
            let builds = starts.any(|it| name.starts_with(it));
            !builds && !is_on_self && joins_later.is_none_or(|join| join < *at)
        }
        _ => false,
    };
    (0..tokens.len()).find(ends).unwrap_or(tokens.len())
}

/// The name and the arguments of the call that starts at `at`.
pub(super) fn call_at(tokens: &[TokenTree], at: usize) -> Option<(String, Vec<TokenTree>)> {
    match tokens.get(at + 1)? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            Some((ident(tokens.get(at))?.to_string(), tokens_of(group)))
        }
        _ => None,
    }
}

fn sum(tokens: &[TokenTree], known: &Known, depth: usize) -> String {
    let is_list = tokens.iter().rev().skip(1).any(|it| is_mark(Some(it), ','));
    if depth > DEEPEST || is_list {
        return UNKNOWN.into();
    }
    let terms = tokens.split(|it| is_mark(Some(it), '+'));
    terms.map(|term| chain(term, known, depth + 1)).collect()
}

/// A value and the methods that are called on it.
fn chain(tokens: &[TokenTree], known: &Known, depth: usize) -> String {
    let lookup = |name: &str| known(name).unwrap_or(UNKNOWN.into());
    let (mut value, mut at) = (UNKNOWN.to_owned(), 0);
    while let Some(token) = tokens.get(at) {
        let is_member = is_mark(tokens[..at].last(), '.');
        if let Some((name, arguments)) = call_at(tokens, at) {
            let argument = || sum(&arguments, known, depth);
            let is_wrapper = is_word(behind(&tokens[..at], 3), &WRAPPERS);
            value = match name.as_str() {
                "join" | "push" if is_member => format!("{value}/{}", argument()),
                "push_str" if is_member => value + &argument(),
                "with_extension" if is_member => format!("{value}.{}", argument()),
                "unwrap_or" | "unwrap_or_else" if value == UNKNOWN => argument(),
                _ if is_member && CONVERSIONS.iter().any(|it| name.starts_with(it)) => value,
                "new" | "from" if is_wrapper => argument(),
                "Ok" | "Some" => argument(),
                _ => lookup(&format!("{name}()")),
            };
            at += 2;
            continue;
        }
        match (token, tokens.get(at + 2)) {
            (TokenTree::Ident(name), Some(TokenTree::Group(group)))
                if is_mark(tokens.get(at + 1), '!') =>
            {
                value = invocation(&name.to_string(), &tokens_of(group), known, depth);
                at += 2;
            }
            (TokenTree::Ident(name), _) if is_member => value = lookup(&format!(".{name}")),
            (TokenTree::Ident(name), _) => value = lookup(&name.to_string()),
            (TokenTree::Literal(literal), _) => {
                value = string_value(literal).unwrap_or(UNKNOWN.into())
            }
            (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Parenthesis => {
                value = sum(&tokens_of(group), known, depth);
            }
            (TokenTree::Group(_), _) => value = UNKNOWN.into(),
            (TokenTree::Punct(_), _) => {}
        }
        at += 1;
    }
    value
}

fn invocation(name: &str, tokens: &[TokenTree], known: &Known, depth: usize) -> String {
    let mut values = arguments_in(tokens).map(|it| sum(it, known, depth));
    match name {
        // A folder of the machine that built the game, which no export can fill.
        "env" => "/builder".into(),
        "concat" | "concatcp" => values.collect(),
        "format" | "formatcp" => {
            let format = values.next().unwrap_or_default();
            let mut pieces = format.split('{');
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let (hole, rest) = piece.split_once('}').unwrap_or((piece, ""));
                match hole.split(':').next().unwrap_or_default() {
                    "" => text += &values.next().unwrap_or(UNKNOWN.into()),
                    name => text += &known(name).unwrap_or(UNKNOWN.into()),
                }
                text += rest;
            }
            text
        }
        _ => UNKNOWN.into(),
    }
}
