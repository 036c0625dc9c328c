//! Skins: their joints, and the weights of each vertex.

use super::node;
use crate::ErrorKind;
use crate::scene::Skin;
use crate::warning::{WarningKind, Warnings};

const IDENTITY: [f32; 16] = [
    1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.,
];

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
        let Some(skin) = mesh
            .skin_deformers
            .first()
            .filter(|skin| !skin.clusters.is_empty())
        else {
            return Ok(None);
        };
        let bones = skin
            .clusters
            .iter()
            .map(|cluster| node::index(cluster.bone_node.as_ref()?));
        let bones = bones
            .collect::<Option<Vec<_>>>()
            .filter(|bones| bones.len() < u16::MAX.into());
        let bones = bones.ok_or_else(|| {
            ErrorKind::malformed(format_args!(
                "the skin of {name:?} lacks a bone, or has over 65,534"
            ))
        })?;
        for (lost, kind, what) in [
            (
                mesh.skin_deformers.len() > 1,
                WarningKind::UnsupportedFeature,
                "keeps only the first of its skins",
            ),
            (
                skin.max_weights_per_vertex > 4,
                WarningKind::EngineLimit,
                "keeps only the 4 largest weights of a vertex, as Bevy takes no more",
            ),
            (
                skin.skinning_method == ufbx::SkinningMethod::DualQuaternion
                    || skin.dq_weights.iter().any(|&weight| weight > 0.0),
                WarningKind::UnsupportedFeature,
                "is skinned linearly, as glTF has no dual quaternions",
            ),
        ] {
            if lost {
                warnings.add(kind, format!("mesh {name:?} {what}"));
            }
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
        let four = [0, 1, 2, 3].map(|at| {
            given
                .get(at)
                .map_or((0, 0.0), |w| (w.cluster_index as u16, w.weight as f32))
        });
        (four.map(|(joint, _)| joint), four.map(|(_, weight)| weight))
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
        Skin {
            name: name.into(),
            joints: self
                .bones
                .into_iter()
                .chain(self.anchored.then_some(node))
                .collect(),
            inverse_binds: binds.chain(self.anchored.then_some(IDENTITY)).collect(),
        }
    }
}
