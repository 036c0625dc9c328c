//! The faces of a mesh, or of one of the simple shapes.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::stage::Prim;
use crate::ErrorKind;

const SEGMENTS: u32 = 32;
const QUARTER_RINGS: u32 = 8;

#[derive(Default)]
pub(super) struct Faces {
    pub(super) points: Vec<[f32; 3]>,
    /// A simple shape's normal at each point.
    pub(super) normals: Vec<[f32; 3]>,
    /// The number of corners of each face.
    pub(super) counts: Vec<u32>,
    /// The point at each corner.
    pub(super) corners: Vec<u32>,
}

impl Faces {
    pub(super) fn of(prim: &Prim<'_>) -> Result<Self, ErrorKind> {
        let mut faces = Self::default();
        let axis = match prim.text("axis").as_str() {
            "X" => 0,
            "Y" => 1,
            _ => 2,
        };
        match prim.kind().trim_end_matches("_1") {
            "Mesh" => {
                faces.points = prim.vectors("points");
                faces.corners = prim.indices("faceVertexIndices", faces.points.len())?;
                faces.counts = prim.indices("faceVertexCounts", u32::MAX as usize)?;
                let corners: u64 = faces.counts.iter().map(|&count| u64::from(count)).sum();
                if corners != faces.corners.len() as u64 {
                    return Err(prim.malformed(format_args!(
                        "its faces have {corners} corners, but it lists {}",
                        faces.corners.len()
                    )));
                }
            }
            "Points" => {
                faces.points = prim.vectors("points");
                faces.corners = (0..faces.points.len() as u32).collect();
                faces.counts = vec![1; faces.points.len()];
            }
            "Cube" => {
                let half = prim.number("size", 2.0) / 2.0;
                for axis in 0..3 {
                    faces.rectangle(axis, [half; 3], 1.0);
                    faces.rectangle(axis, [half; 3], -1.0);
                }
            }
            "Plane" => {
                let [width, length] = ["width", "length"].map(|name| prim.number(name, 2.0) / 2.0);
                let half = if axis == 2 {
                    [width, length, 0.0]
                } else {
                    [length, width, 0.0]
                };
                faces.rectangle(axis, half, 1.0);
            }
            kind => profile(prim, kind)
                .iter()
                .for_each(|strip| faces.revolve(axis, strip)),
        }
        Ok(faces)
    }

    /// Adds a point given with `axis` last.
    fn push(&mut self, axis: usize, point: [f64; 3], normal: [f64; 3]) {
        for (list, mut vector) in [(&mut self.points, point), (&mut self.normals, normal)] {
            vector.rotate_left(2 - axis);
            list.push(vector.map(|n| n as f32));
        }
    }

    fn rectangle(&mut self, axis: usize, [x, y, z]: [f64; 3], side: f64) {
        self.counts.push(4);
        for [x, y] in [[-x, -y], [x, -y], [x, y], [-x, y]] {
            self.corners.push(self.points.len() as u32);
            self.push(axis, [x * side, y, z * side], [0.0, 0.0, side]);
        }
    }

    fn revolve(&mut self, axis: usize, strip: &[Ring]) {
        let first = self.points.len() as u32;
        for (at, normal) in strip {
            for segment in 0..SEGMENTS {
                let (sin, cos) = libm::sincos(TAU * f64::from(segment) / f64::from(SEGMENTS));
                let turn = |v: &DVec2| [v.x * cos, v.x * sin, v.y];
                self.push(axis, turn(at), turn(normal));
            }
        }
        for (ring, pair) in (0..).zip(strip.windows(2)) {
            for segment in 0..SEGMENTS {
                let [a, b] =
                    [segment, (segment + 1) % SEGMENTS].map(|n| first + ring * SEGMENTS + n);
                let quad = [a, b, b + SEGMENTS, a + SEGMENTS];
                let face =
                    &quad[usize::from(pair[0].0.x == 0.0)..4 - usize::from(pair[1].0.x == 0.0)];
                self.counts.push(face.len() as u32);
                self.corners.extend(face);
            }
        }
    }
}

/// A radius and a height, and the normal there.
type Ring = (DVec2, DVec2);

/// The smooth strips of a round shape, each from the bottom up.
fn profile(prim: &Prim<'_>, kind: &str) -> Vec<Vec<Ring>> {
    let usual = if kind == "Capsule" { 0.5 } else { 1.0 };
    let radius = prim.number("radius", usual);
    let half = match kind {
        "Sphere" => 0.0,
        _ => prim.number("height", usual * 2.0) / 2.0,
    };
    let bottom = DVec2::new(prim.number("radiusBottom", radius), -half);
    let top = match kind {
        "Cone" => DVec2::new(0.0, half),
        _ => DVec2::new(prim.number("radiusTop", radius), half),
    };
    if kind == "Sphere" || kind == "Capsule" {
        let dome = |rim: DVec2, side: f64| {
            (0..=QUARTER_RINGS).map(move |ring| {
                let (sin, cos) =
                    libm::sincos(FRAC_PI_2 * f64::from(ring) / f64::from(QUARTER_RINGS));
                let normal = DVec2::new(sin, cos * side);
                (normal * rim.x + DVec2::Y * rim.y, normal)
            })
        };
        let upper = dome(top, 1.0).rev().skip(usize::from(half == 0.0));
        return vec![dome(bottom, -1.0).chain(upper).collect()];
    }
    let outline = [DVec2::Y * -half, bottom, top, DVec2::Y * half];
    let strip = |ends: &[DVec2]| {
        let normal = (ends[0] - ends[1]).perp().try_normalize()?;
        Some(vec![(ends[0], normal), (ends[1], normal)])
    };
    outline.windows(2).filter_map(strip).collect()
}
