//! Cameras and lights.

use std::f64::consts::FRAC_PI_2;

use rpak_archive::Message;

use super::Builder;
use super::stage::{Prim, element};
use crate::scene::{Camera, Light, LightKind, Projection};
use crate::warning::WarningKind;

impl Builder {
    pub(super) fn add_camera(&mut self, node: usize, prim: &Prim<'_>) {
        let width = prim.number("horizontalAperture", 20.955);
        let height = prim.number("verticalAperture", 15.2908);
        let focal_length = prim.number("focalLength", 50.0);
        let [near, far] = element(&prim.numbers("clippingRange"), 0).unwrap_or([1.0, 1e6]);
        if !(width > 0.0 && height > 0.0 && focal_length > 0.0 && far > near) {
            return prim.warn(
                WarningKind::RepairedValue,
                "the camera is left out, as its lens or range has no size",
            );
        }
        prim.warn_if_animated(&[
            "focalLength",
            "horizontalAperture",
            "verticalAperture",
            "clippingRange",
        ]);
        let shifts = ["horizontalApertureOffset", "verticalApertureOffset"];
        if shifts.iter().any(|name| prim.number(name, 0.0) != 0.0) {
            prim.unsupported("glTF cannot hold its lens shift, which is dropped");
        }
        let projection = match prim.text("projection").as_str() {
            // Apertures are in tenths of a unit.
            "orthographic" => Projection::Orthographic {
                half_size: [width, height].map(|size| (size / 20.0) as f32),
            },
            _ => Projection::Perspective {
                y_fov: (2.0 * libm::atan(height / 2.0 / focal_length)) as f32,
                aspect_ratio: Some((width / height) as f32),
            },
        };
        self.scene.nodes[node].camera = Some(self.scene.cameras.len());
        self.scene.cameras.push(Camera {
            name: prim.name(),
            projection,
            near: near as f32,
            far: Some(far as f32),
        });
    }

    /// Exporters agree on no unit, so the intensity is taken as lux or candela.
    pub(super) fn add_light(&mut self, node: usize, prim: &Prim<'_>) {
        // Files from before USD 21.02 have no prefix.
        let input = |name: &str| {
            let values = prim.numbers(&format!("inputs:{name}"));
            if values.is_empty() {
                prim.numbers(name)
            } else {
                values
            }
        };
        let number = |name: &str| input(name).pop();
        let shape = prim.kind();
        let cone = number("shaping:cone:angle").filter(|&angle| angle > 0.0 && angle <= 90.0);
        let one_sided = matches!(shape.as_str(), "DiskLight" | "RectLight").then_some(FRAC_PI_2);
        let softness = number("shaping:cone:softness").map_or(0.001, |n| n.clamp(0.001, 1.0));
        let (kind, usual) = match cone.map(f64::to_radians).or(one_sided) {
            _ if shape == "DistantLight" => (LightKind::Directional, 50_000.0),
            Some(outer) => (
                LightKind::Spot {
                    inner: (outer * (1.0 - softness)) as f32,
                    outer: outer as f32,
                },
                1.0,
            ),
            None => (LightKind::Point, 1.0),
        };
        if shape != "DistantLight" && shape != "SphereLight" {
            prim.unsupported("glTF has no area lights, so it shines from a point");
        }
        if number("enableColorTemperature") == Some(1.0) {
            prim.unsupported(Message::new(
                "its colour temperature is dropped",
                "set its colour",
            ));
        }
        prim.warn_if_animated(&["inputs:intensity", "inputs:exposure", "inputs:color"]);
        let exposure = libm::exp2(number("exposure").unwrap_or(0.0));
        self.scene.nodes[node].light = Some(self.scene.lights.len());
        self.scene.lights.push(Light {
            name: prim.name(),
            kind,
            color: element(&input("color"), 0).map_or([1.0; 3], |color| color.map(|n| n as f32)),
            intensity: (number("intensity").unwrap_or(usual) * exposure) as f32,
            range: None,
        });
    }
}
