//! A `<mesh>` as primitives, with a vertex for each corner.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use rpak_archive::Message;

use super::document::{Collada, Element};
use super::source::{Source, index_count, offset, required};
use crate::ErrorKind;
use crate::read::material::to_linear;
use crate::read::polygon::Triangulator;
use crate::scene::{Primitive, Topology};
use crate::warning::Warnings;

/// One list of shapes, before a material is bound to it.
pub(super) struct Part<'a> {
    pub(super) primitive: Primitive,
    /// The name by which instances bind a material.
    pub(super) symbol: Option<&'a str>,
    /// The file's number for each UV set.
    pub(super) uv_numbers: Vec<u32>,
    /// The file's position index of each vertex, by which skins and morphs address it.
    pub(super) points: Vec<u32>,
}

/// A face, strip or fan.
struct Shape {
    corners: usize,
    holes: Vec<u32>,
}

const LISTS: [&str; 7] = [
    "triangles",
    "polylist",
    "polygons",
    "tristrips",
    "trifans",
    "lines",
    "linestrips",
];

pub(super) fn positions<'a>(
    document: &Collada<'a>,
    geometry: Element<'a>,
) -> Result<Source<'a>, ErrorKind> {
    let vertices = geometry.find("vertices").unwrap_or(geometry);
    Source::of(document, required(vertices, "POSITION")?, 3)
}

pub(super) fn read<'a>(
    document: &Collada<'a>,
    geometry: Element<'a>,
    warnings: &mut Warnings,
) -> Result<Vec<Part<'a>>, ErrorKind> {
    let name = geometry.name();
    let Some(mesh) = geometry.child("mesh") else {
        warnings.unsupported(Message::new(
            format!("geometry {name:?} is a curve or solid, which glTF cannot hold"),
            "convert it to a mesh",
        ));
        return Ok(Vec::new());
    };
    let mut sources = HashMap::default();
    let mut parts = Vec::new();
    for list in mesh.children().filter(|list| LISTS.contains(&list.tag())) {
        let stride = index_count(list);
        let (indices, shapes) = shapes(list, stride)?;
        if indices.is_empty() {
            continue;
        }
        let column = |offset: usize| indices.iter().skip(offset).step_by(stride).copied();
        let mut part = Part {
            primitive: Primitive::default(),
            symbol: list.attribute("material"),
            uv_numbers: Vec::new(),
            points: Vec::new(),
        };
        for (input, offset) in inputs(mesh, list) {
            let semantic = input.attribute("semantic").unwrap_or_default();
            let width = match semantic {
                "POSITION" | "NORMAL" | "COLOR" => 3,
                "TEXCOORD" | "UV" => 2,
                // Tangents are made again, to match the normal maps that bakers write.
                "TANGENT" | "BINORMAL" | "TEXTANGENT" | "TEXBINORMAL" => continue,
                _ => {
                    warnings.unsupported(format!(
                        "mesh {name:?} loses its {semantic:?} values, which glTF cannot hold"
                    ));
                    continue;
                }
            };
            let source = match sources.entry(input.attribute("source")) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(Source::of(document, input, width)?),
            };
            let primitive = &mut part.primitive;
            match semantic {
                "POSITION" => {
                    part.points = column(offset).map(|index| index as u32).collect();
                    let rows = part.points.iter().map(|&i| source.row(i, [0.0; 3]));
                    primitive.positions = rows.collect::<Result<_, _>>()?;
                }
                _ if source.values.is_empty() => {}
                "NORMAL" => primitive.normals = gather(source, column(offset), [0.0; 3])?,
                "COLOR" => {
                    let mut colors = gather(source, column(offset), [1.0; 4])?;
                    // Blender writes vertex colours as it stores them, in sRGB.
                    if document.is_from_blender() {
                        for value in colors.iter_mut().flat_map(|color| &mut color[..3]) {
                            *value = to_linear(*value);
                        }
                    }
                    primitive.color_sets.push(colors);
                }
                _ => {
                    let mut uvs = gather(source, column(offset), [0.0; 2])?;
                    uvs.iter_mut().for_each(|uv| uv[1] = 1.0 - uv[1]);
                    primitive.uv_sets.push(uvs);
                    part.uv_numbers.push(input.parsed("set").unwrap_or(0));
                }
            }
        }
        if part.points.is_empty() {
            return Err(list.fault("has no positions"));
        }
        connect(&mut part.primitive, list.tag(), &shapes);
        parts.push(part);
    }
    if parts.is_empty() {
        warnings.missing_data(format!("mesh {name:?} has no faces or lines"));
    }
    Ok(parts)
}

/// The inputs of a list and their offsets, with those of `<vertices>` in place of `VERTEX`.
fn inputs<'a>(mesh: Element<'a>, list: Element<'a>) -> Vec<(Element<'a>, usize)> {
    let mut inputs = Vec::new();
    for input in list.all("input") {
        if input.attribute("semantic") == Some("VERTEX") {
            let shared = mesh.all("vertices").flat_map(|v| v.all("input"));
            inputs.extend(shared.map(|shared| (shared, offset(input))));
        } else {
            inputs.push((input, offset(input)));
        }
    }
    inputs
}

/// Maya writes the index -1 for a corner that has no such value.
fn gather<const N: usize>(
    source: &Source<'_>,
    indices: impl Iterator<Item = i32>,
    default: [f32; N],
) -> Result<Vec<[f32; N]>, ErrorKind> {
    indices
        .map(|index| u32::try_from(index).map_or(Ok(default), |i| source.row(i, default)))
        .collect()
}

/// The indices of every corner in turn, and the shapes that they form.
fn shapes(list: Element<'_>, stride: usize) -> Result<(Vec<i32>, Vec<Shape>), ErrorKind> {
    let mut indices = Vec::new();
    let mut shapes = Vec::new();
    let plain = |corners| Shape {
        corners,
        holes: Vec::new(),
    };
    for child in list.children().filter(|c| matches!(c.tag(), "p" | "ph")) {
        let mut shape = plain(0);
        for ring in child.tree().filter(|ring| matches!(ring.tag(), "p" | "h")) {
            let own: Vec<i32> = ring.indices()?;
            if !own.len().is_multiple_of(stride) {
                return Err(ring.fault("ends in the middle of a corner"));
            }
            if ring.tag() == "h" && !own.is_empty() {
                shape.holes.push(shape.corners as u32);
            }
            shape.corners += own.len() / stride;
            indices.extend(own);
        }
        shapes.push(shape);
    }
    if let Some(counts) = list.child("vcount") {
        let counts: Vec<u32> = counts.indices()?;
        let needed: u64 = counts.iter().copied().map(u64::from).sum();
        let given = indices.len() / stride;
        if needed != given as u64 {
            return Err(list.fault(format!(
                "lists {given} corners for faces that have {needed}"
            )));
        }
        shapes = counts.into_iter().map(|n| plain(n as usize)).collect();
    }
    Ok((indices, shapes))
}

fn connect(primitive: &mut Primitive, kind: &str, shapes: &[Shape]) {
    let indices = &mut primitive.indices;
    let mut triangulator = Triangulator::default();
    let mut start = 0;
    for shape in shapes {
        let end = start + shape.corners as u32;
        match kind {
            "triangles" | "lines" => indices.extend(start..end),
            "linestrips" => indices.extend((start + 1..end).flat_map(|i| [i - 1, i])),
            "trifans" => indices.extend((start + 2..end).flat_map(|i| [start, i - 1, i])),
            "tristrips" => indices.extend((start + 2..end).flat_map(|i| match (i - start) % 2 {
                0 => [i - 2, i - 1, i],
                _ => [i - 1, i - 2, i],
            })),
            _ => {
                let corners = &primitive.positions[start as usize..end as usize];
                let cut = triangulator.cut(corners.iter().copied(), &shape.holes);
                indices.extend(cut.iter().map(|corner| start + corner));
            }
        }
        start = end;
    }
    if kind.starts_with("line") {
        primitive.topology = Topology::Lines;
    }
}
