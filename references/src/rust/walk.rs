//! Collects the strings of one Rust file, each with what the code does with it.

use foldhash::HashSet;
use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use rpak_archive::Message;

use super::calls::{self, Use};
use super::trees::{
    DEEPEST, arguments_in, behind, ident, is_mark, is_word, string_value, tokens_of,
};

/// The strings that these macros are given name no asset at run time.
pub(super) const SILENT_MACROS: [&str; 22] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "debug",
    "embedded_asset",
    "env",
    "eprintln",
    "error",
    "include",
    "include_bytes",
    "include_str",
    "info",
    "load_embedded_asset",
    "load_internal_asset",
    "load_shader_library",
    "option_env",
    "panic",
    "println",
    "todo",
    "trace",
    "warn",
];
const SILENT_ATTRIBUTES: [&str; 9] = [
    "allow",
    "cfg_attr",
    "deprecated",
    "doc",
    "error",
    "expect",
    "must_use",
    "path",
    "type_path",
];

/// In which builds a piece of code is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Compiled {
    Always,
    Sometimes,
    InTests,
}

pub(super) struct Text {
    pub value: String,
    /// Whether each `*` in it stands for something that is worked out.
    pub has_holes: bool,
    pub line: usize,
    pub used: Use,
    pub compiled: Compiled,
    /// The constant whose value it is, or is a part of.
    pub constant: Option<String>,
}

#[derive(Default)]
pub(super) struct Code {
    pub texts: Vec<Text>,
    pub constants_used: Vec<(String, Use)>,
    servers: HashSet<String>,
    is_too_deep: bool,
}

/// What holds for a run of tokens.
#[derive(Clone)]
struct Scope {
    compiled: Compiled,
    constant: Option<String>,
    depth: usize,
}

fn is_constant_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

impl Code {
    pub fn read(text: &str) -> Result<Self, Message> {
        let stream = text.parse::<TokenStream>().map_err(|error| {
            let line = error.span().start().line;
            let cause = format!("line {line}: a bracket or a string is not closed");
            Message::new(cause, "mend the file")
        })?;
        let scope = Scope {
            compiled: Compiled::Always,
            constant: None,
            depth: 0,
        };
        let mut code = Self::default();
        code.walk(&Vec::from_iter(stream), Use::Other, &scope);
        if code.is_too_deep {
            return Err(format!("its brackets are nested over {DEEPEST} deep").into());
        }
        Ok(code)
    }

    /// The strings and constants that stand directly in `tokens` are `used` so.
    fn walk(&mut self, tokens: &[TokenTree], used: Use, outer: &Scope) {
        if outer.depth > DEEPEST {
            self.is_too_deep = true;
            return;
        }
        let mut outer = Scope {
            depth: outer.depth + 1,
            ..outer.clone()
        };
        let mut scope = outer.clone();
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let (last, second_last) = (behind(before, 1), behind(before, 2));
            let used = if calls::is_compared(before, after) {
                Use::Compared
            } else {
                used
            };
            match token {
                TokenTree::Literal(literal) => {
                    if let Some(value) = string_value(literal) {
                        self.add(value, false, literal, used, &scope);
                    }
                }
                TokenTree::Ident(name) => self.name(name.to_string(), before, used, &mut scope),
                TokenTree::Punct(mark) if mark.as_char() == ';' => scope = outer.clone(),
                TokenTree::Punct(_) => {}
                TokenTree::Group(group) if is_mark(last, '#') => {
                    self.attribute(&tokens_of(group), &mut scope)
                }
                TokenTree::Group(group) if is_mark(last, '!') && is_mark(second_last, '#') => {
                    self.attribute(&tokens_of(group), &mut outer);
                    scope = outer.clone();
                }
                TokenTree::Group(group) => {
                    let inner = tokens_of(group);
                    match ident(second_last).filter(|_| is_mark(last, '!')) {
                        Some(name) => self.invocation(&name.to_string(), &inner, used, &scope),
                        None if group.delimiter() == Delimiter::Parenthesis => {
                            self.call(before, &inner, &scope)
                        }
                        None => self.walk(&inner, Use::Other, &scope),
                    }
                    // An item ends with its body, and a constant only with its semicolon.
                    if group.delimiter() == Delimiter::Brace && scope.constant == outer.constant {
                        scope = outer.clone();
                    }
                }
            }
        }
    }

    fn name(&mut self, name: String, before: &[TokenTree], used: Use, scope: &mut Scope) {
        if name == "AssetServer" {
            self.servers.extend(calls::server_name(before));
        } else if is_constant_name(&name) {
            if is_word(before.last(), &["const", "static"]) {
                scope.constant = Some(name);
            } else if scope.compiled == Compiled::Always || used == Use::Compared {
                self.constants_used.push((name, used));
            } else {
                self.constants_used.push((name, Use::Joined));
            }
        }
    }

    fn add(&mut self, value: String, has_holes: bool, literal: &Literal, used: Use, scope: &Scope) {
        self.texts.push(Text {
            value,
            has_holes,
            line: literal.span().start().line,
            used,
            compiled: scope.compiled,
            constant: scope.constant.clone(),
        });
    }

    fn call(&mut self, before: &[TokenTree], arguments: &[TokenTree], scope: &Scope) {
        let end = arguments.iter().position(|it| is_mark(Some(it), ','));
        let (first, others) = arguments.split_at(end.unwrap_or(arguments.len()));
        let mut used = calls::first_argument(before, &self.servers);
        if matches!(used, Use::Loaded | Use::LoadedFolder) && !is_whole_value(first) {
            used = Use::Joined;
        }
        self.walk(first, used, scope);
        // A game's own `load_all(&server, "enemies")` takes its folder later.
        let later = if used == Use::Joined {
            used
        } else {
            Use::Other
        };
        self.walk(others, later, scope);
    }

    fn invocation(&mut self, name: &str, arguments: &[TokenTree], used: Use, scope: &Scope) {
        let mut tokens = arguments.iter().enumerate();
        let first = tokens.find_map(|(at, token)| match token {
            TokenTree::Literal(literal) => Some((at, literal, string_value(literal)?)),
            _ => None,
        });
        match (name, first) {
            ("format" | "format_args" | "formatcp" | "write", Some((at, literal, value))) => {
                let (pattern, has_holes, names) = with_holes(&value);
                self.add(pattern, has_holes, literal, used, scope);
                let constants = names.into_iter().filter(|it| is_constant_name(it));
                self.constants_used
                    .extend(constants.map(|it| (it, Use::Joined)));
                self.walk(&arguments[at + 1..], Use::Joined, scope);
            }
            ("concat" | "concatcp", Some((_, literal, _))) => {
                let (pattern, has_holes) = concatenated(arguments);
                self.add(pattern, has_holes, literal, used, scope);
            }
            _ if SILENT_MACROS.contains(&name) => {
                let count = self.texts.len();
                self.walk(arguments, Use::Other, scope);
                let inside = self.texts.split_off(count).into_iter();
                self.texts
                    .extend(inside.filter(|it| matches!(it.used, Use::Loaded | Use::LoadedFolder)));
            }
            _ => self.walk(arguments, Use::Other, scope),
        }
    }

    fn attribute(&mut self, tokens: &[TokenTree], scope: &mut Scope) {
        let name = ident(tokens.first()).map_or(String::new(), ToString::to_string);
        let arguments = match tokens.get(1) {
            Some(TokenTree::Group(group)) => tokens_of(group),
            _ => Vec::new(),
        };
        let has = |word: &str| arguments.iter().any(|it| is_word(Some(it), &[word]));
        match name.as_str() {
            "test" => scope.compiled = Compiled::InTests,
            "cfg" if has("test") => scope.compiled = Compiled::InTests,
            "cfg" => scope.compiled = scope.compiled.max(Compiled::Sometimes),
            // bevy_asset_loader's.
            "asset" => {
                for argument in arguments_in(&arguments) {
                    match argument {
                        [TokenTree::Ident(key), _, value] if key == "path" => {
                            let used = if has("collection") {
                                Use::LoadedFolder
                            } else {
                                Use::Loaded
                            };
                            self.walk(std::slice::from_ref(value), used, scope);
                        }
                        [TokenTree::Ident(key), TokenTree::Group(list)] if key == "paths" => {
                            self.walk(&tokens_of(list), Use::Loaded, scope);
                        }
                        _ => {}
                    }
                }
            }
            // It may apply `asset` on some platforms.
            "cfg_attr" if has("asset") => {
                let sometimes = Scope {
                    compiled: scope.compiled.max(Compiled::Sometimes),
                    ..scope.clone()
                };
                for argument in arguments.split(|it| is_mark(Some(it), ',')).skip(1) {
                    self.attribute(argument, &mut sometimes.clone());
                }
            }
            name if SILENT_ATTRIBUTES.contains(&name) => {}
            _ => self.walk(tokens, Use::Other, scope),
        }
    }
}

/// Whether `argument` is one string, constant or macro, and nothing is made of it but another type.
fn is_whole_value(argument: &[TokenTree]) -> bool {
    argument.iter().enumerate().all(|(at, token)| match token {
        TokenTree::Punct(mark) if mark.as_char() == '.' => {
            is_word(argument.get(at + 1), &["into", "to_owned", "to_string"])
        }
        TokenTree::Punct(mark) => ['&', ':', '!'].contains(&mark.as_char()),
        TokenTree::Group(group) => group.delimiter() == Delimiter::Parenthesis,
        _ => true,
    })
}

/// A format string with `*` for each placeholder, whether it has any, and their names.
fn with_holes(format: &str) -> (String, bool, Vec<String>) {
    let (mut pattern, mut names) = (String::new(), Vec::new());
    let mut letters = format.chars().peekable();
    while let Some(letter) = letters.next() {
        if matches!(letter, '{' | '}') && letters.next_if_eq(&letter).is_none() {
            names.push(letters.by_ref().take_while(|it| *it != '}').collect());
            pattern.push('*');
        } else {
            pattern.push(letter);
        }
    }
    (pattern, !names.is_empty(), names)
}

/// The text of a `concat!`, with `*` for each argument that is no literal, and whether there is one.
fn concatenated(arguments: &[TokenTree]) -> (String, bool) {
    let (mut text, mut has_holes) = (String::new(), false);
    for argument in arguments_in(arguments) {
        match argument {
            [TokenTree::Literal(literal)] => {
                text += &string_value(literal).unwrap_or_else(|| literal.to_string())
            }
            _ => {
                text.push('*');
                has_holes = true;
            }
        }
    }
    (text, has_holes)
}
