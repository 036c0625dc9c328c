//! A prim's ordered transform operations, and the node transform that they come to.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};
use rpak_archive::Message;

use super::Builder;
use super::motion::key_times;
use super::stage::{Prim, element};
use crate::ErrorKind;
use crate::scene::Transform;

pub(super) struct Stack {
    /// Each operation's attribute, and whether it is inverted. The outermost comes first.
    operations: Vec<(String, bool)>,
    /// Whether the parent's transform is ignored.
    pub(super) resets: bool,
}

impl Stack {
    pub(super) fn of(prim: &Prim<'_>) -> Self {
        let order = prim.texts("xformOpOrder");
        let reset = order.iter().rposition(|name| name == "!resetXformStack!");
        let operations = order[reset.map_or(0, |at| at + 1)..].iter().map(|name| {
            let inverted = name.strip_prefix("!invert!");
            (inverted.unwrap_or(name).into(), inverted.is_some())
        });
        Self {
            operations: operations.collect(),
            resets: reset.is_some(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.operations.is_empty() && !self.resets
    }

    fn matrix(&self, prim: &Prim<'_>, time: Option<f64>) -> Result<DMat4, ErrorKind> {
        let mut product = DMat4::IDENTITY;
        for (name, inverted) in &self.operations {
            let values = prim.numbers_at(name, time);
            if values.is_empty() {
                continue;
            }
            let matrix = operation(name.split(':').nth(1).unwrap_or_default(), &values)
                .ok_or_else(|| prim.malformed(format_args!("{name} is no valid transform")))?;
            product *= if *inverted { matrix.inverse() } else { matrix };
        }
        if product.is_finite() {
            Ok(product)
        } else {
            Err(prim.malformed("its transform is NaN or infinite"))
        }
    }
}

fn operation(kind: &str, values: &[f64]) -> Option<DMat4> {
    let axis = |letter: char| Some(DVec3::AXES["XYZ".find(letter)?]);
    let vector = |axes: &str, rest: f64| match (axes.chars().next(), values) {
        (None, &[x, y, z]) => Some(DVec3::new(x, y, z)),
        (Some(letter), &[n]) => axis(letter).map(|axis| axis * n + (1.0 - axis) * rest),
        _ => None,
    };
    if let Some(axes) = kind.strip_prefix("translate") {
        vector(axes, 0.0).map(DMat4::from_translation)
    } else if let Some(axes) = kind.strip_prefix("scale") {
        vector(axes, 1.0).map(DMat4::from_scale)
    } else if let Some(axes) = kind.strip_prefix("rotate") {
        axes.chars().try_fold(DMat4::IDENTITY, |earlier, letter| {
            let degrees = match axes.len() {
                1 => values.first()?,
                _ => values.get("XYZ".find(letter)?)?,
            };
            Some(DMat4::from_axis_angle(axis(letter)?, degrees.to_radians()) * earlier)
        })
    } else if kind == "orient" {
        element(values, 0).map(|parts| DMat4::from_quat(rotation(parts)))
    } else {
        matrix(values, 0).filter(|_| kind == "transform")
    }
}

/// USD's rows are glam's columns, as it multiplies from the other side.
pub(super) fn matrix(numbers: &[f64], index: usize) -> Option<DMat4> {
    element(numbers, index).map(|parts| DMat4::from_cols_array(&parts))
}

fn rotation(parts: [f64; 4]) -> DQuat {
    DVec4::from(parts)
        .try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// Element `index` of three lists. What a list lacks changes nothing.
pub(super) fn from_lists([offsets, rotations, scales]: &[Vec<f64>; 3], index: usize) -> Transform {
    let offset = element(offsets, index).unwrap_or_default();
    let turn = rotation(element(rotations, index).unwrap_or_default());
    Transform {
        translation: offset.map(|n| n as f32),
        rotation: turn.as_quat().to_array(),
        scale: element(scales, index).unwrap_or([1.0; 3]).map(|n| n as f32),
    }
}

/// Element `index` in each of the `frames`.
pub(super) fn poses(frames: &[[Vec<f64>; 3]], index: usize) -> Vec<Transform> {
    Vec::from_iter(frames.iter().map(|frame| from_lists(frame, index)))
}

/// The nearest transform, and whether a shear was lost. A scale of zero is fine.
pub(super) fn decompose(matrix: DMat4) -> (Transform, bool) {
    let linear = DMat3::from_mat4(matrix);
    let columns = [linear.x_axis, linear.y_axis, linear.z_axis];
    let mut scale = DVec3::from(columns.map(DVec3::length));
    let [mut x, y, z] = columns.map(DVec3::normalize_or_zero);
    if linear.determinant() < 0.0 {
        (x, scale.x) = (-x, -scale.x);
    }
    let sheared = [x.dot(y), y.dot(z), z.dot(x)]
        .iter()
        .any(|cosine| cosine.abs() > 1e-3);
    let x = x.try_normalize().or(y.cross(z).try_normalize());
    let x = x.or((columns[1] + columns[2])
        .try_normalize()
        .map(|v| v.any_orthonormal_vector()));
    let x = x.unwrap_or(DVec3::X);
    let y = (y - x * x.dot(y))
        .try_normalize()
        .or(z.cross(x).try_normalize());
    let y = y.unwrap_or(if x == DVec3::X {
        DVec3::Y
    } else {
        x.any_orthonormal_vector()
    });
    let turn = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)));
    let transform = Transform {
        translation: matrix.w_axis.truncate().as_vec3().to_array(),
        rotation: turn.normalize().as_quat().to_array(),
        scale: scale.as_vec3().to_array(),
    };
    (transform, sheared)
}

impl Builder {
    pub(super) fn place(
        &mut self,
        node: usize,
        prim: &Prim<'_>,
        stack: &Stack,
    ) -> Result<(), ErrorKind> {
        let names = || stack.operations.iter().map(|(name, _)| name.as_str());
        // Angles, and turns around a pivot, do not move as glTF would between the same keys.
        let curved = names().any(|name| {
            (name.starts_with("xformOp:rotate") || name.starts_with("xformOp:orient"))
                && prim.times(name).len() > 1
        });
        let times = key_times(prim, names(), curved)?;
        let mut sheared = false;
        let mut at = |time| {
            let (transform, lost) = decompose(stack.matrix(prim, time)?);
            sheared |= lost;
            Ok::<_, ErrorKind>(transform)
        };
        self.scene.nodes[node].transform = at(None)?;
        let poses: Result<Vec<_>, _> = times.iter().map(|&time| at(Some(time))).collect();
        if sheared {
            prim.unsupported(Message::new(
                "glTF cannot hold its shear, which is dropped",
                "apply the transform",
            ));
        }
        if names().any(|name| prim.metadata(name, "spline").is_some()) {
            prim.unsupported(Message::new(
                "its splines are not converted",
                "bake them to time samples",
            ));
        }
        self.animate(node, &times, &poses?)
    }
}
