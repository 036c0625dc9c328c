//! Polygons to indexed primitives, with their weights and morph targets.

use super::rig::Rig;
use super::{extras, morph, vec3};
use crate::read::material::to_linear;
use crate::read::sharing::VertexSharing;
use crate::scene::vector::{cross, dot, unit};
use crate::scene::{Influences, Mesh, MorphTarget, Primitive, Topology};

pub(super) fn read(
    source: &ufbx::Mesh,
    node_name: &str,
    materials: &[usize],
    rig: Option<&Rig<'_>>,
) -> Mesh {
    let name = if source.element.name.is_empty() {
        node_name
    } else {
        &source.element.name
    };
    let mut mesh = Mesh {
        name: name.into(),
        extras: extras(&source.element),
        ..Mesh::default()
    };
    for channel in morph::channels(source) {
        mesh.morph_names.extend(morph::names(channel));
        mesh.morph_weights
            .extend(morph::weights(channel, morph::rest_weight(channel)));
    }
    let smoothed = super::smoothing::normals(source);
    let mut sharing = VertexSharing::new(source.num_vertices);
    for part in &source.material_parts {
        for (topology, shapes) in [
            (Topology::Triangles, part.num_triangles),
            (Topology::Lines, part.num_line_faces),
            (Topology::Points, part.num_point_faces),
        ] {
            if shapes > 0 {
                let mut indices = corners(source, part, topology, shapes);
                let vertices = share_vertices(source, &smoothed, &mut indices, &mut sharing);
                let material = materials.get(part.index as usize).copied();
                mesh.primitives.push(Primitive {
                    topology,
                    indices,
                    material,
                    ..streams(source, &smoothed, &vertices, rig)
                });
            }
        }
    }
    mesh
}

/// The corners of the part's shapes of one topology.
fn corners(
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    topology: Topology,
    shapes: usize,
) -> Vec<u32> {
    let mut corners = Vec::with_capacity(shapes * topology.corners());
    let mut triangles = vec![0; mesh.max_face_triangles * 3];
    let faces = part.face_indices.iter();
    for &face in faces.filter_map(|&face| mesh.faces.get(face as usize)) {
        if face.num_indices as usize == topology.corners() {
            corners.extend(face.index_begin..face.index_begin + face.num_indices);
        } else if topology == Topology::Triangles && face.num_indices > 3 {
            let count = mesh.triangulate_face(&mut triangles, face) as usize;
            corners.extend(triangles.iter().take(count * 3));
        }
    }
    corners
}

/// Turns `corners` into indices, and returns a corner for each vertex. `smoothed` has a normal for
/// each corner if smoothing groups stand in for normals.
fn share_vertices(
    mesh: &ufbx::Mesh,
    smoothed: &[[f32; 3]],
    corners: &mut [u32],
    sharing: &mut VertexSharing,
) -> Vec<u32> {
    let vectors = [
        &mesh.vertex_normal,
        &mesh.vertex_tangent,
        &mesh.vertex_bitangent,
    ];
    let alike = |a: usize, b: usize| {
        smoothed.get(a) == smoothed.get(b)
            && vectors.iter().all(|stream| {
                stream.indices.get(a) == stream.indices.get(b)
                    || vector(stream, a) == vector(stream, b)
            })
            && mesh.uv_sets.iter().all(|set| {
                set.vertex_uv.indices.get(a) == set.vertex_uv.indices.get(b)
                    || uv(set, a) == uv(set, b)
            })
            && mesh
                .color_sets
                .iter()
                .all(|set| color(set, a) == color(set, b))
    };
    let position = |corner: u32| mesh.vertex_indices[corner as usize];
    let mut vertices = Vec::<u32>::new();
    for corner in corners {
        let is_same = |vertex: u32| alike(vertices[vertex as usize] as usize, *corner as usize);
        *corner = sharing.find(position(*corner), is_same).unwrap_or_else(|| {
            vertices.push(*corner);
            sharing.add(position(*corner))
        });
    }
    sharing.clear(vertices.iter().copied().map(position));
    vertices
}

fn streams(
    mesh: &ufbx::Mesh,
    smoothed: &[[f32; 3]],
    vertices: &[u32],
    rig: Option<&Rig<'_>>,
) -> Primitive {
    let corners = || vertices.iter().map(|&corner| corner as usize);
    let points = || corners().map(|corner| mesh.vertex_indices[corner] as usize);
    let influences = rig.map(|rig| {
        let (joints, weights) = points().map(|point| rig.influence(point)).unzip();
        Influences { joints, weights }
    });
    let normals = if mesh.vertex_normal.exists {
        Vec::from_iter(corners().map(|corner| vector(&mesh.vertex_normal, corner)))
    } else {
        Vec::from_iter(corners().map_while(|corner| smoothed.get(corner).copied()))
    };
    // With any of them unusable, a pass makes them all.
    let tangents: Option<_> = corners().map(|corner| tangent(mesh, corner)).collect();
    let uvs = |set| corners().map(|corner| uv(set, corner)).collect();
    let linear = |[r, g, b, a]: [f32; 4]| [to_linear(r), to_linear(g), to_linear(b), a];
    let colors = |set| corners().map(|corner| linear(color(set, corner))).collect();
    let keys = morph::channels(mesh).flat_map(|channel| &channel.keyframes);
    Primitive {
        positions: points().map(|point| vec3(mesh.vertices[point])).collect(),
        normals,
        tangents: tangents.unwrap_or_default(),
        uv_sets: mesh.uv_sets.iter().map(uvs).collect(),
        color_sets: mesh.color_sets.iter().map(colors).collect(),
        influences: influences.into_iter().collect(),
        morph_targets: keys.map(|key| morph_target(&key.shape, points())).collect(),
        ..Primitive::default()
    }
}

fn morph_target(
    shape: &ufbx::BlendShape,
    points: impl Iterator<Item = usize> + Clone,
) -> MorphTarget {
    let offsets = |values: &[ufbx::Vec3]| {
        let offset = |point| {
            let at = ufbx::get_blend_shape_offset_index(shape, point) as usize;
            // Blender writes a shape key's vertex group as a weight for each offset.
            let weight = *shape.offset_weights.get(at).unwrap_or(&1.0) as f32;
            values
                .get(at)
                .map_or([0.0; 3], |&v| vec3(v).map(|x| x * weight))
        };
        points.clone().map(offset).collect()
    };
    let mut target = MorphTarget {
        positions: offsets(&shape.position_offsets),
        ..MorphTarget::default()
    };
    if shape.normal_offsets.iter().any(|&v| vec3(v) != [0.0; 3]) {
        target.normals = offsets(&shape.normal_offsets);
    }
    target
}

/// Nothing if the mesh lacks the stream.
fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn vector(stream: &ufbx::VertexVec3, corner: usize) -> [f32; 3] {
    value(&stream.values, &stream.indices, corner).map_or([0.0; 3], vec3)
}

fn tangent(mesh: &ufbx::Mesh, corner: usize) -> Option<[f32; 4]> {
    let [x, y, z] = unit(vector(&mesh.vertex_tangent, corner))?;
    let across = cross(vector(&mesh.vertex_normal, corner), [x, y, z]);
    let side = dot(across, vector(&mesh.vertex_bitangent, corner));
    side.is_normal().then(|| [x, y, z, side.signum()])
}

fn uv(set: &ufbx::UvSet, corner: usize) -> [f32; 2] {
    value(&set.vertex_uv.values, &set.vertex_uv.indices, corner)
        .map_or([0.0, 1.0], |uv| [uv.x as f32, (1.0 - uv.y) as f32])
}

fn color(set: &ufbx::ColorSet, corner: usize) -> [f32; 4] {
    value(&set.vertex_color.values, &set.vertex_color.indices, corner)
        .map_or([1.0; 4], |c| [c.x, c.y, c.z, c.w].map(|x| x as f32))
}
