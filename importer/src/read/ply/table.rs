//! The rows of a PLY file, read into one flat column for each property.

use super::header::{Element, Header, Kind, PlyEncoding, Property};
use crate::ErrorKind;
use crate::read::words::Words;
use crate::warning::Warnings;

pub(super) const CORNERS: &[&str] = &["vertex_indices", "vertex_index"];
pub(super) const EDGE_ENDS: [&str; 2] = ["vertex1", "vertex2"];
/// What the -1 between two triangle strips becomes.
pub(super) const RESTART: u32 = u32::MAX;
/// From here on, single precision is coarser than a hundredth of a unit.
const FAR: f64 = 131_072.0;

pub(super) struct Table {
    pub(super) name: String,
    pub(super) rows: usize,
    pub(super) columns: Vec<Column>,
}

pub(super) struct Column {
    pub(super) property: Property,
    role: Role,
    /// The values, unless they name vertices.
    pub(super) numbers: Vec<f32>,
    /// The values that name vertices. Each is in range, or is a strip's [`RESTART`].
    pub(super) indices: Vec<u32>,
    /// The number of values in each row, if it is a list.
    pub(super) lengths: Vec<u32>,
    /// What was taken off each coordinate, so that a surveyed scan keeps its detail.
    pub(super) origin: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Number,
    PreciseCoordinate,
    Index,
    StripIndex,
}

impl Table {
    fn take(&mut self, names: &[&str], list: bool) -> Option<Column> {
        let at = self.find(names, list)?;
        Some(self.columns.remove(at))
    }

    fn find(&self, names: &[&str], list: bool) -> Option<usize> {
        self.columns
            .iter()
            .position(|c| c.property.list.is_some() == list && is_named(&c.property, names))
    }

    pub(super) fn take_list(&mut self, names: &[&str]) -> Option<Column> {
        self.take(names, true)
    }

    pub(super) fn take_scalar(&mut self, names: &[&str]) -> Option<Column> {
        self.take(names, false)
    }

    /// Takes all of these columns, or none.
    pub(super) fn take_all<const N: usize>(&mut self, names: [&str; N]) -> Option<[Column; N]> {
        for name in names {
            self.find(&[name], false)?;
        }
        let taken = names.iter().filter_map(|name| self.take_scalar(&[name]));
        taken.collect::<Vec<_>>().try_into().ok()
    }
}

fn is_named(property: &Property, names: &[&str]) -> bool {
    names.iter().any(|n| n.eq_ignore_ascii_case(&property.name))
}

pub(super) fn read(
    header: Header,
    body: &[u8],
    warnings: &mut Warnings,
) -> Result<Vec<Table>, ErrorKind> {
    match header.format {
        PlyEncoding::Ascii => {
            let (text, ..) = encoding_rs::UTF_8.decode(body);
            tables(Words::new(&text, header.lines), header.elements, warnings)
        }
        PlyEncoding::LittleEndian => tables(Binary::<false>(body), header.elements, warnings),
        PlyEncoding::BigEndian => tables(Binary::<true>(body), header.elements, warnings),
    }
}

fn tables(
    mut source: impl Source,
    elements: Vec<Element>,
    warnings: &mut Warnings,
) -> Result<Vec<Table>, ErrorKind> {
    let vertices = elements.iter().find(|element| element.name == "vertex");
    let vertices = vertices.map_or(0, |element| element.count);
    let mut tables = Vec::new();
    for element in elements {
        let Element { name, count, .. } = element;
        // Rows without properties take no bytes, so nothing would bound their number.
        if element.properties.is_empty() || count == 0 {
            continue;
        }
        let properties = element.properties.into_iter();
        let mut columns: Vec<_> = properties.map(|p| Column::new(&name, p)).collect();
        for row in 1..=count {
            columns
                .iter_mut()
                .try_for_each(|column| column.read_row(&mut source, vertices))
                .and_then(|()| source.end_row())
                .map_err(|cause| format!("{name} {row} of {count}: {cause}"))
                .map_err(ErrorKind::Malformed)?;
        }
        tables.push(Table {
            name,
            rows: count as usize,
            columns,
        });
    }
    if source.has_more() {
        warnings
            .repaired("the file holds more data than its header declares; the rest was left out");
    }
    Ok(tables)
}

impl Column {
    fn new(element: &str, property: Property) -> Self {
        let role = match element {
            "vertex" if property.kind == Kind::F64 && is_named(&property, &["x", "y", "z"]) => {
                Role::PreciseCoordinate
            }
            "face" if is_named(&property, CORNERS) => Role::Index,
            "edge" if is_named(&property, &EDGE_ENDS) => Role::Index,
            "tristrips" if is_named(&property, CORNERS) => Role::StripIndex,
            _ => Role::Number,
        };
        Self {
            property,
            role,
            numbers: Vec::new(),
            indices: Vec::new(),
            lengths: Vec::new(),
            origin: 0.0,
        }
    }

    #[inline]
    fn read_row(&mut self, source: &mut impl Source, vertices: u32) -> Result<(), String> {
        let mut length = 1;
        if let Some(kind) = self.property.list {
            let stated = source.value(kind)?;
            length = stated as u32;
            if f64::from(length) != stated {
                return Err(format!("{stated} is not the length of a list"));
            }
            self.lengths.push(length);
        }
        for _ in 0..length {
            let value = source.value(self.property.kind)?;
            match self.role {
                Role::Number => self.numbers.push(value as f32),
                Role::PreciseCoordinate => {
                    if self.numbers.is_empty() && value.abs() >= FAR {
                        self.origin = value as f32;
                    }
                    self.numbers.push((value - f64::from(self.origin)) as f32);
                }
                Role::StripIndex if value == -1.0 || value == f64::from(RESTART) => {
                    self.indices.push(RESTART);
                }
                Role::Index | Role::StripIndex => {
                    let index = value as u32;
                    if f64::from(index) != value || index >= vertices {
                        return Err(format!(
                            "vertex index {value} is out of range, as there are {vertices}"
                        ));
                    }
                    self.indices.push(index);
                }
            }
        }
        Ok(())
    }
}

/// The values of the rows, in turn.
trait Source {
    fn value(&mut self, kind: Kind) -> Result<f64, String>;
    fn end_row(&mut self) -> Result<(), String>;
    fn has_more(&mut self) -> bool;
}

#[cold]
fn cause(error: ErrorKind) -> String {
    match error {
        ErrorKind::Malformed(cause) => cause,
        other => other.to_string(),
    }
}

impl Source for Words<'_> {
    #[inline]
    fn value(&mut self, _: Kind) -> Result<f64, String> {
        self.number().map_err(cause)
    }

    /// Without this check, one wrong count would shift every later value unnoticed.
    #[inline]
    fn end_row(&mut self) -> Result<(), String> {
        if !self.ends_line() {
            return Err(cause(self.fault("the values do not match the header")));
        }
        Ok(())
    }

    fn has_more(&mut self) -> bool {
        !self.is_done()
    }
}

struct Binary<'a, const BIG_ENDIAN: bool>(&'a [u8]);

impl<const BIG_ENDIAN: bool> Binary<'_, BIG_ENDIAN> {
    /// The next bytes, least significant first.
    #[inline]
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], String> {
        let (&(mut bytes), rest) = self.0.split_first_chunk().ok_or("the file is cut short")?;
        self.0 = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Source for Binary<'_, BIG_ENDIAN> {
    #[inline]
    fn value(&mut self, kind: Kind) -> Result<f64, String> {
        Ok(match kind {
            Kind::I8 => i8::from_le_bytes(self.bytes()?).into(),
            Kind::U8 => u8::from_le_bytes(self.bytes()?).into(),
            Kind::I16 => i16::from_le_bytes(self.bytes()?).into(),
            Kind::U16 => u16::from_le_bytes(self.bytes()?).into(),
            Kind::I32 => i32::from_le_bytes(self.bytes()?).into(),
            Kind::U32 => u32::from_le_bytes(self.bytes()?).into(),
            Kind::I64 => i64::from_le_bytes(self.bytes()?) as f64,
            Kind::U64 => u64::from_le_bytes(self.bytes()?) as f64,
            Kind::F32 => f32::from_le_bytes(self.bytes()?).into(),
            Kind::F64 => f64::from_le_bytes(self.bytes()?),
        })
    }

    fn end_row(&mut self) -> Result<(), String> {
        Ok(())
    }

    fn has_more(&mut self) -> bool {
        self.0.iter().any(|&byte| byte > b' ')
    }
}
