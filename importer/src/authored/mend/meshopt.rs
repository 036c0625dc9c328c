//! Buffer views that are compressed with meshopt.

use bytemuck::{cast_slice, cast_slice_mut};
use serde_json::Value;

use super::{extensions, remove};
use crate::ErrorKind;
use crate::authored::MESHOPT;
use crate::authored::document::{Document, index, list};

/// No stream expands by more than this, so a larger claim is damage and gets no memory.
const MAX_RATIO: usize = 2048;

/// A file that also holds its data uncompressed, and does not require the extension, is left alone.
pub(super) fn decode(document: &mut Document<'_>) -> Result<(), ErrorKind> {
    let is_required = |name: &&str| extensions::is_required(&document.json, name);
    if !MESHOPT.iter().any(is_required) && document.buffers.iter().all(|it| it.bytes.is_some()) {
        return Ok(());
    }
    for at in 0..list(&document.json["bufferViews"]).len() {
        for name in MESHOPT {
            let Some(stream) = extensions::take(&mut document.json["bufferViews"][at], name) else {
                continue;
            };
            let bytes = document
                .view(&stream)?
                .and_then(|encoded| decompress(encoded, &stream))
                .ok_or_else(|| {
                    ErrorKind::malformed(format_args!(
                        "the meshopt data of buffer view {at} is damaged"
                    ))
                })?;
            let length = bytes.len();
            let buffer = document.add_buffer(bytes);
            let view = &mut document.json["bufferViews"][at];
            view["buffer"] = buffer.into();
            view["byteLength"] = length.into();
            remove(view, "byteOffset");
        }
    }
    drop_placeholders(document)?;
    for name in MESHOPT {
        extensions::forget(&mut document.json, name);
    }
    Ok(())
}

/// Removes the buffers that only stood for the decompressed data.
fn drop_placeholders(document: &mut Document<'_>) -> Result<(), ErrorKind> {
    for at in (0..document.buffers.len()).rev() {
        let entry = &mut document.json["buffers"][at];
        let marks = MESHOPT.map(|name| extensions::take(entry, name));
        if marks.iter().all(Option::is_none) || document.buffers[at].bytes.is_some() {
            continue;
        }
        document.buffers.remove(at);
        if let Some(entries) = document.json["buffers"].as_array_mut() {
            entries.remove(at);
        }
        let views = document.json.get_mut("bufferViews");
        for view in views.and_then(Value::as_array_mut).into_iter().flatten() {
            match index(&view["buffer"]) {
                Some(buffer) if buffer == at => {
                    return Err(ErrorKind::malformed("a buffer view has no data"));
                }
                Some(buffer) if buffer > at => view["buffer"] = (buffer - 1).into(),
                _ => {}
            }
        }
    }
    Ok(())
}

/// The library aborts on a size that the format forbids, so each is checked here.
fn decompress(encoded: &[u8], stream: &Value) -> Option<Vec<u8>> {
    let count = index(&stream["count"])?;
    let stride = index(&stream["byteStride"])?;
    if !(1..=encoded.len().saturating_mul(MAX_RATIO)).contains(&count.checked_mul(stride)?) {
        return None;
    }
    let indices: Vec<u32> = match stream["mode"].as_str()? {
        "ATTRIBUTES" => {
            let mut words = vertices(encoded, count, stride)?;
            let filter = stream["filter"].as_str().unwrap_or("NONE");
            unfilter(&mut words, filter, stride)?;
            return Some(cast_slice(&words).to_vec());
        }
        "TRIANGLES" if count.is_multiple_of(3) => {
            meshopt::decode_index_buffer(encoded, count).ok()?
        }
        "INDICES" => meshopt::decode_index_sequence(encoded, count).ok()?,
        _ => return None,
    };
    match stride {
        2 => Some(Vec::from_iter(
            indices.iter().flat_map(|&it| (it as u16).to_le_bytes()),
        )),
        4 => Some(cast_slice(&indices).to_vec()),
        _ => None,
    }
}

fn unfilter(words: &mut [u32], filter: &str, stride: usize) -> Option<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return None,
    }
    Some(())
}

/// The library takes the stride from a type, so each stride that the format allows needs one.
fn vertices(encoded: &[u8], count: usize, stride: usize) -> Option<Vec<u32>> {
    macro_rules! by_width {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == size_of::<Vertex<$words>>() => vertices_of::<$words>(encoded, count),)*
                _ => None,
            }
        };
    }
    by_width!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33
        34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}

fn vertices_of<const WORDS: usize>(encoded: &[u8], count: usize) -> Option<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(encoded, count).ok()?;
    let mut words = Vec::with_capacity(count * WORDS);
    for vertex in &vertices {
        words.extend_from_slice(&vertex.0);
    }
    Some(words)
}

/// An array that has a default at any length.
#[derive(Clone)]
#[repr(transparent)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}
