//! The `keys` pass: drops the animation keys that their neighbours imply.

use std::collections::BTreeSet;

use glam::{DVec4, Vec4};
use rayon::prelude::*;

use crate::scene::{Channel, Interpolation, Mesh, Node, Property, Scene};
use crate::{PassContext, PassResult};

pub(super) fn run(scene: &mut Scene, _: &mut PassContext<'_>) -> PassResult {
    let (nodes, meshes, clips) = (&scene.nodes, &scene.meshes, &mut scene.clips);
    clips
        .par_iter_mut()
        .flat_map(|clip| &mut clip.channels)
        .filter(|channel| channel.interpolation != Interpolation::CubicSpline)
        .for_each(thin);

    // A channel at rest still undoes what another clip did. A skeleton, or a file of clips alone,
    // may meet that clip in another file.
    let joints = BTreeSet::from_iter(scene.skins.iter().flat_map(|skin| &skin.joints));
    let needed: BTreeSet<_> = clips
        .iter()
        .flat_map(|clip| &clip.channels)
        .filter(|c| {
            meshes.is_empty() || joints.contains(&c.node) || !rests(c, &nodes[c.node], meshes)
        })
        .map(|channel| (channel.node, channel.property))
        .collect();
    let is_needed = |channel: &Channel| needed.contains(&(channel.node, channel.property));
    for clip in clips {
        // One channel always stays, as its last key is the clip's length.
        let rank = |c: &Channel| {
            let end = c.times.last().map(|end| end.abs().to_bits());
            (end, is_needed(c), !is_constant(c))
        };
        let longest = (0..clip.channels.len()).max_by_key(|&at| rank(&clip.channels[at]));
        let mut positions = 0..;
        clip.channels
            .retain(|channel| positions.next() == longest || is_needed(channel));
    }
    Ok(())
}

/// Whether a thinned channel holds one value.
fn is_constant(channel: &Channel) -> bool {
    channel.interpolation != Interpolation::CubicSpline
        && (1..channel.times.len()).all(|at| channel.key(at) == channel.key(0))
}

fn rests(channel: &Channel, node: &Node, meshes: &[Mesh]) -> bool {
    let rest: &[f32] = match channel.property {
        Property::Translation => &node.transform.translation,
        Property::Rotation => &node.transform.rotation,
        Property::Scale => &node.transform.scale,
        Property::MorphWeights => node.mesh.map_or(&[], |mesh| &meshes[mesh].morph_weights),
    };
    is_constant(channel) && close(channel.property, channel.key(0), rest.iter().copied())
}

/// Whether two values differ by little more than the rounding of single precision.
fn close(property: Property, a: &[f32], b: impl Iterator<Item = f32> + Clone) -> bool {
    let within = |sign: f32| {
        let mut pairs = a.iter().zip(b.clone());
        pairs.all(|(a, b)| (a - sign * b).abs() <= 1e-6 + 1e-6 * a.abs())
    };
    within(1.0) || property == Property::Rotation && within(-1.0)
}

/// Each span is compared with all the original keys in it, so errors do not add up.
fn thin(channel: &mut Channel) {
    let last = channel.times.len() - 1;
    let first = channel.key(0);
    if (1..=last).all(|at| close(channel.property, channel.key(at), first.iter().copied())) {
        channel.values = first.repeat(last.min(1) + 1);
        channel.times.drain(last.min(1)..last);
        return;
    }
    let (mut kept, mut from) = (vec![0], 0);
    while from < last {
        // Strides that double, then halve, keep a long straight run from taking quadratic time.
        let (mut to, mut stride, mut growing) = (from + 1, 1, true);
        while stride > 0 {
            let fits = to + stride <= last && spans(channel, from, to + stride);
            to += if fits { stride } else { 0 };
            growing &= fits;
            stride = if growing { stride * 2 } else { stride / 2 };
        }
        kept.push(to);
        from = to;
    }
    channel.values = kept
        .iter()
        .flat_map(|&at| channel.key(at))
        .copied()
        .collect();
    channel.times = kept.iter().map(|&at| channel.times[at]).collect();
}

/// Whether the keys `from` and `to` imply all those between them.
fn spans(channel: &Channel, from: usize, to: usize) -> bool {
    let (a, b) = (channel.key(from), channel.key(to));
    let since = |at: usize| f64::from(channel.times[at]) - f64::from(channel.times[from]);
    (from + 1..to).all(|at| {
        let (share, value, property) = (since(at) / since(to), channel.key(at), channel.property);
        if channel.interpolation == Interpolation::Step {
            close(property, value, a.iter().copied())
        } else if property == Property::Rotation {
            slerp(a, b, share).is_some_and(|made| close(property, value, made.into_iter()))
        } else {
            let mix = |(&a, &b): (&f32, &f32)| f64::from(a) * (1.0 - share) + f64::from(b) * share;
            let made = a.iter().zip(b).map(|pair| mix(pair) as f32);
            close(property, value, made)
        }
    })
}

/// Nothing for a wide turn, where players may disagree on the way round or approximate the arc.
fn slerp(a: &[f32], b: &[f32], share: f64) -> Option<[f32; 4]> {
    let [a, b]: [DVec4; 2] = [a, b].map(|key| Vec4::from_slice(key).as_dvec4().normalize_or_zero());
    let cosine = a.dot(b);
    let angle = libm::acos(cosine.abs().min(1.0)).max(1e-9);
    let mixed =
        a * libm::sin(angle * (1.0 - share)) + b * cosine.signum() * libm::sin(angle * share);
    (cosine.abs() > 0.5).then(|| mixed.normalize_or_zero().as_vec4().into())
}
