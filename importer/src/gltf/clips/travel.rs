//! Takes the root's travel out of a clip, so that it plays in place.

use glam::{DVec3, Vec3};

use super::rig::Rig;
use crate::scene::{Channel, Clip, Property};

/// Gives the positions of the channels that it changed.
pub(super) fn remove(clip: &mut Clip, rig: &Rig) -> Vec<usize> {
    let (mut changed, mut held) = (Vec::new(), Vec::new());
    for node in roots(rig) {
        let moves_it = |it: &Channel| (it.node, it.property) == (node, Property::Translation);
        if let Some(at) = clip.channels.iter().position(moves_it)
            && !rig.tree.ancestors(node).any(|it| held.contains(&it))
            && hold(&mut clip.channels[at], rig)
        {
            changed.push(at);
            held.push(node);
        }
    }
    changed
}

/// The nodes that carry most of a skeleton, from the top down.
fn roots(rig: &Rig) -> impl Iterator<Item = usize> {
    let has_joints = rig.has_joints();
    let mut counts = Vec::from_iter(
        rig.nodes
            .iter()
            .map(|it| usize::from(it.is_joint || !has_joints)),
    );
    for &node in rig.tree.order.iter().rev() {
        if let Some(parent) = rig.tree.parents[node] {
            counts[parent] += counts[node];
        }
    }
    let top = |node: usize| rig.tree.ancestors(node).last().unwrap_or(node);
    (rig.tree.order.iter().copied()).filter(move |it| 2 * counts[*it] > counts[top(*it)])
}

/// Stops the motion along the ground from the first key towards the last. The height and the sway to the sides stay.
fn hold(channel: &mut Channel, rig: &Rig) -> bool {
    let space = rig.space_of(channel.node).matrix3;
    let key = |at: usize| Vec3::from_slice(channel.key(at)).as_dvec3();
    let start = key(0);
    let on_ground = |at: usize| (space * (key(at) - start)).with_y(0.0);
    let travel = on_ground(channel.times.len() - 1);
    let reach = (0..channel.times.len())
        .map(|it| on_ground(it).length())
        .fold(1e-5, f64::max);
    let ahead = space.inverse() * travel.normalize_or_zero();
    // A clip that comes back to its start only sways.
    if travel.length() < reach / 4.0 || !ahead.is_finite() {
        return false;
    }
    channel.change_rows(|row, is_tangent| {
        let own = DVec3::from_slice(row);
        let gone = space * if is_tangent { own } else { own - start };
        (own - ahead * gone.dot(travel.normalize()))
            .to_array()
            .into()
    });
    true
}
