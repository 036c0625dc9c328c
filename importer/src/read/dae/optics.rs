//! Cameras and lights.

use super::document::Element;
use crate::scene::{Camera, Light, LightKind, Projection};
use crate::warning::Warnings;

pub(super) fn camera(camera: Element<'_>) -> Camera {
    let common = camera.find("technique_common").unwrap_or(camera);
    let number = |tag| common.number(tag).filter(|&value| value > 0.0);
    // A file gives any one or two of width, height and their ratio.
    let complete = |x: Option<f32>, y: Option<f32>| {
        let ratio = x.zip(y).map(|(x, y)| x / y).or(number("aspect_ratio"));
        (y.or(x.map(|x| x / ratio.unwrap_or(1.0))), ratio)
    };
    let projection = if common.child("orthographic").is_some() {
        let (height, ratio) = complete(number("xmag"), number("ymag"));
        let height = height.unwrap_or(1.0);
        Projection::Orthographic {
            half_size: [height * ratio.unwrap_or(1.0), height],
        }
    } else {
        let slope = |tag| number(tag).map(|fov| libm::tanf(fov.min(179.0).to_radians() / 2.0));
        let (height, aspect_ratio) = complete(slope("xfov"), slope("yfov"));
        height.map_or_else(Projection::default, |height| Projection::Perspective {
            y_fov: 2.0 * libm::atanf(height),
            aspect_ratio,
        })
    };
    let near = number("znear").unwrap_or(0.1);
    Camera {
        name: camera.name().into(),
        projection,
        near,
        far: number("zfar").filter(|&far| far > near),
    }
}

pub(super) fn light(light: Element<'_>, warnings: &mut Warnings) -> Option<Light> {
    let name = light.name();
    let shape = light.child("technique_common");
    let shape = shape.and_then(|c| c.children().next()).unwrap_or(light);
    let half = |degrees: f32| degrees.clamp(0.01, 180.0).to_radians() / 2.0;
    let kind = match shape.tag() {
        "point" => LightKind::Point,
        "directional" => LightKind::Directional,
        "spot" => {
            let outer = half(shape.number("falloff_angle").unwrap_or(180.0));
            let blended = light.number("spotblend").map(|blend| outer * (1.0 - blend));
            let inner = blended.or(light.number("hotspot_beam").map(half));
            LightKind::Spot {
                inner: inner.unwrap_or(0.0).clamp(0.0, outer * 0.999),
                outer,
            }
        }
        _ => {
            warnings.unsupported(format!(
                "light {name:?} is left out, as glTF has no ambient lights"
            ));
            return None;
        }
    };
    let color = match shape.child("color").map(Element::floats) {
        Some(Ok(color)) => color.first_chunk().copied().unwrap_or([1.0; 3]),
        _ => [1.0; 3],
    };
    // The colour carries the strength, unless an exporter's own element does.
    let peak = color.into_iter().fold(1.0, f32::max);
    let strength = light.number("intensity").or(light.number("multiplier"));
    Some(Light {
        name: name.into(),
        kind,
        color: color.map(|value| value.max(0.0) / peak),
        intensity: peak * strength.unwrap_or(1.0).max(0.0),
        range: None,
    })
}
