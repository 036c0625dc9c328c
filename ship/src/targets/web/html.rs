//! Edits a page where a browser would see its tags, and keeps the rest of its text as it is.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rpak_archive::{AssetPath, Message};
use rpak_pipeline::{Error, code};

pub(super) struct Html(String);

pub(super) struct Element {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    /// Whether its tag ends in `/>`.
    pub is_self_closing: bool,
    /// The code of a script. Other elements have none.
    pub code: String,
    /// Its start tag, or all of a script.
    place: Range<usize>,
}

impl Element {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }
}

impl Html {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// In the page's order. What lies in a comment, a template or a drawing is not among them.
    pub fn elements(&self) -> Vec<Element> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (mut elements, mut is_in_script) = (Vec::new(), false);
        for token in self.tokens() {
            let script: Option<&mut Element> = elements.last_mut().filter(|_| is_in_script);
            match (token, script) {
                (Token::StartTag(tag), _) => {
                    is_in_script = tag.name == b"script";
                    let attributes = tag.attributes.iter();
                    elements.push(Element {
                        name: text(&tag.name),
                        attributes: attributes.map(|it| (text(it.0), text(it.1))).collect(),
                        is_self_closing: tag.self_closing,
                        code: String::new(),
                        place: tag.span.start..tag.span.end,
                    });
                }
                (Token::String(code), Some(script)) => script.code += &text(&code),
                (Token::EndTag(tag), Some(script)) => {
                    script.place.end = tag.span.end;
                    is_in_script = false;
                }
                _ => {}
            }
        }
        elements
    }

    /// The value of `attribute` in the first element that has it.
    #[cfg(feature = "run")]
    pub fn first_value_of(&self, attribute: &str) -> Option<String> {
        (self.elements().into_iter()).find_map(|mut it| it.attributes.remove(attribute))
    }

    /// Puts markup in the place of each element for which `edit` gives some.
    pub fn replace<E>(
        &mut self,
        mut edit: impl FnMut(&Element) -> Result<Option<String>, E>,
    ) -> Result<(), E> {
        // From the end, so that an edit moves none of the places that are still to come.
        for element in self.elements().into_iter().rev() {
            if let Some(markup) = edit(&element)? {
                self.0.replace_range(element.place, &markup);
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, unwanted: impl Fn(&Element) -> bool) {
        for element in self.elements().into_iter().rev().filter(unwanted) {
            self.0.replace_range(element.place, "");
        }
    }

    pub fn prepend_to_head(&mut self, markup: &str) {
        self.0.insert_str(self.head_start(), markup);
    }

    pub fn append_to_head(&mut self, markup: &str) {
        const IN_HEAD: &str = "base head html link meta noscript script style template title";
        let is_in_head = |name: &[u8]| IN_HEAD.split(' ').any(|it| it.as_bytes() == name);
        let end = self.tokens().find_map(|token| match token {
            Token::EndTag(tag) if tag.name == b"head" => Some(tag.span.start),
            Token::StartTag(tag) if !is_in_head(&tag.name) => Some(tag.span.start),
            _ => None,
        });
        let at = end.unwrap_or_else(|| self.head_start());
        self.0.insert_str(at, markup);
    }

    /// Whether `markup` became an element. It does not in a page that ends in an open comment or the like.
    #[must_use]
    pub fn append_to_body(&mut self, markup: &str) -> bool {
        let end = self.tokens().find_map(|token| match token {
            Token::EndTag(tag) if tag.name == b"body" => Some(tag.span.start),
            _ => None,
        });
        let at = end.unwrap_or(self.0.len());
        self.0.insert_str(at, markup);
        self.elements().iter().any(|it| it.place.start == at)
    }

    /// A page may leave out its doctype, `<html>` and `<head>`. The head starts after those that it has.
    fn head_start(&self) -> usize {
        let mut at = 0;
        for token in self.tokens() {
            match token {
                Token::Doctype(doctype) => at = doctype.span.end,
                Token::StartTag(tag) if tag.name == b"head" => return tag.span.end,
                Token::StartTag(tag) if tag.name == b"html" => at = tag.span.end,
                Token::StartTag(_) => break,
                Token::String(text) if !text.trim_ascii().is_empty() => break,
                _ => {}
            }
        }
        at
    }

    /// Without those inside a template, which are inert, and inside an SVG, whose `<title>` is its own.
    fn tokens(&self) -> impl Iterator<Item = Token<usize>> {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let hides = |name: &[u8]| name == b"template" || name == b"svg";
        let mut depth = 0_usize;
        let tokens = Tokenizer::new_with_emitter(self.0.as_str(), emitter).flatten();
        tokens.filter(move |token| {
            let is_visible = depth == 0;
            match token {
                Token::StartTag(tag) if hides(&tag.name) && !tag.self_closing => depth += 1,
                Token::EndTag(tag) if hides(&tag.name) => depth = depth.saturating_sub(1),
                _ => {}
            }
            is_visible
        })
    }
}

/// `text` as the content of an element, or as a value in double quotes.
pub(super) fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    text.replace('"', "&quot;")
}

/// The address of a file of the export, from the page. It needs no escaping in HTML or JavaScript.
pub(super) fn url(path: &AssetPath) -> String {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'.')
        .remove(b'_')
        .remove(b'-')
        .remove(b'/');
    utf8_percent_encode(path.as_str(), ENCODED).to_string()
}

pub(super) fn read_text(file: &Path) -> Result<String, Error> {
    let bytes = fs::read(file).map_err(Error::io(file))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let cause = Message::new("this is not UTF-8 text", "save it as UTF-8");
        return Err(Error::at(code::RUNTIME, file, cause));
    }
    Ok(text.into())
}

#[test]
fn the_head_starts_where_a_browser_starts_it() {
    for page in [
        "|",
        "|é<head>",
        "<!-- <head> --><!DOCTYPE html>|<header><head>",
        "<!doctype html>\r\n<!-- é <head> -->\r\n<HTML data-a='<head>'>\r\n<Head\r\nid='>'>|\r\n",
        "<?xml version='1.0'?><html>|\n<script>'<head>'</script><head>",
    ] {
        let mut html = Html::new(page.replace('|', ""));
        html.prepend_to_head("|");
        assert_eq!(html.as_str(), page);
    }
}

#[test]
fn no_edit_of_a_broken_page_panics_or_loses_its_text() {
    let pieces = "<script>|</script>|<script a=é |<|</|>|/>|<!--|-->|<!doctype|<head>|</head>|</body>|<svg>|\
                  </svg>|<title>|<meta |é|\r\n|\r|\0|&amp|&é|'|=|<?|<![CDATA[";
    let pieces = Vec::from_iter(pieces.split('|'));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let page = String::from_iter((0..8).map(|_| pieces[random.usize(..pieces.len())]));
        let mut html = Html::new(page.clone());
        for element in html.elements() {
            assert!(page[element.place].starts_with('<'), "{page:?}");
        }
        html.append_to_head("<b>");
        _ = html.append_to_body("<b>");
        html.prepend_to_head("<b>");
        assert_eq!(html.as_str().replace("<b>", ""), page);
        assert!(html.elements().iter().any(|it| it.name == "b"), "{page:?}");
    }
}
