//! Chooses the UV set that each texture transform is baked into.

use crate::scene::UvTransform;

/// How many UV sets Bevy has.
const SETS: usize = 2;

/// Where a texture lies on a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    pub(super) uv_set: usize,
    pub(super) transform: UvTransform,
}

/// The placement that each UV set is to hold.
pub(super) struct Plan([Option<Placement>; SETS]);

impl Plan {
    /// For textures with these `placements`, on meshes of up to `uv_sets` sets. The error is why
    /// there is none.
    pub(super) fn new(placements: &[Placement], uv_sets: usize) -> Result<Self, &'static str> {
        let mut plan = Self([None; SETS]);
        // A set that some texture uses as it is stays as it is.
        let mut placements = placements.to_vec();
        placements.sort_by_key(|it| it.transform != UvTransform::default());
        for &placement in &placements {
            if let Some(own) = plan.0.get_mut(placement.uv_set) {
                own.get_or_insert(placement);
            }
        }
        for &placement in &placements {
            if plan.0.contains(&Some(placement)) {
                continue;
            }
            let free = (uv_sets..SETS).find(|&set| plan.0[set].is_none());
            plan.0[free.ok_or("no UV set is free to bake them into")?] = Some(placement);
        }
        Ok(plan)
    }

    /// Each UV set that changes, with what it is made from.
    pub(super) fn changes(&self) -> impl Iterator<Item = (usize, Placement)> {
        let sets = self.0.into_iter().enumerate();
        sets.filter_map(|(set, placement)| Some((set, placement?)))
            .filter(|(set, it)| (it.uv_set, it.transform) != (*set, UvTransform::default()))
    }

    /// The UV set that holds one of the plan's placements.
    pub(super) fn set_of(&self, placement: Placement) -> usize {
        let set = self.0.iter().position(|it| *it == Some(placement));
        set.unwrap_or(placement.uv_set)
    }
}

impl Placement {
    pub(super) fn apply(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let (offset, scale) = (self.transform.offset, self.transform.scale);
        let (sin, cos) = libm::sincosf(self.transform.rotation);
        let (u, v) = (u * scale[0], v * scale[1]);
        [cos * u + sin * v + offset[0], cos * v - sin * u + offset[1]]
    }
}
