//! What a call does with its first argument.

use foldhash::HashSet;
use proc_macro2::{Delimiter, Ident, TokenTree};

use crate::found::names_folder;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Use {
    Loaded,
    LoadedFolder,
    /// It may become a part of a path.
    Joined,
    /// It is only tested against other text.
    Compared,
    /// A file of this name is made.
    Written,
    Other,
}

/// These load an asset whatever they are called on.
const LOADS: [&str; 5] = [
    "from_asset",
    "load_asset",
    "load_asset_with_settings",
    "load_direct",
    "with_dynamic_assets_file",
];
/// These make a file whatever they are called on.
const WRITES: [&str; 4] = ["save", "save_buffer", "save_to_disk", "save_with_format"];
const COMPARISONS: [&str; 8] = [
    "contains",
    "ends_with",
    "eq",
    "split",
    "starts_with",
    "strip_prefix",
    "strip_suffix",
    "trim_start_matches",
];

pub(super) fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark)
}

pub(super) fn ident(token: Option<&TokenTree>) -> Option<&Ident> {
    match token? {
        TokenTree::Ident(ident) => Some(ident),
        _ => None,
    }
}

/// `tokens` without the `::<…>` at their end.
fn without_turbofish(tokens: &[TokenTree]) -> &[TokenTree] {
    const LONGEST: usize = 64;
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().rev().take(LONGEST) {
        depth += i32::from(is_mark(Some(token), '>')) - i32::from(is_mark(Some(token), '<'));
        if depth <= 0 {
            let is_turbofish = at >= 2 && at + 1 < tokens.len() && is_mark(tokens.get(at - 1), ':');
            return if is_turbofish {
                &tokens[..at - 2]
            } else {
                tokens
            };
        }
    }
    tokens
}

/// The use in the call whose brackets follow `before`. `servers` are the names of `AssetServer`s.
pub(super) fn first_argument(before: &[TokenTree], servers: &HashSet<String>) -> Use {
    let before = without_turbofish(before);
    let Some(name) = ident(before.last()).map(Ident::to_string) else {
        return Use::Other;
    };
    let receiver = &before[..before.len() - 1];
    let is_load = name == "load" || name.starts_with("load_");
    let is_bevys = [
        "load",
        "load_with",
        "load_untyped",
        "load_acquire",
        "load_override",
        "load_erased",
        "load_folder",
    ]
    .iter()
    .any(|start| name == *start || *start != "load" && name.starts_with(start));
    let owner = receiver
        .len()
        .checked_sub(3)
        .and_then(|at| ident(receiver.get(at)));
    if LOADS.contains(&name.as_str()) {
        Use::Loaded
    } else if is_bevys && is_on_server(receiver, servers) {
        if name.contains("folder") {
            Use::LoadedFolder
        } else {
            Use::Loaded
        }
    } else if writes(owner, &name) {
        Use::Written
    } else if COMPARISONS.contains(&name.as_str()) {
        Use::Compared
    } else if is_load
        || name == "join"
        || names_folder(&name)
        || owner.is_some_and(|it| names_folder(&it.to_string()))
    {
        Use::Joined
    } else {
        Use::Other
    }
}

/// Whether the function `owner::name` makes the file that it is given.
fn writes(owner: Option<&Ident>, name: &str) -> bool {
    let is_of = |expected: &str| owner.is_some_and(|it| it == expected);
    WRITES.contains(&name)
        || is_of("fs") && name == "write"
        || is_of("File") && name.starts_with("create")
}

/// Whether the chain of fields and calls that `chain` ends in has an asset server in it.
fn is_on_server(mut chain: &[TokenTree], servers: &HashSet<String>) -> bool {
    while is_mark(chain.last(), '.') {
        chain = &chain[..chain.len() - 1];
        if matches!(chain.last(), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis)
        {
            let call = &chain[..chain.len() - 1];
            chain = without_turbofish(call);
            if call[chain.len()..]
                .iter()
                .any(|it| ident(Some(it)).is_some_and(|it| it == "AssetServer"))
            {
                return true;
            }
        }
        let Some(name) = ident(chain.last()).map(Ident::to_string) else {
            return false;
        };
        if servers.contains(&name)
            || ["assets", "asset_server", "load_context"].contains(&name.as_str())
        {
            return true;
        }
        chain = &chain[..chain.len() - 1];
    }
    false
}

/// The variable, parameter or field that the `AssetServer` after `before` is the type or the value of.
pub(super) fn server_name(before: &[TokenTree]) -> Option<String> {
    const FARTHEST: usize = 16;
    for at in (1..before.len()).rev().take(FARTHEST) {
        let token = before.get(at);
        if is_mark(token, ';') || is_mark(token, ',') {
            return None;
        }
        let is_colon = is_mark(token, ':') && !is_mark(before.get(at + 1), ':');
        if (is_colon || is_mark(token, '='))
            && let Some(name) = ident(before.get(at - 1))
        {
            return Some(name.to_string());
        }
    }
    None
}

/// Whether the value between `before` and `after` is only tested: by `==`, as a pattern, or as a list to search.
pub(super) fn is_compared(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let behind = |back: usize| before.len().checked_sub(back).map(|at| &before[at]);
    let is_named = |at: usize, names: &[&str]| {
        ident(after.get(at)).is_some_and(|it| names.iter().any(|name| it == name))
    };
    is_mark(behind(1), '=') && (is_mark(behind(2), '=') || is_mark(behind(2), '!'))
        || is_mark(after.first(), '=') && (is_mark(after.get(1), '=') || is_mark(after.get(1), '>'))
        || is_named(1, &["contains"])
        || is_named(1, &["iter"]) && is_named(4, &["any", "all"])
}
