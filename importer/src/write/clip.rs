//! Clips as glTF.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::buffer::Buffer;
use super::labelled;
use crate::scene::{Channel, Clip, Interpolation, Property};

/// Channels that have the same times or the same values share their accessor.
#[derive(Default)]
pub(crate) struct ClipWriter<'a> {
    inputs: BTreeMap<&'a [u32], usize>,
    outputs: BTreeMap<(&'a [u32], Property), usize>,
}

impl<'a> ClipWriter<'a> {
    pub fn clip(&mut self, clip: &'a Clip, buffer: &mut Buffer<'a>) -> Value {
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for channel in &clip.channels {
            let target = json!({"node": channel.node, "path": channel.property.path()});
            channels.push(json!({"sampler": samplers.len(), "target": target}));
            samplers.push(self.sampler(channel, buffer));
        }
        let mut out = labelled(&clip.name, &clip.extras);
        out["channels"] = channels.into();
        out["samplers"] = samplers.into();
        out
    }

    pub fn sampler(&mut self, channel: &'a Channel, buffer: &mut Buffer<'a>) -> Value {
        let width = match channel.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => 1,
        };
        let interpolation = match channel.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::CubicSpline => "CUBICSPLINE",
        };
        let input = *(self.inputs.entry(bytemuck::cast_slice(&channel.times)))
            .or_insert_with(|| buffer.bounded::<1>(channel.times.as_chunks().0, None));
        let output = *(self
            .outputs
            .entry((bytemuck::cast_slice(&channel.values), channel.property)))
        .or_insert_with(|| buffer.floats(&channel.values, width, None));
        json!({"input": input, "interpolation": interpolation, "output": output})
    }
}

impl Property {
    /// Its name in glTF.
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Translation => "translation",
            Self::Rotation => "rotation",
            Self::Scale => "scale",
            Self::MorphWeights => "weights",
        }
    }
}
