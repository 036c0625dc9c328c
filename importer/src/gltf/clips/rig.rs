//! The nodes of a document, as far as a clip cares.

use glam::{DAffine3, DMat4, DQuat, DVec3, Quat};
use serde_json::Value;

use super::tracks::{are_close, unit};
use crate::gltf::document::{index, list, lookup, name_of, nested};
use crate::gltf::tree::Tree;
use crate::scene::{Channel, Clip, Property};

pub(super) const TRANSFORM: [Property; 3] =
    [Property::Translation, Property::Rotation, Property::Scale];

#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

pub(super) struct Rig {
    pub tree: Tree,
    pub nodes: Vec<Node>,
    /// Each node's place in the scene, at rest.
    pub world: Vec<DAffine3>,
}

pub(super) struct Node {
    pub name: String,
    pub rest: Pose,
    pub is_joint: bool,
    pub has_mesh: bool,
    pub has_skin: bool,
    pub morph_names: Vec<String>,
    /// One for each morph target of its mesh.
    pub morph_weights: Vec<f32>,
}

impl Rig {
    pub fn of(json: &Value) -> Self {
        let mut nodes = Vec::from_iter(list(&json["nodes"]).iter().map(|it| Node::of(it, json)));
        for joint in nested(json, "skins", "joints").filter_map(index) {
            if let Some(node) = nodes.get_mut(joint) {
                node.is_joint = true;
            }
        }
        let tree = Tree::of(json);
        let mut world = Vec::from_iter(nodes.iter().map(|it| it.rest.matrix()));
        for &node in &tree.order {
            if let Some(parent) = tree.parents[node] {
                world[node] = world[parent] * world[node];
            }
        }
        Self { tree, nodes, world }
    }

    pub fn has_joints(&self) -> bool {
        self.nodes.iter().any(|it| it.is_joint)
    }

    /// The space that the pose of `node` is in, at rest.
    pub fn space_of(&self, node: usize) -> DAffine3 {
        self.tree.parents[node].map_or(DAffine3::IDENTITY, |it| self.world[it])
    }

    /// The nodes that carry most of a skeleton, from the top down.
    pub fn roots(&self) -> Vec<usize> {
        let has_joints = self.has_joints();
        let counts_once = |it: &Node| usize::from(it.is_joint || !has_joints);
        let mut counts = Vec::from_iter(self.nodes.iter().map(counts_once));
        for &node in self.tree.order.iter().rev() {
            if let Some(parent) = self.tree.parents[node] {
                counts[parent] += counts[node];
            }
        }
        let top = |node: usize| self.tree.ancestors(node).last().unwrap_or(node);
        let mut roots = self.tree.order.clone();
        roots.retain(|it| 2 * counts[*it] > counts[top(*it)]);
        roots
    }

    /// Whether the rest pose is a frame of `clips`, as in Blender's exports of a bare skeleton.
    pub fn rests_in(&self, clips: &[Clip]) -> bool {
        let is_in = |clip: &Clip| {
            let mut turns = Vec::from_iter(&clip.channels);
            turns.retain(|it| it.property == Property::Rotation && !it.is_constant());
            let passes_rest = |channel: &&Channel| {
                let rest = self.nodes[channel.node].rest.rotation.as_quat();
                let mut keys = (0..channel.times.len()).map(|it| Quat::from_slice(channel.key(it)));
                keys.any(|it| it.angle_between(rest) < 0.02)
            };
            !turns.is_empty() && turns.iter().all(passes_rest)
        };
        clips.iter().any(is_in)
    }

    pub fn is_at_rest(&self, channel: &Channel) -> bool {
        let rest = self.nodes[channel.node].rest.get(channel.property);
        channel.is_constant() && are_close(channel.property, channel.key(0), &rest)
    }
}

impl Node {
    fn of(node: &Value, json: &Value) -> Self {
        let mesh = lookup(json, "meshes", &node["mesh"]);
        let names = list(&mesh["extras"]["targetNames"]).iter();
        let weights = node.get("weights").unwrap_or(&mesh["weights"]);
        let targets = 0..list(&mesh["primitives"][0]["targets"]).len();
        Self {
            name: name_of(node),
            rest: Pose::of(node),
            is_joint: false,
            has_mesh: node.get("mesh").is_some(),
            has_skin: node.get("skin").is_some(),
            morph_names: names
                .map(|it| it.as_str().unwrap_or_default().into())
                .collect(),
            morph_weights: targets
                .map(|it| weights[it].as_f64().unwrap_or(0.0) as f32)
                .collect(),
        }
    }
}

impl Pose {
    fn of(node: &Value) -> Self {
        if let Some(matrix) = numbers(&node["matrix"]) {
            return DAffine3::from_mat4(DMat4::from_cols_array(&matrix)).into();
        }
        Self {
            translation: numbers(&node["translation"]).map_or(DVec3::ZERO, DVec3::from),
            rotation: numbers::<4>(&node["rotation"]).map_or(DQuat::IDENTITY, |it| unit(&it)),
            scale: numbers(&node["scale"]).map_or(DVec3::ONE, DVec3::from),
        }
    }

    pub fn matrix(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// As a key has it.
    pub fn get(&self, property: Property) -> Vec<f32> {
        match property {
            Property::Translation => self.translation.as_vec3().to_array().into(),
            Property::Rotation => self.rotation.as_quat().to_array().into(),
            Property::Scale => self.scale.as_vec3().to_array().into(),
            Property::MorphWeights => Vec::new(),
        }
    }

    pub fn set(&mut self, property: Property, key: &[f64]) {
        match property {
            Property::Translation => self.translation = DVec3::from_slice(key),
            Property::Rotation => self.rotation = unit(key),
            Property::Scale => self.scale = DVec3::from_slice(key),
            Property::MorphWeights => {}
        }
    }
}

impl From<DAffine3> for Pose {
    fn from(matrix: DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self {
            translation,
            rotation: unit(&rotation.to_array()),
            scale,
        }
    }
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    let numbers: Option<Vec<f64>> = list(value).iter().map(Value::as_f64).collect();
    numbers?.try_into().ok()
}
