//! Bevy applies the transform of the base colour's texture to every texture of a material. Where
//! that would be wrong, the transforms are baked into the UVs.

use std::collections::BTreeMap;

use super::Placed;
use crate::scene::{Scene, UvTransform};
use crate::warning::{WarningKind, Warnings};

/// How many UV sets Bevy has.
const SETS: usize = 2;

/// Where a texture lies on a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    pub(crate) uv_set: usize,
    pub(crate) transform: UvTransform,
}

/// The placement that each UV set is to hold.
pub(crate) struct Plan([Option<Placement>; SETS]);

impl Plan {
    /// For textures with these `placements`, on meshes of up to `uv_sets` sets. The error is why
    /// there is none.
    pub(crate) fn new(placements: &[Placement], uv_sets: usize) -> Result<Self, &'static str> {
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
    pub(crate) fn changes(&self) -> impl Iterator<Item = (usize, Placement)> {
        let sets = self.0.into_iter().enumerate();
        sets.filter_map(|(set, placement)| Some((set, placement?)))
            .filter(|(set, it)| (it.uv_set, it.transform) != (*set, UvTransform::default()))
    }

    /// The UV set that holds one of the plan's placements.
    pub(crate) fn set_of(&self, placement: Placement) -> usize {
        let set = self.0.iter().position(|it| *it == Some(placement));
        set.unwrap_or(placement.uv_set)
    }
}

impl Placement {
    pub(crate) fn apply(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let UvTransform {
            offset,
            rotation,
            scale,
        } = self.transform;
        let (sin, cos) = libm::sincosf(rotation);
        let (u, v) = (u * scale[0], v * scale[1]);
        [cos * u + sin * v + offset[0], cos * v - sin * u + offset[1]]
    }
}

pub(crate) fn warn(material: &str, cause: &str, warnings: &mut Warnings) {
    warnings.add(WarningKind::EngineLimit, format!(
        "material {material:?} has textures with different transforms, of which Bevy uses only the base colour's, and {cause}; place them alike"
    ));
}

/// Bakes the transforms that Bevy would misapply. Only the textures of `images` count.
pub(crate) fn bake(scene: &mut Scene, images: &BTreeMap<usize, Placed>, warnings: &mut Warnings) {
    for (at, material) in scene.materials.iter_mut().enumerate() {
        let base = material
            .base_color_texture
            .filter(|it| images.contains_key(&it.image));
        let applied = base.map(|it| it.transform).unwrap_or_default();
        let slots = [
            &mut material.base_color_texture,
            &mut material.metallic_roughness_texture,
            &mut material.normal_texture,
            &mut material.occlusion_texture,
            &mut material.emissive_texture,
        ];
        let textures = slots.into_iter().flatten();
        let textures = Vec::from_iter(textures.filter(|it| images.contains_key(&it.image)));
        if textures.iter().all(|it| it.transform == applied) {
            continue;
        }
        let placements = Vec::from_iter(textures.iter().map(|it| Placement {
            uv_set: it.uv_set,
            transform: it.transform,
        }));
        let parts = scene
            .meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.primitives);
        let parts = Vec::from_iter(parts.filter(|part| part.material == Some(at)));
        let Some(uv_sets) = parts.iter().map(|part| part.uv_sets.len()).max() else {
            continue;
        };
        let plan = match Plan::new(&placements, uv_sets) {
            Ok(plan) => plan,
            Err(cause) => {
                warn(&material.name, cause, warnings);
                continue;
            }
        };
        for part in parts {
            let before = part.uv_sets.clone();
            for (set, placement) in plan.changes() {
                // The writer warns of a set that is missing.
                if let Some(uvs) = before.get(placement.uv_set) {
                    part.uv_sets
                        .resize(part.uv_sets.len().max(set + 1), Vec::new());
                    part.uv_sets[set] = uvs.iter().map(|&uv| placement.apply(uv)).collect();
                }
            }
        }
        for (texture, placement) in textures.into_iter().zip(placements) {
            texture.uv_set = plan.set_of(placement);
            texture.transform = UvTransform::default();
        }
    }
}
