//! How the skeleton of a clip's file lies on the character's.
//!
//! In the scene, a bone of the character is at `placement × the file's bone × correction`.

use std::collections::BTreeSet;

use glam::{DAffine3, DQuat, DVec3};

use super::matching;
use super::rig::{Pose, Rig};
use crate::UpAxis;
use crate::scene::{Clip, Property, space};

/// Two skeletons of one kind differ by less than this angle, in radians, at nearly every bone.
const WIDE_ANGLE: f64 = 0.5;
const SLIGHT_ANGLE: f64 = 0.03;

pub(super) struct Binding<'a> {
    pub from: &'a Rig,
    pub to: &'a Rig,
    /// The character's node for each of the file's.
    pub matches: Vec<Option<usize>>,
    /// Each comes after its anchor.
    pub bones: Vec<Bone>,
    pub placement: DAffine3,
    /// Whether the corrections had to be taken from two rest poses that differ.
    pub is_guess: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Bone {
    pub from: usize,
    pub to: usize,
    /// The nearest bone above it in the character.
    pub anchor: Option<usize>,
    /// The correction: for other axes, and for a unit that lies in a node's scale.
    pub turn: DQuat,
    pub size: f64,
    /// Whether it keeps the character's offset from its parent, since the two have other proportions.
    pub keeps_place: bool,
}

impl Bone {
    pub fn correction(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(DVec3::splat(self.size), self.turn, DVec3::ZERO)
    }
}

/// The way from a bone's anchor to the bone, in the scene at rest.
struct Limb {
    anchor: usize,
    from: DVec3,
    to: DVec3,
}

impl<'a> Binding<'a> {
    /// `up_axis` is the character's setting.
    pub fn new(from: &'a Rig, clips: &[Clip], to: &'a Rig, up_axis: Option<UpAxis>) -> Self {
        let mut binding = Self {
            from,
            to,
            matches: matching::by_name(from, to),
            bones: Vec::new(),
            placement: DAffine3::IDENTITY,
            is_guess: false,
        };
        binding.choose_bones(clips);
        let limbs = binding.limbs();
        let (factor, is_same_build) = measure(&limbs);
        let is_posed = from.rests_in(clips);
        for at in 0..binding.bones.len() {
            // Where the hips rest in a frame of the clip says nothing of where they stand.
            let is_anywhere = is_posed && binding.is_free(at);
            binding.bones[at].keeps_place = !is_same_build && !is_anywhere;
        }
        // A BVH states no up axis. A file that rests in a frame may just be lying down.
        binding.place(factor, up_axis.or((!is_posed).then_some(UpAxis::Z)));
        binding.correct(&limbs, factor);
        binding
    }

    /// A node that only wraps the skeleton is no bone, even if both have one of that name: it holds a file's unit and axes.
    fn choose_bones(&mut self, clips: &[Clip]) {
        let (from, to) = (self.from, self.to);
        let joints = Vec::from_iter(to.nodes.iter().map(|it| it.is_joint));
        let matches = self.matches.iter();
        let is_joint = Vec::from_iter(matches.map(|it| it.is_some_and(|it| joints[it])));
        let (wraps, holds_joints) = (from.tree.above(&is_joint), to.tree.above(&joints));
        let (moved, has_joints) = (keyed(clips), to.has_joints());
        let mut sources = vec![None; to.nodes.len()];
        for (node, found) in self.matches.iter().enumerate() {
            let is_prop =
                moved.contains(&node) && !wraps[node] && found.is_some_and(|it| !holds_joints[it]);
            if let Some(found) = found.filter(|it| !to.nodes[*it].has_skin)
                && (is_joint[node] || is_prop || !has_joints)
            {
                sources[found] = Some(node);
            }
        }
        let mut nearest = vec![None; to.nodes.len()];
        for &node in &to.tree.order {
            nearest[node] = to.tree.parents[node].and_then(|it| nearest[it]);
            if let Some(source) = sources[node] {
                self.bones.push(Bone {
                    from: source,
                    to: node,
                    anchor: nearest[node].replace(self.bones.len()),
                    turn: DQuat::IDENTITY,
                    size: 1.0,
                    keeps_place: false,
                });
            }
        }
    }

    /// Whether `bone` is the top one, or hangs from a root at the origin.
    fn is_free(&self, bone: usize) -> bool {
        let rest = |anchor: usize| self.to.nodes[self.bones[anchor].to].rest.translation;
        self.bones[bone]
            .anchor
            .is_none_or(|it| rest(it).length() < 1e-6)
    }

    /// Those that show the build. What hangs from the top bone does not: hips and IK targets rest wherever a frame had them.
    fn limbs(&self) -> Vec<Limb> {
        let limb = |bone: &Bone| {
            let above = self.bones[bone.anchor?];
            let from =
                self.from.world[bone.from].translation - self.from.world[above.from].translation;
            let to = self.to.world[bone.to].translation - self.to.world[above.to].translation;
            let anchor = bone.anchor?;
            (from.length().min(to.length()) > 1e-6).then_some(Limb { anchor, from, to })
        };
        let (inner, top): (Vec<_>, _) = (self.bones.iter().filter_map(limb))
            .partition(|it| self.bones[it.anchor].anchor.is_some());
        if inner.is_empty() { top } else { inner }
    }

    /// The clip stays where its file has it, unless the two skeletons plainly meet in another way: with the nodes
    /// around them set aside, or with another up axis.
    fn place(&mut self, factor: f64, up_axis: Option<UpAxis>) {
        let scaled = DAffine3::from_scale(DVec3::splat(factor));
        self.placement = scaled;
        let Some(root) = self.bones.first() else {
            return;
        };
        let rigid = |space: DAffine3| {
            DAffine3::from_rotation_translation(rotation_of(space), space.translation)
        };
        let unwrapped = rigid(self.to.space_of(root.to))
            * scaled
            * rigid(self.from.space_of(root.from)).inverse();
        let upright = up_axis.and_then(space::rotation_to_y).map(|it| {
            DAffine3::from_quat(glam::Quat::from_array(it).as_dquat().normalize()) * scaled
        });
        let gap = |placement: &DAffine3| -> f64 {
            let gap = |bone: &Bone| {
                let place = placement.transform_point3(self.from.world[bone.from].translation);
                place.distance(self.to.world[bone.to].translation)
            };
            self.bones.iter().map(gap).sum()
        };
        for other in [Some(unwrapped), upright].into_iter().flatten() {
            if gap(&other) + 1e-6 < gap(&self.placement) / 5.0 {
                self.placement = other;
            }
        }
    }

    /// A file's rest pose may be any frame, so it is used only if the bones' own axes plainly differ.
    fn correct(&mut self, limbs: &[Limb], factor: f64) {
        let (from, to, placed) = (self.from, self.to, rotation_of(self.placement));
        let in_bone = Vec::from_iter(limbs.iter().map(|limb| {
            let anchor = self.bones[limb.anchor];
            let own = rotation_of(from.world[anchor.from]).inverse() * limb.from;
            own.angle_between(rotation_of(to.world[anchor.to]).inverse() * limb.to)
        }));
        let in_scene = Vec::from_iter(
            limbs
                .iter()
                .map(|it| (placed * it.from).angle_between(it.to)),
        );
        let is_slight = |angles: &[f64]| angles.iter().all(|it| *it < SLIGHT_ANGLE);
        let is_wide = |angles: &[f64]| !few(angles.iter().map(|it| *it > WIDE_ANGLE));
        let has_other_axes = is_wide(&in_bone) || is_slight(&in_scene) && !is_slight(&in_bone);
        self.is_guess = has_other_axes && is_wide(&in_scene);

        let size_of = |place: DAffine3| libm::cbrt(place.matrix3.determinant().abs());
        // What brings each bone of the character into the file's rest pose, as from an A to a T.
        let mut swings = vec![DQuat::IDENTITY; self.bones.len()];
        for at in 0..self.bones.len() {
            let bone = self.bones[at];
            swings[at] = bone.anchor.map_or(DQuat::IDENTITY, |it| swings[it]);
            let own_limbs =
                Vec::from_iter(limbs.iter().filter(|it| self.is_guess && it.anchor == at));
            if let [only] = own_limbs[..] {
                let (now, wanted) = (swings[at] * only.to, placed * only.from);
                swings[at] =
                    DQuat::from_rotation_arc(now.normalize(), wanted.normalize()) * swings[at];
            }
            let (own, wanted) = (from.world[bone.from], to.world[bone.to]);
            self.bones[at].size = match bone.anchor {
                Some(anchor) => self.bones[anchor].size,
                None => size_of(wanted) / (factor * size_of(own)),
            };
            if has_other_axes {
                self.bones[at].turn =
                    (placed * rotation_of(own)).inverse() * swings[at] * rotation_of(wanted);
            }
        }
    }

    /// Whether any of the motion in `clips` reaches the character. For a still pose, any key counts.
    pub fn is_moved_by(&self, clips: &[Clip]) -> bool {
        let mut channels = Vec::from_iter(clips.iter().flat_map(|it| &it.channels));
        if !channels.iter().all(|it| it.is_constant()) {
            channels.retain(|it| !it.is_constant());
        }
        let mut is_bone = vec![false; self.from.nodes.len()];
        for bone in &self.bones {
            is_bone[bone.from] = true;
        }
        let is_above = self.from.tree.above(&is_bone);
        channels.into_iter().any(|it| match it.property {
            Property::MorphWeights => !self.morph_sources(it.node).is_empty(),
            _ => is_bone[it.node] || is_above[it.node],
        })
    }

    /// Those morph targets of the file's `node` that the character has.
    fn morph_sources(&self, node: usize) -> Vec<usize> {
        let of = |to: usize| matching::morph_targets(&self.from.nodes[node], &self.to.nodes[to]);
        let sources = self.matches[node].map(of).unwrap_or_default();
        sources.into_iter().flatten().collect()
    }

    /// The names of the morph targets that `clips` give a weight, and that a mesh of the character lacks.
    pub fn lacking_targets(&self, clips: &[Clip]) -> BTreeSet<&str> {
        let mut lacking = BTreeSet::new();
        for channel in clips.iter().flat_map(|it| &it.channels) {
            if channel.property != Property::MorphWeights || self.matches[channel.node].is_none() {
                continue;
            }
            let sources = self.morph_sources(channel.node);
            for (at, name) in self.from.nodes[channel.node].morph_names.iter().enumerate() {
                let mut weights = channel.values.iter().skip(at).step_by(channel.width());
                if !sources.contains(&at) && weights.any(|it| *it != 0.0) {
                    lacking.insert(name.as_str());
                }
            }
        }
        lacking
    }

    /// The names of the nodes that `clips` key and the character lacks. What a wrapping node does is not lost.
    pub fn lacking(&self, clips: &[Clip]) -> Vec<&str> {
        let roots = self.bones.iter().filter(|it| it.anchor.is_none());
        let wrappers = BTreeSet::from_iter(roots.flat_map(|it| self.from.tree.ancestors(it.from)));
        let channels = clips.iter().flat_map(|it| &it.channels);
        // Exporters key every object, the meshes too.
        let telling = channels.filter(|it| !self.from.nodes[it.node].has_mesh || !it.is_constant());
        let mut nodes = BTreeSet::from_iter(telling.map(|it| it.node));
        nodes.retain(|it| self.matches[*it].is_none() && !wrappers.contains(it));
        nodes
            .into_iter()
            .map(|it| self.from.nodes[it].name.as_str())
            .collect()
    }
}

/// How many times larger the character is, and whether that is all the difference in their proportions.
fn measure(limbs: &[Limb]) -> (f64, bool) {
    let mut ratios = Vec::from_iter(limbs.iter().map(|it| it.to.length() / it.from.length()));
    ratios.sort_by(f64::total_cmp);
    let Some(&median) = ratios.get(ratios.len() / 2) else {
        return (1.0, true);
    };
    let is_same_build = few(ratios.iter().map(|it| (it / median - 1.0).abs() > 0.01));
    let total = |way: fn(&Limb) -> DVec3| limbs.iter().map(|it| way(it).length()).sum::<f64>();
    let mut factor = median;
    if !is_same_build {
        factor = total(|it| it.to) / total(|it| it.from);
    }
    if (factor - 1.0).abs() < 1e-4 {
        factor = 1.0;
    }
    (factor, is_same_build)
}

/// The nodes whose transform has keys.
fn keyed(clips: &[Clip]) -> BTreeSet<usize> {
    let channels = clips.iter().flat_map(|it| &it.channels);
    channels
        .filter(|it| it.property != Property::MorphWeights)
        .map(|it| it.node)
        .collect()
}

/// Whether at most a quarter are true.
fn few(all: impl ExactSizeIterator<Item = bool>) -> bool {
    let count = all.len();
    4 * all.filter(|it| *it).count() <= count
}

fn rotation_of(place: DAffine3) -> DQuat {
    Pose::from(place).rotation
}
