//! Splits a skin that has more joints than Bevy takes. A node has one skin, so each further part
//! of its mesh goes to a new child node.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::limits::MAX_JOINTS;
use super::store::Role;
use super::{nodes, topology, weights};
use crate::ErrorKind;
use crate::gltf::accessor::Rows;
use crate::gltf::document::{Gltf, index, list, push};
use crate::scene::{Influences, Topology};

/// One primitive of the mesh that is split.
struct Source {
    topology: Topology,
    indices: Vec<u32>,
    influences: Influences,
}

/// As much of a mesh as one skin can move.
#[derive(Default)]
struct Part {
    joints: BTreeSet<u16>,
    /// By the position of the primitive that they come from.
    indices: BTreeMap<usize, Vec<u32>>,
}

pub(super) fn split_skins(document: &mut Gltf<'_>) -> Result<(), ErrorKind> {
    for at in 0..list(&document.json["skins"]).len() {
        let skin = document.json["skins"][at].clone();
        if list(&skin["joints"]).len() <= MAX_JOINTS {
            continue;
        }
        let Some(users) = users(&document.json, at) else {
            continue;
        };
        let mut free_skin = Some(at);
        for (mesh, nodes) in users {
            let original = document.item("meshes", &mesh.into())?.clone();
            let sources = sources(document, &original)?;
            let mut free_mesh = Some(mesh);
            let mut pairs = Vec::new();
            for part in partition(&sources, list(&skin["joints"]).len())? {
                let mesh = part_mesh(document, &original, &sources, &part);
                let skin = part_skin(document, &skin, &part)?;
                pairs.push(json!({
                    "mesh": place(&mut document.json, "meshes", free_mesh.take(), mesh),
                    "skin": place(&mut document.json, "skins", free_skin.take(), skin),
                }));
            }
            let Some((first, others)) = pairs.split_first() else {
                continue;
            };
            for node in nodes {
                document.json["nodes"][node]["skin"] = first["skin"].clone();
                nodes::add_mesh_children(&mut document.json, node, others.to_vec());
            }
        }
    }
    Ok(())
}

/// The nodes that have `skin`, by their mesh. Nothing if another skin moves one of those meshes.
fn users(json: &Value, skin: usize) -> Option<BTreeMap<usize, Vec<usize>>> {
    let mut users = BTreeMap::<usize, Vec<usize>>::new();
    let mut other_meshes = BTreeSet::new();
    for (at, node) in list(&json["nodes"]).iter().enumerate() {
        let Some(mesh) = index(&node["mesh"]) else {
            continue;
        };
        if index(&node["skin"]) == Some(skin) {
            users.entry(mesh).or_default().push(at);
        } else {
            other_meshes.insert(mesh);
        }
    }
    let is_shared = users.keys().any(|mesh| other_meshes.contains(mesh));
    (!is_shared).then_some(users)
}

fn sources(document: &Gltf<'_>, mesh: &Value) -> Result<Vec<Source>, ErrorKind> {
    let mut sources = Vec::new();
    for primitive in list(&mesh["primitives"]) {
        let influences = weights::read(document, &primitive["attributes"])?
            .pop()
            .ok_or_else(|| ErrorKind::malformed("a node has a skin, but its mesh no weights"))?;
        let (topology, indices) = topology::as_list(document, primitive)?;
        sources.push(Source {
            topology,
            indices,
            influences,
        });
    }
    Ok(sources)
}

/// Puts each triangle in the first part that has room for its joints.
fn partition(sources: &[Source], joint_count: usize) -> Result<Vec<Part>, ErrorKind> {
    let mut shapes = Vec::new();
    for (at, source) in sources.iter().enumerate() {
        let corners = source.topology.corners();
        let own = source.indices.chunks_exact(corners).enumerate();
        shapes.extend(own.map(|(number, shape)| (number > 0, at, shape)));
    }
    // The first part gets a share of every primitive, so that each keeps its label.
    shapes.sort_by_key(|&(is_later, ..)| is_later);

    let mut parts = Vec::<Part>::new();
    for (_, at, shape) in shapes {
        let joints = joints_of(shape, &sources[at].influences)
            .filter(|joints| joints.iter().all(|&it| usize::from(it) < joint_count))
            .ok_or_else(|| ErrorKind::malformed("a vertex or joint index is out of range"))?;
        let has_room =
            |part: &Part| part.joints.len() + joints.difference(&part.joints).count() <= MAX_JOINTS;
        let chosen = parts.iter().position(has_room).unwrap_or(parts.len());
        if chosen == parts.len() {
            parts.push(Part::default());
        }
        let part = &mut parts[chosen];
        part.joints.extend(joints);
        part.indices.entry(at).or_default().extend(shape);
    }
    Ok(parts)
}

fn joints_of(shape: &[u32], influences: &Influences) -> Option<BTreeSet<u16>> {
    let mut joints = BTreeSet::new();
    for &vertex in shape {
        let four = influences.joints.get(vertex as usize)?;
        let pairs = four.iter().zip(influences.weights[vertex as usize]);
        joints.extend(pairs.filter(|&(_, weight)| weight > 0.0).map(|(&it, _)| it));
    }
    Some(joints)
}

/// All parts share the other attributes. A vertex that a part does not draw follows its first joint.
fn part_mesh(document: &mut Gltf<'_>, mesh: &Value, sources: &[Source], part: &Part) -> Value {
    let numbers: BTreeMap<u16, u16> = part.joints.iter().copied().zip(0..).collect();
    let mut primitives = Vec::new();
    for (&at, indices) in &part.indices {
        let source = &sources[at];
        let count = source.influences.joints.len();
        let mut set = Influences {
            joints: vec![[0; 4]; count],
            weights: vec![[1.0, 0.0, 0.0, 0.0]; count],
        };
        for vertex in indices.iter().map(|&vertex| vertex as usize) {
            let joints = source.influences.joints[vertex];
            let weights = source.influences.weights[vertex];
            set.weights[vertex] = weights;
            for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
                set.joints[vertex][slot] = numbers[&joints[slot]];
            }
        }
        let mut primitive = mesh["primitives"][at].clone();
        weights::write(document, &mut primitive["attributes"], &set);
        topology::set_list(document, &mut primitive, source.topology, indices);
        primitives.push(primitive);
    }
    let mut mesh = mesh.clone();
    mesh["primitives"] = primitives.into();
    mesh
}

fn part_skin(document: &mut Gltf<'_>, skin: &Value, part: &Part) -> Result<Value, ErrorKind> {
    let joints = part.joints.iter().copied().map(usize::from);
    let mut out = skin.clone();
    out["joints"] = joints
        .clone()
        .map(|at| skin["joints"][at].clone())
        .collect();
    if let Some(reference) = skin.get("inverseBindMatrices") {
        let all = document.rows(reference, |x| x)?.values;
        let mut values = Vec::new();
        for at in joints {
            let matrix = all.get(at * 16..(at + 1) * 16);
            values.extend_from_slice(
                matrix.ok_or_else(|| ErrorKind::malformed("a joint has no bind matrix"))?,
            );
        }
        let rows = Rows { values, width: 16 };
        out["inverseBindMatrices"] = document.add_accessor(rows, Role::Floats).into();
    }
    Ok(out)
}

/// Puts `item` in the `free` place of the list `key`, or else last. There its name is changed, as
/// Bevy also finds meshes and skins by name.
fn place(json: &mut Value, key: &str, free: Option<usize>, mut item: Value) -> usize {
    if let Some(at) = free {
        json[key][at] = item;
        return at;
    }
    if let Some(name) = item["name"].as_str() {
        item["name"] = format!("{name}.{}", list(&json[key]).len()).into();
    }
    push(json, key, item)
}
