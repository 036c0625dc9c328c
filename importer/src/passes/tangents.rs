//! The `tangents` pass: MikkTSpace tangents, the ones that normal maps are baked against.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use rayon::prelude::*;
use rpak_archive::Message;

use crate::scene::vector::unit;
use crate::scene::{Material, Primitive, Scene, Topology};
use crate::warning::WarningKind;
use crate::{PassContext, PassResult};

pub(super) fn run(scene: &mut Scene, context: &mut PassContext<'_>) -> PassResult {
    let everywhere = context.settings().passes.get("tangents") == Some(&true);
    let materials = &scene.materials;
    let has_no_direction = |&[x, y, z, _]: &[f32; 4]| unit([x, y, z]).is_none();
    let skipped = super::in_parallel(&mut scene.meshes)
        .filter(|p| everywhere || mapped_set(p, materials).is_some())
        .filter(|p| p.topology == Topology::Triangles && !p.uv_sets.is_empty())
        .filter(|p| p.tangents.is_empty() || p.tangents.iter().any(has_no_direction))
        .map(|primitive| usize::from(!generate(primitive, materials)))
        .sum::<usize>();
    if everywhere && skipped > 0 {
        context.warnings.add(
            WarningKind::NotApplied,
            Message::new(
                "a mesh without normals gets no tangents",
                "switch the normals pass on",
            ),
        );
    }
    Ok(())
}

/// The UV set of the primitive's normal map.
fn mapped_set(primitive: &Primitive, materials: &[Material]) -> Option<usize> {
    Some(materials[primitive.material?].normal_texture?.uv_set)
}

/// Replaces the tangents, and tells whether the primitive has the normals and UVs for that.
pub(super) fn generate(primitive: &mut Primitive, materials: &[Material]) -> bool {
    let set = mapped_set(primitive, materials).and_then(|set| primitive.uv_sets.get(set));
    let Some(uvs) = set
        .or(primitive.uv_sets.first())
        .filter(|_| !primitive.normals.is_empty())
    else {
        return false;
    };
    let mut corners = Corners {
        primitive,
        uvs,
        tangents: vec![[1.0, 0.0, 0.0, 1.0]; primitive.indices.len()],
    };
    if bevy_mikktspace::generate_tangents(&mut corners).is_err() {
        return false;
    }
    let at_corners = corners.tangents;

    // A vertex keeps its number for its first tangent, and is copied for each other one.
    let count = primitive.positions.len();
    let mut sources: Vec<u32> = (0..count as u32).collect();
    let mut tangents = vec![[0.0; 4]; count];
    let mut copies = foldhash::HashMap::default();
    for (index, tangent) in primitive.indices.iter_mut().zip(at_corners) {
        let own = &mut tangents[*index as usize];
        if own[3] == 0.0 {
            *own = tangent;
        } else if *own != tangent {
            *index = *copies
                .entry((*index, tangent.map(f32::to_bits)))
                .or_insert_with(|| {
                    sources.push(*index);
                    tangents.push(tangent);
                    sources.len() as u32 - 1
                });
        }
    }
    primitive.tangents = Vec::new();
    for target in &mut primitive.morph_targets {
        target.tangents = Vec::new();
    }
    if sources.len() > count {
        primitive.select_vertices(&sources);
    }
    primitive.tangents = tangents;
    true
}

struct Corners<'a> {
    primitive: &'a Primitive,
    uvs: &'a [[f32; 2]],
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.primitive.indices[face * 3 + corner] as usize
    }
}

/// Arithmetic that gives the same bits on every system.
struct PortableMath;

impl Ops for PortableMath {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<PortableMath> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.primitive.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        unit(self.primitive.normals[self.vertex(face, corner)]).unwrap_or([0.0, 1.0, 0.0])
    }

    /// Bakers count V from the bottom, and glTF from the top.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.vertex(face, corner)];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face * 3 + corner] = space.tangent_encoded();
        }
    }
}
