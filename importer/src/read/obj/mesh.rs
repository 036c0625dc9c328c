//! An OBJ's shapes as indexed primitives, with normals from its smoothing groups if it has none.

use foldhash::HashMap;

use super::parse::{NONE, Part, Values};
use crate::read::material::to_linear;
use crate::read::polygon::Triangulator;
use crate::read::sharing::VertexSharing;
use crate::scene::vector::{cross, sub, unit};
use crate::scene::{Primitive, Scene, Topology};

/// A position, UV and normal, then the smoothing group if that stands in for the normal.
type Key = [u32; 4];

pub(super) struct Builder {
    values: Values,
    triangulator: Triangulator,
    sharing: VertexSharing,
    /// The sum of the face normals at a position in a smoothing group, whatever their materials.
    sums: HashMap<[u32; 2], [f32; 3]>,
    /// The object, primitive and vertex that wait for each sum.
    waiting: Vec<([usize; 3], [u32; 2])>,
    built: HashMap<usize, usize>,
}

impl Builder {
    pub(super) fn new(mut values: Values) -> Self {
        let given = || values.colors.iter().flat_map(|color| &color[..3]);
        let bytes = given().all(|x| x.fract() == 0.0) && given().any(|&x| x > 1.0);
        let full = if bytes { 255.0 } else { 1.0 };
        for value in values.colors.iter_mut().flat_map(|color| &mut color[..3]) {
            *value = to_linear(*value / full);
        }
        Self {
            sharing: VertexSharing::new(values.positions.len()),
            values,
            triangulator: Triangulator::default(),
            sums: HashMap::default(),
            waiting: Vec::new(),
            built: HashMap::default(),
        }
    }

    /// Every index in `part` must be in range, or [`NONE`].
    pub(super) fn primitive(&mut self, part: Part) -> Primitive {
        let [has_uvs, has_normals] =
            [1, 2].map(|at| part.corners.iter().any(|corner| corner[at] != NONE));
        let values = &self.values;
        let point = |corner: &[u32; 3]| values.positions[corner[0] as usize];
        let mut vertices = Vec::<Key>::new();
        let mut indices = Vec::with_capacity(part.corners.len());
        let (mut shape, mut flat) = (Vec::new(), Vec::new());
        let mut rest = &part.corners[..];
        for &[count, group] in &part.shapes {
            let corners;
            (corners, rest) = rest.split_at(count as usize);
            let group = if part.topology == Topology::Triangles {
                group
            } else {
                NONE
            };
            let mut face_normal = None;
            shape.clear();
            for &[position, uv, normal] in corners {
                let group = if normal == NONE { group } else { NONE };
                let key = [position, uv, normal, group];
                let is_same = |vertex: u32| vertices[vertex as usize] == key;
                let same = match group {
                    // The corners of a flat face share nothing.
                    0 => None,
                    _ => self.sharing.find(position, is_same),
                };
                let vertex = same.unwrap_or_else(|| {
                    vertices.push(key);
                    self.sharing.add(position)
                });
                shape.push(vertex);
                if group != NONE {
                    let normal = *face_normal.get_or_insert_with(|| {
                        let spoke = |corner| sub(point(corner), point(&corners[0]));
                        let fan = corners
                            .windows(2)
                            .map(|pair| cross(spoke(&pair[0]), spoke(&pair[1])));
                        fan.fold([0.0; 3], add)
                    });
                    if group == 0 {
                        flat.push((vertex, normal));
                    } else {
                        let sum = self.sums.entry([position, group]).or_default();
                        *sum = add(*sum, normal);
                    }
                }
            }
            match part.topology {
                Topology::Triangles if count > 3 => {
                    let cut = self.triangulator.cut(corners.iter().map(point), &[]);
                    indices.extend(cut.iter().map(|&corner| shape[corner as usize]));
                }
                Topology::Lines => indices.extend(shape.windows(2).flatten()),
                _ => indices.extend(&shape),
            }
        }
        drop((part.corners, part.shapes));
        self.sharing.clear(vertices.iter().map(|key| key[0]));

        let built = self.built.entry(part.object).or_default();
        let mut smoothed = false;
        for (vertex, &[position, _, _, group]) in vertices.iter().enumerate() {
            smoothed |= group != NONE;
            if group != NONE && group != 0 {
                self.waiting
                    .push(([part.object, *built, vertex], [position, group]));
            }
        }
        *built += 1;
        let mut primitive = Primitive {
            topology: part.topology,
            material: part.material,
            indices,
            positions: stream(&vertices, 0, &values.positions, [0.0; 3]),
            ..Primitive::default()
        };
        if has_uvs {
            primitive.uv_sets = vec![stream(&vertices, 1, &values.uvs, [0.0, 1.0])];
        }
        if has_normals || smoothed {
            primitive.normals = stream(&vertices, 2, &values.normals, [0.0; 3]);
        }
        for (vertex, normal) in flat {
            primitive.normals[vertex as usize] = unit(normal).unwrap_or_default();
        }
        let is_painted = |key: &Key| (key[0] as usize) < values.colors.len();
        if vertices.iter().any(is_painted) {
            primitive.color_sets = vec![stream(&vertices, 0, &values.colors, [1.0; 4])];
        }
        primitive
    }

    /// Fills in the smoothing groups' normals, once `scene` has every primitive in the order built.
    pub(super) fn smooth(self, scene: &mut Scene) {
        for ([object, primitive, vertex], key) in self.waiting {
            let normal = self.sums.get(&key).and_then(|&sum| unit(sum));
            scene.meshes[object].primitives[primitive].normals[vertex] = normal.unwrap_or_default();
        }
    }
}

fn add(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

fn stream<T: Copy>(vertices: &[Key], at: usize, values: &[T], absent: T) -> Vec<T> {
    let value = |key: &Key| values.get(key[at] as usize).copied().unwrap_or(absent);
    vertices.iter().map(value).collect()
}
