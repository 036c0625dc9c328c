//! Cuts a face into triangles that cover it exactly, concave or not.

use std::collections::BTreeSet;

use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Keeps its buffers from one face to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    earcut: Earcut<f64>,
    points: Vec<DVec3>,
    triangles: Vec<u32>,
}

impl Triangulator {
    /// The triangles of the face with these corners, as positions in that list, wound as the face is.
    /// `holes` says where in the list each hole starts.
    pub(crate) fn cut(
        &mut self,
        corners: impl IntoIterator<Item = [f32; 3]>,
        holes: &[u32],
    ) -> &[u32] {
        let Self {
            earcut,
            points,
            triangles,
        } = self;
        points.clear();
        let precise = |corner| Vec3::from(corner).as_dvec3();
        points.extend(corners.into_iter().map(precise));
        triangles.clear();
        let holes_fit =
            holes.is_sorted() && holes.iter().all(|&start| (start as usize) < points.len());
        let holes = if holes_fit { holes } else { &[] };
        let outline = &points[..holes.first().map_or(points.len(), |&start| start as usize)];
        let count = outline.len();
        let turn = |a: DVec3, b: DVec3, c: DVec3| (b - a).cross(c - a);
        let normal: DVec3 = (2..count)
            .map(|i| turn(outline[0], outline[i - 1], outline[i]))
            .sum();

        let is_convex_at = |first: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| outline[(first + step) % count]);
            turn(a, b, c).dot(normal) > 0.0
        };
        let plane = if holes.is_empty() && (count <= 3 || (0..count).all(is_convex_at)) {
            None
        } else {
            normal.try_normalize()
        };
        if let Some(normal) = plane {
            let (u, v) = normal.any_orthonormal_pair();
            let flat = points.iter().map(|point| [point.dot(u), point.dot(v)]);
            earcut.earcut(flat, holes, triangles);
            for triangle in triangles.as_chunks_mut::<3>().0 {
                let [a, b, c] = triangle.map(|corner| points[corner as usize]);
                if turn(a, b, c).dot(normal) < 0.0 {
                    triangle.swap(1, 2);
                }
            }
            if holes.is_empty() && triangles.len() < (count - 2) * 3 && is_bent(outline, normal) {
                close_gaps(triangles, count as u32);
            }
        }
        if triangles.is_empty() {
            triangles.extend((2..count as u32).flat_map(|i| [0, i - 1, i]));
        }
        triangles
    }
}

fn is_bent(outline: &[DVec3], normal: DVec3) -> bool {
    /// The share of its size by which rounding may lift a flat face's corner.
    const TOLERANCE: f64 = 1e-4;
    let spokes = || outline.iter().map(|&point| point - outline[0]);
    let size = spokes().map(DVec3::length).fold(0.0, f64::max);
    spokes().any(|spoke| spoke.dot(normal).abs() > size * TOLERANCE)
}

/// Ear clipping skips corners that line up or cross over when seen along the normal, which leaves
/// holes in a bent face. This cuts the whole face again, along the diagonals that were found.
fn close_gaps(triangles: &mut Vec<u32>, count: u32) {
    let mut edges = BTreeSet::new();
    for &[a, b, c] in triangles.as_chunks().0 {
        edges.extend([(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to), from.max(to))));
    }
    triangles.clear();
    let mut spans = vec![(0, count - 1)];
    while let Some((first, last)) = spans.pop() {
        if last - first < 2 {
            continue;
        }
        let longest = edges.range((first, first + 1)..(first, last)).next_back();
        let middle = longest.map_or(first + 1, |edge| edge.1);
        triangles.extend([first, middle, last]);
        spans.extend([(first, middle), (middle, last)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The area of each triangle, negative where it faces -Z.
    fn areas(corners: &[[f32; 2]], holes: &[u32]) -> Vec<f32> {
        let mut triangulator = Triangulator::default();
        let triangles = triangulator.cut(corners.iter().map(|&[x, y]| [x, y, 0.0]), holes);
        let area = |[a, b, c]: [glam::Vec2; 3]| (b - a).perp_dot(c - a) / 2.0;
        triangles
            .as_chunks::<3>()
            .0
            .iter()
            .map(|triangle| area(triangle.map(|i| corners[i as usize].into())))
            .collect()
    }

    #[test]
    fn concave_faces_and_holes_keep_their_area_and_winding() {
        let mut dart = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]];
        assert_eq!(areas(&dart, &[]), [2.0, 2.0]);
        dart.reverse();
        assert_eq!(areas(&dart, &[]), [-2.0, -2.0]);
        let outline = [[0.0, 0.0], [3.0, 0.0], [3.0, 3.0], [0.0, 3.0]];
        let hole = [[1.0, 1.0], [1.0, 2.0], [2.0, 2.0], [2.0, 1.0]];
        let frame = [outline, hole].concat();
        assert_eq!(areas(&frame, &[4]).iter().sum::<f32>(), 8.0);
        assert!(areas(&frame[..2], &[]).is_empty());
    }
}
