//! Brings a scene from its file's units and axes to metres with Y up.

use std::f32::consts::FRAC_1_SQRT_2;

use super::vector::compose;
use super::{Projection, Property, Scene, Space};
use crate::{Settings, UpAxis};

pub(crate) fn standardise(scene: &mut Scene, settings: &Settings) {
    let factor = scene.space.metres_per_unit * settings.scale;
    if factor != 1.0 {
        scale(scene, factor);
    }
    stand_up(scene, settings.up_axis.unwrap_or(scene.space.up_axis));
    scene.space = Space::default();
}

/// The rotation that takes `axis` to Y.
pub(crate) fn rotation_to_y(axis: UpAxis) -> Option<[f32; 4]> {
    match axis {
        UpAxis::X => Some([0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
        UpAxis::Y => None,
        UpAxis::Z => Some([-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]),
    }
}

pub(crate) fn flip_uvs(scene: &mut Scene) {
    for primitive in scene.primitives_mut() {
        for uv in primitive.uv_sets.iter_mut().flatten() {
            uv[1] = 1.0 - uv[1];
        }
        for tangent in &mut primitive.tangents {
            tangent[3] = -tangent[3];
        }
    }
}

/// Scales every length, so that no node needs a scale that a game would have to undo.
fn scale(scene: &mut Scene, factor: f64) {
    let apply = |lengths: &mut [f32]| {
        lengths
            .iter_mut()
            .for_each(|length| *length = (f64::from(*length) * factor) as f32);
    };
    for node in &mut scene.nodes {
        apply(&mut node.transform.translation);
    }
    for primitive in scene.primitives_mut() {
        apply(primitive.positions.as_flattened_mut());
        for target in &mut primitive.morph_targets {
            apply(target.positions.as_flattened_mut());
        }
    }
    let skins = scene.skins.iter_mut();
    for matrix in skins.flat_map(|skin| &mut skin.inverse_binds) {
        apply(&mut matrix[12..15]);
    }
    for channel in scene.channels_mut() {
        if channel.property == Property::Translation {
            apply(&mut channel.values);
        }
    }
    for camera in &mut scene.cameras {
        apply(std::slice::from_mut(&mut camera.near));
        apply(camera.far.as_mut_slice());
        if let Projection::Orthographic { half_size } = &mut camera.projection {
            apply(half_size);
        }
    }
    for light in &mut scene.lights {
        apply(light.range.as_mut_slice());
    }
}

/// Turns the roots and their keys. Everything else follows them.
fn stand_up(scene: &mut Scene, axis: UpAxis) {
    let Some(rotation) = rotation_to_y(axis) else {
        return;
    };
    let turn = |[x, y, z]: [f32; 3]| {
        if axis == UpAxis::X {
            [-y, x, z]
        } else {
            [x, z, -y]
        }
    };
    let roots = scene.roots();
    for &root in &roots {
        let transform = &mut scene.nodes[root].transform;
        transform.translation = turn(transform.translation);
        transform.rotation = compose(rotation, transform.rotation);
    }
    let channels = scene.channels_mut();
    for channel in channels.filter(|channel| roots.binary_search(&channel.node).is_ok()) {
        let values = &mut channel.values;
        match channel.property {
            Property::Translation => {
                for key in values.as_chunks_mut().0 {
                    *key = turn(*key);
                }
            }
            Property::Rotation => {
                for key in values.as_chunks_mut().0 {
                    *key = compose(rotation, *key);
                }
            }
            Property::Scale | Property::MorphWeights => {}
        }
    }
}
