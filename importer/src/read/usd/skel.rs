//! UsdSkel: skeletons, their animation, skins and blend shapes.

use std::collections::BTreeMap;

use glam::DMat4;

use super::motion::key_times;
use super::primvar::{Corner, Primvar};
use super::shapes::Faces;
use super::stage::{Prim, Stage};
use super::{Builder, xform};
use crate::ErrorKind;
use crate::scene::{Influences, MorphTarget, Property, Skin};
use crate::warning::WarningKind;

const JOINT_INDICES: &str = "primvars:skel:jointIndices";
const JOINT_WEIGHTS: &str = "primvars:skel:jointWeights";

/// What ties a mesh to a skeleton.
pub(super) struct Binding<'a> {
    pub(super) skeleton: Prim<'a>,
    /// The prims that hold the joint indices and the weights.
    owners: [Prim<'a>; 2],
}

/// A skinned node whose skeleton may not have been reached yet.
pub(super) struct PendingSkin {
    node: usize,
    skeleton: String,
    skin: Skin,
}

pub(super) struct Weights {
    indices: Primvar,
    weights: Primvar,
    /// The skeleton's joint for each of the mesh's own.
    joints: Vec<Option<u16>>,
}

/// Where each of `names` is in `order`.
fn positions(names: &[String], order: &[String]) -> Vec<Option<usize>> {
    let order: BTreeMap<_, _> = order.iter().zip(0..).collect();
    names.iter().map(|name| order.get(name).copied()).collect()
}

impl<'a> Binding<'a> {
    pub(super) fn of(prim: &Prim<'a>) -> Option<Self> {
        let skeleton = prim.inherited_target("skel:skeleton");
        Some(Self {
            skeleton: skeleton.filter(|skeleton| !skeleton.texts("joints").is_empty())?,
            owners: [prim.owner(JOINT_INDICES)?, prim.owner(JOINT_WEIGHTS)?],
        })
    }

    pub(super) fn weights(&self, prim: &Prim<'_>, faces: &Faces) -> Result<Weights, ErrorKind> {
        let order = self.skeleton.texts("joints");
        let own = prim
            .owner("skel:joints")
            .map(|prim| prim.texts("skel:joints"));
        let joints = positions(own.as_ref().unwrap_or(&order), &order);
        let joints = Vec::from_iter(joints.into_iter().map(|joint| u16::try_from(joint?).ok()));
        self.owners[0].indices(JOINT_INDICES, joints.len())?;
        let indices = Primvar::read(&self.owners[0], JOINT_INDICES, faces)?;
        match indices.zip(Primvar::read(&self.owners[1], JOINT_WEIGHTS, faces)?) {
            Some((indices, weights)) if indices.width == weights.width => Ok(Weights {
                indices,
                weights,
                joints,
            }),
            _ => Err(prim.malformed("its joint indices and weights differ in number")),
        }
    }
}

impl Weights {
    /// The influences, with the strongest in the first set.
    pub(super) fn at(&self, corners: &[Corner]) -> Vec<Influences> {
        let empty = || Influences {
            joints: vec![[0; 4]; corners.len()],
            weights: vec![[0.0; 4]; corners.len()],
        };
        let mut sets = vec![empty()];
        let mut pulls: Vec<(u16, f32)> = Vec::new();
        for (vertex, &corner) in corners.iter().enumerate() {
            pulls.clear();
            for (&index, &weight) in self.indices.at(corner).iter().zip(self.weights.at(corner)) {
                let joint = self.joints.get(index as usize).copied().flatten();
                let Some(joint) = joint.filter(|_| weight > 0.0 || weight.is_nan()) else {
                    continue;
                };
                match pulls.iter_mut().find(|pull| pull.0 == joint) {
                    Some(pull) => pull.1 += weight,
                    None => pulls.push((joint, weight)),
                }
            }
            pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
            sets.resize_with(sets.len().max(pulls.len().div_ceil(4)), empty);
            for (slot, &(joint, weight)) in pulls.iter().enumerate() {
                sets[slot / 4].joints[vertex][slot % 4] = joint;
                sets[slot / 4].weights[vertex][slot % 4] = weight;
            }
        }
        sets
    }
}

/// A shape's offsets by point, as offsets by vertex.
pub(super) fn morph_target(shape: &MorphTarget, corners: &[Corner]) -> MorphTarget {
    let select = |offsets: &[[f32; 3]]| {
        corners
            .iter()
            .map_while(|corner| offsets.get(corner.point as usize).copied())
            .collect()
    };
    MorphTarget {
        positions: select(&shape.positions),
        normals: select(&shape.normals),
        tangents: Vec::new(),
    }
}

/// Each blend shape's name, and its offsets by point.
pub(super) fn blend_shapes(
    prim: &Prim<'_>,
    points: usize,
) -> Result<Vec<(String, MorphTarget)>, ErrorKind> {
    let names = prim.texts("skel:blendShapes");
    let targets = prim.targets("skel:blendShapeTargets");
    if names.len() != targets.len() {
        let message = "its blend shapes are dropped, as their names and targets differ in number";
        prim.warn(WarningKind::RepairedValue, message);
        return Ok(Vec::new());
    }
    let mut shapes = Vec::new();
    for (name, shape) in names.into_iter().zip(targets) {
        if shape.has_property_under("inbetweens:") {
            shape.unsupported("glTF cannot hold its in-between shapes, which are dropped");
        }
        let moved = shape.indices("pointIndices", points)?;
        let needed = if moved.is_empty() {
            points
        } else {
            moved.len()
        };
        let spread = |given: Vec<[f32; 3]>| {
            if !given.is_empty() && given.len() != needed {
                return Err(shape.malformed("its offsets and points differ in number"));
            }
            let mut offsets = vec![[0.0; 3]; points];
            for (index, offset) in given.into_iter().enumerate() {
                offsets[moved.get(index).map_or(index, |&point| point as usize)] = offset;
            }
            Ok(offsets)
        };
        let normals = shape.vectors("normalOffsets");
        let mut target = MorphTarget {
            positions: spread(shape.vectors("offsets"))?,
            ..MorphTarget::default()
        };
        if !normals.is_empty() {
            target.normals = spread(normals)?;
        }
        shapes.push((name, target));
    }
    Ok(shapes)
}

impl Builder {
    pub(super) fn add_skeleton(&mut self, node: usize, prim: &Prim<'_>) -> Result<(), ErrorKind> {
        let names = prim.texts("joints");
        let rests = prim.numbers("restTransforms");
        let binds = prim.numbers("bindTransforms");
        let mut earlier: BTreeMap<&str, usize> = BTreeMap::new();
        let mut joints: Vec<usize> = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let parent = name
                .rmatch_indices('/')
                .find_map(|(end, _)| earlier.get(&name[..end]).copied());
            let leaf = name.rsplit('/').next().unwrap_or_default();
            let parent_node = parent.map_or(node, |parent| joints[parent]);
            let joint = self.add_node(leaf.into(), Some(parent_node))?;
            let bind = |index: Option<usize>| {
                let matrix = index.and_then(|index| xform::matrix(&binds, index));
                matrix.unwrap_or(DMat4::IDENTITY)
            };
            let rest = xform::matrix(&rests, index)
                .unwrap_or_else(|| bind(parent).inverse() * bind(Some(index)));
            let (transform, sheared) = xform::decompose(rest);
            if sheared {
                prim.unsupported("glTF cannot hold the shear of its joints, which is dropped");
            }
            self.scene.nodes[joint].transform = transform;
            earlier.insert(name, index);
            joints.push(joint);
        }
        if let Some(animation) = prim.inherited_target("skel:animationSource") {
            let parts = ["translations", "rotations", "scales"];
            let lists = |time| parts.map(|name| animation.numbers_at(name, time));
            let times = key_times(&animation, parts, false)?;
            let frames: Vec<_> = times.iter().map(|&time| lists(Some(time))).collect();
            let still = lists(None);
            let order = positions(&names, &animation.texts("joints"));
            for (&joint, index) in joints.iter().zip(order) {
                let Some(index) = index.filter(|index| index * 3 < still[0].len()) else {
                    continue;
                };
                if times.is_empty() {
                    self.scene.nodes[joint].transform = xform::from_lists(&still, index);
                }
                self.animate(joint, &times, &xform::poses(&frames, index))?;
            }
        }
        self.skeletons.insert(prim.path().to_string(), joints);
        Ok(())
    }

    /// Gives the mesh at `node` its skin and the motion of its blend shapes.
    pub(super) fn deform(
        &mut self,
        node: usize,
        prim: &Prim<'_>,
        binding: Option<Binding<'_>>,
    ) -> Result<(), ErrorKind> {
        let Some(mesh) = self.scene.nodes[node].mesh else {
            return Ok(());
        };
        if let Some(Binding { skeleton, .. }) = binding {
            if prim.text("primvars:skel:skinningMethod") == "dualQuaternion" {
                prim.unsupported("glTF has no dual-quaternion skinning, so it is skinned linearly");
            }
            let name = "primvars:skel:geomBindTransform";
            let placed = prim
                .owner(name)
                .and_then(|prim| xform::matrix(&prim.numbers(name), 0));
            let binds = skeleton.numbers("bindTransforms");
            let inverse_binds = (0..skeleton.texts("joints").len()).map(|joint| {
                let inverse =
                    xform::matrix(&binds, joint)?.inverse() * placed.unwrap_or(DMat4::IDENTITY);
                let mut inverse = inverse.as_mat4().to_cols_array();
                inverse[15] = 1.0;
                Some(inverse)
            });
            let inverse_binds = (inverse_binds.collect::<Option<_>>())
                .ok_or_else(|| skeleton.malformed("it has fewer bindTransforms than joints"))?;
            let skin = Skin {
                name: skeleton.name(),
                joints: Vec::new(),
                inverse_binds,
            };
            self.unbound.push(PendingSkin {
                node,
                skeleton: skeleton.path().to_string(),
                skin,
            });
        } else if prim.value(JOINT_WEIGHTS).is_some() {
            prim.warn(
                WarningKind::MissingData,
                "its skin is dropped, as it is bound to no skeleton",
            );
        }
        let names = &self.scene.meshes[mesh].morph_names;
        if names.is_empty() {
            return Ok(());
        }
        let skeleton = prim.inherited_target("skel:skeleton");
        let holder = skeleton.as_ref().unwrap_or(prim);
        let Some(animation) = holder.inherited_target("skel:animationSource") else {
            return Ok(());
        };
        let order = positions(names, &animation.texts("blendShapes"));
        let at = |time| {
            let weights = animation.numbers_at("blendShapeWeights", time);
            let given = order.iter().map(|&index| weights.get(index?));
            Vec::from_iter(given.map(|weight| weight.map_or(0.0, |&n| n as f32)))
        };
        self.scene.meshes[mesh].morph_weights = at(None);
        let times = key_times(&animation, ["blendShapeWeights"], false)?;
        if !times.is_empty() {
            let values = times.iter().flat_map(|&time| at(Some(time))).collect();
            self.add_track(node, Property::MorphWeights, &times, values)?;
        }
        Ok(())
    }

    /// Ties the waiting nodes, from the `first` on, to their skeletons.
    pub(super) fn bind_skins(&mut self, stage: &Stage, first: usize) {
        for pending in self.unbound.split_off(first) {
            let (node, skeleton, mut skin) = (pending.node, pending.skeleton, pending.skin);
            let Some(joints) = self.skeletons.get(&skeleton) else {
                stage.warnings.borrow_mut().missing_data(format!(
                    "{skeleton}: it is hidden or outside its SkelRoot, so it poses nothing"
                ));
                continue;
            };
            skin.joints.clone_from(joints);
            if self.scene.skins.last() != Some(&skin) {
                self.scene.skins.push(skin);
            }
            self.scene.nodes[node].skin = Some(self.scene.skins.len() - 1);
        }
    }
}
