//! Materials, textures and samplers as glTF.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{labelled, put};
use crate::scene::{AlphaMode, Filter, Material, Texture, UvTransform, Wrap};

/// The tables that materials share.
#[derive(Default)]
pub(super) struct Tables {
    /// The document's index for each image of the scene that ships.
    pub(super) images: BTreeMap<usize, usize>,
    pub(super) textures: IndexSet<Value>,
    pub(super) samplers: IndexSet<Value>,
    pub(super) extensions: BTreeSet<String>,
}

impl Tables {
    pub(super) fn material(&mut self, material: &Material) -> Value {
        let share = |value: f32| value.clamp(0.0, 1.0);
        let mut pbr = json!({
            "baseColorFactor": material.base_color.map(share),
            "metallicFactor": share(material.metallic),
            "roughnessFactor": share(material.roughness),
        });
        let color = self.slot(material.base_color_texture);
        put(&mut pbr, "baseColorTexture", color);
        let surface = self.slot(material.metallic_roughness_texture);
        put(&mut pbr, "metallicRoughnessTexture", surface);

        let mut out = labelled(&material.name, &material.extras);
        out["pbrMetallicRoughness"] = pbr;
        let emission = self.slot(material.emissive_texture);
        put(&mut out, "emissiveTexture", emission);
        let with_factor = |mut slot: Value, key: &str, factor: f32| {
            put(&mut slot, key, (factor != 1.0).then_some(factor));
            slot
        };
        if let Some(slot) = self.slot(material.normal_texture) {
            out["normalTexture"] = with_factor(slot, "scale", material.normal_scale);
        }
        if let Some(slot) = self.slot(material.occlusion_texture) {
            let strength = share(material.occlusion_strength);
            out["occlusionTexture"] = with_factor(slot, "strength", strength);
        }

        let mut extensions = material.extensions.clone();
        // Without its texture, an emissive factor would make the whole surface glow.
        let lost = material.emissive_texture.is_some() && out.get("emissiveTexture").is_none();
        if material.emissive != [0.0; 3] && !lost {
            let strength = material.emissive.into_iter().fold(1.0, f32::max);
            out["emissiveFactor"] = json!(material.emissive.map(|value| share(value / strength)));
            if strength > 1.0 {
                extensions.insert(
                    "KHR_materials_emissive_strength".into(),
                    json!({"emissiveStrength": strength}),
                );
            }
        }
        if material.unlit {
            extensions.insert("KHR_materials_unlit".into(), json!({}));
        }
        self.extensions.extend(extensions.keys().cloned());
        put(&mut out, "extensions", extensions);
        if material.double_sided {
            out["doubleSided"] = true.into();
        }
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => out["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask(cutoff) => {
                out["alphaMode"] = "MASK".into();
                out["alphaCutoff"] = cutoff.max(0.0).into();
            }
        }
        out
    }

    fn slot(&mut self, texture: Option<Texture>) -> Option<Value> {
        let texture = texture?;
        let source = *self.images.get(&texture.image)?;
        let [wrap_s, wrap_t] = texture.sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let mut sampler = json!({"wrapS": wrap_s, "wrapT": wrap_t});
        texture.sampler.filter.write_to(&mut sampler);
        let (sampler, _) = self.samplers.insert_full(sampler);
        let (index, _) = self
            .textures
            .insert_full(json!({"sampler": sampler, "source": source}));
        let mut slot = json!({"index": index});
        if texture.uv_set != 0 {
            slot["texCoord"] = texture.uv_set.into();
        }
        let uv = texture.transform;
        if uv != UvTransform::default() {
            self.extensions.insert("KHR_texture_transform".into());
            slot["extensions"]["KHR_texture_transform"] =
                json!({"offset": uv.offset, "rotation": uv.rotation, "scale": uv.scale});
        }
        Some(slot)
    }
}

impl Filter {
    pub(crate) fn write_to(self, sampler: &mut Value) {
        let (mag, min) = match self {
            Self::Unstated => return,
            Self::Linear => (9729, 9987),
            Self::Nearest => (9728, 9984),
        };
        (sampler["magFilter"], sampler["minFilter"]) = (mag.into(), min.into());
    }
}
