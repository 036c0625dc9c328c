//! Buffer views that are compressed with meshopt.
//!
//! The `meshopt` crate's filters use the CPU's estimates of reciprocals and square roots, which differ
//! between CPUs. Those of `optimesh` are exact as long as its `simd` feature is off.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::extensions;
use crate::ErrorKind;
use crate::gltf::document::{Gltf, MESHOPT, index, list, list_mut, remove};

/// No stream expands by more than this, so a larger claim is damage and gets no memory.
const MAX_RATIO: usize = 2048;
/// The largest vertex that the format allows.
const MAX_STRIDE: usize = 256;

/// A file that also holds its data uncompressed, and does not require the extension, is left alone.
pub(super) fn decode(document: &mut Gltf<'_>) -> Result<(), ErrorKind> {
    let is_required = |name: &&str| extensions::is_required(&document.json, name);
    if !MESHOPT.iter().any(is_required) && document.buffers.iter().all(|it| it.bytes.is_some()) {
        return Ok(());
    }
    for at in 0..list(&document.json["bufferViews"]).len() {
        for name in MESHOPT {
            let Some(stream) = extensions::take(&mut document.json["bufferViews"][at], name) else {
                continue;
            };
            let encoded = document.view(&stream)?;
            let Some(bytes) = encoded.and_then(|it| decompress(it, &stream)) else {
                let cause = format!("the meshopt data of buffer view {at} is damaged");
                return Err(ErrorKind::Malformed(cause));
            };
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
fn drop_placeholders(document: &mut Gltf<'_>) -> Result<(), ErrorKind> {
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
        for view in list_mut(&mut document.json, "bufferViews") {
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

/// The library panics on a size that the format forbids, so each is checked here.
fn decompress(encoded: &[u8], stream: &Value) -> Option<Vec<u8>> {
    let count = index(&stream["count"])?;
    let stride = index(&stream["byteStride"])?;
    if !(1..=encoded.len().saturating_mul(MAX_RATIO)).contains(&count.checked_mul(stride)?) {
        return None;
    }
    match stream["mode"].as_str()? {
        "ATTRIBUTES" if stride.is_multiple_of(4) && stride <= MAX_STRIDE => {
            // Words, so that the filters get aligned numbers.
            let mut words = vec![0u32; count * stride / 4];
            vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, encoded)
                .ok()?;
            let filter = stream["filter"].as_str().unwrap_or("NONE");
            unfilter(&mut words, filter, stride)?;
            Some(cast_slice(&words).to_vec())
        }
        "TRIANGLES" if count.is_multiple_of(3) => {
            let mut indices = vec![0u32; count];
            indexcodec::decode_index_buffer(&mut indices, encoded).ok()?;
            index_bytes(&indices, stride)
        }
        "INDICES" => {
            let mut indices = vec![0u32; count];
            indexcodec::decode_index_sequence(&mut indices, encoded).ok()?;
            index_bytes(&indices, stride)
        }
        _ => None,
    }
}

fn index_bytes(indices: &[u32], stride: usize) -> Option<Vec<u8>> {
    match stride {
        2 => Some(Vec::from_iter(
            indices.iter().flat_map(|&it| (it as u16).to_le_bytes()),
        )),
        4 => Some(cast_slice(indices).to_vec()),
        _ => None,
    }
}

fn unfilter(words: &mut [u32], filter: &str, stride: usize) -> Option<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(words)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(words),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(cast_slice_mut(words)),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast_slice_mut(words)),
        _ => return None,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An estimate of the square root is off by one step for some of these.
    #[test]
    fn octahedral_normals_are_exactly_rounded() {
        for x in 0..=127u8 {
            for y in 0..=127 - x {
                let mut word = [u32::from_le_bytes([x, y, 127, 0])];
                unfilter(&mut word, "OCTAHEDRAL", 4).unwrap();
                let direction = glam::DVec3::new(x.into(), y.into(), (127 - x - y).into());
                let exact = (direction.normalize() * 127.0).to_array();
                for (byte, exact) in word[0].to_le_bytes().into_iter().zip(exact) {
                    assert!((f64::from(byte) - exact).abs() < 0.5001, "{x}, {y}");
                }
            }
        }
    }
}
