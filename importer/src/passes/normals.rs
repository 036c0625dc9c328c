//! The `normals` pass: makes the normals that are missing, or all of them on request.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::equal::Streams;
use crate::scene::vector::{dot, unit};
use crate::scene::{Primitive, Scene, Topology};
use crate::{Normals, PassContext, PassResult};

/// Faces that meet at more than 50° keep a hard edge, so a box is flat and a ball is smooth.
const CREASE_COSINE: f32 = 0.642_787_6;
/// Faces that are all within 25° of one direction have no such edge between them.
const HALF_CREASE_COSINE: f32 = 0.906_307_8;
/// Comparing each face with each other is quadratic. Beyond this many, a position is smooth.
const MAX_CREASED_FACES: usize = 256;
/// The positions of one parallel job.
const CHUNK: usize = 1 << 13;

pub(super) fn run(scene: &mut Scene, context: &mut PassContext<'_>) -> PassResult {
    let (mode, welds) = (context.settings().normals, context.welds);
    super::in_parallel(&mut scene.meshes)
        .filter(|primitive| primitive.topology == Topology::Triangles)
        .for_each(|primitive| {
            // Vertices that only their old normals kept apart are now equal.
            if mode != Normals::Keep && discard(primitive) && welds {
                super::weld::weld(primitive);
            }
            let given = &primitive.normals;
            if given.is_empty() || given.iter().any(|&normal| unit(normal).is_none()) {
                generate(primitive, mode);
            }
        });
    Ok(())
}

/// Removes the normals and what depends on them, and tells whether there were any.
pub(super) fn discard(primitive: &mut Primitive) -> bool {
    primitive.tangents = Vec::new();
    for target in &mut primitive.morph_targets {
        target.normals = Vec::new();
        target.tangents = Vec::new();
    }
    !std::mem::take(&mut primitive.normals).is_empty()
}

/// The new vertices at a run of positions.
#[derive(Default)]
struct NewVertices {
    sources: Vec<u32>,
    normals: Vec<[f32; 3]>,
    /// For each corner at those positions in turn, its vertex among the above.
    vertices: Vec<u32>,
}

pub(super) fn generate(primitive: &mut Primitive, mode: Normals) {
    let (corners, starts) = corners_by_position(&primitive.indices, &primitive.positions);
    let count = primitive.positions.len();
    let chunks: Vec<NewVertices> = (0..count.div_ceil(CHUNK))
        .into_par_iter()
        .map(|chunk| {
            let starts = &starts[chunk * CHUNK..=count.min((chunk + 1) * CHUNK)];
            let (mut out, mut around) = (NewVertices::default(), Vec::new());
            out.vertices
                .reserve_exact((starts[starts.len() - 1] - starts[0]) as usize);
            for range in starts.windows(2).filter(|range| range[0] < range[1]) {
                let group = &corners[range[0] as usize..range[1] as usize];
                around.clear();
                around.extend(group.iter().map(|&corner| face(primitive, corner as usize)));
                shade(primitive, mode, group, &around, &mut out);
            }
            out
        })
        .collect();

    primitive.normals = Vec::new();
    let total = chunks.iter().map(|chunk| chunk.sources.len()).sum();
    let (mut sources, mut normals) = (Vec::with_capacity(total), Vec::with_capacity(total));
    let mut corners = corners.into_iter();
    for chunk in chunks {
        for (vertex, corner) in chunk.vertices.into_iter().zip(&mut corners) {
            primitive.indices[corner as usize] = sources.len() as u32 + vertex;
        }
        sources.extend(chunk.sources);
        normals.extend(chunk.normals);
    }
    drop(corners);
    primitive.select_vertices(&sources);
    primitive.normals = normals;
}

/// The normal of a corner's triangle, and the angle at the corner. Weighting by angle makes the
/// result the same however a polygon was cut into triangles.
fn face(primitive: &Primitive, corner: usize) -> ([f32; 3], f32) {
    let triangle = &primitive.indices[corner - corner % 3..][..3];
    let point = |at: usize| Vec3::from(primitive.positions[triangle[at] as usize]).as_dvec3();
    let (a, b, c) = (point(0), point(1), point(2));
    let normal: DVec3 = (b - a).cross(c - a);
    let length = normal.length_squared().sqrt();
    if length == 0.0 {
        return ([0.0; 3], 0.0);
    }
    let along = match corner % 3 {
        0 => (b - a).dot(c - a),
        1 => (a - b).dot(c - b),
        _ => (a - c).dot(b - c),
    };
    let inverse = length.recip();
    let angle = std::f32::consts::FRAC_PI_2 - libm::atanf((along * inverse) as f32);
    ((normal * inverse).as_vec3().into(), angle.max(1e-6))
}

/// Gives a vertex to each corner in the `group` at one position, whose faces are `around`.
fn shade(
    primitive: &Primitive,
    mode: Normals,
    group: &[u32],
    around: &[([f32; 3], f32)],
    out: &mut NewVertices,
) {
    let average = |near: Option<[f32; 3]>| {
        let accepted = around
            .iter()
            .filter(|(face, _)| near.is_none_or(|near| dot(near, *face) > CREASE_COSINE));
        unit(accepted.fold([0.0; 3], |sum, (face, weight)| {
            [0, 1, 2].map(|i| sum[i] + face[i] * weight)
        }))
    };
    let smooth = average(None);
    let gentle = |mean| {
        around
            .iter()
            .all(|(face, _)| dot(mean, *face) > HALF_CREASE_COSINE)
    };
    let creased =
        mode == Normals::Keep && group.len() <= MAX_CREASED_FACES && !smooth.is_some_and(gentle);
    let first = out.sources.len();
    for (&corner, &(face, _)) in group.iter().zip(around) {
        let vertex = primitive.indices[corner as usize];
        let made = || match mode {
            Normals::Flat => None,
            _ if creased => average(Some(face)).or(smooth),
            _ => smooth,
        };
        let kept = primitive
            .normals
            .get(vertex as usize)
            .and_then(|&n| unit(n));
        let normal = kept
            .or_else(made)
            .or_else(|| unit(face))
            .unwrap_or([0.0, 1.0, 0.0]);
        let mut recent = (first..out.sources.len()).rev().take(MAX_CREASED_FACES);
        let same = recent.find(|&at| out.sources[at] == vertex && out.normals[at] == normal);
        out.vertices.push(same.unwrap_or_else(|| {
            out.sources.push(vertex);
            out.normals.push(normal);
            out.sources.len() - 1
        }) as u32);
    }
}

/// The corners, grouped by equal position, and where each group starts. Groups may be empty.
fn corners_by_position(indices: &[u32], positions: &[[f32; 3]]) -> (Vec<u32>, Vec<u32>) {
    let group_of = Streams::positions(positions).firsts();
    let group = |vertex: u32| group_of[vertex as usize] as usize;
    let mut starts = vec![0; positions.len() + 1];
    indices
        .iter()
        .for_each(|&vertex| starts[group(vertex)] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut corners = vec![0; indices.len()];
    for (corner, &vertex) in indices.iter().enumerate().rev() {
        let start = &mut starts[group(vertex)];
        *start -= 1;
        corners[*start as usize] = corner as u32;
    }
    (corners, starts)
}
