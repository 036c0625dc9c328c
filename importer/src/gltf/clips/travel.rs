//! Takes the root's travel out of a clip, so that it plays in place.

use glam::{DVec3, Vec3};

use super::rig::Rig;
use crate::scene::{Channel, Clip, Property};

/// Gives the positions of the channels that it changed.
pub(super) fn remove(clip: &mut Clip, rig: &Rig) -> Vec<usize> {
    let (mut changed, mut held) = (Vec::new(), Vec::<(usize, f64)>::new());
    for node in rig.roots() {
        let moves_it = |it: &Channel| (it.node, it.property) == (node, Property::Translation);
        let Some(at) = clip.channels.iter().position(moves_it) else {
            continue;
        };
        let path = path_on_ground(&clip.channels[at], rig);
        let travel = path[path.len() - 1].length();
        // A clip that comes back to its start only sways, and so do hips under a root that goes further.
        let is_sway = path.iter().any(|it| it.length() > 4.0 * travel);
        let is_carried = held.iter().any(|&(above, length)| {
            length >= travel && rig.tree.ancestors(node).any(|it| it == above)
        });
        if travel > 1e-5 && !is_sway && !is_carried && hold(&mut clip.channels[at], &path, rig) {
            changed.push(at);
            held.push((node, travel));
        }
    }
    changed
}

/// Where each key is in the scene, from the first.
fn path_on_ground(channel: &Channel, rig: &Rig) -> Vec<DVec3> {
    let space = rig.space_of(channel.node).matrix3;
    let key = |at: usize| Vec3::from_slice(channel.key(at)).as_dvec3();
    let keys = 0..channel.times.len();
    keys.map(|at| (space * (key(at) - key(0))).with_y(0.0))
        .collect()
}

/// Stops the motion along the `path`. The height stays, and so does the sway to the sides of a straight one.
fn hold(channel: &mut Channel, path: &[DVec3], rig: &Rig) -> bool {
    let space = rig.space_of(channel.node).matrix3;
    let back = space.inverse();
    if !back.is_finite() {
        return false;
    }
    let start = Vec3::from_slice(channel.key(0)).as_dvec3();
    let travel = path[path.len() - 1];
    let is_straight =
        (path.iter()).all(|it| it.reject_from(travel).length() < travel.length() / 4.0);
    channel.change_rows(|row, is_tangent| {
        let own = DVec3::from_slice(row);
        let mut gone = (space * if is_tangent { own } else { own - start }).with_y(0.0);
        if is_straight {
            gone = gone.project_onto(travel);
        }
        (own - back * gone).to_array().into()
    });
    true
}
