//! What one Rust file says, apart from its comments: its words, its strings and the files that it includes.

use std::path::Path;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::includes::{self, Included};
use super::trees::{DEEPEST, behind, ident, is_mark, is_word, string_value, tokens_of};

/// One Rust file, read as tokens.
///
/// ```
/// let code = r#"fn f() { /* get_color_at */ Sprite { image: assets.load("a.png") }; }"#;
/// let outline = rpak_references::Outline::of(code).unwrap();
/// assert!(outline.has("assets . load") && !outline.has("get_color_at"));
/// let place = &outline.strings[0].place;
/// assert_eq!((place.structure.as_deref(), place.field.as_deref()), (Some("Sprite"), Some("image")));
/// ```
#[derive(Debug, Default)]
pub struct Outline {
    /// Its identifiers and punctuation marks, in order and without brackets.
    words: Vec<String>,
    /// Its string literals, in order.
    pub strings: Vec<StringLiteral>,
    /// The other files that it makes a part of its crate.
    pub included: Vec<Included>,
}

/// A string in Rust code.
#[derive(Debug)]
pub struct StringLiteral {
    /// Without quotes and escapes.
    pub value: String,
    /// The first line is 1.
    pub line: usize,
    /// Where it stands.
    pub place: Place,
}

/// What is around a string. Of each kind, the innermost counts.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// The function whose body it is in.
    pub function: Option<String>,
    /// The struct whose field it goes into, if the code names that struct there.
    pub structure: Option<String>,
    /// The field or variable whose value it is, or is a part of.
    pub field: Option<String>,
    /// Whether that value is loaded with settings of the game's own.
    pub has_settings: bool,
}

impl Outline {
    /// `None` if the text is not Rust.
    pub fn of(text: &str) -> Option<Self> {
        let tokens = Vec::from_iter(text.parse::<TokenStream>().ok()?);
        let mut outline = Self::default();
        outline.add(&tokens, &Place::default(), None, 0)?;
        outline.included = includes::of(&tokens, Path::new(""), false);
        Some(outline)
    }

    /// Whether the code has these identifiers and marks in a row. Spaces part them, as in `"Assets < Image"`.
    pub fn has(&self, phrase: &str) -> bool {
        let phrase = Vec::from_iter(phrase.split(' '));
        self.words.windows(phrase.len()).any(|it| it == phrase)
    }

    /// Whether the code uses the value of a field of this name, and does not only declare or set one.
    pub fn reads(&self, field: &str) -> bool {
        let word = |at: usize| self.words.get(at).map(String::as_str);
        let mut places = (0..self.words.len()).filter(|at| self.words[*at] == field);
        places.any(|at| match word(at + 1) {
            Some(":") => false,
            Some("=") => word(at + 2) == Some("="),
            _ => true,
        })
    }

    /// Its keywords and names, as often as it has them.
    pub fn identifiers(&self) -> impl Iterator<Item = &str> {
        let words = self.words.iter().map(String::as_str);
        words.filter(|it| it.starts_with(|first: char| first == '_' || first.is_alphabetic()))
    }

    /// The strings that start on this line.
    pub fn strings_on(&self, line: usize) -> &[StringLiteral] {
        let start = self.strings.partition_point(|it| it.line < line);
        let end = self.strings.partition_point(|it| it.line <= line);
        &self.strings[start..end]
    }

    /// `structure` is the name before the braces that hold `tokens`. Gives `None` if they are nested too deep.
    fn add(
        &mut self,
        tokens: &[TokenTree],
        outer: &Place,
        structure: Option<&str>,
        depth: usize,
    ) -> Option<()> {
        if depth > DEEPEST {
            return None;
        }
        let mut place = outer.clone();
        let mut function = None;
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            match token {
                TokenTree::Ident(name) => {
                    let name = name.to_string();
                    if is_word(before.last(), &["fn"]) {
                        function = Some(name.clone());
                    } else if is_assigned(before, after) {
                        (place.structure, place.field) = (None, Some(name.clone()));
                    } else if structure.is_some() && is_field(before, after) {
                        place.structure = structure.map(Into::into);
                        place.field = Some(name.clone());
                    }
                    place.has_settings |= name.contains("with_settings");
                    self.words.push(name);
                }
                TokenTree::Punct(mark) => {
                    if mark.as_char() == ';' {
                        function = None;
                    }
                    if mark.as_char() == ';' || mark.as_char() == ',' && structure.is_some() {
                        place = outer.clone();
                    }
                    self.words.push(mark.to_string());
                }
                TokenTree::Literal(literal) => {
                    if let Some(value) = string_value(literal) {
                        self.strings.push(StringLiteral {
                            value,
                            line: literal.span().start().line,
                            place: place.clone(),
                        });
                    }
                }
                TokenTree::Group(group) => {
                    let inner = tokens_of(group);
                    let mut around = place.clone();
                    let mut name = None;
                    if group.delimiter() == Delimiter::Brace {
                        match function.take() {
                            Some(function) => around.function = Some(function),
                            None => name = ident(before.last()).map(ToString::to_string),
                        }
                    }
                    if !is_doc_comment(group.delimiter(), &inner) {
                        let structure = name.filter(|it| it.starts_with(char::is_uppercase));
                        self.add(&inner, &around, structure.as_deref(), depth + 1)?;
                    }
                }
            }
        }
        Some(())
    }
}

fn is_doc_comment(delimiter: Delimiter, inner: &[TokenTree]) -> bool {
    delimiter == Delimiter::Bracket
        && matches!(inner, [TokenTree::Ident(name), _, TokenTree::Literal(_)] if name == "doc")
}

/// Whether `token` is this mark, and not the start of `::` or `==`.
fn is_alone(token: Option<&TokenTree>, next: Option<&TokenTree>, mark: char) -> bool {
    let is_joint = matches!(token, Some(TokenTree::Punct(it)) if it.spacing() == Spacing::Joint);
    is_mark(token, mark) && !(is_joint && is_mark(next, mark))
}

/// Whether a name between these tokens is a field in a struct's braces.
fn is_field(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let follows_attribute =
        matches!(before, [.., hash, TokenTree::Group(_)] if is_mark(Some(hash), '#'));
    let is_first = before.is_empty() || is_mark(before.last(), ',') || follows_attribute;
    is_first && is_alone(after.first(), after.get(1), ':')
}

/// Whether a name between these tokens is given a value, as in `let name` or `material.name =`.
fn is_assigned(before: &[TokenTree], after: &[TokenTree]) -> bool {
    is_word(before.last(), &["let"])
        || is_word(behind(before, 2), &["let"]) && is_word(before.last(), &["mut"])
        || is_mark(before.last(), '.') && is_alone(after.first(), after.get(1), '=')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_knows_its_function_struct_and_field() {
        let code = r#"
            /// "doc"
            fn setup(a: A, b: B) {
                let sky = a.load("1");
                spawn(M { first: Some(
                    a.load::<X>("2")), inner: N { deep: f(0, "3") }, #[cfg(x)] last: T::new("4"), ..g("5") });
                m.normal = Some("6");
                if m.name == "7" {}
            }"#;
        let found = Outline::of(code).unwrap().strings.into_iter().map(|it| {
            let parts = [it.place.function, it.place.structure, it.place.field];
            let place = parts.map(Option::unwrap_or_default).join("/");
            format!("{} {place}", it.value)
        });
        let expected = [
            "1 setup//sky",
            "2 setup/M/first",
            "3 setup/N/deep",
            "4 setup/M/last",
            "5 setup//",
            "6 setup//normal",
            "7 setup//",
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn comments_and_strings_have_no_words() {
        let code = "//! one\n/* two */ fn f(a: Assets<\nImage>) { \"three\"; four_five(); }";
        let outline = Outline::of(code).unwrap();
        assert!(outline.has("Assets < Image") && outline.has("four_five"));
        for word in ["one", "two", "three", "four"] {
            assert!(!outline.has(word), "{word}");
        }
        assert!(Outline::of(&format!("{}{}", "(".repeat(100_000), ")".repeat(100_000))).is_none());
    }
}
