//! Reads a document's clips, and the values of their channels.

use glam::{DQuat, DVec4};
use serde_json::Value;

use crate::ErrorKind;
use crate::gltf::document::{Gltf, index, list, name_of};
use crate::scene::{Channel, Clip, Interpolation, Property};

pub(super) fn read_clips(document: &Gltf) -> Result<Vec<Clip>, ErrorKind> {
    let mut clips = Vec::new();
    for animation in list(&document.json["animations"]) {
        let channels = list(&animation["channels"]).iter();
        let channels = channels.map(|it| read_channel(document, animation, it));
        clips.push(Clip {
            name: name_of(animation),
            channels: channels.collect::<Result<_, _>>()?,
            extras: animation["extras"].as_object().cloned().unwrap_or_default(),
        });
    }
    Ok(clips)
}

fn read_channel(document: &Gltf, animation: &Value, channel: &Value) -> Result<Channel, ErrorKind> {
    let fault = || ErrorKind::malformed("a channel of a clip is damaged");
    let (property, width) = match channel["target"]["path"].as_str() {
        Some("translation") => (Property::Translation, Some(3)),
        Some("rotation") => (Property::Rotation, Some(4)),
        Some("scale") => (Property::Scale, Some(3)),
        Some("weights") => (Property::MorphWeights, None),
        _ => return Err(fault()),
    };
    document.item("nodes", &channel["target"]["node"])?;
    let sampler = &animation["samplers"][index(&channel["sampler"]).ok_or_else(fault)?];
    let channel = Channel {
        node: index(&channel["target"]["node"]).ok_or_else(fault)?,
        property,
        interpolation: match sampler["interpolation"].as_str() {
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            _ => Interpolation::Linear,
        },
        times: document.rows(&sampler["input"], |it| it as f32)?.values,
        values: document.rows(&sampler["output"], |it| it as f32)?.values,
    };
    let rows = channel.times.len() * channel.rows_in_key();
    let is_sound = rows > 0
        && channel.values.len() == rows * width.unwrap_or(channel.width().max(1))
        && channel.times.is_sorted()
        && (channel.times.iter().chain(&channel.values)).all(|it| it.is_finite());
    is_sound.then_some(channel).ok_or_else(fault)
}

impl Channel {
    pub(super) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    pub(super) fn is_constant(&self) -> bool {
        let mut rows = self.values.chunks_exact(self.width()).enumerate();
        rows.all(|(at, row)| {
            if self.is_tangent(at) {
                row.iter().all(|it| it.abs() < 1e-6)
            } else {
                are_close(self.property, row, self.key(0))
            }
        })
    }

    fn is_tangent(&self, row: usize) -> bool {
        self.rows_in_key() == 3 && row % 3 != 1
    }

    pub(super) fn keep_one_key(&mut self) {
        self.values = self.key(0).into();
        (self.times, self.interpolation) = (vec![0.0], Interpolation::Linear);
    }

    /// Replaces each row by what `change` gives for it, which is also told whether it is a tangent.
    pub(super) fn change_rows(&mut self, change: impl Fn(&[f64], bool) -> Vec<f64>) {
        let rows = self.values.chunks_exact(self.width()).enumerate();
        let rows = rows.flat_map(|(at, row)| change(&widened(row), self.is_tangent(at)));
        self.values = rows.map(|it| it as f32).collect();
    }

    pub(super) fn value_at(&self, time: f32) -> Vec<f64> {
        let next = self.times.partition_point(|it| *it <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return widened(self.key(last));
        }
        let span = f64::from(self.times[next] - self.times[last]);
        let share = f64::from(time - self.times[last]) / span;
        let (from, to) = (widened(self.key(last)), widened(self.key(next)));
        if self.interpolation == Interpolation::CubicSpline {
            let (leaving, arriving) =
                (widened(self.row(3 * last + 2)), widened(self.row(3 * next)));
            let (rest, blend) = (1.0 - share, share * share * (3.0 - 2.0 * share));
            let slopes =
                |at: usize| span * share * rest * (rest * leaving[at] - share * arriving[at]);
            let at_time = |at: usize| from[at] + (to[at] - from[at]) * blend + slopes(at);
            return (0..from.len()).map(at_time).collect();
        }
        if self.property == Property::Rotation {
            return unit(&from).slerp(unit(&to), share).to_array().into();
        }
        from.iter()
            .zip(to)
            .map(|(from, to)| from + (to - from) * share)
            .collect()
    }
}

/// Whether two keys differ by little more than the rounding of single precision.
pub(super) fn are_close(property: Property, a: &[f32], b: &[f32]) -> bool {
    let size = a.iter().fold(1.0, |most, it| it.abs().max(most));
    let within = |sign: f32| {
        a.iter()
            .zip(b)
            .all(|(a, b)| (a - sign * b).abs() <= 2e-6 * size)
    };
    a.len() == b.len() && (within(1.0) || property == Property::Rotation && within(-1.0))
}

/// The rotation that four numbers of any length stand for.
pub(super) fn unit(key: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(key).normalize_or(DVec4::W))
}

fn widened(row: &[f32]) -> Vec<f64> {
    row.iter().map(|it| f64::from(*it)).collect()
}
