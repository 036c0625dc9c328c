//! The XML of a COLLADA file: its elements, their numbers and the links between them.

use std::borrow::Cow;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::ErrorKind;

/// The XML parser recurses, so deeper files would overflow its stack.
pub(super) const MAX_DEPTH: usize = 300;

pub(super) fn parse(text: &str) -> Result<roxmltree::Document<'_>, ErrorKind> {
    if nests_too_deeply(text.as_bytes()) {
        return Err(ErrorKind::malformed(format_args!(
            "its elements nest more than {MAX_DEPTH} deep"
        )));
    }
    let options = roxmltree::ParsingOptions {
        allow_dtd: !text.contains("<!ENTITY"),
        ..Default::default()
    };
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a'));
    roxmltree::Document::parse_with_options(text, options).map_err(|cause| {
        let cut = text.contains("<COLLADA") && !text.contains("</COLLADA>");
        let fault = if cut { "cut short" } else { "not valid XML" };
        ErrorKind::malformed(format_args!("the file is {fault} ({cause})"))
    })
}

fn nests_too_deeply(mut rest: &[u8]) -> bool {
    let mut depth = 0_usize;
    while let Some(start) = memchr::memchr(b'<', rest) {
        rest = &rest[start + 1..];
        let until = |end: &[u8]| memchr::memmem::find(rest, end).unwrap_or(rest.len());
        match rest {
            [b'!', b'-', b'-', ..] => rest = &rest[until(b"-->")..],
            [b'!', b'[', ..] => rest = &rest[until(b"]]>")..],
            [b'?', ..] => rest = &rest[until(b"?>")..],
            [b'!', ..] => {}
            [b'/', ..] => depth = depth.saturating_sub(1),
            _ => {
                let mut quote = None;
                let end = rest.iter().position(|&byte| {
                    match (quote, byte) {
                        (None, b'"' | b'\'') => quote = Some(byte),
                        _ if quote == Some(byte) => quote = None,
                        _ => {}
                    }
                    quote.is_none() && byte == b'>'
                });
                let (tag, after) = rest.split_at(end.unwrap_or(rest.len()));
                depth += usize::from(!tag.ends_with(b"/"));
                rest = after;
            }
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// An XML element. Namespaces are ignored, as exporters get them wrong.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Element<'a>(roxmltree::Node<'a, 'a>);

impl<'a> Element<'a> {
    pub(super) fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'a str> {
        self.0.attribute(name)
    }

    pub(super) fn parsed<T: std::str::FromStr>(self, attribute: &str) -> Option<T> {
        self.attribute(attribute)?.trim().parse().ok()
    }

    pub(super) fn name(self) -> &'a str {
        ["name", "id", "sid"]
            .into_iter()
            .find_map(|key| self.attribute(key).filter(|name| !name.is_empty()))
            .unwrap_or_default()
    }

    pub(super) fn parent(self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    pub(super) fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.0.children().filter(|n| n.is_element()).map(Self)
    }

    pub(super) fn all(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub(super) fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    /// This element and all those under it.
    pub(super) fn tree(self) -> impl Iterator<Item = Self> {
        self.0.descendants().filter(|n| n.is_element()).map(Self)
    }

    pub(super) fn find(self, tag: &str) -> Option<Self> {
        self.tree().find(|element| element.tag() == tag)
    }

    /// The element with this scoped id: a child, or else the first in the whole tree.
    pub(super) fn with_sid(self, sid: &str) -> Option<Self> {
        let mut candidates = self.children().chain(self.tree());
        candidates.find(|element| element.attribute("sid") == Some(sid))
    }

    pub(super) fn input(self, semantic: &str) -> Option<Self> {
        self.all("input")
            .find(|input| input.attribute("semantic") == Some(semantic))
    }

    /// The element's own text, which comments may have split.
    pub(super) fn text(self) -> Cow<'a, str> {
        let parts = self.0.children().filter(|n| n.is_text());
        match parts.filter_map(|n| n.text()).collect::<Vec<_>>()[..] {
            [whole] => whole.trim().into(),
            ref parts => parts.concat().trim().to_owned().into(),
        }
    }

    pub(super) fn floats(self) -> Result<Vec<f32>, ErrorKind> {
        self.list(float, "a number")
    }

    pub(super) fn indices<T: std::str::FromStr>(self) -> Result<Vec<T>, ErrorKind> {
        self.list(|word| word.parse().ok(), "an index in range")
    }

    fn list<T>(self, parse: impl Fn(&str) -> Option<T>, kind: &str) -> Result<Vec<T>, ErrorKind> {
        self.text()
            .split_ascii_whitespace()
            .map(|word| {
                parse(word).ok_or_else(|| self.fault(format!("holds {word:.40}, not {kind}")))
            })
            .collect()
    }

    /// The number in the first `tag` under this element, bare or in a `<float>`.
    pub(super) fn number(self, tag: &str) -> Option<f32> {
        let element = self.find(tag)?;
        float(&element.child("float").unwrap_or(element).text()).filter(|x| x.is_finite())
    }

    pub(super) fn fault(self, cause: impl std::fmt::Display) -> ErrorKind {
        let line = self.0.document().text_pos_at(self.0.range().start).row;
        ErrorKind::malformed(format_args!("<{}> on line {line} {cause}", self.tag()))
    }
}

/// Takes the decimal commas of localised exporters, and Windows' `1.#QNAN` and `-nan(ind)`.
pub(super) fn float(word: &str) -> Option<f32> {
    fast_float2::parse(word).ok().or_else(|| {
        if word.contains(".#") || word.contains("nan(") {
            return Some(f32::NAN);
        }
        fast_float2::parse(word.replace(',', ".")).ok()
    })
}

/// A file's elements by id.
pub(super) struct Collada<'a> {
    pub(super) root: Element<'a>,
    /// The program that wrote the file.
    pub(super) tool: Cow<'a, str>,
    /// Exporters reuse an id for elements of different kinds, so the tag is part of the key.
    ids: HashMap<(&'a str, &'a str), Element<'a>>,
}

impl<'a> Collada<'a> {
    pub(super) fn new(xml: &'a roxmltree::Document<'a>) -> Result<Self, ErrorKind> {
        let root = Element(xml.root_element());
        if root.tag() != "COLLADA" {
            return Err(root.fault("is not the <COLLADA> that starts a DAE file"));
        }
        let mut ids = HashMap::default();
        // A name stands in for an id only where no element has that id.
        for key in ["id", "name"] {
            for element in root.tree() {
                if let Some(id) = element.attribute(key) {
                    ids.entry((element.tag(), id)).or_insert(element);
                }
            }
        }
        let tool = root.child("asset").and_then(|a| a.find("authoring_tool"));
        let tool = tool.map(Element::text).unwrap_or_default();
        Ok(Self { root, tool, ids })
    }

    pub(super) fn get(&self, tag: &str, url: &str) -> Option<Element<'a>> {
        let id = url.trim().trim_start_matches('#');
        let get = |id: &str| {
            let ids: &HashMap<(&str, &str), Element<'a>> = &self.ids;
            ids.get(&(tag, id)).copied()
        };
        get(id).or_else(|| get(&percent_decode_str(id).decode_utf8_lossy()))
    }

    /// The `tag` that the `url` attribute of `instance` links to, if it is in the file.
    pub(super) fn instanced(&self, instance: Element<'a>, tag: &str) -> Option<Element<'a>> {
        self.get(tag, instance.attribute("url")?)
    }

    /// The `tag` that the `source` attribute of `from` links to.
    pub(super) fn follow(&self, from: Element<'a>, tag: &str) -> Result<Element<'a>, ErrorKind> {
        let url = from.attribute("source").unwrap_or_default();
        self.get(tag, url).ok_or_else(|| {
            from.fault(format!(
                "refers to the {tag} {url:?}, which is not in the file"
            ))
        })
    }

    pub(super) fn library(&self, tag: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.root.all(tag).flat_map(Element::children)
    }

    /// Whether Blender 2.80 or later wrote the file.
    pub(super) fn is_from_blender(&self) -> bool {
        let version = self.tool.strip_prefix("Blender ");
        version.is_some_and(|v| !v.starts_with("2.") || v >= "2.8")
    }
}
