//! PLY, as text or binary: meshes, edges and point clouds. The format has no unit or up axis.
//!
//! `ply-rs-bw` is not used because it returns a value for each row, which for a file's own choice
//! of properties means a map or list allocated per vertex and face. Here they fill flat columns.

pub(super) mod color;
mod faces;
mod header;
mod table;

use std::collections::BTreeMap;

use self::table::{Column, EDGE_ENDS, Table};
use super::Context;
use super::assemble::{add_object, append};
use crate::ErrorKind;
use crate::scene::vector::unit;
use crate::scene::{
    AlphaMode, Attribute, Image, ImageSource, Material, Primitive, Scene, Texture, Topology,
};
use crate::warning::{WarningKind, Warnings};

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [
    ["s", "t"],
    ["u", "v"],
    ["texture_u", "texture_v"],
    ["texture_s", "texture_t"],
];

pub(super) fn read(mut bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let warnings = &mut *context.warnings;
    // Only text has a byte order mark. In UTF-16, the header's end could not be found as it is.
    if encoding_rs::Encoding::for_bom(&bytes).is_some_and(|(e, _)| e != encoding_rs::UTF_8) {
        bytes = encoding_rs::UTF_8.decode(&bytes).0.into_owned().into();
    }
    let (mut header, body) = header::split(&bytes, warnings)?;
    let textures = std::mem::take(&mut header.textures);
    let mut tables = table::read(header, body, warnings)?;
    drop(bytes);

    let mut take = |name| {
        let at = tables.iter().position(|table| table.name == name)?;
        Some(tables.remove(at))
    };
    let vertex = take("vertex").ok_or_else(|| ErrorKind::malformed("it has no vertices"))?;
    let (mut face, mut strip, mut edge) = (take("face"), take("tristrips"), take("edge"));
    let (mut vertices, origin) = vertices(vertex, warnings)?;

    let mut primitives = Vec::new();
    if let Some([from, to]) = edge.as_mut().and_then(|edge| edge.take_all(EDGE_ENDS)) {
        let ends = from.indices.into_iter().zip(to.indices);
        let ends: Vec<u32> = ends.flat_map(<[u32; 2]>::from).collect();
        let mut lines = unjoined(faces::select(&vertices, &ends), Topology::Lines);
        if let Some(colors) = edge.as_mut().and_then(color::take) {
            let colors = colors.into_iter().flat_map(|color| [color; 2]);
            lines.color_sets.insert(0, colors.collect());
        }
        primitives.push(lines);
    }
    if let Some(strip) = &mut strip {
        let shared = match face {
            Some(_) => vertices.clone(),
            None => std::mem::take(&mut vertices),
        };
        primitives.push(Primitive {
            indices: faces::strips(strip)?,
            material: Some(0),
            ..shared
        });
    }
    if let Some(face) = &mut face {
        primitives.splice(..0, faces::primitives(face, vertices, warnings)?);
    } else if primitives.is_empty() {
        primitives.push(unjoined(vertices, Topology::Points));
    }

    for Table { name, columns, .. } in [face, strip, edge].iter().flatten() {
        for Column { property, .. } in columns {
            warnings.unsupported(format!(
                "the {name} property {:?} has no place in glTF and was left out",
                property.name
            ));
        }
    }
    for Table { name, .. } in tables {
        warnings.unsupported(format!(
            "the element {name:?} has no place in glTF and was left out"
        ));
    }

    let mut scene = Scene::default();
    color::drop_defaults(&mut primitives, textures.len());
    paint(&mut primitives, &textures, &mut scene, warnings);
    add_object(&mut scene, String::new(), primitives);
    scene.nodes[0].transform.translation = origin;
    Ok(scene)
}

/// The vertex streams, and the point that the positions are relative to.
fn vertices(mut table: Table, warnings: &mut Warnings) -> Result<(Primitive, [f32; 3]), ErrorKind> {
    let coordinates = table
        .take_all(["x", "y", "z"])
        .ok_or_else(|| ErrorKind::malformed("its vertices lack one of `x`, `y` and `z`"))?;
    let origin = coordinates.each_ref().map(|column| column.origin);
    let mut vertices = Primitive {
        positions: interleave(coordinates),
        ..Primitive::default()
    };
    let finite = |values: &[f32]| values.iter().all(|value| value.is_finite());
    if let Some(at) = vertices.positions.iter().position(|p| !finite(p)) {
        return Err(ErrorKind::malformed(format_args!(
            "vertex {} of {}: its position is NaN or infinite",
            at + 1,
            table.rows
        )));
    }
    if let Some(normals) = NORMAL_NAMES.into_iter().find_map(|n| table.take_all(n)) {
        vertices.normals = interleave(normals);
    }
    for uvs in UV_NAMES.into_iter().filter_map(|n| table.take_all(n)) {
        let flipped = interleave(uvs).into_iter().map(|[u, v]| [u, 1.0 - v]);
        vertices.uv_sets.push(flipped.collect());
    }
    vertices.color_sets.extend(color::take(&mut table));
    for column in table.columns {
        let name = column.property.name;
        if name == "f_dc_0" {
            warnings.unsupported("these are Gaussian splats, which are drawn as plain points");
        }
        if column.property.list.is_none() && finite(&column.numbers) {
            vertices.attributes.push(Attribute {
                name,
                width: 1,
                values: column.numbers,
            });
        } else {
            warnings.repaired(format!(
                "the vertex property {name:?} is not one finite number a vertex and was left out"
            ));
        }
    }
    Ok((vertices, origin))
}

fn interleave<const N: usize>(columns: [Column; N]) -> Vec<[f32; N]> {
    (0..columns[0].numbers.len())
        .map(|row| columns.each_ref().map(|column| column.numbers[row]))
        .collect()
}

/// Points or lines that use each vertex once, in order.
fn unjoined(mut vertices: Primitive, topology: Topology) -> Primitive {
    // Without faces, a missing normal cannot be made.
    if vertices.normals.iter().any(|&n| unit(n).is_none()) {
        vertices.normals = Vec::new();
    }
    Primitive {
        topology,
        indices: (0..vertices.positions.len() as u32).collect(),
        material: Some(0),
        ..vertices
    }
}

/// Turns each primitive's texture number into a material. Colours need one too, as glTF's default
/// material is a metal.
fn paint(parts: &mut [Primitive], textures: &[String], scene: &mut Scene, warnings: &mut Warnings) {
    let mut materials = BTreeMap::new();
    for part in parts {
        let number = part.material.take().filter(|_| !part.uv_sets.is_empty());
        let file = number.and_then(|number| textures.get(number));
        if let (Some(number @ 1..), None) = (number, file) {
            warnings.add(
                WarningKind::MissingTexture,
                format!("faces use texture {number}, which no `comment TextureFile` line names"),
            );
        }
        if part.uv_sets.is_empty() && !textures.is_empty() {
            warnings.missing_data("a texture is named, but there are no UVs to show it with");
        }
        let colors = part.color_sets.first();
        if file.is_none() && colors.is_none() {
            continue;
        }
        let blends = colors.is_some_and(|set| set.iter().any(|color| color[3] < 1.0));
        let material = materials.entry((file, blends)).or_insert_with(|| {
            let mut material = Material::default();
            if blends {
                material.alpha_mode = AlphaMode::Blend;
            }
            if let Some(file) = file {
                material.base_color_texture = Some(Texture {
                    image: scene.images.len(),
                    ..Texture::default()
                });
                scene.images.push(Image {
                    source: ImageSource::Reference(vec![file.clone()]),
                    ..Image::default()
                });
            }
            append(&mut scene.materials, material)
        });
        part.material = Some(*material);
    }
}
