//! The header of a PLY file: what its rows hold.

use std::collections::BTreeSet;

use crate::ErrorKind;
use crate::read::words::Words;
use crate::warning::Warnings;

#[derive(Clone, Copy)]
pub(super) enum PlyEncoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

pub(super) struct Property {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The type of the length, if it is a list.
    pub(super) list: Option<Kind>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: u32,
    pub(super) properties: Vec<Property>,
}

pub(super) struct Header {
    pub(super) format: PlyEncoding,
    pub(super) elements: Vec<Element>,
    pub(super) textures: Vec<String>,
    pub(super) lines: usize,
}

/// The header, and the bytes after it.
pub(super) fn split<'a>(
    bytes: &'a [u8],
    warnings: &mut Warnings,
) -> Result<(Header, &'a [u8]), ErrorKind> {
    let length = length(bytes);
    let (head, body) = bytes.split_at(length.unwrap_or(bytes.len().min(256)));
    let (text, ..) = encoding_rs::UTF_8.decode(head);
    let mut words = Words::new(&text, 0);
    if !words.eat("ply") {
        return Err(ErrorKind::malformed(
            "it is not a PLY file, as it does not start with `ply`",
        ));
    }
    if length.is_none() {
        return Err(ErrorKind::malformed(
            "the file is cut short before `end_header`",
        ));
    }
    Ok((parse(&mut words, warnings)?, body))
}

fn length(bytes: &[u8]) -> Option<usize> {
    const END: &[u8] = b"end_header";
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        if bytes[start..end].trim_ascii().eq_ignore_ascii_case(END) {
            // After a header of lone CRs, an LF is the first byte of the data.
            let pair = bytes[end..].starts_with(b"\r\n") && bytes[..end].contains(&b'\n');
            return Some(bytes.len().min(end + 1 + usize::from(pair)));
        }
        start = end + 1;
    }
    None
}

fn parse(words: &mut Words<'_>, warnings: &mut Warnings) -> Result<Header, ErrorKind> {
    let (mut format, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
    let mut names = BTreeSet::new();
    loop {
        match words.word().to_ascii_lowercase().as_str() {
            "end_header" | "" => break,
            "format" => {
                format = Some(match words.word().to_ascii_lowercase().as_str() {
                    "ascii" => PlyEncoding::Ascii,
                    "binary_little_endian" => PlyEncoding::LittleEndian,
                    "binary_big_endian" => PlyEncoding::BigEndian,
                    other => return Err(words.fault(format_args!("{other:?} is no PLY format"))),
                });
            }
            "element" => {
                let name = words.word().to_ascii_lowercase();
                let Ok(count) = words.word().parse() else {
                    return Err(words.fault(format_args!("element {name:?} has no valid count")));
                };
                names.clear();
                elements.push(Element {
                    name,
                    count,
                    properties: Vec::new(),
                });
            }
            "property" => {
                let list = words.eat("list").then(|| kind(words)).transpose()?;
                let kind = kind(words)?;
                let name = words.line().to_owned();
                let Some(element) = elements.last_mut() else {
                    return Err(words.fault("a property comes before any element"));
                };
                if name.is_empty() || !names.insert(name.clone()) {
                    return Err(words.fault("a property has no name of its own"));
                }
                element.properties.push(Property { name, kind, list });
            }
            "comment" | "obj_info" => {
                if !words.ends_line() && words.eat("TextureFile") {
                    textures.push(words.line().trim_matches('"').to_owned());
                }
            }
            // Skipping a damaged declaration would shift the values after it.
            other if !elements.is_empty() => {
                return Err(words.fault(format_args!("{other:?} is no PLY keyword")));
            }
            // Some exporters sign the header without `comment`.
            other => warnings.repaired(format!(
                "a header line that starts with {other:?} is not PLY and was skipped"
            )),
        }
        words.line();
    }
    Ok(Header {
        format: format.ok_or_else(|| words.fault("the header has no `format` line"))?,
        elements,
        textures,
        lines: words.line_number(),
    })
}

fn kind(words: &mut Words<'_>) -> Result<Kind, ErrorKind> {
    Ok(match words.word().to_ascii_lowercase().as_str() {
        "char" | "int8" => Kind::I8,
        "uchar" | "uint8" => Kind::U8,
        "short" | "int16" => Kind::I16,
        "ushort" | "uint16" => Kind::U16,
        "int" | "int32" => Kind::I32,
        "uint" | "uint32" => Kind::U32,
        "int64" => Kind::I64,
        "uint64" => Kind::U64,
        "float" | "float32" => Kind::F32,
        "double" | "float64" => Kind::F64,
        other => return Err(words.fault(format_args!("{other:?} is no PLY type"))),
    })
}
