//! Lights, in lux and candela.

use std::f64::consts::PI;

use ufbx::{Exporter, LightDecay, LightType};

use super::vec3;
use crate::scene::{Light, LightKind};
use crate::warning::Warnings;

const LUMENS_PER_WATT: f64 = 683.0;

pub(super) fn read(
    light: &ufbx::Light,
    file: &ufbx::Scene,
    name: &str,
    warnings: &mut Warnings,
) -> Light {
    let half = |degrees: f64| (degrees.to_radians() / 2.0) as f32;
    let kind = match light.type_ {
        LightType::Point => LightKind::Point,
        LightType::Directional => LightKind::Directional,
        LightType::Spot => LightKind::Spot {
            inner: half(light.inner_angle),
            outer: half(light.outer_angle),
        },
        LightType::Area | LightType::Volume => {
            warnings.unsupported(format!(
                "light {name:?} becomes a point light, as glTF has no area or volume lights"
            ));
            LightKind::Point
        }
    };
    let number = |name| {
        let prop = light.element.props.find_prop(name);
        prop.map_or(0.0, |prop| prop.value_vec4.x)
    };
    let metres = file.metadata.geometry_scale;
    // Blender writes watts. Elsewhere an intensity of one shows a white surface as white.
    let watts = match (file.metadata.exporter, kind) {
        (Exporter::BlenderBinary | Exporter::BlenderAscii, LightKind::Directional) => 1.0,
        (Exporter::BlenderBinary | Exporter::BlenderAscii, _) => 1.0 / (4.0 * PI),
        (_, LightKind::Directional) => PI,
        _ if light.decay == LightDecay::Quadratic => {
            let reach = number("DecayStart").max(1.0) * metres;
            PI * reach * reach
        }
        _ => {
            warnings.unsupported(format!(
                "light {name:?} keeps its brightness at one metre, as in glTF all light fades with the square of distance"
            ));
            PI
        }
    };
    let range = (number("FarAttenuationEnd") * metres) as f32;
    let ends = number("EnableFarAttenuation") != 0.0 && kind != LightKind::Directional;
    let intensity = if light.cast_light {
        light.intensity
    } else {
        0.0
    };
    Light {
        name: light.element.name.to_string(),
        kind,
        color: vec3(light.color),
        intensity: (intensity * watts * LUMENS_PER_WATT) as f32,
        range: (ends && range.is_finite() && range > 0.0).then_some(range),
    }
}
