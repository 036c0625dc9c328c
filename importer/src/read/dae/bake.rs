//! Turns curves into the few straight or stepped keys that follow them.

use glam::Quat;

use super::curve::{Curve, Segment};
use crate::scene::{Channel, Interpolation, Property};

/// How long a jump takes in a channel that also moves smoothly, in seconds.
const JUMP: f32 = 1e-4;

/// The keys of `property` from `start` to `end`, with `start` as zero. `value` gives the property
/// at a time, and `curves` are those that it depends on.
pub(super) fn channel(
    property: Property,
    curves: &[&Curve],
    [start, end]: [f32; 2],
    dense: bool,
    mut value: impl FnMut(f32) -> Vec<f32>,
) -> Channel {
    let stepped = curves.iter().all(|curve| {
        let mut between = curve.segments.iter().rev().skip(1);
        between.all(|&segment| segment == Segment::Step)
    });
    let mut times = vec![start, end];
    for curve in curves {
        times.extend(&curve.times);
        for (pair, &segment) in curve.times.windows(2).zip(&curve.segments) {
            if !stepped && (segment == Segment::Step || pair[0] == pair[1]) {
                times.push((pair[1] - JUMP).min(pair[1].next_down()));
            }
        }
    }
    times.retain(|time| (start..=end).contains(time));
    times.sort_by(f32::total_cmp);
    times.dedup();

    let mut keys: Vec<Key> = Vec::new();
    for time in times {
        let mut pending = vec![((time, value(time)), if dense || stepped { 0 } else { 10 })];
        while let Some((key, splits)) = pending.pop() {
            // Uneven shares, so that whole turns between two keys are seen.
            let strays = |last: &&Key| {
                [0.23, 0.5, 0.81].into_iter().any(|share| {
                    let time = last.0 + (key.0 - last.0) * share;
                    !lies_between(property, last, &(time, value(time)), &key, 5e-4)
                })
            };
            let last = keys
                .last()
                .filter(|last| splits > 0 && key.0 - last.0 > 20.0 * JUMP);
            match last.filter(strays) {
                Some(last) => {
                    let middle = last.0.midpoint(key.0);
                    pending.extend([(key, splits - 1), ((middle, value(middle)), splits - 1)]);
                }
                None => keys.push(key),
            }
        }
    }
    keys.iter_mut().for_each(|key| key.0 -= start);
    keys.dedup_by(|later, earlier| later.0 <= earlier.0);

    let mut channel = Channel {
        property,
        ..Channel::default()
    };
    if stepped {
        channel.interpolation = Interpolation::Step;
    }
    let mut kept = 0;
    for (index, key) in keys.iter().enumerate() {
        let redundant = index > 0
            && keys.get(index + 1).is_some_and(|next| {
                // Testing the middle of the run too stops a slow curve from being flattened.
                let on_line = |key| lies_between(property, &keys[kept], key, next, 1e-6);
                if stepped {
                    key.1 == keys[kept].1
                } else {
                    on_line(key) && on_line(&keys[(kept + index).div_ceil(2)])
                }
            });
        if !redundant {
            kept = index;
            channel.times.push(key.0);
            channel.values.extend(&key.1);
        }
    }
    if property == Property::Rotation {
        let mut last = Quat::IDENTITY;
        for key in channel.values.as_chunks_mut().0 {
            let own = Quat::from_array(*key);
            last = if own.dot(last) < 0.0 { -own } else { own };
            *key = last.into();
        }
    }
    channel
}

type Key = (f32, Vec<f32>);

fn lies_between(property: Property, from: &Key, key: &Key, to: &Key, tolerance: f32) -> bool {
    let share = (key.0 - from.0) / (to.0 - from.0);
    if property == Property::Rotation {
        let [from, key, to] = [from, key, to].map(|key| Quat::from_slice(&key.1));
        let blend = from.slerp(to, share);
        // Near half a turn, rounding would decide which way a player goes round.
        return from.dot(to).abs() > 0.1
            && (blend.abs_diff_eq(key, tolerance) || blend.abs_diff_eq(-key, tolerance));
    }
    let mut columns = from.1.iter().zip(&key.1).zip(&to.1);
    columns.all(|((from, key), to)| {
        (from + (to - from) * share - key).abs() <= tolerance + key.abs() * 2e-7
    })
}
