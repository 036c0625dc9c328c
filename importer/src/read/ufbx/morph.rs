//! Blend channels as morph targets. Each in-between shape is a target of its own, and a channel's
//! weight is shared between the two shapes around it.

use ufbx::BlendChannel;

/// The property that holds a channel's weight, in percent.
pub(super) const WEIGHT: &str = "DeformPercent";

pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers
        .iter()
        .flat_map(|deformer| &deformer.channels)
}

/// The full shape has the channel's name, and an in-between its percentage as well.
pub(super) fn names(channel: &BlendChannel) -> impl Iterator<Item = String> {
    let name = &*channel.element.name;
    let keys = channel.keyframes.iter().enumerate();
    keys.map(move |(index, key)| {
        if index + 1 == channel.keyframes.len() {
            name.into()
        } else {
            format!("{name} {:.0}%", key.target_weight * 100.0)
        }
    })
}

/// The channel's weight when no clip plays. In old files it follows a property of the mesh.
pub(super) fn rest_weight(channel: &BlendChannel) -> f64 {
    let mut links = channel.element.connections_dst.iter();
    links
        .find(|link| link.dst_prop == WEIGHT && link.src.type_ == ufbx::ElementType::Mesh)
        .and_then(|link| link.src.props.find_prop(&link.src_prop))
        .map_or(channel.weight, |prop| prop.value_vec4.x / 100.0)
}

/// The weight of each of the channel's targets, when its own is `weight`.
pub(super) fn weights(channel: &BlendChannel, weight: f64) -> Vec<f32> {
    let mut stops = vec![(0.0, None)];
    let keys = channel.keyframes.iter().enumerate();
    stops.extend(keys.map(|(index, key)| (key.target_weight, Some(index))));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    // Beyond the outermost shapes, the nearest span carries on.
    let spans = || stops.windows(2).filter(|span| span[0].0 < span[1].0);
    let around = spans().find(|span| weight <= span[1].0);
    if let Some(&[(from, lower), (to, upper)]) = around.or(spans().next_back()) {
        let share = (weight - from) / (to - from);
        for (target, share) in [(lower, 1.0 - share), (upper, share)] {
            if let Some(target) = target {
                weights[target] = share as f32;
            }
        }
    } else if let Some(full) = weights.last_mut() {
        *full = weight as f32;
    }
    weights
}

/// The times between `keys` at which the channel passes a shape, where its targets' weights turn.
pub(super) fn turning_times(channel: &BlendChannel, keys: &[ufbx::BakedVec3]) -> Vec<f64> {
    let mut times = Vec::new();
    if channel.keyframes.len() > 1 {
        for (a, b) in keys.iter().zip(keys.iter().skip(1)) {
            let shapes = channel.keyframes.iter();
            let stops = shapes.map(|key| key.target_weight).chain([0.0]);
            let shares = stops.map(|stop| (stop * 100.0 - a.value.x) / (b.value.x - a.value.x));
            let inside = shares.filter(|&share| share > 0.0 && share < 1.0);
            times.extend(inside.map(|share| a.time + share * (b.time - a.time)));
        }
    }
    times
}
