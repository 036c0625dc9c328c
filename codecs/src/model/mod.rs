//! A GLB or a glTF's buffer. Its arrays are coded with meshopt, exactly or rounded, and decode into
//! the places that they had. The rest of the file stays as it is.

#[cfg(feature = "encode")]
mod encode;

use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;

use crate::Error;
use crate::fields::{Fields, require, reserve};
#[cfg(feature = "encode")]
pub use encode::{encode, rounded};

/// meshopt expands no data by more than this.
const MAX_RATIO: usize = 2048;
/// The most that a float may be scaled by, as a power of two.
const MAX_EXPONENT: i8 = 60;

/// How the elements of an array are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coding {
    /// As they are. Their length is a multiple of four.
    Exact,
    /// Floats, as multiples of two to this power.
    Multiples(i8),
    /// Unit vectors, with 2ⁿ steps from an axis to the next. A fourth float is 1 or −1.
    Directions(i8),
    /// Unit quaternions, from multiples of two to this power.
    Rotations(i8),
    /// The indices of triangles, of two or four bytes. A triangle may come back with another corner first.
    Triangles,
    /// Indices of two or four bytes, as they are.
    Indices,
}

/// An array in a file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Array {
    /// How it is stored.
    pub coding: Coding,
    /// Where its first element is.
    pub offset: usize,
    /// The bytes from the start of one element to the next.
    pub stride: usize,
    /// The bytes of one element.
    pub len: usize,
    /// How many elements it has.
    pub count: usize,
}

impl Array {
    /// An array whose elements follow each other without a gap.
    pub fn new(coding: Coding, offset: usize, len: usize, count: usize) -> Self {
        Self {
            coding,
            offset,
            stride: len,
            len,
            count,
        }
    }

    /// Whether its coding suits it, and it lies in a file of `size` bytes.
    pub fn is_sound(&self, size: usize) -> bool {
        let is_words = self.len > 0 && self.len <= 64 && self.len.is_multiple_of(4);
        let is_scale = |exponent: i8| (-MAX_EXPONENT..=MAX_EXPONENT).contains(&exponent);
        let suits = match self.coding {
            Coding::Exact => is_words,
            Coding::Multiples(exponent) => is_words && is_scale(exponent),
            Coding::Directions(bits) => matches!((self.len, bits), (12 | 16, 1..=14)),
            Coding::Rotations(exponent) => self.len == 16 && is_scale(exponent),
            Coding::Triangles => matches!(self.len, 2 | 4) && self.count.is_multiple_of(3),
            Coding::Indices => matches!(self.len, 2 | 4),
        };
        let last = (self.count.checked_sub(1)).and_then(|it| it.checked_mul(self.stride));
        let end = last.and_then(|it| it.checked_add(self.offset)?.checked_add(self.len));
        suits && self.stride >= self.len && end.is_some_and(|end| end <= size)
    }

    /// The bytes of the file that each element takes.
    pub fn places(&self) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let Self {
            offset,
            stride,
            len,
            ..
        } = *self;
        (0..self.count).map(move |at| offset + at * stride..offset + at * stride + len)
    }

    fn read(fields: &mut Fields) -> Result<Self, Error> {
        let coding = match (fields.byte()?, fields.byte()?.cast_signed()) {
            (0, _) => Coding::Exact,
            (1, exponent) => Coding::Multiples(exponent),
            (2, bits) => Coding::Directions(bits),
            (3, exponent) => Coding::Rotations(exponent),
            (4, _) => Coding::Triangles,
            (5, _) => Coding::Indices,
            _ => return Err(Error::Corrupt("an array has an unknown coding")),
        };
        Ok(Self {
            coding,
            len: fields.byte()?.into(),
            stride: fields.byte()?.into(),
            offset: fields.number()?,
            count: fields.number()?,
        })
    }

    /// Its elements, without gaps.
    fn decode(&self, data: &[u8]) -> Result<Vec<u8>, Error> {
        let is_possible = self.count * self.len / MAX_RATIO / 4 <= data.len();
        require(is_possible, "an array has too little data")?;
        let floats = match self.coding {
            Coding::Exact => return vertices(data, self.count, self.len),
            Coding::Triangles | Coding::Indices => return self.indices(data),
            Coding::Multiples(exponent) => self.multiples(data, exponent)?,
            Coding::Rotations(exponent) => {
                let mut floats = self.multiples(data, exponent)?;
                floats.chunks_exact_mut(4).for_each(normalize);
                floats
            }
            Coding::Directions(bits) => self.directions(data, bits)?,
        };
        Ok(floats.into_iter().flat_map(f32::to_le_bytes).collect())
    }

    fn indices(&self, data: &[u8]) -> Result<Vec<u8>, Error> {
        let mut indices = vec![0_u32; self.count];
        if self.coding == Coding::Triangles {
            decode_index_buffer(&mut indices, data).map_err(damaged)?;
        } else {
            decode_index_sequence(&mut indices, data).map_err(damaged)?;
        }
        let bytes = |index: u32| index.to_le_bytes().into_iter().take(self.len);
        Ok(indices.into_iter().flat_map(bytes).collect())
    }

    /// The data is the least multiple of each component, and then how far each lies above that.
    fn multiples(&self, data: &[u8], exponent: i8) -> Result<Vec<f32>, Error> {
        let mut fields = Fields(data);
        let least = fields.take(self.len)?.as_chunks::<4>().0;
        let above = vertices(fields.0, self.count, self.len)?;
        let pairs = above.as_chunks::<4>().0.iter().zip(least.iter().cycle());
        let float = |(above, least): (&[u8; 4], &[u8; 4])| {
            let multiple = i32::from_le_bytes(*least).wrapping_add(i32::from_le_bytes(*above));
            multiple as f32 * power_of_two(exponent)
        };
        Ok(pairs.map(float).collect())
    }

    /// Each is a point of an unfolded octahedron. The top bit of its second number is the sign of W.
    fn directions(&self, data: &[u8], bits: i8) -> Result<Vec<f32>, Error> {
        let steps = power_of_two(bits) - 1.0;
        let mut floats = Vec::with_capacity(self.count * self.len / 4);
        for [a, b, c, d] in vertices(data, self.count, 4)?.as_chunks::<4>().0 {
            let numbers = [[*a, *b], [*c, d & 0x7f]].map(u16::from_le_bytes);
            let [u, v] = numbers.map(|it| (f32::from(it) - steps) / steps);
            let z = 1.0 - u.abs() - v.abs();
            let [x, y] = if z < 0.0 { folded([u, v]) } else { [u, v] };
            let mut vector = [x, y, z, if d & 0x80 == 0 { 1.0 } else { -1.0 }];
            normalize(&mut vector[..3]);
            floats.extend_from_slice(&vector[..self.len / 4]);
        }
        Ok(floats)
    }
}

fn damaged<T>(_: T) -> Error {
    Error::Corrupt("its meshopt data does not decode")
}

fn vertices(data: &[u8], count: usize, len: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = reserve(count * len)?;
    bytes.resize(count * len, 0);
    decode_vertex_buffer(&mut bytes, count, len, data).map_err(damaged)?;
    Ok(bytes)
}

fn power_of_two(exponent: i8) -> f32 {
    f32::from_bits(((127 + i32::from(exponent)) as u32) << 23)
}

/// Between the lower half of the octahedron and the corners of its square.
fn folded([u, v]: [f32; 2]) -> [f32; 2] {
    [(1.0 - v.abs()).copysign(u), (1.0 - u.abs()).copysign(v)]
}

fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

fn normalize(vector: &mut [f32]) {
    let length = length(vector);
    vector.iter_mut().for_each(|part| *part /= length);
}

pub(crate) async fn decode<F: Future>(
    body: &[u8],
    size: usize,
    pause: &mut impl FnMut() -> F,
) -> Result<Vec<u8>, Error> {
    let is_possible = size / MAX_RATIO / 4 <= body.len();
    require(is_possible, "it has too little data for its size")?;
    let (mut fields, mut file) = (Fields(body), reserve(size)?);
    file.resize(size, 0);
    let mut is_filled = vec![false; size];
    for _ in 0..fields.number()? {
        let array = Array::read(&mut fields)?;
        require(array.is_sound(size), "an array is impossible")?;
        let elements = array.decode(fields.block()?)?;
        for (place, element) in array.places().zip(elements.chunks_exact(array.len)) {
            require(!is_filled[place.start], "two arrays overlap")?;
            file[place.clone()].copy_from_slice(element);
            is_filled[place].fill(true);
        }
        pause().await;
    }
    for (byte, _) in file.iter_mut().zip(is_filled).filter(|it| !it.1) {
        *byte = fields.byte()?;
    }
    require(fields.0.is_empty(), "it has bytes after its end")?;
    Ok(file)
}
