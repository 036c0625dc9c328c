//! The `lods` pass: ships copies with fewer triangles, as `NAME_lod1.glb` and so on.

use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;
use rpak_archive::Message;

use super::equal::Streams;
use super::{normals, tangents, vertex_cache, vertex_fetch, weld};
use crate::scene::vector::dot;
use crate::scene::{Material, Mesh, Primitive, Scene, Topology};
use crate::warning::WarningKind;
use crate::{Normals, PassContext, PassResult};

const DEFAULT_RATIOS: [f32; 3] = [0.5, 0.25, 0.125];
/// The furthest that a surface may move, as a share of its size. Past that, a shape is lost.
const MAX_ERROR: f32 = 0.2;

pub(super) fn run(scene: &mut Scene, context: &mut PassContext<'_>) -> PassResult {
    let ratios = match context.settings().lods.as_slice() {
        [] => DEFAULT_RATIOS.to_vec(),
        ratios => ratios.to_vec(),
    };
    let full = triangles(scene);
    for (level, ratio) in (1..).zip(ratios) {
        let mut lod = scene.clone();
        lod.meshes.par_iter_mut().try_for_each(|mesh| {
            let borders = borders(mesh);
            mesh.primitives
                .par_iter_mut()
                .filter(|part| part.topology == Topology::Triangles && !part.indices.is_empty())
                .try_for_each(|part| simplify(part, ratio, &borders, &scene.materials))
        })?;
        let kept = triangles(&lod);
        if kept as f32 > (full as f32 * ratio * 1.25).ceil() {
            context.warnings.add(
                WarningKind::NotApplied,
                Message::new(
                    format!(
                        "LOD {level} keeps {kept} of {full} triangles, \
                        as fewer would break its shape or seams"
                    ),
                    format!("raise the ratio {ratio}"),
                ),
            );
        }
        context.add_output(format!("_lod{level}"), lod);
    }
    Ok(())
}

fn triangles(scene: &Scene) -> usize {
    let parts = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let surfaces = parts.filter(|part| part.topology == Topology::Triangles);
    surfaces.map(|part| part.indices.len() / 3).sum()
}

fn place(position: [f32; 3]) -> [u32; 3] {
    position.map(|x| (x + 0.0).to_bits())
}

/// The positions where two primitives meet. Moving one would open a crack between materials.
fn borders(mesh: &Mesh) -> foldhash::HashSet<[u32; 3]> {
    let (mut owners, mut shared) = (foldhash::HashMap::default(), foldhash::HashSet::default());
    if mesh.primitives.len() > 1 {
        for (at, part) in mesh.primitives.iter().enumerate() {
            for &index in &part.indices {
                let place = place(part.positions[index as usize]);
                if *owners.entry(place).or_insert(at) != at {
                    shared.insert(place);
                }
            }
        }
    }
    shared
}

fn is_faceted(part: &Primitive) -> bool {
    let normal = |index: u32| part.normals[index as usize];
    let even = |a, b| dot(normal(a), normal(b)) > 0.999_999;
    let triangles = part.indices.as_chunks().0;
    !part.normals.is_empty() && triangles.iter().all(|&[a, b, c]| even(a, b) && even(a, c))
}

/// The vertices that remain are original ones, so they keep their weights and morph offsets.
fn simplify(
    part: &mut Primitive,
    ratio: f32,
    borders: &foldhash::HashSet<[u32; 3]>,
    materials: &[Material],
) -> Result<(), meshopt::Error> {
    // A facet's normal is wrong for the larger facet that replaces it.
    let (faceted, had_tangents) = (is_faceted(part), !part.tangents.is_empty());
    if faceted {
        normals::discard(part);
    }
    weld::weld(part);
    vertex_fetch::order(part);

    let (values, weights) = appearance(part);
    let mut options = SimplifyOptions::Permissive;
    if !part.influences.is_empty() || !part.morph_targets.is_empty() {
        // What is flat at rest needs vertices to bend with.
        options |= SimplifyOptions::Regularize;
    }
    let indices = meshopt::simplify_with_attributes_and_locks(
        &part.indices,
        &VertexDataAdapter::new(bytemuck::cast_slice(&part.positions), 12, 0)?,
        values.as_flattened(),
        &weights,
        size_of_val(&weights),
        &flags(part, borders),
        ((part.indices.len() / 3) as f32 * ratio).ceil() as usize * 3,
        MAX_ERROR,
        options,
        None,
    );
    if !indices.is_empty() {
        part.indices = indices;
    }
    if faceted {
        normals::generate(part, Normals::Flat);
        if had_tangents {
            tangents::generate(part, materials);
        }
    }
    vertex_cache::order(part, materials);
    vertex_fetch::order(part);
    Ok(())
}

/// Each vertex's normal and colour, and how much a change in them counts.
fn appearance(part: &Primitive) -> (Vec<[f32; 6]>, [f32; 6]) {
    let row = |vertex: usize| {
        let normal = part
            .normals
            .get(vertex)
            .filter(|n| n.iter().all(|x| x.is_finite()));
        let [x, y, z] = normal.copied().unwrap_or_default();
        let [r, g, b, _] = part.color_sets.first().map_or([0.0; 4], |set| set[vertex]);
        [x, y, z, r, g, b]
    };
    let rows = (0..part.positions.len()).map(row);
    (rows.collect(), [0.1, 0.1, 0.1, 0.2, 0.2, 0.2])
}

/// Locks the borders, and protects the seams between UV islands.
fn flags(part: &Primitive, borders: &foldhash::HashSet<[u32; 3]>) -> Vec<SimplifyVertex> {
    let firsts = Streams::positions(&part.positions).firsts();
    let flag = |(vertex, first): (usize, u32)| {
        let differs = |set: &Vec<[f32; 2]>| set[vertex] != set[first as usize];
        if borders.contains(&place(part.positions[vertex])) {
            SimplifyVertex::Lock
        } else if part.uv_sets.iter().any(differs) {
            SimplifyVertex::Protect
        } else {
            SimplifyVertex::None
        }
    };
    firsts.into_iter().enumerate().map(flag).collect()
}
