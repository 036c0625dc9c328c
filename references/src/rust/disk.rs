//! The paths by which Rust code reaches its assets on disk, as with `std::fs`.
//!
//! An asset server's paths never start with the asset folder, so any path that does is taken for
//! one on disk, whatever it is given to. Only the folder's bare name says nothing by itself. That is
//! followed through variables, constants, fields and functions, to see what is joined to it.

use foldhash::{HashMap, HashSet};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use rpak_archive::AssetPath;

use super::calls::{self, Use};
use super::path_value::{call_at, path_length, value_of};
use super::trees::{
    DEEPEST, arguments_in, ident, is_group, is_mark, is_word, string_value, tokens_of,
};
use super::walk::SILENT_MACROS;
use crate::found::LONGEST;
use crate::{Kind, Reference};

/// How many functions and constants the folder's name is followed through.
const MOST_STEPS: usize = 8;
/// What stands before the brackets of a call that lists a folder.
const LISTERS: [&str; 3] = ["read_dir", "WalkDir", "WalkBuilder"];

/// For each of the source files of one game, the paths in `folder` that it opens on disk. `folder` is
/// the asset root as the running game would spell it. Each is a [`Kind::Pattern`] from the asset root.
///
/// ```
/// let code = r#"fn f(n: u8) { std::fs::read(Path::new("assets").join(format!("maps/{n}.txt"))); }"#;
/// let found = rpak_references::opened_in_rust(&[code], "assets").remove(0);
/// assert_eq!(found[0].places[0].as_str(), "maps/*.txt");
/// ```
pub fn opened_in_rust(files: &[impl AsRef<str>], folder: &str) -> Vec<Vec<Reference>> {
    let mut found = vec![Vec::new(); files.len()];
    let name = folder.rsplit('/').next().unwrap_or(folder);
    let spellings = ['"', '/'].map(|before| format!("{before}{name}"));
    if !(files.iter()).any(|text| spellings.iter().any(|it| text.as_ref().contains(it))) {
        return found;
    }
    // `in_rust` reports a file that is not Rust.
    let parse = |text: &str| Vec::from_iter(text.parse::<TokenStream>().unwrap_or_default());
    let files = Vec::from_iter(files.iter().map(|text| parse(text.as_ref())));
    let mut search = Search {
        folder,
        items: HashSet::default(),
        parameters: HashSet::default(),
        constants: HashMap::default(),
        found: Vec::new(),
    };
    for _ in 0..MOST_STEPS {
        let known = search.facts();
        for (tokens, found) in files.iter().zip(&mut found) {
            search.block(tokens, Names::default(), 0);
            *found = std::mem::take(&mut search.found);
        }
        if search.facts() == known {
            break;
        }
    }
    found
}

/// Names that stand for the asset folder.
type Names = HashSet<String>;

struct Search<'a> {
    folder: &'a str,
    /// Constants as `NAME`, fields as `.name` and functions as `name()`.
    items: Names,
    /// The functions that are given the folder, each with the number of that argument.
    parameters: HashSet<(String, usize)>,
    /// The text of each constant, where that is known.
    constants: HashMap<String, Option<String>>,
    found: Vec<Reference>,
}

impl Search<'_> {
    /// How much has been learnt. Another pass may find more for as long as this grows.
    fn facts(&self) -> usize {
        self.items.len() + self.parameters.len() + self.constants.len()
    }

    /// Searches statements or items, and says whether the last of them gives the folder.
    fn block(&mut self, tokens: &[TokenTree], mut locals: Names, depth: usize) -> bool {
        let mut gives_folder = false;
        for statement in statements(tokens) {
            if depth > DEEPEST || is_test(statement) {
                continue;
            }
            gives_folder = false;
            if let Some((name, parameters, body)) = function(statement) {
                let given = (0..).zip(parameters).filter_map(|(number, parameter)| {
                    (self.parameters.contains(&(name.clone(), number))).then_some(parameter)
                });
                let given = given.collect();
                if self.block(&tokens_of(body), given, depth + 1) {
                    self.items.insert(format!("{name}()"));
                }
            } else if let Some((keyword, name, value)) = binding(statement) {
                let is_folder = self.expression(value, &locals, depth);
                if keyword != "let" {
                    self.define(&name, value);
                }
                match (keyword == "let", is_folder) {
                    (true, true) => locals.insert(name),
                    (true, false) => locals.remove(&name),
                    (false, _) => is_folder && self.items.insert(name),
                };
            } else {
                gives_folder = self.expression(statement, &locals, depth);
                // A push changes the variable: to the folder, or to a path in it that has been noted.
                if let Some(name) = ident(statement.first()).map(ToString::to_string)
                    && call_at(statement, 2).is_some_and(|(call, _)| call.starts_with("push"))
                {
                    if gives_folder {
                        locals.insert(name);
                    } else {
                        locals.remove(&name);
                    }
                }
            }
        }
        gives_folder
    }

    /// Notes the paths in `tokens`, and says whether their value is the folder itself.
    fn expression(&mut self, tokens: &[TokenTree], locals: &Names, depth: usize) -> bool {
        let mut is_folder = false;
        for operand in operands(tokens).filter(|_| depth <= DEEPEST) {
            let (path, rest) = operand.split_at(path_length(operand));
            let value = self.value(path, locals);
            match below(self.folder, &value) {
                Some("") if is_lister(rest) => self.note("*", path),
                // As in `folder.exists()`.
                Some("") if is_mark(rest.first(), '.') => {}
                Some("") => match field_name(path) {
                    Some(field) => _ = self.items.insert(format!(".{field}")),
                    None => is_folder = true,
                },
                Some(below) => self.note(below, path),
                None => is_folder |= self.groups(path, locals, depth + 1),
            }
            is_folder |= self.groups(rest, locals, depth + 1);
        }
        is_folder
    }

    fn value(&self, tokens: &[TokenTree], locals: &Names) -> String {
        value_of(tokens, &|name| {
            if locals.contains(name) || self.items.contains(name) {
                // Its text may have ended in a slash, and a second one does no harm.
                return Some(format!("{}/", self.folder));
            }
            self.constants.get(name)?.clone()
        })
    }

    /// Remembers a constant that is one string, unless another of its name has another value.
    fn define(&mut self, name: &str, value: &[TokenTree]) {
        let text = match value {
            [TokenTree::Literal(literal)] => string_value(literal),
            _ => None,
        };
        let known = self.constants.entry(name.into()).or_insert(text.clone());
        if *known != text {
            *known = None;
        }
    }

    /// Searches inside the brackets of `tokens`, and says whether a block among them gives the folder.
    fn groups(&mut self, tokens: &[TokenTree], locals: &Names, depth: usize) -> bool {
        let mut gives_folder = false;
        for (at, token) in tokens.iter().enumerate() {
            let (TokenTree::Group(group), ..=DEEPEST) = (token, depth) else {
                continue;
            };
            let (before, inner) = (&tokens[..at], tokens_of(group));
            let name = before.iter().rev().take(2).find_map(|it| ident(Some(it)));
            let name = name.map(ToString::to_string).unwrap_or_default();
            if group.delimiter() == Delimiter::Brace {
                gives_folder |= self.block(&inner, locals.clone(), depth);
                continue;
            }
            let is_macro = is_mark(before.last(), '!');
            let used = calls::first_argument(before, &Names::default());
            if is_mark(before.last(), '#') || matches!(used, Use::Loaded | Use::Compared) {
                continue;
            }
            let arguments = Vec::from_iter(arguments_in(&inner));
            for (number, argument) in arguments.iter().enumerate() {
                if is_macro && SILENT_MACROS.contains(&name.as_str()) {
                    // A message is no path, but a call among its arguments may have one.
                    self.groups(argument, locals, depth + 1);
                } else if self.expression(argument, locals, depth) {
                    if is_lister(&before[at.saturating_sub(4)..]) {
                        self.note("*", argument);
                    }
                    // The parts of a path, in a list to collect.
                    if group.delimiter() == Delimiter::Bracket && number == 0 && arguments.len() > 1
                    {
                        let parts = arguments[1..].iter().map(|it| self.value(it, locals));
                        self.note(&Vec::from_iter(parts).join("/"), argument);
                    }
                    self.parameters.insert((name.clone(), number));
                }
            }
        }
        gives_folder
    }

    /// `path` may be a file, a folder, or the start of a name that is completed elsewhere.
    fn note(&mut self, path: &str, tokens: &[TokenTree]) {
        let (Some(first), true) = (tokens.first(), path.len() <= LONGEST) else {
            return;
        };
        let mut patterns = vec![path.to_owned()];
        if path.ends_with(['_', '-', '.']) {
            patterns.push(format!("{path}*"));
        } else if !path.ends_with('*') {
            patterns.push(format!("{path}/*"));
        }
        let places = patterns.iter().filter_map(|it| AssetPath::new(it).ok());
        let line = first.span().start().line;
        let reference = Reference::new(path, line, Kind::Pattern, places.collect());
        self.found.push(reference);
    }
}

/// What follows `folder` in `path`, if that starts there or in a place that is worked out.
fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let path = path.trim_start_matches("./");
    let path = match path.strip_prefix('*') {
        Some(rest) => rest.trim_start_matches(['*', '/', '.']),
        None => path,
    };
    let rest = path.strip_prefix(folder)?;
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_matches('/'))
}

fn is_lister(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|it| is_word(Some(it), &LISTERS))
}

/// The name in `name: value`, or in `name: Type`.
fn field_name(operand: &[TokenTree]) -> Option<&Ident> {
    let has_one_colon = is_mark(operand.get(1), ':') && !is_mark(operand.get(2), ':');
    ident(operand.first()).filter(|_| has_one_colon)
}

/// Splits at each `;`, and after a block that no `else` or operator follows.
fn statements(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    let statements = tokens.chunk_by(|token, next| {
        let goes_on = match next {
            TokenTree::Ident(word) => word == "else",
            TokenTree::Punct(mark) => mark.as_char() != '#',
            _ => false,
        };
        !is_mark(Some(token), ';') && (!is_group(Some(token), Delimiter::Brace) || goes_on)
    });
    statements.map(|it| match it.split_last() {
        Some((last, rest)) if is_mark(Some(last), ';') => rest,
        _ => it,
    })
}

/// Splits where one value ends and another may start: at operators that no path has, and at keywords.
fn operands(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split(|token| match token {
        TokenTree::Punct(mark) => [',', '=', '|'].contains(&mark.as_char()),
        _ => is_word(Some(token), &["else", "if", "in", "match", "return"]),
    })
}

/// Whether the statement has `#[test]` or `#[cfg(test)]`.
fn is_test(statement: &[TokenTree]) -> bool {
    let attributes = statement.chunks_exact(2);
    let mut attributes = attributes.take_while(|pair| is_mark(pair.first(), '#'));
    attributes.any(|pair| {
        let text = pair[1].to_string().replace(' ', "");
        text == "[test]" || text == "[cfg(test)]" || text.starts_with("[cfg(all(test,")
    })
}

/// The name, the parameters' names without `self`, and the body of the function that `item` defines.
fn function(item: &[TokenTree]) -> Option<(String, Vec<String>, &Group)> {
    let at = item.iter().position(|it| is_word(Some(it), &["fn"]))?;
    let name = ident(item.get(at + 1))?.to_string();
    let mut groups = item[at..].iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group),
        _ => None,
    });
    let (list, body) = (tokens_of(groups.next()?), groups.next_back()?);
    let parameters = list.windows(3).filter_map(field_name);
    Some((name, parameters.map(Ident::to_string).collect(), body))
}

/// The keyword, the name and the value of a `let`, `const` or `static`.
fn binding(statement: &[TokenTree]) -> Option<(String, String, &[TokenTree])> {
    let equals = statement.iter().position(|it| is_mark(Some(it), '='))?;
    let words = statement[..equals].iter().filter_map(|it| ident(Some(it)));
    let mut words = words.filter(|it| *it != "pub" && *it != "mut");
    let keyword = words.next()?.to_string();
    if !["let", "const", "static"].contains(&keyword.as_str()) {
        return None;
    }
    Some((keyword, words.next()?.to_string(), &statement[equals + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_build_a_path_gives_its_pattern() {
        for (code, expected) in [
            (
                r#"const D: &str = "assets/"; read(format!("{D}a"))"#,
                &["a"][..],
            ),
            (
                r#"fn f() { read(Path::new("assets").join(A)) } const A: &str = "a";"#,
                &["a"],
            ),
            (
                r#"let p: PathBuf = ["assets", "maps", n].iter().collect();"#,
                &["maps/*"],
            ),
            (r#"let pair = ("assets/a", "assets/b");"#, &["a", "b"]),
            (
                r#"let d = var("D").unwrap_or_else(|_| "assets".into()); read(d + "/a")"#,
                &["a"],
            ),
            (r#"glob("assets/maps/**/*.ron")"#, &["maps/*.ron"]),
            (
                r#"read(format!("{}/assets/{n}", env!("CARGO_MANIFEST_DIR")))"#,
                &[],
            ),
            (
                r#"fs::read_to_string("assets/a.txt").unwrap().lines()"#,
                &["a.txt"],
            ),
            (r#"const A: &str = "./assets/a.txt";"#, &["a.txt"]),
            (
                r#"for it in fs::read_dir("assets/maps/")? { f(it) }"#,
                &["maps"],
            ),
            (
                r#"File::open(format!("assets/maps/{n:02}.{}", "ron"))"#,
                &["maps/*.ron"],
            ),
            (
                r#"read("assets/maps/".to_owned() + name + ".ron")"#,
                &["maps/*.ron"],
            ),
            (r#"read(r"assets\maps\a.ron")"#, &["maps/a.ron"]),
            (
                r#"if Path::new("assets/a.txt").exists() { read("assets/b.txt") }"#,
                &["a.txt", "b.txt"],
            ),
            (
                r#"match n { 1 => "assets/a", _ => "assets/b" }"#,
                &["a", "b"],
            ),
            (
                r#"let all = ["assets/a", "assets/b"]; vec!["assets/c"]"#,
                &["a", "b", "c"],
            ),
            (
                r#"Path::new("assets").join("maps").join(n).with_extension("ron")"#,
                &["maps/*.ron"],
            ),
            (
                r#"current_exe()?.parent().unwrap().join("assets").join("a")"#,
                &["a"],
            ),
            (r#"read(format!("{}/assets/a", dir.display()))"#, &["a"]),
            (
                r#"let d = Path::new("assets"); read(d.join("a")); read(d.join("b"))"#,
                &["a", "b"],
            ),
            (
                r#"let mut p = PathBuf::from("assets"); p.push("maps"); p.push(n);"#,
                &["maps"],
            ),
            (
                r#"let mut p = exe_dir(); p.push("assets"); p.push("maps"); p.push(n);"#,
                &["maps"],
            ),
            (
                r#"fn f() { read(format!("{DIR}/a")) } const DIR: &str = "assets";"#,
                &["a"],
            ),
            (
                r#"fn f() { read(dir().join("a")) } fn dir() -> PathBuf { exe().join("assets") }"#,
                &["a"],
            ),
            (
                r#"fn f(n: u8, d: &Path) { read(d.join("a")) } fn g() { f(1, Path::new("assets")) }"#,
                &["a"],
            ),
            (
                r#"fn f() { S { dir: "assets".into() } } fn g(&self) { read(self.dir.join("a")) }"#,
                &["a"],
            ),
            (
                r#"read_dir("assets"); Path::new("assets").read_dir(); WalkDir::new("assets")"#,
                &["*", "*", "*"],
            ),
            (r#"read(format!("assets/{name}"))"#, &["*"]),
            (r#"info!("assets/a {}", read("assets/b"))"#, &["b"]),
            (
                r#"AssetPlugin { file_path: "assets".into(), ..default() }"#,
                &[],
            ),
            (
                r#"fn f() { let d = Path::new("assets"); d.exists(); } fn g(d: &Path) { d.join(n) }"#,
                &[],
            ),
            (
                r#"include_str!("assets/a"); p.strip_prefix("assets/b"); f("my_assets/c", "x/assets/d")"#,
                &[],
            ),
            (
                r#"#[cfg(test)] mod t { fn f() { read("assets/a") } } fn g() { read("assets/b") }"#,
                &["b"],
            ),
        ] {
            let found = opened_in_rust(&[code], "assets").remove(0);
            let found = Vec::from_iter(found.iter().map(|it| &it.text));
            assert_eq!(found, expected, "{code}");
        }
    }

    #[test]
    fn brackets_of_any_depth_are_no_fault() {
        for (open, close) in [("(", ")"), ("{", "}"), ("info!(", ")")] {
            let (open, close) = (open.repeat(20_000), close.repeat(20_000));
            let deep = format!("\"assets/a\"; {open}{close}");
            assert_eq!(opened_in_rust(&[deep], "assets")[0].len(), 1);
        }
    }
}
