//! What a call does with its first argument.

use foldhash::HashSet;
use proc_macro2::{Delimiter, Ident, TokenTree};

use super::trees::{behind, ident, is_group, is_mark, is_word};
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
/// An asset server's methods start with one of these, apart from `load` itself.
const SERVER_LOADS: [&str; 6] = [
    "load_with",
    "load_untyped",
    "load_acquire",
    "load_override",
    "load_erased",
    "load_folder",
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
    let is_bevys = name == "load" || SERVER_LOADS.iter().any(|start| name.starts_with(start));
    let owner = ident(behind(receiver, 3));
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
        if is_group(chain.last(), Delimiter::Parenthesis) {
            let call = &chain[..chain.len() - 1];
            chain = without_turbofish(call);
            let types = &call[chain.len()..];
            if types.iter().any(|it| is_word(Some(it), &["AssetServer"])) {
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
    let (last, second_last) = (behind(before, 1), behind(before, 2));
    is_mark(last, '=') && (is_mark(second_last, '=') || is_mark(second_last, '!'))
        || is_mark(after.first(), '=') && (is_mark(after.get(1), '=') || is_mark(after.get(1), '>'))
        || is_word(after.get(1), &["contains"])
        || is_word(after.get(1), &["iter"]) && is_word(after.get(4), &["any", "all"])
}
