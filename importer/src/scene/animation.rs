//! Skins and clips.

use super::{Extras, Scene};

impl Scene {
    pub(crate) fn channels_mut(&mut self) -> impl Iterator<Item = &mut Channel> {
        self.clips.iter_mut().flat_map(|clip| &mut clip.channels)
    }

    /// Moves apart keys at one time, by which files mean a jump, and which glTF forbids.
    pub(crate) fn separate_keys(&mut self) {
        for times in self.channels_mut().map(|channel| &mut channel.times) {
            if times.is_sorted() {
                (1..times.len()).for_each(|at| times[at] = times[at].max(times[at - 1].next_up()));
            }
        }
    }
}

/// The joints that pose a mesh. As in glTF, the mesh's own node does not move it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// Its name, or nothing.
    pub name: String,
    /// The nodes that act as joints, each once.
    pub joints: Vec<usize>,
    /// For each joint, the column-major matrix from the mesh's space to the joint's.
    pub inverse_binds: Vec<[f32; 16]>,
}

/// One animation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Its name, or nothing.
    pub name: String,
    /// At most one channel for each property of a node.
    pub channels: Vec<Channel>,
    /// Custom properties.
    pub extras: Extras,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The node.
    pub node: usize,
    /// What changes.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// The time of each key in seconds: not negative, and rising.
    pub times: Vec<f32>,
    /// The numbers of each key in turn.
    pub values: Vec<f32>,
}

impl Channel {
    /// A key of a spline has a tangent on each side of its value.
    pub(crate) fn rows_in_key(&self) -> usize {
        match self.interpolation {
            Interpolation::CubicSpline => 3,
            Interpolation::Step | Interpolation::Linear => 1,
        }
    }

    /// The numbers in one row.
    pub(crate) fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.rows_in_key())
    }

    pub(crate) fn row(&self, at: usize) -> &[f32] {
        let width = self.width();
        &self.values[at * width..][..width]
    }

    /// The value of a key, without its tangents.
    pub(crate) fn key(&self, at: usize) -> &[f32] {
        self.row(at * self.rows_in_key() + self.rows_in_key() / 2)
    }
}

/// What a [`Channel`] changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers a key.
    #[default]
    Translation,
    /// Four numbers a key.
    Rotation,
    /// Three numbers a key.
    Scale,
    /// A number for each morph target of the node's mesh.
    MorphWeights,
}

/// What happens between two keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// The earlier value holds.
    Step,
    /// A straight line, or an arc for rotations.
    #[default]
    Linear,
    /// A Hermite spline. Each key holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}
