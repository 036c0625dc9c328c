//! The imports of shaders: `#import` and `#include`, and WESL's `import`.

use rpak_archive::AssetPath;

use crate::Kind;
use crate::found::{Found, LONGEST};
use crate::tokens::Kind::{Mark, Text, Word};
use crate::tokens::{Syntax, Token, tokens};

pub(super) fn scan(text: &str, found: &mut Found) {
    let mut tokens = tokens(text, Syntax::C);
    while let Some(token) = tokens.next() {
        let is_directive = text[..token.span.start].ends_with('#');
        let kind = match token.kind {
            Word("define_import_path") => Kind::DefinesName,
            Word("import" | "include") => Kind::ImportsName,
            _ => continue,
        };
        each_name(&mut tokens, |at, name, is_quoted| {
            if is_quoted {
                found.string(at, name, Kind::Certain);
            } else if is_directive {
                found.add(at, name, kind, Vec::new());
            } else {
                wesl(at, name, found);
            }
        });
    }
}

/// Hands on the names of one statement, with `a::{b, c}` as `a::b` and `a::c`.
fn each_name<'a>(
    tokens: &mut impl Iterator<Item = Token<'a>>,
    mut take: impl FnMut(usize, &str, bool),
) {
    // What stands before each open brace.
    let (mut prefix, mut lengths) = (String::new(), Vec::new());
    let mut start = 0;
    while let Some(token) = tokens.next().filter(|_| prefix.len() < LONGEST) {
        match token.kind {
            Text(path, _) => take(token.span.start, path, true),
            Word("as") => _ = tokens.next(),
            Word(name) if name.ends_with("::") => {
                prefix.push_str(name);
                continue;
            }
            Word(name) => take(token.span.start, &format!("{prefix}{name}"), false),
            Mark(b'{') => lengths.push(std::mem::replace(&mut start, prefix.len())),
            Mark(b'}') => start = lengths.pop().unwrap_or(0),
            Mark(b',') => {}
            Mark(_) => return,
        }
        prefix.truncate(start);
        if lengths.is_empty() {
            return;
        }
    }
}

/// Any start of the name may be the file, and the rest an item in it. Other packages are not ours.
fn wesl(at: usize, name: &str, found: &mut Found) {
    let parts = Vec::from_iter(name.split("::"));
    let ups = parts.iter().take_while(|part| **part == "super").count();
    let (bases, rest): (Vec<AssetPath>, _) = match parts[..] {
        ["package", ref rest @ ..] => (found.folders().collect(), rest),
        _ if ups > 0 => (
            found.folders().skip(ups - 1).take(1).collect(),
            &parts[ups..],
        ),
        _ => return found.add(at, name, Kind::ImportsName, Vec::new()),
    };
    let mut places = Vec::new();
    for len in (0..=rest.len()).rev() {
        let stem = if len == 0 {
            "package".into()
        } else {
            rest[..len].join("/")
        };
        for file in ["wesl", "wgsl"].map(|end| format!("{stem}.{end}")) {
            places.extend(bases.iter().filter_map(|base| base.join(&file).ok()));
        }
    }
    found.add(at, name, Kind::Certain, places);
}
