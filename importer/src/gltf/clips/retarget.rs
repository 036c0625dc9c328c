//! Turns a clip's channels into the character's.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::binding::{Binding, Bone};
use super::matching;
use super::rig::{Pose, TRANSFORM};
use crate::scene::{Channel, Clip, Interpolation, Property};

/// How often a bone is sampled that takes on the motion of nodes which the character lacks.
const SAMPLES_A_SECOND: f32 = 60.0;
const MOST_SAMPLES: f32 = 100_000.0;

struct Player<'a> {
    binding: &'a Binding<'a>,
    channels: BTreeMap<(usize, Property), &'a Channel>,
    end: f32,
}

/// There is one for each property of each bone, since a bone that has no keys rests as its own file has it.
pub(super) fn channels(binding: &Binding, clip: &Clip) -> Vec<Channel> {
    let player = Player {
        binding,
        channels: clip
            .channels
            .iter()
            .map(|it| ((it.node, it.property), it))
            .collect(),
        end: clip.channels.iter().map(Channel::end).fold(0.0, f32::max),
    };
    let mut channels = Vec::from_iter(binding.bones.iter().flat_map(|it| player.bone(it)));
    let morphs = player
        .channels
        .values()
        .filter(|it| it.property == Property::MorphWeights);
    channels.extend(morphs.filter_map(|it| morph(binding, it)));
    // The clip keeps its length, even if only a bone that the character lacks had keys until then.
    if channels.iter().all(|it| it.end() < player.end)
        && let Some(channel) = channels
            .iter_mut()
            .find(|it| it.interpolation != Interpolation::CubicSpline)
    {
        channel
            .values
            .extend(channel.key(channel.times.len() - 1).to_vec());
        channel.times.push(player.end);
    }
    channels
}

impl Player<'_> {
    /// At rest, without a `time`.
    fn pose(&self, node: usize, time: Option<f32>) -> Pose {
        let mut pose = self.binding.from.nodes[node].rest;
        for property in TRANSFORM {
            if let Some((channel, time)) = self.channels.get(&(node, property)).zip(time) {
                pose.set(property, &channel.value_at(time));
            }
        }
        pose
    }

    /// The file's nodes on the way from the anchor of `bone` to its parent: those that lead up, and those that lead down.
    /// Both are listed upwards, and are empty where the two skeletons are alike.
    fn way(&self, bone: &Bone) -> [Vec<usize>; 2] {
        let tree = &self.binding.from.tree;
        let anchor = bone.anchor.map(|it| self.binding.bones[it].from);
        let mut up = Vec::from_iter(std::iter::successors(anchor, |it| tree.parents[*it]));
        let mut down = Vec::from_iter(tree.ancestors(bone.from));
        while up.last().is_some() && up.last() == down.last() {
            up.pop();
            down.pop();
        }
        [up, down]
    }

    /// What takes a pose of `bone` in the file to the space of its parent in the character.
    fn space(&self, bone: &Bone, way: &[Vec<usize>; 2], time: Option<f32>) -> DAffine3 {
        let (binding, to) = (self.binding, self.binding.to);
        let [up, down] = way.each_ref().map(|nodes| {
            let poses = nodes.iter().map(|it| self.pose(*it, time).matrix());
            poses.fold(DAffine3::IDENTITY, |below, pose| pose * below)
        });
        let anchor = bone.anchor.map(|it| binding.bones[it]);
        let between = to
            .tree
            .ancestors(bone.to)
            .take_while(|it| Some(*it) != anchor.map(|it| it.to));
        let between = between.fold(DAffine3::IDENTITY, |below, it| {
            to.nodes[it].rest.matrix() * below
        });
        let start = anchor.map_or(binding.placement, |it| it.correction().inverse());
        between.inverse() * start * up.inverse() * down
    }

    fn bone(&self, bone: &Bone) -> [Channel; 3] {
        let way = self.way(bone);
        // A character of other proportions keeps them.
        let mut shift = DVec3::ZERO;
        if bone.keeps_place {
            let own = self.pose(bone.from, None).translation;
            let wanted = self.binding.to.nodes[bone.to].rest.translation;
            shift = wanted - self.space(bone, &way, None).transform_point3(own);
        }
        let is_still = way
            .iter()
            .flatten()
            .all(|it| self.keyed(*it).all(Channel::is_constant));
        let mut space = Pose::from(self.space(bone, &way, Some(0.0)));
        let is_even = space
            .scale
            .abs_diff_eq(DVec3::splat(space.scale.y), 1e-5 * space.scale.y);
        if !(is_still && is_even) {
            return self.sampled(bone, &way, shift);
        }
        space.translation += shift;
        TRANSFORM.map(|property| self.moved(bone, property, space))
    }

    fn keyed(&self, node: usize) -> impl Iterator<Item = &Channel> {
        TRANSFORM
            .into_iter()
            .filter_map(move |it| self.channels.get(&(node, it)).copied())
    }

    /// The file's own keys, each brought into `space`.
    fn moved(&self, bone: &Bone, property: Property, space: Pose) -> Channel {
        let mut channel = match self.channels.get(&(bone.from, property)) {
            Some(own) => (*own).clone(),
            None => Channel {
                property,
                times: vec![0.0],
                values: self.pose(bone.from, None).get(property),
                ..Channel::default()
            },
        };
        channel.node = bone.to;
        // How much of each old axis lies along each new one.
        let axes = DMat3::from_quat(bone.turn.inverse()).to_cols_array();
        let shares = DMat3::from_cols_array(&axes.map(|it| it * it));
        channel.change_rows(|row, is_tangent| {
            if property == Property::Rotation {
                let mut turned = space.rotation * DQuat::from_slice(row) * bone.turn;
                if !is_tangent {
                    turned = turned.normalize();
                }
                return turned.to_array().into();
            }
            let own = DVec3::from_slice(row);
            let moved = match property {
                Property::Translation if is_tangent => space.matrix().transform_vector3(own),
                Property::Translation => space.matrix().transform_point3(own),
                _ => shares * own * space.scale.y * bone.size,
            };
            moved.to_array().into()
        });
        channel
    }

    fn sampled(&self, bone: &Bone, way: &[Vec<usize>; 2], shift: DVec3) -> [Channel; 3] {
        let nodes = way.iter().flatten().chain([&bone.from]);
        let keyed = nodes.flat_map(|it| self.keyed(*it));
        let mut times = Vec::from_iter(keyed.flat_map(|it| it.times.iter().copied()));
        let steps = (self.end * SAMPLES_A_SECOND)
            .round()
            .clamp(1.0, MOST_SAMPLES);
        times.extend((0..steps as u32).map(|it| self.end * it as f32 / steps));
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-5);
        let poses = Vec::from_iter(times.iter().map(|&time| {
            let own = self.pose(bone.from, Some(time)).matrix();
            let mut pose = Pose::from(self.space(bone, way, Some(time)) * own * bone.correction());
            pose.translation += shift;
            pose
        }));
        TRANSFORM.map(|property| Channel {
            node: bone.to,
            property,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values: poses.iter().flat_map(|it| it.get(property)).collect(),
        })
    }
}

/// The weights of the character's morph targets.
fn morph(binding: &Binding, channel: &Channel) -> Option<Channel> {
    let node = binding.matches[channel.node]?;
    let (from, to) = (&binding.from.nodes[channel.node], &binding.to.nodes[node]);
    let sources = matching::morph_targets(from, to);
    if sources.iter().all(Option::is_none) {
        return None;
    }
    let mut channel = Channel {
        node,
        ..channel.clone()
    };
    channel.change_rows(|row, is_tangent| {
        let weight =
            |(source, rest): (&Option<usize>, &f32)| match source.and_then(|it| row.get(it)) {
                Some(weight) => *weight,
                None if is_tangent => 0.0,
                None => f64::from(*rest),
            };
        sources.iter().zip(&to.morph_weights).map(weight).collect()
    });
    Some(channel)
}
