//! Material bindings, and `UsdPreviewSurface` networks as metallic-roughness materials.

use openusd::usd::{Collection, MembershipQuery};
use rpak_archive::Message;
use serde_json::json;

use super::shader::{Factor, ShaderInput, ShaderReader};
use super::stage::{Prim, text};
use super::{Builder, extras, materialx, normal_map};
use crate::read::assemble::append;
use crate::read::material::{channel_map, set_clearcoat, set_extension};
use crate::scene::{AlphaMode, ColorChannel, Material, Texture, UvTransform, Wrap};
use crate::warning::WarningKind;

const PURPOSES: [&str; 3] = [":preview", "", ":full"];

pub(super) type Key = (Option<String>, Surface);

/// What USD keeps on the mesh and glTF in the material.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Surface {
    pub(super) double_sided: bool,
    pub(super) uv_names: Vec<String>,
    /// The bits of the display colour, if it is the same all over.
    pub(super) color: Option<[u32; 4]>,
    pub(super) translucent: bool,
}

#[derive(Clone, Default)]
pub(super) struct BoundMaterial {
    pub(super) material: Option<usize>,
    /// The primvars that give colour and opacity.
    pub(super) primvars: [Option<String>; 2],
}

pub(super) fn direct_binding<'a>(prim: &Prim<'a>) -> Option<Prim<'a>> {
    PURPOSES
        .iter()
        .find_map(|purpose| prim.targets(&format!("material:binding{purpose}")).pop())
}

/// The material that `holder` binds to `prim` for `purpose`, and whether it overrules descendants.
fn binding<'a>(holder: &Prim<'a>, prim: &Prim<'a>, purpose: &str) -> Option<(Prim<'a>, bool)> {
    let stage = prim.stage;
    let prefix = format!("material:binding:collection{purpose}:");
    let members = |name: &str| -> Option<MembershipQuery> {
        let targets = stage.checked(holder.usd.relationship(name).targets());
        let (path, property) = targets.first()?.split_property()?;
        let collection = Collection::new(path, property.strip_prefix("collection:")?);
        stage.checked(collection.compute_membership_query(&stage.usd).map(Some))
    };
    let by_collection = holder.properties().into_iter().find(|name| {
        name.strip_prefix(&prefix)
            .is_some_and(|rest| !rest.contains(':'))
            && members(name).is_some_and(|members| members.is_path_included(prim.path()))
    });
    let name = by_collection.unwrap_or_else(|| format!("material:binding{purpose}"));
    let material = holder.targets(&name).pop()?;
    let strength = text(holder.metadata(&name, "bindMaterialAs"));
    Some((material, strength == "strongerThanDescendants"))
}

pub(super) fn bound_to<'a>(prim: &Prim<'a>) -> Option<Prim<'a>> {
    let (material, _) = PURPOSES.iter().find_map(|purpose| {
        prim.lineage()
            .filter_map(|holder| binding(&holder, prim, purpose))
            .reduce(|nearer, outer| if outer.1 { outer } else { nearer })
    })?;
    if material.kind() != "Material" {
        let message = "it is bound as a material, but there is no such material";
        material.warn(WarningKind::MissingData, message);
        return None;
    }
    Some(material)
}

fn preview_surface<'a>(material: &Prim<'a>) -> Option<Prim<'a>> {
    let outputs = ["outputs:surface", "outputs:mtlx:surface"];
    outputs.iter().find_map(|output| {
        let feed = ShaderInput::of(material, output);
        feed.shader("UsdPreviewSurface").cloned()
    })
}

impl Builder {
    pub(super) fn look(&mut self, prim: Option<&Prim<'_>>, mut surface: Surface) -> BoundMaterial {
        let shader = prim.and_then(preview_surface);
        let materialx = prim
            .filter(|_| shader.is_none())
            .and_then(materialx::Surface::of);
        let mut look = BoundMaterial::default();
        let mut material = Material {
            double_sided: surface.double_sided,
            ..Material::default()
        };
        if let Some(shader) = &shader {
            (surface.color, surface.translucent) = (None, false);
            look.primvars = ["diffuseColor", "opacity"].map(|name| shader.input(name).primvar());
        } else if materialx.is_some() {
            (surface.color, surface.translucent) = (None, false);
        } else {
            surface.uv_names.clear();
            match surface.color {
                Some(color) => material.base_color = color.map(f32::from_bits),
                None => {
                    look.primvars = ["displayColor", "displayOpacity"].map(|name| Some(name.into()))
                }
            }
            if surface.translucent {
                material.alpha_mode = AlphaMode::Blend;
            }
        }
        let key = (prim.map(Prim::shared_path), surface);
        if let Some(look) = self.materials.get(&key) {
            return look.clone();
        }
        if let Some(prim) = prim {
            (material.name, material.extras) = (prim.name(), extras::of(prim));
            let mut reader = ShaderReader {
                uv_names: &key.1.uv_names,
                images: &mut self.images,
            };
            match (&shader, &materialx) {
                (Some(shader), _) => reader.read_surface(shader, &mut material),
                (None, Some(surface)) => reader.read_materialx(surface, &mut material),
                (None, None) => prim.unsupported(
                    "it has no UsdPreviewSurface or known MaterialX surface, \
                     so the display colour is used",
                ),
            }
        }
        look.material = Some(append(&mut self.scene.materials, material));
        self.materials.insert(key, look.clone());
        look
    }
}

impl ShaderReader<'_> {
    fn read_surface(&mut self, shader: &Prim<'_>, material: &mut Material) {
        shader.warn_if_animated(&shader.properties());
        let constant = |name, fallback| shader.input(name).number(fallback);
        let color = self.factor(shader, "diffuseColor", [0.18; 3]);
        let opacity = self.factor(shader, "opacity", [1.0]);
        let ([red, green, blue], [alpha]) = (color.value, opacity.value);
        material.base_color = [red, green, blue, alpha].map(|n| n.clamp(0.0, 1.0));
        material.base_color_texture = color.map.map(|map| map.texture);
        material.opacity_map = opacity.map.filter(|map| {
            map.inverted
                || map.channel != ColorChannel::Alpha
                || Some(map.texture) != material.base_color_texture
        });
        let varies = opacity.map.is_some() || shader.input("opacity").primvar().is_some();
        material.alpha_mode = match constant("opacityThreshold", 0.0) {
            threshold if threshold > 0.0 => AlphaMode::Mask(threshold),
            _ if varies || alpha < 1.0 => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        material.states_opaque = constant("opacity", 0.0) >= 1.0;

        let roughness = self.factor(shader, "roughness", [0.5]);
        material.roughness = roughness.value[0].clamp(0.0, 1.0);
        material.roughness_map = roughness.map;
        if constant("useSpecularWorkflow", 0.0) == 0.0 {
            let metallic = self.factor(shader, "metallic", [0.0]);
            material.metallic = metallic.value[0].clamp(0.0, 1.0);
            material.metallic_map = metallic.map;
        } else {
            shader.unsupported(Message::new(
                "its specular colour is dropped",
                "use the metallic workflow",
            ));
        }
        if let (Some(rough), Some(metal)) = (material.roughness_map, material.metallic_map)
            && rough.texture == metal.texture
            && (rough.channel, metal.channel) == (ColorChannel::Green, ColorChannel::Blue)
            && !(rough.inverted || metal.inverted)
        {
            material.metallic_roughness_texture = Some(rough.texture);
            (material.roughness_map, material.metallic_map) = (None, None);
        }

        let emissive = self.factor(shader, "emissiveColor", [0.0; 3]);
        material.emissive = emissive.value;
        material.emissive_texture = emissive.map.map(|map| map.texture);
        let normal = self.factor(shader, "normal", [1.0; 3]);
        material.normal_texture = normal.map.map(|map| map.texture);
        if let Some(texture) = shader.input("normal").shader("UsdUVTexture") {
            normal_map::read(texture, material);
        }
        if let Some(map) = self.factor(shader, "occlusion", [1.0]).map {
            material.occlusion_texture = Some(map.texture);
            if map.channel != ColorChannel::Red || map.inverted {
                shader
                    .unsupported("glTF reads occlusion from red, so that channel is used as it is");
            }
        }

        let (ior, clearcoat) = (constant("ior", 1.5), constant("clearcoat", 0.0));
        if ior != 1.5 && ior >= 1.0 {
            set_extension(material, "KHR_materials_ior", json!({ "ior": ior }));
        }
        if clearcoat > 0.0 {
            set_clearcoat(material, clearcoat, constant("clearcoatRoughness", 0.01));
        }
        for name in ["displacement", "clearcoat", "clearcoatRoughness", "ior"] {
            if shader.input(name).source.is_some() {
                shader.unsupported(format!("its {name} map is dropped"));
            }
        }
    }

    fn factor<const N: usize>(
        &mut self,
        surface: &Prim<'_>,
        name: &str,
        fallback: [f32; N],
    ) -> Factor<N> {
        let feed = surface.input(name);
        let mut factor = Factor {
            value: feed.or(fallback),
            map: None,
        };
        let Some((shader, output)) = &feed.source else {
            return factor;
        };
        if feed.primvar().is_some() && matches!(name, "diffuseColor" | "opacity") {
            factor.value = [1.0; N];
            return factor;
        }
        let image_shader = feed.shader("UsdUVTexture");
        let Some(texture) = image_shader.and_then(|shader| self.texture(shader)) else {
            shader.unsupported(format!(
                "it is no UsdUVTexture with a file, so {name} is constant"
            ));
            return factor;
        };
        let (first, channel) = match output.as_str() {
            "g" if N == 1 => (1, ColorChannel::Green),
            "b" if N == 1 => (2, ColorChannel::Blue),
            "a" if N == 1 => (3, ColorChannel::Alpha),
            _ => (0, ColorChannel::Red),
        };
        let scale = shader.input("scale").or([1.0; 4]);
        let bias = shader.input("bias").or([0.0; 4]);
        let (scale, bias) = (&scale[first..][..N], &bias[first..][..N]);
        let inverted = N == 1 && scale[0] < 0.0 && scale[0] == -bias[0];
        let value = if inverted { bias } else { scale };
        factor.value.copy_from_slice(value);
        if !inverted && name != "normal" && bias.iter().any(|&bias| bias != 0.0) {
            shader.unsupported("glTF cannot hold its bias, which is dropped");
        }
        factor.map = channel_map(Some(texture), channel, inverted);
        factor
    }

    fn texture(&mut self, shader: &Prim<'_>) -> Option<Texture> {
        let mut texture = Texture {
            image: self.image(shader)?,
            ..Texture::default()
        };
        texture.sampler.wrap =
            ["wrapS", "wrapT"].map(|name| match shader.input(name).text().as_str() {
                "clamp" => Wrap::Clamp,
                "mirror" => Wrap::Mirror,
                "black" => {
                    shader.unsupported("glTF has no black border, so the texture is clamped");
                    Wrap::Clamp
                }
                _ => Wrap::Repeat,
            });
        let mut coordinates = shader.input("st");
        if let Some(node) = coordinates.shader("UsdTransform2d").cloned() {
            let rotation = node.input("rotation").number(0.0).to_radians();
            let scale = node.input("scale").or([1.0; 2]);
            let [s, t] = node.input("translation").or([0.0; 2]);
            // USD turns and scales around the bottom left corner, and glTF around the top left.
            let (sin, cos) = libm::sincosf(rotation);
            texture.transform = UvTransform {
                offset: [s - sin * scale[1], 1.0 - t - cos * scale[1]],
                rotation,
                scale,
            };
            coordinates = node.input("in");
        }
        let name = coordinates.primvar();
        let uv_set = name.and_then(|name| self.uv_names.iter().position(|known| *known == name));
        if uv_set.is_none() && coordinates.source.is_some() {
            shader.warn(
                WarningKind::MissingData,
                "a mesh lacks the UVs that it asks for, so the first set is used",
            );
        }
        texture.uv_set = uv_set.unwrap_or(0);
        Some(texture)
    }
}
