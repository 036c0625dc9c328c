//! Gathers time samples into the one clip that a stage has.

use glam::Vec4;

use super::Builder;
use super::stage::{Prim, Stage};
use crate::ErrorKind;
use crate::scene::{Channel, Clip, Property, Transform};

/// For one node, and for the whole scene.
const MAX_TIMES: usize = 1_000_000;
const MAX_KEYS: usize = 20_000_000;

/// A channel whose times are still time codes.
pub(super) struct Track {
    codes: Vec<f64>,
    channel: Channel,
}

fn too_many_keys() -> ErrorKind {
    ErrorKind::malformed("its animation has too many keys, or a time that is not a number")
}

/// The time codes at which any of `names` has a sample, or none if nothing changes. With
/// `every_frame`, the frames between them too.
pub(super) fn key_times<'a>(
    prim: &Prim<'_>,
    names: impl IntoIterator<Item = &'a str>,
    every_frame: bool,
) -> Result<Vec<f64>, ErrorKind> {
    let sampled = names.into_iter().map(|name| prim.times(name));
    let mut times: Vec<f64> = sampled.filter(|times| times.len() > 1).flatten().collect();
    if !times.iter().all(|time| time.is_finite()) {
        return Err(too_many_keys());
    }
    if let Some((start, end)) = prim.stage.range {
        for time in &mut times {
            *time = time.clamp(start, end);
        }
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    if !every_frame {
        return Ok(times);
    }
    let usd = &prim.stage.usd;
    let frames_per_code = usd.frames_per_second().clamp(24.0, 120.0) / usd.time_codes_per_second();
    let mut filled = Vec::new();
    for pair in times.windows(2) {
        let span = pair[1] - pair[0];
        let steps = ((span * frames_per_code).round() as usize).max(1);
        if steps > MAX_TIMES - filled.len() {
            return Err(too_many_keys());
        }
        filled.extend((0..steps).map(|step| pair[0] + span * step as f64 / steps as f64));
    }
    filled.extend(times.last());
    Ok(filled)
}

impl Builder {
    /// Adds a track for each part of `poses` that ever leaves the node's own transform.
    pub(super) fn animate(
        &mut self,
        node: usize,
        times: &[f64],
        poses: &[Transform],
    ) -> Result<(), ErrorKind> {
        let rest = self.scene.nodes[node].transform;
        if poses.iter().any(|it| it.translation != rest.translation) {
            let values = poses.iter().flat_map(|pose| pose.translation).collect();
            self.add_track(node, Property::Translation, times, values)?;
        }
        if poses.iter().any(|pose| pose.rotation != rest.rotation) {
            let mut last = Vec4::from(rest.rotation);
            let values = poses.iter().flat_map(|pose| {
                let next = Vec4::from(pose.rotation);
                last = if next.dot(last) < 0.0 { -next } else { next };
                last.to_array()
            });
            self.add_track(node, Property::Rotation, times, values.collect())?;
        }
        if poses.iter().any(|pose| pose.scale != rest.scale) {
            let values = poses.iter().flat_map(|pose| pose.scale).collect();
            self.add_track(node, Property::Scale, times, values)?;
        }
        Ok(())
    }

    pub(super) fn add_track(
        &mut self,
        node: usize,
        property: Property,
        times: &[f64],
        values: Vec<f32>,
    ) -> Result<(), ErrorKind> {
        self.count_keys(times.len())?;
        let channel = Channel {
            node,
            property,
            values,
            ..Channel::default()
        };
        self.tracks.push(Track {
            codes: times.into(),
            channel,
        });
        Ok(())
    }

    pub(super) fn count_keys(&mut self, keys: usize) -> Result<(), ErrorKind> {
        self.keys = self.keys.saturating_add(keys);
        if self.keys > MAX_KEYS {
            return Err(too_many_keys());
        }
        Ok(())
    }

    pub(super) fn finish_clip(&mut self, stage: &Stage) -> Result<(), ErrorKind> {
        let firsts = self.tracks.iter().filter_map(|track| track.codes.first());
        let Some(first) = firsts.copied().reduce(f64::min) else {
            return Ok(());
        };
        let rate = stage.usd.time_codes_per_second();
        if !(rate.is_finite() && rate > 0.0) {
            return Err(ErrorKind::malformed(
                "its timeCodesPerSecond is not above zero",
            ));
        }
        let start = stage.range.map_or(first, |range| range.0);
        let channels = self.tracks.drain(..).map(|Track { codes, mut channel }| {
            let mut last = f32::MIN;
            for code in codes {
                // Samples that make a jump may be closer than an `f32` can tell.
                last = (((code - start) / rate) as f32).max(last.next_up());
                channel.times.push(last);
            }
            channel
        });
        self.scene.clips.push(Clip {
            name: "Animation".into(),
            channels: channels.collect(),
            ..Clip::default()
        });
        Ok(())
    }
}
