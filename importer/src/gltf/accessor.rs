//! Decodes accessors, with every offset checked.

use serde_json::Value;

use super::document::{Gltf, index};
use crate::ErrorKind;

/// An accessor without data costs no bytes in the file, so its size needs a limit of its own.
const MAX_IMPLICIT_COUNT: usize = 1 << 24;

/// The numbers of an accessor, row after row.
pub(super) struct Rows<T> {
    pub(super) values: Vec<T>,
    pub(super) width: usize,
}

/// The numbers in one row of an accessor.
pub(super) fn width(accessor: &Value) -> Option<usize> {
    match accessor["type"].as_str()? {
        "SCALAR" => Some(1),
        "VEC2" => Some(2),
        "VEC3" => Some(3),
        "VEC4" => Some(4),
        "MAT4" => Some(16),
        _ => None,
    }
}

/// The bytes in one row of an accessor.
pub fn row_len(accessor: &Value) -> Option<usize> {
    let size = match accessor["componentType"].as_u64()? {
        5120 | 5121 => 1,
        5122 | 5123 => 2,
        _ => 4,
    };
    Some(size * width(accessor)?)
}

/// The number that stands for one in a normalized accessor.
pub(super) fn largest(accessor: &Value) -> f64 {
    match accessor["componentType"].as_u64() {
        Some(5120) => 127.0,
        Some(5121) => 255.0,
        Some(5122) => 32767.0,
        Some(5123) => 65535.0,
        _ => 1.0,
    }
}

impl Gltf<'_> {
    /// Whether an accessor's bytes are there to read, and not compressed.
    pub(super) fn is_plain(&self, reference: &Value) -> Result<bool, ErrorKind> {
        let accessor = self.item("accessors", reference)?;
        let sparse = &accessor["sparse"];
        for view in [accessor, &sparse["indices"], &sparse["values"]]
            .into_iter()
            .filter_map(|owner| owner.get("bufferView"))
        {
            if self.view(self.item("bufferViews", view)?)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn rows<T: Copy + Default>(
        &self,
        reference: &Value,
        cast: fn(f64) -> T,
    ) -> Result<Rows<T>, ErrorKind> {
        let accessor = self.item("accessors", reference)?;
        self.decode(accessor, cast).ok_or_else(|| {
            ErrorKind::malformed(format_args!(
                "accessor {reference} is invalid or out of range"
            ))
        })
    }

    fn decode<T: Copy + Default>(&self, accessor: &Value, cast: fn(f64) -> T) -> Option<Rows<T>> {
        let count = index(&accessor["count"])?;
        let width = width(accessor)?;
        let mut values = match accessor.get("bufferView") {
            Some(_) => self.numbers(accessor, accessor, count, width, cast)?,
            None => (count <= MAX_IMPLICIT_COUNT).then(|| vec![T::default(); count * width])?,
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (count, indices) = (index(&sparse["count"])?, &sparse["indices"]);
            let rows = self.numbers(indices, indices, count, 1, |x| x as usize)?;
            let changes = self.numbers(&sparse["values"], accessor, count, width, cast)?;
            for (row, change) in rows.into_iter().zip(changes.chunks_exact(width)) {
                values
                    .chunks_exact_mut(width)
                    .nth(row)?
                    .copy_from_slice(change);
            }
        }
        Some(Rows { values, width })
    }

    /// Reads `count` rows from the view that `place` names, of the component type of `format`.
    fn numbers<T>(
        &self,
        place: &Value,
        format: &Value,
        count: usize,
        width: usize,
        cast: fn(f64) -> T,
    ) -> Option<Vec<T>> {
        type Parse = fn(&[u8]) -> f64;
        let (size, parse): (usize, Parse) = match format["componentType"].as_u64()? {
            5120 => (1, |b| b[0].cast_signed().into()),
            5121 => (1, |b| b[0].into()),
            5122 => (2, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            _ => return None,
        };
        let largest = (format["normalized"] == true).then(|| largest(format));
        let scaled = |x: f64| largest.map_or(x, |largest| (x / largest).max(-1.0));
        let view = self.item("bufferViews", &place["bufferView"]).ok()?;
        let row = size * width;
        let stride =
            Some(index(&view["byteStride"]).unwrap_or(row)).filter(|&stride| stride >= row)?;
        let length = count
            .checked_sub(1)?
            .checked_mul(stride)?
            .checked_add(row)?;
        let start = index(&place["byteOffset"]).unwrap_or(0);
        let bytes = self.view(view).ok()??.get(start..)?.get(..length)?;
        let mut values = Vec::with_capacity(count * width);
        for chunk in bytes.chunks(stride) {
            let numbers = chunk[..row].chunks_exact(size).map(parse);
            values.extend(numbers.map(scaled).map(cast));
        }
        Some(values)
    }
}
