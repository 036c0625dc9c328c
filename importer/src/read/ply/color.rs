//! Colours, which scanners and mesh tools store as sRGB.

use super::header::Kind;
use super::table::{Column, Table};
use crate::scene::{Primitive, Topology};

const NAMES: [[&str; 3]; 3] = [
    ["red", "green", "blue"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["r", "g", "b"],
];

/// The linear value of an sRGB one, worked out in double precision.
pub(in crate::read) fn linear(value: f32) -> f32 {
    if value <= 0.04045 {
        value / 12.92
    } else {
        libm::pow((f64::from(value) + 0.055) / 1.055, 2.4) as f32
    }
}

/// The linear colour of each row.
pub(super) fn take(table: &mut Table) -> Option<Vec<[f32; 4]>> {
    let channels = NAMES.into_iter().find_map(|names| table.take_all(names))?;
    let full = full_value(&channels);
    let of_byte: [f32; 256] = std::array::from_fn(|byte| linear(byte as f32 / 255.0));
    let mut colors = vec![[1.0; 4]; table.rows];
    for (channel, column) in channels.iter().enumerate() {
        for (color, &value) in colors.iter_mut().zip(&column.numbers) {
            let byte = value as u8;
            color[channel] = if full == 255.0 && f32::from(byte) == value {
                of_byte[usize::from(byte)]
            } else {
                linear((value / full).clamp(0.0, 1.0))
            };
        }
    }
    // Exporters that know no opacity leave it at zero throughout.
    let alpha = table.take_scalar(&["alpha", "diffuse_alpha", "a"]);
    if let Some(alpha) = alpha.filter(|alpha| alpha.numbers.iter().any(|&a| a != 0.0)) {
        let full = full_value(std::slice::from_ref(&alpha));
        for (color, value) in colors.iter_mut().zip(alpha.numbers) {
            color[3] = (value / full).clamp(0.0, 1.0);
        }
    }
    Some(colors)
}

/// MeshLab saves white or grey where nothing was painted, and does not show it. In glTF it would
/// hide the faces' colours, which come second, or darken one of the file's `textures`.
pub(super) fn drop_defaults(parts: &mut [Primitive], textures: usize) {
    let is_surface = |part: &Primitive| part.topology == Topology::Triangles;
    let greys = [0, 1].map(|set| {
        let surfaces = parts.iter().filter(|part| is_surface(part));
        let sets = surfaces.filter_map(|part| part.color_sets.get(set));
        single_grey(sets.flatten())
    });
    for part in parts.iter_mut().filter(|part| is_surface(part)) {
        let has_texture = part.material.is_some_and(|number| number < textures);
        if has_texture && !part.uv_sets.is_empty() {
            let mut greys = greys.iter();
            part.color_sets
                .retain(|_| greys.next().is_none_or(Option::is_none));
        } else if part.color_sets.len() > 1 && matches!(greys, [Some(1.0), _] | [Some(_), None]) {
            part.color_sets.remove(0);
        }
    }
}

/// The level of `colors`, if they are all the same opaque grey.
fn single_grey<'a>(mut colors: impl Iterator<Item = &'a [f32; 4]>) -> Option<f32> {
    let first = *colors.next()?;
    let grey = [first[0], first[0], first[0], 1.0];
    (first == grey && colors.all(|&color| color == grey)).then_some(first[0])
}

/// The value of full intensity. Bytes are often stored in wider types, floats among them.
fn full_value(columns: &[Column]) -> f32 {
    let values = columns.iter().flat_map(|column| &column.numbers);
    let highest = values.fold(0.0, |highest, &value| value.max(highest));
    match columns.first().map(|column| column.property.kind) {
        Some(Kind::F32 | Kind::F64) if highest < 2.0 => 1.0,
        Some(Kind::U8) => 255.0,
        _ if highest > 255.0 => 65535.0,
        _ => 255.0,
    }
}
