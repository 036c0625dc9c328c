//! Values that vary over a surface, in any of USD's interpolations.

use super::shapes::Faces;
use super::stage::{Prim, numbers, text};
use crate::ErrorKind;

/// One corner of one face.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) face: u32,
    pub(super) point: u32,
    pub(super) index: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rate {
    Constant,
    Face,
    Point,
    Corner,
}

pub(super) struct Primvar {
    values: Vec<f32>,
    indices: Vec<u32>,
    pub(super) width: usize,
    pub(super) rate: Rate,
}

impl Primvar {
    /// The attribute `name`, if it holds numbers. One that does not cover `faces` is an error.
    pub(super) fn read(
        prim: &Prim<'_>,
        name: &str,
        faces: &Faces,
    ) -> Result<Option<Self>, ErrorKind> {
        let value = prim.value(name);
        let (values, width) = value.map(|value| numbers(&value)).unwrap_or_default();
        if values.is_empty() {
            return Ok(None);
        }
        let size = prim
            .metadata(name, "elementSize")
            .and_then(|size| numbers(&size).0.pop());
        let width = width.saturating_mul((size.unwrap_or(1.0) as usize).max(1));
        let indices = prim.indices(&format!("{name}:indices"), values.len() / width)?;
        let given = if indices.is_empty() {
            values.len() / width
        } else {
            indices.len()
        };
        let (points, corners) = (faces.points.len(), faces.corners.len());
        let (rate, needed) = match text(prim.metadata(name, "interpolation")).as_str() {
            "uniform" => (Rate::Face, faces.counts.len()),
            "vertex" | "varying" => (Rate::Point, points),
            "faceVarying" => (Rate::Corner, corners),
            "" if name == "normals" && given == corners && given != points => {
                (Rate::Corner, corners)
            }
            "" if name == "normals" => (Rate::Point, points),
            _ => (Rate::Constant, 1),
        };
        if given < needed {
            return Err(prim.malformed(format_args!(
                "{name} has {given} of the {needed} values it needs"
            )));
        }
        let values = values.into_iter().map(|n| n as f32).collect();
        Ok(Some(Self {
            values,
            indices,
            width,
            rate,
        }))
    }

    pub(super) fn at(&self, corner: Corner) -> &[f32] {
        let index = match self.rate {
            Rate::Constant => 0,
            Rate::Face => corner.face,
            Rate::Point => corner.point,
            Rate::Corner => corner.index,
        };
        let index = self.indices.get(index as usize).copied().unwrap_or(index);
        &self.values[index as usize * self.width..][..self.width]
    }

    /// `fallback`, with as many of its numbers replaced as there are.
    pub(super) fn over<const N: usize>(&self, corner: Corner, mut fallback: [f32; N]) -> [f32; N] {
        for (slot, &n) in fallback.iter_mut().zip(self.at(corner)) {
            *slot = n;
        }
        fallback
    }
}
