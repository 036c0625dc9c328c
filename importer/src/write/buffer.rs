//! Binary data on its way into a GLB. Streams are borrowed, and copied once, into the file.

use std::borrow::Cow;
use std::mem::take;

use bytemuck::cast_slice;
use serde_json::{Value, json};

use super::put;
use crate::ErrorKind;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "streams are written as they lie in memory"
);

// The targets of a view.
pub(crate) const VERTICES: Option<u32> = Some(34962);
pub(crate) const INDICES: Option<u32> = Some(34963);
// The component types of an accessor.
pub(crate) const UNSIGNED_SHORT: u32 = 5123;
pub(crate) const UNSIGNED_INT: u32 = 5125;
pub(crate) const FLOAT: u32 = 5126;

/// The `type` of an accessor with this many numbers in a row.
pub(crate) fn accessor_type(width: usize) -> String {
    match width {
        1 => "SCALAR".into(),
        16 => "MAT4".into(),
        _ => format!("VEC{width}"),
    }
}

/// One buffer, and the document's lists of views and accessors.
#[derive(Default)]
#[doc(hidden)]
pub struct Buffer<'a> {
    /// Its index in the document.
    pub(crate) index: usize,
    pub(crate) views: Vec<Value>,
    pub(crate) accessors: Vec<Value>,
    parts: Vec<Cow<'a, [u8]>>,
    len: usize,
}

impl<'a> Buffer<'a> {
    /// An empty buffer whose views and accessors follow those that `document` has.
    pub(crate) fn adding_to(document: &Value) -> Self {
        let copy = |key: &str| document[key].as_array().cloned().unwrap_or_default();
        Self {
            views: copy("bufferViews"),
            accessors: copy("accessors"),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Appends `bytes` at a multiple of four, and returns that offset.
    pub fn append(&mut self, bytes: Cow<'a, [u8]>) -> usize {
        let offset = self.len;
        self.len += bytes.len().next_multiple_of(4);
        self.parts.push(bytes);
        offset
    }

    pub(crate) fn view(&mut self, bytes: Cow<'a, [u8]>, target: Option<u32>) -> usize {
        let mut view = json!({"buffer": self.index, "byteLength": bytes.len(), "byteOffset": self.append(bytes)});
        put(&mut view, "target", target);
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(
        &mut self,
        bytes: Cow<'a, [u8]>,
        component: u32,
        width: usize,
        target: Option<u32>,
    ) -> usize {
        let size = if component == UNSIGNED_SHORT { 2 } else { 4 };
        let (count, kind) = (bytes.len() / (size * width), accessor_type(width));
        let view = self.view(bytes, target);
        self.accessors.push(
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind}),
        );
        self.accessors.len() - 1
    }

    pub(super) fn floats(&mut self, values: &'a [f32], width: usize, target: Option<u32>) -> usize {
        self.accessor(cast_slice(values).into(), FLOAT, width, target)
    }

    /// An accessor with the `min` and `max` that positions and key times need.
    pub(super) fn bounded<const N: usize>(
        &mut self,
        rows: &'a [[f32; N]],
        target: Option<u32>,
    ) -> usize {
        let (mut min, mut max) = ([f32::INFINITY; N], [f32::NEG_INFINITY; N]);
        for row in rows {
            for axis in 0..N {
                min[axis] = min[axis].min(row[axis]);
                max[axis] = max[axis].max(row[axis]);
            }
        }
        let index = self.floats(rows.as_flattened(), N, target);
        // `min` and `max` may give either zero, and adding zero settles it.
        self.accessors[index]["min"] = min.iter().map(|x| x + 0.0).collect();
        self.accessors[index]["max"] = max.iter().map(|x| x + 0.0).collect();
        index
    }

    pub(super) fn joints(&mut self, joints: &'a [[u16; 4]]) -> usize {
        self.accessor(cast_slice(joints).into(), UNSIGNED_SHORT, 4, VERTICES)
    }

    pub(super) fn indices(&mut self, indices: &'a [u32], vertices: usize) -> usize {
        if vertices <= usize::from(u16::MAX) {
            let short = indices
                .iter()
                .flat_map(|&index| (index as u16).to_le_bytes());
            self.accessor(short.collect(), UNSIGNED_SHORT, 1, INDICES)
        } else {
            self.accessor(cast_slice(indices).into(), UNSIGNED_INT, 1, INDICES)
        }
    }

    pub(crate) fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len);
        self.copy_to(&mut bytes);
        bytes
    }

    fn copy_to(&self, out: &mut Vec<u8>) {
        for part in &self.parts {
            out.extend_from_slice(part);
            out.resize(out.len().next_multiple_of(4), 0);
        }
    }

    /// Makes its views and accessors those of `document`.
    pub(crate) fn move_lists_to(&mut self, document: &mut Value) {
        put(document, "accessors", take(&mut self.accessors));
        put(document, "bufferViews", take(&mut self.views));
    }

    /// The GLB of `document`, all of whose data, views and accessors are those of this buffer.
    pub(crate) fn into_whole_glb(mut self, mut document: Value) -> Result<Vec<u8>, ErrorKind> {
        self.move_lists_to(&mut document);
        if self.len > 0 {
            document["buffers"] = json!([{"byteLength": self.len}]);
        }
        self.into_glb(&document)
    }

    /// The GLB of `document`, with this buffer as its binary chunk.
    pub fn into_glb(self, document: &Value) -> Result<Vec<u8>, ErrorKind> {
        let mut json = document.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let total = 20 + json.len() + if self.len == 0 { 0 } else { 8 + self.len };
        if u32::try_from(total).is_err() {
            return Err(ErrorKind::TooLarge);
        }
        let word = |size: usize| (size as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"];
        let mut glb = Vec::with_capacity(total);
        glb.extend(header.as_flattened());
        glb.extend(json);
        if self.len > 0 {
            glb.extend([word(self.len), *b"BIN\0"].as_flattened());
            self.copy_to(&mut glb);
        }
        Ok(glb)
    }
}
