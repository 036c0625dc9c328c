//! Geometry: a primitive for each material, with the primvars as its streams.

use std::collections::{BTreeMap, BTreeSet};

use super::material::{self, BoundMaterial};
use super::primvar::{Corner, Primvar, Rate};
use super::shapes::Faces;
use super::stage::Prim;
use super::{Builder, skel};
use crate::ErrorKind;
use crate::read::assemble::append;
use crate::read::polygon::Triangulator;
use crate::scene::{Attribute, Mesh, Primitive, Topology};
use crate::warning::WarningKind;

/// The shared paths of a mesh and of all that it inherits. Prims with one key show one mesh.
pub(super) type Key = Vec<Option<String>>;

const DISPLAY: [&str; 2] = ["displayColor", "displayOpacity"];

/// A mesh's primvars.
#[derive(Default)]
struct Streams {
    normals: Option<Primvar>,
    uv_sets: Vec<(String, Primvar)>,
    others: BTreeMap<String, Primvar>,
}

impl Builder {
    pub(super) fn add_mesh(&mut self, node: usize, prim: &Prim<'_>) -> Result<(), ErrorKind> {
        let mut parts = vec![(prim.clone(), material::bound_to(prim))];
        for subset in prim.children() {
            if subset.kind() == "GeomSubset"
                && matches!(subset.text("elementType").as_str(), "" | "face")
                && material::direct_binding(&subset).is_some()
            {
                let material = material::bound_to(&subset);
                parts.push((subset, material));
            }
        }
        let binding = skel::Binding::of(prim);
        let owners = DISPLAY.map(|name| prim.owner(&format!("primvars:{name}")));
        let inherited = parts.iter().map(|part| part.1.as_ref());
        let skeleton = binding.as_ref().map(|binding| &binding.skeleton);
        let key: Key = [Some(prim), skeleton]
            .into_iter()
            .chain(owners.iter().map(Option::as_ref))
            .chain(inherited)
            .map(|prim| prim.map(Prim::shared_path))
            .collect();
        if !self.meshes.contains_key(&key) {
            let mesh = self.read_mesh(prim, &parts, binding.as_ref())?;
            let index = (!mesh.primitives.is_empty()).then(|| append(&mut self.scene.meshes, mesh));
            self.meshes.insert(key.clone(), index);
        }
        self.scene.nodes[node].mesh = self.meshes[&key];
        self.deform(node, prim, binding)
    }

    fn read_mesh(
        &mut self,
        prim: &Prim<'_>,
        parts: &[(Prim<'_>, Option<Prim<'_>>)],
        binding: Option<&skel::Binding<'_>>,
    ) -> Result<Mesh, ErrorKind> {
        let faces = Faces::of(prim)?;
        let mut mesh = Mesh {
            name: prim.name(),
            ..Mesh::default()
        };
        if faces.corners.is_empty() {
            prim.warn(
                WarningKind::MissingData,
                "it has no faces, so its node is empty",
            );
            return Ok(mesh);
        }
        let kind = prim.kind();
        if kind == "Mesh" && prim.text("subdivisionScheme") != "none" {
            let message = "subdivision surfaces are converted as their control meshes";
            prim.stage.warnings.borrow_mut().unsupported(message);
        }
        prim.warn_if_animated(&["points", "size", "radius", "height"]);
        let streams = Streams::read(prim, &faces);
        let weights = binding
            .map(|binding| binding.weights(prim, &faces))
            .transpose()?;
        let shapes = skel::blend_shapes(prim, faces.points.len())?;
        mesh.morph_weights = vec![0.0; shapes.len()];
        mesh.morph_names = shapes.iter().map(|shape| shape.0.clone()).collect();

        let mut part_of = vec![Some(0); faces.counts.len()];
        for (index, (subset, _)) in parts.iter().enumerate().skip(1) {
            for face in subset.indices("indices", part_of.len())? {
                part_of[face as usize] = Some(index);
            }
        }
        for face in prim.indices("holeIndices", part_of.len())? {
            part_of[face as usize] = None;
        }
        let topology = if kind == "Points" {
            Topology::Points
        } else {
            Topology::Triangles
        };
        let left_handed = kind == "Mesh" && prim.text("orientation") == "leftHanded";
        let cut = cut(&faces, &part_of, parts.len(), topology, left_handed);
        let uv_names: Vec<String> = streams.uv_sets.iter().map(|set| set.0.clone()).collect();
        for ((corners, indices), (_, material)) in cut.into_iter().zip(parts) {
            let Some(&first) = corners.first().filter(|_| !indices.is_empty()) else {
                continue;
            };
            let display = DISPLAY.map(|name| streams.others.get(name));
            let uniform = display.iter().flatten().all(|it| it.rate == Rate::Constant);
            let surface = material::Surface {
                double_sided: prim.number("doubleSided", f64::from(kind == "Plane")) != 0.0,
                uv_names: uv_names.clone(),
                color: uniform.then(|| color(display, first).map(f32::to_bits)),
                translucent: display[1].is_some_and(|opacity| {
                    corners.iter().any(|&corner| opacity.at(corner)[0] < 1.0)
                }),
            };
            let look = self.look(material.as_ref(), surface);
            let mut primitive = streams.primitive(&faces, &corners, &look);
            (primitive.topology, primitive.indices) = (topology, indices);
            if let Some(weights) = &weights {
                primitive.influences = weights.at(&corners);
            }
            for (_, shape) in &shapes {
                let mut target = skel::morph_target(shape, &corners);
                if primitive.normals.is_empty() {
                    target.normals.clear();
                }
                primitive.morph_targets.push(target);
            }
            mesh.primitives.push(primitive);
        }
        Ok(mesh)
    }
}

/// USD's own renderer draws a mesh without a primvar that does not fit it.
fn usable(prim: &Prim<'_>, name: &str, faces: &Faces) -> Option<Primvar> {
    Primvar::read(prim, name, faces).unwrap_or_else(|cause| {
        let message = format!("a primvar is dropped: {cause}");
        prim.stage.warnings.borrow_mut().repaired(message);
        None
    })
}

impl Streams {
    fn read(prim: &Prim<'_>, faces: &Faces) -> Self {
        let properties = prim.properties();
        let names: BTreeSet<&str> = properties
            .iter()
            .filter_map(|name| name.strip_prefix("primvars:"))
            .filter(|name| !name.starts_with("skel:") && !name.ends_with(":indices"))
            .chain(DISPLAY)
            .collect();
        let mut streams = Self::default();
        for name in names {
            let attribute = format!("primvars:{name}");
            let Some(owner) = prim.owner(&attribute) else {
                continue;
            };
            let Some(primvar) = usable(&owner, &attribute, faces) else {
                continue;
            };
            if owner.path() != prim.path() && primvar.rate != Rate::Constant {
                continue;
            }
            let kind = super::stage::text(owner.metadata(&attribute, "typeName"));
            if name == "normals" {
                streams.normals = Some(primvar);
            } else if kind.starts_with("texCoord")
                || (primvar.width == 2 && !kind.starts_with("int"))
            {
                streams.uv_sets.push((name.into(), primvar));
            } else if primvar.width <= 4 {
                streams.others.insert(name.into(), primvar);
            } else {
                prim.unsupported(format!(
                    "{attribute} is dropped, as it is over four numbers wide"
                ));
            }
            if name != "normals" {
                owner.warn_if_animated(&[attribute]);
            }
        }
        if streams.normals.is_none() {
            streams.normals = usable(prim, "normals", faces);
        }
        streams
            .uv_sets
            .sort_by_key(|set| !["st", "st0", "UVMap", "map1"].contains(&set.0.as_str()));
        streams
    }

    fn primitive(&self, faces: &Faces, corners: &[Corner], look: &BoundMaterial) -> Primitive {
        let each = || corners.iter().copied();
        let tint = look
            .primvars
            .each_ref()
            .map(|name| self.others.get(name.as_ref()?));
        let uv_set = |(_, set): &(String, Primvar)| {
            let uvs = each().map(|corner| set.over(corner, [0.0; 2]));
            uvs.map(|[s, t]| [s, 1.0 - t]).collect()
        };
        // As colours, these would tint a material that does not ask for them.
        let unused = self.others.iter().filter(|&(name, primvar)| {
            primvar.rate != Rate::Constant
                && !look.primvars.iter().flatten().any(|used| used == name)
        });
        let attribute = |(name, primvar): (&String, &Primvar)| Attribute {
            name: name.clone(),
            width: primvar.width,
            values: Vec::from_iter(each().flat_map(|corner| primvar.at(corner)).copied()),
        };
        let shape_normal = |corner: Corner| faces.normals.get(corner.point as usize).copied();
        let is_tinted = tint.iter().any(Option::is_some);
        let colors = is_tinted.then(|| each().map(|corner| color(tint, corner)).collect());
        Primitive {
            positions: Vec::from_iter(each().map(|corner| faces.points[corner.point as usize])),
            normals: match &self.normals {
                Some(given) => each().map(|corner| given.over(corner, [0.0; 3])).collect(),
                None => each().map_while(shape_normal).collect(),
            },
            uv_sets: self.uv_sets.iter().map(uv_set).collect(),
            color_sets: Vec::from_iter(colors),
            attributes: unused.map(attribute).collect(),
            material: look.material,
            ..Primitive::default()
        }
    }
}

/// For each part, a vertex for each corner and the indices of its shapes.
fn cut(
    faces: &Faces,
    part_of: &[Option<usize>],
    parts: usize,
    topology: Topology,
    left_handed: bool,
) -> Vec<(Vec<Corner>, Vec<u32>)> {
    let mut parts = vec![(Vec::new(), Vec::new()); parts];
    let mut triangulator = Triangulator::default();
    let mut end = 0;
    for ((face, &count), part) in (0..).zip(&faces.counts).zip(part_of) {
        end += count;
        let Some(part) = part.filter(|_| count as usize >= topology.corners()) else {
            continue;
        };
        let (corners, indices) = &mut parts[part];
        let first = corners.len();
        corners.extend((end - count..end).map(|index| Corner {
            face,
            point: faces.corners[index as usize],
            index,
        }));
        if left_handed {
            corners[first + 1..].reverse();
        }
        let outline = corners[first..]
            .iter()
            .map(|corner| faces.points[corner.point as usize]);
        let shapes = if topology == Topology::Points {
            &[0]
        } else {
            triangulator.cut(outline, &[])
        };
        indices.extend(shapes.iter().map(|corner| first as u32 + corner));
    }
    parts
}

fn color([color, opacity]: [Option<&Primvar>; 2], corner: Corner) -> [f32; 4] {
    let mut rgba = color.map_or([1.0; 4], |color| color.over(corner, [1.0; 4]));
    rgba[3] = opacity.map_or(rgba[3], |opacity| opacity.at(corner)[0]);
    rgba.map(|n| n.clamp(0.0, 1.0))
}
