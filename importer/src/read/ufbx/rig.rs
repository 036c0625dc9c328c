//! Skins: their joints, and the weights of each vertex.

use glam::Mat4;

use super::node;
use crate::ErrorKind;
use crate::scene::Skin;
use crate::warning::{WarningKind, Warnings};

/// A mesh's skin. Vertices without weights follow one more joint: the node that shows the mesh.
pub(super) struct Rig<'a> {
    skin: &'a ufbx::SkinDeformer,
    bones: Vec<usize>,
    anchored: bool,
}

impl<'a> Rig<'a> {
    pub(super) fn new(
        mesh: &'a ufbx::Mesh,
        name: &str,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>, ErrorKind> {
        let first = mesh.skin_deformers.first();
        let Some(skin) = first.filter(|skin| !skin.clusters.is_empty()) else {
            return Ok(None);
        };
        let clusters = skin.clusters.iter();
        let bones = clusters.map(|cluster| node::index(cluster.bone_node.as_ref()?));
        let bones = bones
            .collect::<Option<Vec<_>>>()
            .filter(|bones| bones.len() < u16::MAX.into());
        let bones = bones.ok_or_else(|| {
            ErrorKind::malformed(format_args!(
                "the skin of {name:?} lacks a bone, or has over 65,534"
            ))
        })?;
        let mut warn = |kind, what: &str| warnings.add(kind, format!("mesh {name:?} {what}"));
        if mesh.skin_deformers.len() > 1 {
            let what = "keeps only the first of its skins";
            warn(WarningKind::UnsupportedFeature, what);
        }
        if skin.max_weights_per_vertex > 4 {
            let what = "keeps only the 4 largest weights of a vertex, as Bevy takes no more";
            warn(WarningKind::EngineLimit, what);
        }
        if skin.skinning_method == ufbx::SkinningMethod::DualQuaternion
            || skin.dq_weights.iter().any(|&weight| weight > 0.0)
        {
            let what = "is skinned linearly, as glTF has no dual quaternions";
            warn(WarningKind::UnsupportedFeature, what);
        }
        let mut rig = Self {
            skin,
            bones,
            anchored: false,
        };
        rig.anchored = (0..mesh.num_vertices).any(|vertex| rig.weights(vertex).is_empty());
        Ok(Some(rig))
    }

    /// The largest comes first.
    fn weights(&self, vertex: usize) -> &[ufbx::SkinWeight] {
        let range = self.skin.vertices.get(vertex).map_or(0..0, |v| {
            v.weight_begin as usize..v.weight_begin as usize + v.num_weights as usize
        });
        self.skin.weights.get(range).unwrap_or_default()
    }

    pub(super) fn influence(&self, vertex: usize) -> ([u16; 4], [f32; 4]) {
        let given = self.weights(vertex);
        if given.is_empty() {
            return ([self.bones.len() as u16, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
        }
        let (mut joints, mut weights) = ([0; 4], [0.0; 4]);
        for (at, given) in given.iter().take(4).enumerate() {
            (joints[at], weights[at]) = (given.cluster_index as u16, given.weight as f32);
        }
        (joints, weights)
    }

    pub(super) fn into_skin(self, name: &str, node: usize) -> Skin {
        let binds = self.skin.clusters.iter().map(|cluster| {
            let m = &cluster.geometry_to_bone;
            [
                m.m00, m.m10, m.m20, 0., m.m01, m.m11, m.m21, 0., m.m02, m.m12, m.m22, 0., m.m03,
                m.m13, m.m23, 1.,
            ]
            .map(|x| x as f32)
        });
        let mut skin = Skin {
            name: name.into(),
            joints: self.bones,
            inverse_binds: binds.collect(),
        };
        if self.anchored {
            skin.joints.push(node);
            skin.inverse_binds.push(Mat4::IDENTITY.to_cols_array());
        }
        skin
    }
}
