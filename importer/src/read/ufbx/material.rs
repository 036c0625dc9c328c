//! Each FBX shading model that ufbx knows, as metallic-roughness.

use std::collections::BTreeSet;

use rpak_archive::Message;
use serde_json::json;
use ufbx::{MaterialMap, ShaderType};

use super::extras;
use crate::read::Context;
use crate::read::material::{
    ImageTable, channel_map, phong_roughness, set_clearcoat, set_extension, set_opacity,
    uv_transform,
};
use crate::scene::{ColorChannel, Material, Sampler, Scene, Texture, Wrap};

struct Reader<'a, 'b> {
    file: &'a ufbx::Scene,
    context: &'a mut Context<'b>,
    pictures: ImageTable,
    /// The textures that the present material has found a place for.
    used: BTreeSet<u32>,
}

/// Reads the materials in ufbx's order, so that its ids are their indices.
pub(super) fn read_all(file: &ufbx::Scene, scene: &mut Scene, context: &mut Context<'_>) {
    let mut reader = Reader {
        file,
        context,
        pictures: ImageTable::default(),
        used: BTreeSet::new(),
    };
    scene.materials = file.materials.iter().map(|m| reader.material(m)).collect();
    scene.images = reader.pictures.images;
}

fn number(map: &MaterialMap, default: f32) -> f32 {
    if map.has_value {
        map.value_vec4.x as f32
    } else {
        default
    }
}

fn color(map: &MaterialMap, default: f32) -> [f32; 3] {
    let v = map.value_vec4;
    match (map.has_value, map.value_components) {
        (false, _) => [default; 3],
        (true, 1) => [v.x as f32; 3],
        (true, _) => [v.x, v.y, v.z].map(|x| x as f32),
    }
}

fn is_classic(source: &ufbx::Material) -> bool {
    use ShaderType::{FbxLambert, FbxPhong, Unknown};
    matches!(source.shader_type, FbxLambert | FbxPhong | Unknown)
}

/// Programs disagree on FBX's transparency factor, so `Opacity` is trusted first.
fn opacity(source: &ufbx::Material) -> f32 {
    if source.pbr.opacity.has_value || !is_classic(source) {
        return number(&source.pbr.opacity, 1.0);
    }
    let props = &source.element.props.props;
    if let Some(own) = props.iter().find(|prop| prop.name == "Opacity") {
        return own.value_vec4.x as f32;
    }
    let tint = color(&source.fbx.transparency_color, 1.0);
    let clear = number(&source.fbx.transparency_factor, 0.0) * tint.iter().sum::<f32>() / 3.0;
    // Some exporters write full transparency for none, and nobody exports an invisible surface.
    if clear < 1.0 { 1.0 - clear } else { 1.0 }
}

fn roughness(source: &ufbx::Material) -> f32 {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    if !is_classic(source) {
        return number(&pbr.roughness, 1.0 - number(&pbr.glossiness, 0.0));
    }
    let matt = source.shader_type == ShaderType::FbxLambert
        || number(&fbx.specular_factor, 1.0) == 0.0
        || color(&fbx.specular_color, 1.0) == [0.0; 3] && fbx.specular_color.texture.is_none();
    if matt {
        1.0
    } else {
        phong_roughness(number(&fbx.specular_exponent, 0.0))
    }
}

impl Reader<'_, '_> {
    fn material(&mut self, source: &ufbx::Material) -> Material {
        let (pbr, fbx) = (&source.pbr, &source.fbx);
        let classic = is_classic(source);
        let mut texture = |map: &MaterialMap| self.texture(map, source);
        let base_color_texture = texture(&pbr.base_color).or_else(|| texture(&fbx.diffuse_color));
        let emissive_texture = texture(&pbr.emission_color);
        let opacity_texture = texture(&pbr.opacity)
            .or_else(|| texture(&fbx.transparency_color))
            .or_else(|| texture(&fbx.transparency_factor));
        // A Phong material's map is one of shininess.
        let roughness_map = channel_map(texture(&pbr.roughness), ColorChannel::Red, classic)
            .or_else(|| channel_map(texture(&pbr.glossiness), ColorChannel::Red, true));
        let metallic_map = channel_map(texture(&pbr.metalness), ColorChannel::Red, false);
        let (mut normal_texture, mut bump) = (texture(&pbr.normal_map), texture(&fbx.bump));
        if source.shader_type == ShaderType::E3DsMaxPhysicalMaterial {
            bump = normal_texture.take().or(bump);
        }

        // In FBX a texture replaces its value, where in glTF the two multiply.
        let [r, g, b] = match base_color_texture {
            Some(_) => [1.0; 3],
            None => color(&pbr.base_color, 1.0).map(|x| x * number(&pbr.base_factor, 1.0)),
        };
        let glow = emissive_texture.map_or(color(&pbr.emission_color, 0.0), |_| [1.0; 3]);
        let mut material = Material {
            name: source.element.name.to_string(),
            base_color: [r, g, b, 1.0],
            metallic: metallic_map.map_or(number(&pbr.metalness, 0.0), |_| 1.0),
            roughness: roughness_map.map_or(roughness(source), |_| 1.0),
            emissive: glow.map(|x| x * number(&pbr.emission_factor, 1.0)),
            double_sided: source.features.double_sided.enabled,
            unlit: source.features.unlit.enabled,
            base_color_texture,
            emissive_texture,
            normal_texture,
            occlusion_texture: texture(&pbr.ambient_occlusion),
            roughness_map,
            metallic_map,
            extras: extras(&source.element),
            ..Material::default()
        };
        if source.shader_type == ShaderType::BlenderPhong && normal_texture.is_some() {
            material.normal_scale = number(&fbx.bump_factor, 1.0);
        }
        if let Some(bump) = bump {
            self.pictures.set_bump(&mut material, bump, self.context);
        }
        let map = channel_map(opacity_texture, ColorChannel::Alpha, false);
        set_opacity(&mut material, opacity(source), map);
        if !classic {
            self.layers(source, &mut material);
        }
        let used = std::mem::take(&mut self.used);
        for slot in &source.textures {
            if !used.contains(&slot.texture.element.typed_id) {
                self.context.warnings.unsupported(format!(
                    "material {:?} loses its {} map, which is off or has no place in metallic-roughness",
                    material.name, slot.material_prop
                ));
            }
        }
        material
    }

    /// Glass and lacquer, which glTF holds in extensions.
    fn layers(&mut self, source: &ufbx::Material, material: &mut Material) {
        let pbr = &source.pbr;
        let share = |map| number(map, 0.0).clamp(0.0, 1.0);
        if share(&pbr.transmission_factor) > 0.0 {
            let factor = json!({"transmissionFactor": share(&pbr.transmission_factor)});
            set_extension(material, "KHR_materials_transmission", factor);
            let ior = number(&pbr.specular_ior, 1.5);
            if (1.0..f32::MAX).contains(&ior) {
                set_extension(material, "KHR_materials_ior", json!({"ior": ior}));
            }
        }
        if share(&pbr.coat_factor) > 0.0 {
            let glossy = 1.0 - number(&pbr.coat_glossiness, 1.0);
            let rough = number(&pbr.coat_roughness, glossy);
            set_clearcoat(material, share(&pbr.coat_factor), rough);
        }
        for (map, what) in [
            (&pbr.sheen_factor, "sheen"),
            (&pbr.subsurface_factor, "subsurface scattering"),
        ] {
            if share(map) > 0.0 {
                let name = &material.name;
                let message = format!("material {name:?} loses its {what}, which Bevy cannot show");
                self.context.warnings.unsupported(message);
            }
        }
    }

    fn texture(&mut self, map: &MaterialMap, material: &ufbx::Material) -> Option<Texture> {
        let linked = map.texture.as_ref().filter(|_| map.texture_enabled)?;
        self.used.insert(linked.element.typed_id);
        if linked.file_textures.len() != 1 {
            let name = &*material.element.name;
            self.context.warnings.unsupported(Message::new(
                format!(
                    "material {name:?} has a layered or procedural texture, which glTF cannot hold"
                ),
                "bake it",
            ));
        }
        let source = linked.file_textures.first()?;
        let wrap = [source.wrap_u, source.wrap_v].map(|mode| match mode {
            ufbx::WrapMode::Repeat => Wrap::Repeat,
            ufbx::WrapMode::Clamp => Wrap::Clamp,
        });
        let id = material.element.typed_id;
        let uv_set = (self.file.meshes.iter())
            .filter(|mesh| mesh.uv_sets.len() > 1)
            .filter(|mesh| mesh.materials.iter().any(|m| m.element.typed_id == id))
            .find_map(|mesh| {
                let mut sets = mesh.uv_sets.iter();
                sets.position(|set| *set.name == *source.uv_set)
            });
        let placed = &source.uv_transform;
        let (offset, scale) = (placed.translation, placed.scale);
        let angle = 2.0 * libm::atan2(placed.rotation.z, placed.rotation.w);
        Some(Texture {
            image: self.image(source),
            uv_set: uv_set.unwrap_or(0),
            sampler: Sampler {
                wrap,
                ..Sampler::default()
            },
            transform: uv_transform([offset.x, offset.y], angle, [scale.x, scale.y]),
        })
    }

    fn image(&mut self, source: &ufbx::Texture) -> usize {
        let shared = self.file.texture_files.get(source.file_index as usize);
        let content = match shared {
            Some(file) if source.content.is_empty() => &file.content,
            _ => &source.content,
        };
        let paths = [
            &source.relative_filename,
            &source.absolute_filename,
            &source.filename,
        ];
        self.pictures
            .add(paths.map(ToString::to_string).into(), content)
    }
}
