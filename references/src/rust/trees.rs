//! Small questions about Rust's token trees. Most take an `Option`, as `get` and `last` give one.

use proc_macro2::{Delimiter, Group, Ident, Literal, TokenTree};

/// How far brackets are followed inwards.
pub(super) const DEEPEST: usize = 256;

pub(super) fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark)
}

pub(super) fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(it)) if it.delimiter() == delimiter)
}

pub(super) fn is_word(token: Option<&TokenTree>, among: &[&str]) -> bool {
    ident(token).is_some_and(|word| among.iter().any(|it| word == it))
}

pub(super) fn ident(token: Option<&TokenTree>) -> Option<&Ident> {
    match token? {
        TokenTree::Ident(ident) => Some(ident),
        _ => None,
    }
}

/// The token that is `back` places from the end of `tokens`. The last is at 1.
pub(super) fn behind(tokens: &[TokenTree], back: usize) -> Option<&TokenTree> {
    tokens.get(tokens.len().checked_sub(back)?)
}

/// What stands between the commas of `list`.
pub(super) fn arguments_in(list: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    let arguments = list.split(|it| is_mark(Some(it), ','));
    arguments.filter(|it| !it.is_empty())
}

pub(super) fn tokens_of(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

pub(super) fn string_value(literal: &Literal) -> Option<String> {
    let string = litrs::StringLit::parse(literal.to_string()).ok()?;
    Some(string.value().to_owned())
}
