//! The files that a Rust file makes a part of its crate, with `mod` and `include!`.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenTree};

use super::trees::{arguments_in, is_mark, is_word, string_value, tokens_of};

/// A file that another one includes.
#[derive(Debug, PartialEq)]
pub struct Included {
    /// How to find it.
    pub location: Location,
    /// Whether `#[cfg(test)]` keeps it out of the game.
    pub is_test: bool,
}

/// Where an included file is.
#[derive(Debug, PartialEq)]
pub enum Location {
    /// `PATH.rs` or `PATH/mod.rs`, in the folder of the including file's modules.
    Module(PathBuf),
    /// This file in the folder of the including file's modules, by a `#[path]` inside an inline module.
    AmongModules(PathBuf),
    /// This file, from the including file's own folder.
    Beside(PathBuf),
    /// A macro works out the name, so it may be any file.
    Unknown,
}

/// `folder` is made of the names of the inline modules around `tokens`.
pub(super) fn of(tokens: &[TokenTree], folder: &Path, in_test: bool) -> Vec<Included> {
    let mut found = Vec::new();
    let mut attributes = Attributes::default();
    for (at, token) in tokens.iter().enumerate() {
        let is_test = in_test || attributes.is_test;
        let mut add = |location| found.push(Included { location, is_test });
        match (&tokens[..at], token) {
            ([.., hash], TokenTree::Group(group)) if is_mark(Some(hash), '#') => {
                attributes.add(&tokens_of(group));
            }
            ([.., word, TokenTree::Ident(name)], _) if is_word(Some(word), &["mod"]) => {
                let name = name.to_string();
                let name = name.trim_start_matches("r#");
                let own = std::mem::take(&mut attributes);
                if let TokenTree::Group(body) = token {
                    let name = own.paths.first().map_or(name, String::as_str);
                    found.extend(of(&tokens_of(body), &folder.join(name), is_test));
                    continue;
                }
                if !own.has_plain_path {
                    add(Location::Module(folder.join(name)));
                }
                for path in own.paths {
                    add(if folder.as_os_str().is_empty() {
                        Location::Beside(path.into())
                    } else {
                        Location::AmongModules(folder.join(path))
                    });
                }
            }
            ([.., word], _) if is_word(Some(word), &["mod"]) && is_mark(Some(token), '$') => {
                add(Location::Unknown);
            }
            (_, _) if is_word(Some(token), &["automod"]) => add(Location::Unknown),
            ([.., word, mark], TokenTree::Group(group))
                if is_word(Some(word), &["include"]) && is_mark(Some(mark), '!') =>
            {
                match tokens_of(group).first() {
                    Some(TokenTree::Literal(path)) => {
                        let path = string_value(path).unwrap_or_default();
                        add(Location::Beside(path.into()));
                    }
                    // What a build script writes is not among the sources.
                    _ if group.to_string().contains("\"OUT_DIR\"") => {}
                    _ => add(Location::Unknown),
                }
            }
            (_, TokenTree::Group(group)) => {
                found.extend(of(&tokens_of(group), folder, is_test));
                if group.delimiter() == Delimiter::Brace {
                    attributes = Attributes::default();
                }
            }
            _ if is_mark(Some(token), ';') => attributes = Attributes::default(),
            _ => {}
        }
    }
    found
}

/// What stands before one item.
#[derive(Default)]
struct Attributes {
    is_test: bool,
    /// The files that `#[path]` names, also inside `cfg_attr`.
    paths: Vec<String>,
    /// Whether one of them holds on every platform.
    has_plain_path: bool,
}

impl Attributes {
    fn add(&mut self, tokens: &[TokenTree]) {
        match tokens {
            [TokenTree::Ident(name), TokenTree::Group(list)] if name == "cfg" => {
                self.is_test |= list.stream().to_string() == "test";
            }
            [TokenTree::Ident(name), TokenTree::Group(list)] if name == "cfg_attr" => {
                let list = tokens_of(list);
                self.paths.extend(arguments_in(&list).filter_map(path_in));
            }
            _ => {
                if let Some(path) = path_in(tokens) {
                    self.paths.push(path);
                    self.has_plain_path = true;
                }
            }
        }
    }
}

fn path_in(attribute: &[TokenTree]) -> Option<String> {
    match attribute {
        [TokenTree::Ident(name), _, TokenTree::Literal(path)] if name == "path" => {
            string_value(path)
        }
        _ => None,
    }
}
