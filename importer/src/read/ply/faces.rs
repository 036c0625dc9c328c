//! Faces and triangle strips, with the values that PLY gives for each face or corner.

use std::collections::BTreeMap;

use super::color;
use super::table::{CORNERS, Column, RESTART, Table};
use crate::ErrorKind;
use crate::read::polygon::Triangulator;
use crate::scene::{Attribute, Primitive};
use crate::warning::Warnings;

/// One primitive for each texture in use. Its `material` is the number of that texture, or nothing
/// where the faces ask for none.
pub(super) fn primitives(
    table: &mut Table,
    mut vertices: Primitive,
    warnings: &mut Warnings,
) -> Result<Vec<Primitive>, ErrorKind> {
    let corners = corners(table)?;
    let colors = color::take(table);
    let uvs = table.take_list(&["texcoord"]);
    let textures = table.take_scalar(&["texnumber"]);
    let per_corner = colors.is_some() || uvs.is_some() || textures.is_some();
    vertices.material = Some(0);
    if !per_corner && corners.lengths.iter().all(|&length| length == 3) {
        vertices.indices = corners.indices;
        return Ok(vec![vertices]);
    }
    if corners.lengths.iter().any(|&length| length < 3) {
        warnings.repaired("faces with fewer than three corners were left out");
    }

    let mut triangulator = Triangulator::default();
    let mut parts = BTreeMap::<Option<usize>, Part>::new();
    let mut face_uvs = uvs.as_ref().map(|uvs| rows(&uvs.numbers, &uvs.lengths));
    for (row, face) in rows(&corners.indices, &corners.lengths).enumerate() {
        let points = face.iter().map(|&v| vertices.positions[v as usize]);
        let triangles = triangulator.cut(points, &[]);
        if !per_corner {
            let indices = triangles.iter().map(|&corner| face[corner as usize]);
            vertices.indices.extend(indices);
            continue;
        }
        let texture = textures.as_ref().map_or(0.0, |column| column.numbers[row]);
        let part = parts
            .entry((texture >= 0.0).then_some(texture as usize))
            .or_default();
        let first = part.sources.len() as u32;
        part.indices.extend(triangles.iter().map(|c| first + c));
        part.sources.extend(face);
        if let Some(colors) = &colors {
            part.colors.resize(part.sources.len(), colors[row]);
        }
        if let Some(uvs) = face_uvs.as_mut().and_then(Iterator::next) {
            if !uvs.is_empty() && uvs.len() != face.len() * 2 {
                return Err(ErrorKind::malformed(format_args!(
                    "face {} has {} corners and {} texture coordinates",
                    row + 1,
                    face.len(),
                    uvs.len()
                )));
            }
            let flipped = uvs.as_chunks().0.iter().map(|&[u, v]| [u, 1.0 - v]);
            part.uvs.extend(flipped);
            part.uvs.resize(part.sources.len(), [0.0; 2]);
        }
    }
    if !per_corner {
        return Ok(vec![vertices]);
    }
    let parts = parts.into_iter().filter(|(_, p)| !p.indices.is_empty());
    Ok(parts
        .map(|(texture, part)| part.finish(texture, &vertices))
        .collect())
}

/// The faces of one texture, with a vertex for each corner.
#[derive(Default)]
struct Part {
    sources: Vec<u32>,
    indices: Vec<u32>,
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
}

impl Part {
    fn finish(self, material: Option<usize>, vertices: &Primitive) -> Primitive {
        let mut primitive = Primitive {
            indices: self.indices,
            material,
            ..select(vertices, &self.sources)
        };
        if !self.uvs.is_empty() {
            primitive.uv_sets.insert(0, self.uvs);
        }
        if !self.colors.is_empty() {
            primitive.color_sets.push(self.colors);
        }
        primitive
    }
}

/// Copies only the vertices named, as a scan may have hundreds of textures.
pub(super) fn select(vertices: &Primitive, sources: &[u32]) -> Primitive {
    fn pick<T: Copy>(stream: &[T], sources: &[u32]) -> Vec<T> {
        let picked = sources.iter().filter_map(|&at| stream.get(at as usize));
        picked.copied().collect()
    }
    let attributes = vertices.attributes.iter().map(|attribute| Attribute {
        name: attribute.name.clone(),
        width: 1,
        values: pick(&attribute.values, sources),
    });
    let (uvs, colors) = (vertices.uv_sets.iter(), vertices.color_sets.iter());
    Primitive {
        positions: pick(&vertices.positions, sources),
        normals: pick(&vertices.normals, sources),
        uv_sets: uvs.map(|set| pick(set, sources)).collect(),
        color_sets: colors.map(|set| pick(set, sources)).collect(),
        attributes: attributes.collect(),
        ..Primitive::default()
    }
}

/// The triangles of a `tristrips` element.
pub(super) fn strips(table: &mut Table) -> Result<Vec<u32>, ErrorKind> {
    let corners = corners(table)?;
    let mut indices = Vec::new();
    let rows = rows(&corners.indices, &corners.lengths);
    for strip in rows.flat_map(|row| row.split(|&index| index == RESTART)) {
        for (at, window) in strip.windows(3).enumerate() {
            let (a, b, c) = (window[at % 2], window[1 - at % 2], window[2]);
            // A repeated vertex only joins two strips.
            if a != b && b != c && a != c {
                indices.extend([a, b, c]);
            }
        }
    }
    Ok(indices)
}

fn corners(table: &mut Table) -> Result<Column, ErrorKind> {
    table.take_list(CORNERS).ok_or_else(|| {
        ErrorKind::malformed(format_args!(
            "the {} element has no `vertex_indices` list",
            table.name
        ))
    })
}

fn rows<'a, T>(mut values: &'a [T], lengths: &'a [u32]) -> impl Iterator<Item = &'a [T]> {
    lengths
        .iter()
        .map_while(move |&length| values.split_off(..length as usize))
}
