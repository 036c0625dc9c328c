//! Mends the faults that other programs overlook in an OBJ, and warns of each kind.

use rpak_archive::Message;

use super::parse::{File, NONE, Part, Values};
use crate::ErrorKind;
use crate::scene::Topology;
use crate::scene::vector::unit;
use crate::warning::Warnings;

/// Leaves only whole shapes, with finite values and indices that are in range.
pub(super) fn file(file: &mut File, warnings: &mut Warnings) -> Result<(), ErrorKind> {
    if file.parts.is_empty() {
        if file.values.positions.is_empty() || file.has_curves {
            return Err(ErrorKind::malformed(
                "it has no faces, lines or points, so it is cut short or not an OBJ model",
            ));
        }
        warnings.guessed(Message::new(
            "it has no faces, so its vertices are drawn as points",
            "if it should have faces, export it again",
        ));
        file.objects.push(String::new());
        file.parts.push(point_cloud(&file.values));
    }
    let values = &mut file.values;
    for (what, numbers, fallback) in [
        ("UVs", values.uvs.as_flattened_mut(), 0.0),
        ("colours", values.colors.as_flattened_mut(), 1.0),
    ] {
        if !is_finite(numbers) {
            for number in numbers.iter_mut().filter(|number| !number.is_finite()) {
                *number = fallback;
            }
            warnings.repaired(format!(
                "{what} that are NaN or infinite are set to {fallback}"
            ));
        }
    }
    let all_finite = is_finite(values.positions.as_flattened());
    for part in &mut file.parts {
        mend_indices(part, values, warnings)?;
        let least = part.topology.corners();
        if !all_finite || part.shapes.iter().any(|shape| (shape[0] as usize) < least) {
            drop_broken_shapes(part, values, warnings);
        }
        if part.topology != Topology::Triangles {
            drop_partial_normals(part, values);
        }
    }
    file.parts.retain(|part| !part.shapes.is_empty());
    if file.parts.is_empty() {
        return Err(ErrorKind::malformed(
            "every face has too few corners, or a position that is NaN or infinite",
        ));
    }
    Ok(())
}

fn is_finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

/// Scanners write a normal for each vertex, in the same order.
fn point_cloud(values: &Values) -> Part {
    let count = values.positions.len() as u32;
    let has_normals = values.normals.len() == values.positions.len();
    let corner = |at| [at, NONE, if has_normals { at } else { NONE }];
    Part {
        topology: Topology::Points,
        corners: (0..count).map(corner).collect(),
        shapes: vec![[1, NONE]; count as usize],
        ..Part::default()
    }
}

/// A corner can do without its UV or normal, but not without its position.
fn mend_indices(
    part: &mut Part,
    values: &Values,
    warnings: &mut Warnings,
) -> Result<(), ErrorKind> {
    let count = values.positions.len();
    let numbers = part.corners.iter().map(|corner| corner[0] as usize + 1);
    if let Some(highest) = numbers.max().filter(|&highest| highest > count) {
        return Err(ErrorKind::malformed(format_args!(
            "a face's vertex index {highest} is out of range, as there are {count}"
        )));
    }
    for (at, what, count) in [
        (1, "UVs", values.uvs.len()),
        (2, "normals", values.normals.len()),
    ] {
        let mut dangles = false;
        for corner in &mut part.corners {
            if corner[at] != NONE && corner[at] as usize >= count {
                corner[at] = NONE;
                dangles = true;
            }
        }
        if dangles {
            warnings.repaired(format!(
                "faces refer to {what} that the file does not have, so those indices are ignored"
            ));
        }
    }
    Ok(())
}

fn drop_broken_shapes(part: &mut Part, values: &Values, warnings: &mut Warnings) {
    let all = std::mem::take(&mut part.corners);
    let mut rest = &all[..];
    for shape in std::mem::take(&mut part.shapes) {
        let corners;
        (corners, rest) = rest.split_at(shape[0] as usize);
        let is_placed = |corner: &[u32; 3]| is_finite(&values.positions[corner[0] as usize]);
        if corners.len() < part.topology.corners() {
            warnings.repaired("faces and lines with too few corners are left out");
        } else if !corners.iter().all(is_placed) {
            warnings.repaired(
                "faces, lines and points with a position that is NaN or infinite are left out",
            );
        } else {
            part.corners.extend(corners);
            part.shapes.push(shape);
        }
    }
}

/// Without faces, a missing normal cannot be made.
fn drop_partial_normals(part: &mut Part, values: &Values) {
    let normal = |corner: &[u32; 3]| unit(*values.normals.get(corner[2] as usize)?);
    if part.corners.iter().any(|corner| normal(corner).is_none()) {
        for corner in &mut part.corners {
            corner[2] = NONE;
        }
    }
}
