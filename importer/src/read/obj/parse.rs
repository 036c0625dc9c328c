//! An OBJ's lines, as lists of values and the shapes that index them.

use foldhash::HashMap;
use rpak_archive::Message;

use crate::ErrorKind;
use crate::read::assemble::append;
use crate::scene::Topology;
use crate::warning::Warnings;

/// In place of an index that a corner does not give.
pub(super) const NONE: u32 = u32::MAX;
/// In place of an index that counts back past the first value.
const BEFORE_FIRST: u64 = NONE as u64 - 1;

#[derive(Default)]
pub(super) struct File {
    pub(super) values: Values,
    pub(super) parts: Vec<Part>,
    pub(super) objects: Vec<String>,
    pub(super) materials: Vec<String>,
    /// What follows each `mtllib`.
    pub(super) libraries: Vec<String>,
    pub(super) has_curves: bool,
}

#[derive(Default)]
pub(super) struct Values {
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) uvs: Vec<[f32; 2]>,
    pub(super) normals: Vec<[f32; 3]>,
    /// Those of the first positions, in sRGB.
    pub(super) colors: Vec<[f32; 4]>,
}

/// An object's shapes of one material and topology.
#[derive(Default)]
pub(super) struct Part {
    pub(super) object: usize,
    pub(super) material: Option<usize>,
    pub(super) topology: Topology,
    /// The index of a position, a UV and a normal, not yet checked against their number.
    pub(super) corners: Vec<[u32; 3]>,
    /// For each shape, its number of corners and its smoothing group: 0 if flat, or [`NONE`].
    pub(super) shapes: Vec<[u32; 2]>,
}

#[derive(Default)]
struct Parser<'a> {
    file: File,
    object: &'a str,
    group: &'a str,
    material: &'a str,
    smoothing: Option<u32>,
    /// The part that the last shape went to, while it still applies.
    current: Option<usize>,
    objects: HashMap<(&'a str, &'a str), usize>,
    materials: HashMap<&'a str, usize>,
    parts: HashMap<(usize, Option<usize>, usize), usize>,
    painted: usize,
    /// Whether the file ends in this line, with no line break.
    unfinished: bool,
}

pub(super) fn file(text: &str, warnings: &mut Warnings) -> Result<File, ErrorKind> {
    let mut parser = Parser::default();
    let mut start = 0;
    let bytes = text.as_bytes();
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        let line = text[start..end].trim_ascii();
        // Only lists of numbers are continued: a name or a comment may end in a backslash.
        if line.ends_with('\\') && line.starts_with(['v', 'f', 'l', 'p']) && end < bytes.len() {
            continue;
        }
        parser.unfinished = end == bytes.len();
        parser.line(line, warnings).map_err(|cause| {
            let number = memchr::memchr_iter(b'\n', &bytes[..start]).count() + 1;
            let cut = if parser.unfinished {
                "; the file may be cut short"
            } else {
                ""
            };
            ErrorKind::malformed(format_args!("line {number}: {cause}{cut}"))
        })?;
        start = end + 1;
    }
    Ok(parser.file)
}

/// `text` from its next word on, unless only a comment is left.
fn next_word(text: &[u8]) -> Option<&[u8]> {
    let at = text.iter().position(|&byte| byte > b' ' && byte != b'\\')?;
    (text[at] != b'#').then(|| &text[at..])
}

fn ends_word(rest: &[u8]) -> bool {
    rest.first()
        .is_none_or(|&byte| byte <= b' ' || byte == b'\\' || byte == b'#')
}

fn first_word(text: &[u8]) -> std::borrow::Cow<'_, str> {
    let word = text.iter().take(40).take_while(|&&byte| byte > b' ');
    String::from_utf8_lossy(&text[..word.count()])
}

/// Up to seven numbers, and how many there are.
fn numbers(mut text: &[u8], least: usize) -> Result<([f32; 7], usize), String> {
    let (mut values, mut count) = ([0.0; 7], 0);
    while let Some(word) = next_word(text).filter(|_| count < values.len()) {
        (values[count], text) = match fast_float2::parse_partial(word) {
            Ok((value, length)) if ends_word(&word[length..]) => (value, &word[length..]),
            _ => {
                let written = first_word(word);
                // Windows prints NaN as `-1.#IND00` or `-nan(ind)`.
                let value = if written.contains("nan") {
                    Some(f32::NAN)
                } else {
                    super::mtl::parse(&written)
                };
                let value = value.ok_or_else(|| format!("{written:?} is not a number"))?;
                (value, word.get(written.len()..).unwrap_or_default())
            }
        };
        if text.starts_with(b"#") && word[..word.len() - text.len()].ends_with(b"1.") {
            values[count] = f32::NAN;
            text = &text[text.iter().take_while(|&&byte| byte > b' ').count()..];
        }
        count += 1;
    }
    if count < least {
        return Err(format!("it has {count} of {least} numbers"));
    }
    Ok((values, count))
}

/// One `position/uv/normal`, and what follows it. A negative index counts back from `counts`.
fn corner(mut text: &[u8], counts: [usize; 3]) -> Option<([u32; 3], &[u8])> {
    let mut corner = [NONE; 3];
    for (slot, count) in corner.iter_mut().zip(counts) {
        let backwards = text.first() == Some(&b'-');
        text = &text[usize::from(backwards)..];
        let mut number = 0_u64;
        while let [digit @ b'0'..=b'9', rest @ ..] = text {
            number = (number * 10 + u64::from(digit - b'0')).min(NONE.into());
            text = rest;
        }
        // Some exporters write 0 for no UV or normal.
        if number > 0 {
            let index = if backwards {
                (count as u64).checked_sub(number).unwrap_or(BEFORE_FIRST)
            } else {
                number - 1
            };
            *slot = index as u32;
        }
        match text {
            [b'/', rest @ ..] => text = rest,
            _ => break,
        }
    }
    (u64::from(corner[0]) < BEFORE_FIRST && ends_word(text)).then_some((corner, text))
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a str, warnings: &mut Warnings) -> Result<(), String> {
        let (key, rest) = line.split_at(line.bytes().take_while(|&byte| byte > b' ').count());
        let (rest, values) = (rest.trim_ascii_start(), &mut self.file.values);
        match key {
            "v" => {
                let ([x, y, z, r, g, b, a], count) = numbers(rest.as_bytes(), 3)?;
                if count >= 6 {
                    values.colors.resize(values.positions.len(), [1.0; 4]);
                    let alpha = if count > 6 { a } else { 1.0 };
                    values.colors.push([r, g, b, alpha]);
                }
                values.positions.push([x, y, z]);
            }
            "vt" => {
                let ([u, v, ..], _) = numbers(rest.as_bytes(), 1)?;
                values.uvs.push([u, 1.0 - v]);
            }
            "vn" => {
                let ([x, y, z, ..], _) = numbers(rest.as_bytes(), 3)?;
                values.normals.push([x, y, z]);
            }
            "f" => self.shape(rest.as_bytes(), Topology::Triangles)?,
            "l" => self.shape(rest.as_bytes(), Topology::Lines)?,
            "p" => self.shape(rest.as_bytes(), Topology::Points)?,
            "s" => {
                let name = first_word(rest.as_bytes());
                self.smoothing = Some(name.parse().unwrap_or(u32::from(name != "off")));
            }
            "o" => (self.object, self.group, self.current) = (rest, "", None),
            "g" => (self.group, self.current) = (rest, None),
            "usemtl" => (self.material, self.current) = (rest, None),
            "mtllib" => self.file.libraries.push(rest.into()),
            // ZBrush's polypaint: a mask and a colour for each vertex in turn.
            "#MRGB" => {
                for digits in rest.as_bytes().as_chunks::<8>().0 {
                    let packed = u32::from_str_radix(&String::from_utf8_lossy(digits), 16);
                    let [_, r, g, b] = packed.unwrap_or(u32::MAX).to_be_bytes();
                    let color = [r, g, b, u8::MAX].map(|x| f32::from(x) / 255.0);
                    values.colors.truncate(self.painted);
                    values.colors.push(color);
                    self.painted += 1;
                }
            }
            "curv" | "curv2" | "surf" => {
                self.file.has_curves = true;
                warnings.unsupported(Message::new(
                    "curves and NURBS surfaces are left out",
                    "convert them to polygons",
                ));
            }
            _ if key.is_empty() || key.starts_with('#') => {}
            _ => warnings
                .repaired("lines that are not vertices, faces, groups or materials are left out"),
        }
        Ok(())
    }

    fn shape(&mut self, mut text: &[u8], topology: Topology) -> Result<(), String> {
        let known = self
            .current
            .filter(|&part| self.file.parts[part].topology == topology);
        let index = known.unwrap_or_else(|| self.part(topology));
        self.current = Some(index);
        let (part, values) = (&mut self.file.parts[index], &self.file.values);
        let counts = [
            values.positions.len(),
            values.uvs.len(),
            values.normals.len(),
        ];
        let mut count = 0;
        while let Some(word) = next_word(text) {
            let (corner, rest) = corner(word, counts).ok_or_else(|| {
                format!("{:?} is not an index, or is out of range", first_word(word))
            })?;
            part.corners.push(corner);
            (text, count) = (rest, count + 1);
        }
        if count < topology.corners() && self.unfinished {
            return Err(format!("it has {count} of {} corners", topology.corners()));
        }
        part.shapes
            .push([count as u32, self.smoothing.unwrap_or(NONE)]);
        Ok(())
    }

    fn part(&mut self, topology: Topology) -> usize {
        let file = &mut self.file;
        let unnamed = ["", "default", "(null)"].contains(&self.group);
        let name = if unnamed { self.object } else { self.group };
        let known = self.objects.entry((self.object, self.group));
        let object = *known.or_insert_with(|| append(&mut file.objects, name.into()));
        let material = (!["", "(null)"].contains(&self.material)).then(|| {
            let known = self.materials.entry(self.material);
            *known.or_insert_with(|| append(&mut file.materials, self.material.into()))
        });
        let part = Part {
            object,
            material,
            topology,
            ..Part::default()
        };
        let known = self.parts.entry((object, material, topology.corners()));
        *known.or_insert_with(|| append(&mut file.parts, part))
    }
}
