//! Makes a valid scene meet the further rules of glTF.

use rpak_archive::Message;

use crate::scene::vector::unit;
use crate::scene::{Influences, Interpolation, Material, Node, Primitive, Property, Scene};
use crate::warning::{WarningKind, Warnings};

const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub(super) fn scene(scene: &mut Scene, warnings: &mut Warnings) {
    drop_empty_meshes(scene);
    join_skeletons(scene);
    for mesh in &mut scene.meshes {
        for part in &mut mesh.primitives {
            let material = part.material.map(|at| &scene.materials[at]);
            let textures = material.into_iter().flat_map(Material::textures);
            let needed = textures.map(|it| it.uv_set + 1).max().unwrap_or(0);
            if part.uv_sets.len() < needed {
                let cause = format!("mesh {:?} lacks the UVs that its textures need", mesh.name);
                warnings.add(WarningKind::MissingData, Message::new(cause, "unwrap it"));
                part.uv_sets
                    .resize(needed, vec![[0.0; 2]; part.positions.len()]);
            }
            primitive(part);
        }
    }
    let skins = scene.skins.iter_mut();
    for matrix in skins.flat_map(|skin| &mut skin.inverse_binds) {
        [matrix[3], matrix[7], matrix[11], matrix[15]] = [0.0, 0.0, 0.0, 1.0];
    }
    for node in &mut scene.nodes {
        node.transform.rotation = unit(node.transform.rotation).unwrap_or(NO_ROTATION);
    }
    for channel in scene.channels_mut() {
        // A spline needs two keys.
        if channel.interpolation == Interpolation::CubicSpline && channel.times.len() == 1 {
            channel.values = channel.key(0).to_vec();
            channel.interpolation = Interpolation::Linear;
        }
        if channel.property == Property::Rotation {
            let step = channel.rows_in_key();
            let rows = channel.values.as_chunks_mut().0.iter_mut();
            for key in rows.skip(step / 2).step_by(step) {
                *key = unit(*key).unwrap_or(NO_ROTATION);
            }
        }
    }
}

pub(crate) fn primitive(primitive: &mut Primitive) {
    primitive.tangents.truncate(primitive.normals.len());
    for normal in &mut primitive.normals {
        *normal = unit(*normal).unwrap_or([0.0, 1.0, 0.0]);
    }
    for tangent in &mut primitive.tangents {
        let [x, y, z] = unit([tangent[0], tangent[1], tangent[2]]).unwrap_or([1.0, 0.0, 0.0]);
        *tangent = [x, y, z, if tangent[3] < 0.0 { -1.0 } else { 1.0 }];
    }
    for value in primitive.color_sets.iter_mut().flatten().flatten() {
        *value = value.clamp(0.0, 1.0);
    }
    for target in &mut primitive.morph_targets {
        target.positions.resize(primitive.positions.len(), [0.0; 3]);
        target.normals.truncate(primitive.normals.len());
        target.tangents.truncate(primitive.tangents.len());
    }
    normalise_weights(&mut primitive.influences);
}

/// Gives each vertex each of its joints once, heaviest first, with weights that sum to one.
pub(crate) fn normalise_weights(sets: &mut [Influences]) {
    let vertices = sets.first().map_or(0, |set| set.joints.len());
    let mut merged = Vec::new();
    for vertex in 0..vertices {
        weigh(sets, vertex, &mut merged);
    }
}

fn weigh(sets: &mut [Influences], vertex: usize, merged: &mut Vec<(u16, f32)>) {
    merged.clear();
    let pairs = sets
        .iter()
        .flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
    for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
        match merged.iter_mut().find(|(known, _)| *known == joint) {
            Some((_, sum)) => *sum = (*sum + weight).min(f32::MAX),
            None => merged.push((joint, weight)),
        }
    }
    if merged.is_empty() {
        merged.push((0, 1.0));
    }
    merged.sort_by(|a, b| b.1.total_cmp(&a.1));
    let sum: f64 = merged.iter().map(|&(_, weight)| f64::from(weight)).sum();
    merged.resize(sets.len() * 4, (0, 0.0));
    for (set, four) in sets.iter_mut().zip(merged.as_chunks::<4>().0) {
        set.joints[vertex] = four.map(|(joint, _)| joint);
        set.weights[vertex] = four.map(|(_, weight)| (f64::from(weight) / sum) as f32);
    }
}

fn drop_empty_meshes(scene: &mut Scene) {
    let mut kept = 0..;
    let mut renumbered = Vec::new();
    scene.meshes.retain_mut(|mesh| {
        mesh.primitives
            .retain(|primitive| !primitive.indices.is_empty());
        let is_kept = !mesh.primitives.is_empty();
        renumbered.push(if is_kept { kept.next() } else { None });
        is_kept
    });
    for node in &mut scene.nodes {
        node.mesh = node.mesh.and_then(|mesh| renumbered[mesh]);
        node.skin = node.mesh.and(node.skin);
    }
    for clip in &mut scene.clips {
        clip.channels
            .retain(|c| c.property != Property::MorphWeights || scene.nodes[c.node].mesh.is_some());
    }
    scene.clips.retain(|clip| !clip.channels.is_empty());
}

/// The joints of a skin need a common root.
fn join_skeletons(scene: &mut Scene) {
    let parents = scene.parents();
    let root_of = |&node: &usize| std::iter::successors(Some(node), |&node| parents[node]).last();
    let split = scene.skins.iter().any(|skin| {
        let first = skin.joints.first().and_then(root_of);
        skin.joints.iter().any(|joint| root_of(joint) != first)
    });
    if split {
        scene.nodes.push(Node {
            name: "Root".into(),
            children: scene.roots(),
            ..Node::default()
        });
    }
}
