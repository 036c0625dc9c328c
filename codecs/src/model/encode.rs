//! Codes the arrays of a file.

use optimesh::indexcodec::{
    encode_index_buffer, encode_index_buffer_bound, encode_index_sequence,
    encode_index_sequence_bound,
};
use optimesh::vertexcodec::{encode_vertex_buffer_bound, encode_vertex_buffer_level};

use super::{Array, Coding, folded, length, power_of_two};
use crate::fields::{put_block, put_number};
use crate::{MODEL, with_header};

/// A float holds every whole number up to this.
const MAX_MULTIPLE: f32 = 16_777_216.0;

/// What `value` comes back as from [`Coding::Multiples`], if that can hold it.
pub fn rounded(value: f32, exponent: i8) -> Option<f32> {
    Some(multiple(value, exponent)? as f32 * power_of_two(exponent))
}

fn multiple(value: f32, exponent: i8) -> Option<i32> {
    let multiple = (value / power_of_two(exponent)).round();
    (multiple.abs() <= MAX_MULTIPLE).then_some(multiple as i32)
}

/// The coded form of `file`. The `arrays` must not overlap. One whose coding cannot hold its values,
/// such as directions that are not of unit length, stays exact.
pub fn encode(file: &[u8], arrays: &[Array]) -> Option<Vec<u8>> {
    let is_codable = |array: &&Array| array.is_sound(file.len()) && array.stride <= 255;
    let arrays = Vec::from_iter(arrays.iter().filter(is_codable));
    let (mut body, mut is_coded) = (Vec::new(), vec![false; file.len()]);
    put_number(&mut body, arrays.len());
    for array in arrays {
        let mut elements = Vec::with_capacity(array.count * array.len);
        for place in array.places() {
            elements.extend_from_slice(&file[place.clone()]);
            is_coded[place].fill(true);
        }
        let floats = elements.as_chunks::<4>().0.iter();
        let floats = Vec::from_iter(floats.copied().map(f32::from_le_bytes));
        let width = array.len / 4;
        let (kind, setting, data) = match array.coding {
            Coding::Exact => (0, 0, None),
            Coding::Multiples(exponent) => (1, exponent, multiples(&floats, width, exponent)),
            Coding::Directions(bits) => (2, bits, directions(&floats, width, bits)),
            Coding::Rotations(exponent) => (3, exponent, rotations(&floats, exponent)),
            Coding::Triangles => (4, 0, Some(triangles(&elements, array.len))),
            Coding::Indices => (5, 0, sequence(&elements, array.len)),
        };
        body.extend(match data {
            Some(_) => [kind, setting.cast_unsigned()],
            None => [0, 0],
        });
        body.extend([array.len as u8, array.stride as u8]);
        put_number(&mut body, array.offset);
        put_number(&mut body, array.count);
        let data = data.unwrap_or_else(|| vertices(&elements, array.len));
        put_block(&mut body, &data);
    }
    let rest = file.iter().zip(is_coded).filter(|it| !it.1);
    body.extend(rest.map(|(byte, _)| byte));
    with_header(MODEL, file.len(), &body)
}

fn vertices(elements: &[u8], len: usize) -> Vec<u8> {
    const EFFORT: i32 = 3;
    const VERSION: i32 = 1;
    let count = elements.len() / len;
    let mut data = vec![0; encode_vertex_buffer_bound(count, len)];
    let used = encode_vertex_buffer_level(&mut data, elements, count, len, EFFORT, VERSION);
    data.truncate(used);
    data
}

fn indices(elements: &[u8], len: usize) -> Vec<u32> {
    let index = |bytes: &[u8]| (bytes.iter().rev()).fold(0, |sum, it| sum << 8 | u32::from(*it));
    elements.chunks_exact(len).map(index).collect()
}

fn sequence(elements: &[u8], len: usize) -> Option<Vec<u8>> {
    let indices = indices(elements, len);
    // meshopt takes two bits of each difference for itself.
    if indices.iter().any(|index| *index >= 1 << 30) {
        return None;
    }
    let mut data = vec![0; encode_index_sequence_bound(indices.len(), u32::MAX as usize)];
    let used = encode_index_sequence(&mut data, &indices);
    data.truncate(used);
    Some(data)
}

fn triangles(elements: &[u8], len: usize) -> Vec<u8> {
    let indices = indices(elements, len);
    let mut data = vec![0; encode_index_buffer_bound(indices.len(), u32::MAX as usize)];
    let used = encode_index_buffer(&mut data, &indices);
    data.truncate(used);
    data
}

fn multiples(floats: &[f32], width: usize, exponent: i8) -> Option<Vec<u8>> {
    let multiples = floats.iter().map(|it| multiple(*it, exponent));
    let multiples: Vec<i32> = multiples.collect::<Option<_>>()?;
    let least = (0..width).map(|at| multiples.iter().skip(at).step_by(width).min().copied());
    let least: Vec<i32> = least.collect::<Option<_>>()?;
    let pairs = multiples.iter().zip(least.iter().cycle());
    let above = Vec::from_iter(pairs.flat_map(|(it, least)| (it - least).to_le_bytes()));
    let mut data = Vec::from_iter(least.iter().flat_map(|it| it.to_le_bytes()));
    data.extend(vertices(&above, 4 * width));
    Some(data)
}

fn is_unit(vector: &[f32]) -> bool {
    (length(vector) - 1.0).abs() < 0.001
}

fn rotations(floats: &[f32], exponent: i8) -> Option<Vec<u8>> {
    if !floats.chunks_exact(4).all(is_unit) {
        return None;
    }
    multiples(floats, 4, exponent)
}

fn directions(floats: &[f32], width: usize, bits: i8) -> Option<Vec<u8>> {
    let (steps, mut points) = (power_of_two(bits) - 1.0, Vec::new());
    for vector in floats.chunks_exact(width) {
        let w = vector.get(3).copied().unwrap_or(1.0);
        if !is_unit(&vector[..3]) || w.abs() != 1.0 {
            return None;
        }
        let sum: f32 = vector[..3].iter().map(|part| part.abs()).sum();
        let mut point = [vector[0] / sum, vector[1] / sum];
        if vector[2] < 0.0 {
            point = folded(point);
        }
        let [u, v] = point.map(|it| ((it * steps).round() + steps) as u16);
        points.extend(u.to_le_bytes());
        points.extend((v | u16::from(w < 0.0) << 15).to_le_bytes());
    }
    Some(vertices(&points, 4))
}
