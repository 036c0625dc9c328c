//! Skin controllers: the weights of a mesh, and the joints of one instance.

use std::collections::BTreeSet;
use std::iter::zip;

use foldhash::HashMap;
use glam::DMat4;
use rpak_archive::Message;

use super::Reader;
use super::document::{Collada, Element};
use super::geometry::Part;
use super::source::{Source, index_count, names, offset, required};
use super::transform::{Pose, matrix};
use crate::ErrorKind;
use crate::scene::{Influences, Skin};

fn joints_input<'a>(skin: Element<'a>, semantic: &str) -> Result<Element<'a>, ErrorKind> {
    required(skin.child("joints").unwrap_or(skin), semantic)
}

/// Gives the parts their weights. Vertices that follow no joint get one after the file's own, and
/// the result says whether there are any.
pub(super) fn weigh<'a>(
    document: &Collada<'a>,
    skin: Element<'a>,
    parts: &mut [Part<'a>],
) -> Result<bool, ErrorKind> {
    let joints = names(document, joints_input(skin, "JOINT")?)?.len();
    let spare = u16::try_from(joints).map_err(|_| skin.fault("has more than 65535 joints"))?;
    let table = skin.child("vertex_weights").unwrap_or(skin);
    let weight_input = required(table, "WEIGHT")?;
    let weights = Source::of(document, weight_input, 1)?;
    let (joint_at, weight_at) = (offset(required(table, "JOINT")?), offset(weight_input));
    let counts: Vec<u32> = table.child("vcount").map_or(Ok(vec![]), Element::indices)?;
    let indices: Vec<i32> = table.child("v").map_or(Ok(vec![]), Element::indices)?;

    let mut pairs = indices.chunks_exact(index_count(table));
    let mut points = Vec::new();
    for count in counts {
        let mut own = Vec::new();
        for _ in 0..count {
            let pair = pairs.next();
            let pair = pair.ok_or_else(|| table.fault("lists fewer weights than it counts"))?;
            let joint = match pair[joint_at] {
                -1 => spare,
                joint if (0..spare.into()).contains(&joint) => joint as u16,
                joint => {
                    return Err(table.fault(format!(
                        "has {joints} joints, so the index {joint} is out of range"
                    )));
                }
            };
            let [weight] = weights.row(pair[weight_at] as u32, [0.0])?;
            if weight != 0.0 {
                own.push((joint, weight));
            }
        }
        if own.len() > 256 {
            return Err(table.fault("gives a vertex more than 256 weights"));
        }
        points.push(own);
    }

    let unbound = [(spare, 1.0)];
    let of = |&point: &u32| match points.get(point as usize) {
        Some(own) if !own.is_empty() => &own[..],
        _ => &unbound[..],
    };
    let mut loose = joints == 0;
    for part in parts {
        let vertices = || part.points.iter().map(of);
        loose |= vertices().flatten().any(|&(joint, _)| joint == spare);
        for first in (0..vertices().map(<[_]>::len).max().unwrap_or(0)).step_by(4) {
            let mut set = Influences::default();
            for own in vertices() {
                let four = [0, 1, 2, 3].map(|i| own.get(first + i).copied().unwrap_or((0, 0.0)));
                set.joints.push(four.map(|(joint, _)| joint));
                set.weights.push(four.map(|(_, weight)| weight));
            }
            part.primitive.influences.push(set);
        }
    }
    Ok(loose)
}

impl<'a> Reader<'a> {
    pub(super) fn bind_skin(
        &mut self,
        node: usize,
        instance: Element<'a>,
        element: Element<'a>,
        loose: bool,
    ) -> Result<(), ErrorKind> {
        let document = self.document;
        let names = names(document, joints_input(element, "JOINT")?)?;
        let binds = Source::of(document, joints_input(element, "INV_BIND_MATRIX")?, 16)?.values;
        let mut binds: Vec<_> = binds.chunks_exact(16).map(matrix).collect();
        if binds.len() < names.len() {
            return Err(element.fault("has fewer bind matrices than joints"));
        }
        binds.truncate(names.len());
        let shape = element.child("bind_shape_matrix");
        let mut shape = match &shape.map_or(Ok(vec![]), Element::floats)?[..] {
            [] => DMat4::IDENTITY,
            rows => matrix(rows),
        };

        let found = self.find_joints(node, instance, &names);
        let mut place = self.places[node].world;
        if document.is_from_blender() {
            // Blender writes a skinned mesh's node with no transform of its own.
            place = self.parent_at_binding(node, &found, &binds);
            shape = place * shape;
        }
        let mut joints = Vec::new();
        let mut seen = BTreeSet::new();
        for ((name, found), bind) in names.iter().zip(found).zip(&binds) {
            joints.push(match found {
                Some(joint) if seen.insert(joint) => joint,
                // glTF lists a joint once, so a child in the same place stands in for it.
                Some(joint) => self.add_node(name, Some(joint)),
                None => {
                    self.warnings.missing_data(Message::new(
                        format!("joint {name:?} is not in the scene and stays still"),
                        "export the skeleton too",
                    ));
                    let joint = self.add_node(name, None);
                    self.scene.nodes[joint].transform =
                        Pose::from_matrix(inverse(*bind)).transform();
                    joint
                }
            });
        }
        if loose {
            joints.push(self.add_node("Unweighted", Some(node)));
            binds.push(inverse(place));
        }
        let binds = binds.into_iter().map(|bind| bind * shape);
        self.scene.nodes[node].skin = Some(self.scene.skins.len());
        self.scene.skins.push(Skin {
            name: element.parent().map_or("", Element::name).into(),
            joints,
            inverse_binds: binds.map(|bind| bind.as_mat4().to_cols_array()).collect(),
        });
        Ok(())
    }

    /// Blender's bind shape is relative to the mesh's parent, but its bind matrices are relative to
    /// the world. An animated rig has moved on by the time that its node is written, so its place
    /// is taken from a joint where one is under it.
    fn parent_at_binding(&self, node: usize, joints: &[Option<usize>], binds: &[DMat4]) -> DMat4 {
        let Some(parent) = self.places[node].parent else {
            return DMat4::IDENTITY;
        };
        let world = self.places[parent].world;
        let mut bound = zip(joints, binds).filter_map(|(&joint, bind)| Some((joint?, bind)));
        match bound.find(|&(joint, _)| self.ancestry(joint).any(|above| above == parent)) {
            Some((joint, &bind)) => inverse(self.places[joint].world * bind) * world,
            None => world,
        }
    }

    /// Looks under the instance's skeletons, then ever further from the mesh, as two characters
    /// may use the same names.
    fn find_joints(
        &self,
        node: usize,
        instance: Element<'a>,
        names: &[String],
    ) -> Vec<Option<usize>> {
        let around: Vec<_> = self.ancestry(node).collect();
        let distance = |&copy: &usize| {
            let shared = |above| around.iter().position(|&own| own == above);
            self.ancestry(copy).find_map(shared).unwrap_or(usize::MAX)
        };
        let skeletons = instance.all("skeleton").filter_map(|skeleton| {
            let root = self.document.get("node", &skeleton.text())?;
            let copies = self.nodes.get(&root)?;
            copies.iter().copied().min_by_key(distance)
        });
        let scopes = [skeletons.collect()]
            .into_iter()
            .chain(around.iter().map(|&above| vec![above]))
            .chain(std::iter::once_with(|| self.scene.roots()));

        let mut found = vec![None; names.len()];
        for mut pending in scopes {
            let mut known = HashMap::default();
            let mut seen = BTreeSet::new();
            pending.reverse();
            while let Some(node) = pending.pop() {
                let Some(element) = self.places[node].element.filter(|_| seen.insert(node)) else {
                    continue;
                };
                for key in KEYS {
                    if let Some(name) = element.attribute(key) {
                        known.entry((key, name)).or_insert(node);
                    }
                }
                pending.extend(self.scene.nodes[node].children.iter().rev());
            }
            for (slot, name) in found.iter_mut().zip(names) {
                let get = |key| known.get(&(key, name.as_str())).copied();
                *slot = slot.or_else(|| KEYS.into_iter().find_map(get));
            }
            if found.iter().all(Option::is_some) {
                break;
            }
        }
        found
    }
}

/// The attributes by which exporters name a joint, best first.
const KEYS: [&str; 3] = ["sid", "id", "name"];

fn inverse(matrix: DMat4) -> DMat4 {
    matrix.try_inverse().unwrap_or(DMat4::IDENTITY)
}
