//! Binary data on its way into a GLB. Streams are borrowed, and copied once, into the file.

use std::borrow::Cow;
use std::mem::take;

use serde_json::{Value, json};

use super::put;
use crate::ErrorKind;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "streams are written as they lie in memory"
);

pub(super) const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

/// One buffer, and the document's lists of views and accessors.
#[derive(Default)]
#[doc(hidden)]
pub struct Buffer<'a> {
    /// Its index in the document.
    pub index: usize,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
    parts: Vec<Cow<'a, [u8]>>,
    len: usize,
}

impl<'a> Buffer<'a> {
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

    pub fn view(&mut self, bytes: Cow<'a, [u8]>, target: Option<u32>) -> usize {
        let mut view = json!({"buffer": self.index, "byteLength": bytes.len(), "byteOffset": self.append(bytes)});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(
        &mut self,
        bytes: Cow<'a, [u8]>,
        component: u32,
        count: usize,
        width: usize,
        target: Option<u32>,
    ) -> usize {
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes, target);
        self.accessors.push(
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind}),
        );
        self.accessors.len() - 1
    }

    pub(super) fn floats(&mut self, values: &'a [f32], width: usize, target: Option<u32>) -> usize {
        self.accessor(
            bytemuck::cast_slice(values).into(),
            5126,
            values.len() / width,
            width,
            target,
        )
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
        self.accessor(
            bytemuck::cast_slice(joints).into(),
            5123,
            joints.len(),
            4,
            VERTICES,
        )
    }

    pub(super) fn indices(&mut self, indices: &'a [u32], vertices: usize) -> usize {
        if vertices <= usize::from(u16::MAX) {
            let short = indices
                .iter()
                .flat_map(|&index| (index as u16).to_le_bytes());
            self.accessor(short.collect(), 5123, indices.len(), 1, INDICES)
        } else {
            self.accessor(
                bytemuck::cast_slice(indices).into(),
                5125,
                indices.len(),
                1,
                INDICES,
            )
        }
    }

    pub fn copy_to(&self, out: &mut Vec<u8>) {
        for part in &self.parts {
            out.extend_from_slice(part);
            out.resize(out.len().next_multiple_of(4), 0);
        }
    }

    /// The GLB of `document`, all of whose data, views and accessors are those of this buffer.
    pub(crate) fn into_whole_glb(mut self, mut document: Value) -> Result<Vec<u8>, ErrorKind> {
        put(&mut document, "accessors", take(&mut self.accessors));
        put(&mut document, "bufferViews", take(&mut self.views));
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
        let word = |size: usize| {
            u32::try_from(size)
                .map(u32::to_le_bytes)
                .map_err(|_| ErrorKind::TooLarge)
        };
        let header = [
            *b"glTF",
            word(2)?,
            word(total)?,
            word(json.len())?,
            *b"JSON",
        ];
        let mut glb = Vec::with_capacity(total);
        glb.extend(header.as_flattened());
        glb.extend(json);
        if self.len > 0 {
            glb.extend([word(self.len)?, *b"BIN\0"].as_flattened());
            self.copy_to(&mut glb);
        }
        Ok(glb)
    }
}
