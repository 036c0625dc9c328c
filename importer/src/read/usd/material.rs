//! Material bindings, and `UsdPreviewSurface` networks as metallic-roughness materials.

use openusd::sdf::Value;
use openusd::usd::{Collection, MembershipQuery};
use rpak_archive::Message;
use serde_json::json;

use super::stage::{Prim, element, numbers, text};
use super::{Builder, extras, materialx, normal_map};
use crate::scene::{
    AlphaMode, ChannelMap, ColorChannel, Image, ImageSource, Material, Sampler, Texture,
    UvTransform, Wrap,
};
use crate::warning::WarningKind;

/// Connections that go on for longer are a cycle.
pub(super) const MAX_HOPS: usize = 64;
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

/// What feeds a shader's input.
#[derive(Default)]
pub(super) struct ShaderInput<'a> {
    pub(super) value: Option<Value>,
    /// A shader, and the name of its output.
    pub(super) source: Option<(Prim<'a>, String)>,
}

impl<'a> ShaderInput<'a> {
    /// Follows connections through node graphs and the material's own inputs.
    pub(super) fn of(prim: &Prim<'a>, name: &str) -> Self {
        let (mut prim, mut name) = (prim.clone(), name.to_owned());
        let mut feed = Self::default();
        for _ in 0..MAX_HOPS {
            feed.value = prim.value(&name).or(feed.value);
            let Some(next) = prim.connection(&name) else {
                break;
            };
            (prim, name) = next;
            if let Some(output) = name
                .strip_prefix("outputs:")
                .filter(|_| prim.kind() == "Shader")
            {
                feed.source = Some((prim, output.into()));
                break;
            }
        }
        feed
    }

    pub(super) fn input(shader: &Prim<'a>, name: &str) -> Self {
        Self::of(shader, &format!("inputs:{name}"))
    }

    pub(super) fn or<const N: usize>(&self, fallback: [f32; N]) -> [f32; N] {
        let given = self
            .value
            .as_ref()
            .and_then(|value| element(&numbers(value).0, 0));
        given.map_or(fallback, |given| given.map(|n| n as f32))
    }

    pub(super) fn shader(&self, id: &str) -> Option<&Prim<'a>> {
        let (shader, _) = self.source.as_ref()?;
        shader.text("info:id").contains(id).then_some(shader)
    }

    pub(super) fn primvar(&self) -> Option<String> {
        Some(text(
            Self::input(self.shader("UsdPrimvarReader")?, "varname").value,
        ))
    }
}

/// An input, as a factor that multiplies a texture.
pub(super) struct Factor<const N: usize> {
    pub(super) value: [f32; N],
    pub(super) map: Option<ChannelMap>,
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
    let by_collection = holder.properties().into_iter().find(|name| {
        name.strip_prefix(&prefix)
            .is_some_and(|rest| !rest.contains(':'))
            && {
                let targets = stage.checked(holder.usd.relationship(name.as_str()).targets());
                let members = |target: &openusd::sdf::Path| -> Option<MembershipQuery> {
                    let (path, property) = target.split_property()?;
                    let collection = Collection::new(path, property.strip_prefix("collection:")?);
                    stage.checked(collection.compute_membership_query(&stage.usd).map(Some))
                };
                targets
                    .first()
                    .and_then(members)
                    .is_some_and(|members| members.is_path_included(prim.path()))
            }
    });
    let name = by_collection.unwrap_or_else(|| format!("material:binding{purpose}"));
    let material = holder.targets(&name).pop()?;
    Some((
        material,
        text(holder.metadata(&name, "bindMaterialAs")) == "strongerThanDescendants",
    ))
}

impl Builder<'_> {
    pub(super) fn bound_material<'a>(&mut self, prim: &Prim<'a>) -> Option<Prim<'a>> {
        let material = PURPOSES
            .iter()
            .find_map(|purpose| {
                let bindings = prim
                    .lineage()
                    .filter_map(|holder| binding(&holder, prim, purpose));
                bindings.reduce(|nearer, outer| if outer.1 { outer } else { nearer })
            })?
            .0;
        if material.kind() != "Material" {
            self.warn(
                WarningKind::MissingData,
                &material,
                "it is bound as a material, but there is no such material",
            );
            return None;
        }
        Some(material)
    }

    pub(super) fn look(&mut self, prim: Option<&Prim<'_>>, mut surface: Surface) -> BoundMaterial {
        let outputs = ["outputs:surface", "outputs:mtlx:surface"];
        let shader = prim.and_then(|prim| {
            outputs.iter().find_map(|output| {
                ShaderInput::of(prim, output)
                    .shader("UsdPreviewSurface")
                    .cloned()
            })
        });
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
            look.primvars =
                ["diffuseColor", "opacity"].map(|name| ShaderInput::input(shader, name).primvar());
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
            match (&shader, &materialx) {
                (Some(shader), _) => self.read_surface(shader, &key.1.uv_names, &mut material),
                (None, Some(surface)) => self.read_materialx(surface, &key.1.uv_names, &mut material),
                (None, None) => self.warn(
                    WarningKind::UnsupportedFeature,
                    prim,
                    "it has no UsdPreviewSurface or known MaterialX surface, so the display colour is used",
                ),
            }
        }
        look.material = Some(self.scene.materials.len());
        self.scene.materials.push(material);
        self.materials.insert(key, look.clone());
        look
    }

    fn read_surface(&mut self, shader: &Prim<'_>, uv_names: &[String], material: &mut Material) {
        self.warn_if_animated(shader, &shader.properties());
        let constant = |name, fallback| ShaderInput::input(shader, name).or([fallback])[0];
        let color = self.factor(shader, "diffuseColor", [0.18; 3], uv_names);
        let opacity = self.factor(shader, "opacity", [1.0], uv_names);
        let ([red, green, blue], [alpha]) = (color.value, opacity.value);
        material.base_color = [red, green, blue, alpha].map(|n| n.clamp(0.0, 1.0));
        material.base_color_texture = color.map.map(|map| map.texture);
        material.opacity_map = opacity.map.filter(|map| {
            map.inverted
                || map.channel != ColorChannel::Alpha
                || Some(map.texture) != material.base_color_texture
        });
        let varies =
            opacity.map.is_some() || ShaderInput::input(shader, "opacity").primvar().is_some();
        material.alpha_mode = match constant("opacityThreshold", 0.0) {
            threshold if threshold > 0.0 => AlphaMode::Mask(threshold),
            _ if varies || alpha < 1.0 => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        material.states_opaque = constant("opacity", 0.0) >= 1.0;

        let roughness = self.factor(shader, "roughness", [0.5], uv_names);
        material.roughness = roughness.value[0].clamp(0.0, 1.0);
        material.roughness_map = roughness.map;
        if constant("useSpecularWorkflow", 0.0) == 0.0 {
            let metallic = self.factor(shader, "metallic", [0.0], uv_names);
            material.metallic = metallic.value[0].clamp(0.0, 1.0);
            material.metallic_map = metallic.map;
        } else {
            self.warn(
                WarningKind::UnsupportedFeature,
                shader,
                Message::new(
                    "its specular colour is dropped",
                    "use the metallic workflow",
                ),
            );
        }
        if let (Some(rough), Some(metal)) = (material.roughness_map, material.metallic_map)
            && rough.texture == metal.texture
            && (rough.channel, metal.channel) == (ColorChannel::Green, ColorChannel::Blue)
            && !(rough.inverted || metal.inverted)
        {
            material.metallic_roughness_texture = Some(rough.texture);
            (material.roughness_map, material.metallic_map) = (None, None);
        }

        let emissive = self.factor(shader, "emissiveColor", [0.0; 3], uv_names);
        material.emissive = emissive.value;
        material.emissive_texture = emissive.map.map(|map| map.texture);
        let normal = self.factor(shader, "normal", [1.0; 3], uv_names);
        material.normal_texture = normal.map.map(|map| map.texture);
        if let Some(texture) = ShaderInput::input(shader, "normal").shader("UsdUVTexture") {
            normal_map::read(texture, material);
        }
        if let Some(map) = self.factor(shader, "occlusion", [1.0], uv_names).map {
            material.occlusion_texture = Some(map.texture);
            if map.channel != ColorChannel::Red || map.inverted {
                self.warn(
                    WarningKind::UnsupportedFeature,
                    shader,
                    "glTF reads occlusion from red, so that channel is used as it is",
                );
            }
        }

        let (ior, clearcoat) = (constant("ior", 1.5), constant("clearcoat", 0.0));
        if ior != 1.5 && ior >= 1.0 {
            material
                .extensions
                .insert("KHR_materials_ior".into(), json!({ "ior": ior }));
        }
        if clearcoat > 0.0 {
            let coat = json!({
                "clearcoatFactor": clearcoat.min(1.0),
                "clearcoatRoughnessFactor": constant("clearcoatRoughness", 0.01).clamp(0.0, 1.0),
            });
            material
                .extensions
                .insert("KHR_materials_clearcoat".into(), coat);
        }
        for name in ["displacement", "clearcoat", "clearcoatRoughness", "ior"] {
            if ShaderInput::input(shader, name).source.is_some() {
                self.warn(
                    WarningKind::UnsupportedFeature,
                    shader,
                    format!("its {name} map is dropped"),
                );
            }
        }
    }

    fn factor<const N: usize>(
        &mut self,
        surface: &Prim<'_>,
        name: &str,
        fallback: [f32; N],
        uv_names: &[String],
    ) -> Factor<N> {
        let feed = ShaderInput::input(surface, name);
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
        let texture = feed
            .shader("UsdUVTexture")
            .and_then(|shader| self.texture(shader, uv_names));
        let Some(texture) = texture else {
            self.warn(
                WarningKind::UnsupportedFeature,
                shader,
                format!("it is no UsdUVTexture with a file, so {name} is constant"),
            );
            return factor;
        };
        let (first, channel) = match output.as_str() {
            "g" if N == 1 => (1, ColorChannel::Green),
            "b" if N == 1 => (2, ColorChannel::Blue),
            "a" if N == 1 => (3, ColorChannel::Alpha),
            _ => (0, ColorChannel::Red),
        };
        let scale = ShaderInput::input(shader, "scale").or([1.0; 4]);
        let bias = ShaderInput::input(shader, "bias").or([0.0; 4]);
        let (scale, bias) = (&scale[first..][..N], &bias[first..][..N]);
        let inverted = N == 1 && scale[0] < 0.0 && scale[0] == -bias[0];
        factor
            .value
            .copy_from_slice(if inverted { bias } else { scale });
        if !inverted && name != "normal" && bias.iter().any(|&bias| bias != 0.0) {
            self.warn(
                WarningKind::UnsupportedFeature,
                shader,
                "glTF cannot hold its bias, which is dropped",
            );
        }
        factor.map = Some(ChannelMap {
            texture,
            channel,
            inverted,
        });
        factor
    }

    fn texture(&mut self, shader: &Prim<'_>, uv_names: &[String]) -> Option<Texture> {
        let image = self.image(shader)?;
        let wrap = ["wrapS", "wrapT"].map(|name| {
            match text(ShaderInput::input(shader, name).value).as_str() {
                "clamp" => Wrap::Clamp,
                "mirror" => Wrap::Mirror,
                "black" => {
                    self.warn(
                        WarningKind::UnsupportedFeature,
                        shader,
                        "glTF has no black border, so the texture is clamped",
                    );
                    Wrap::Clamp
                }
                _ => Wrap::Repeat,
            }
        });
        let mut coordinates = ShaderInput::input(shader, "st");
        let mut transform = UvTransform::default();
        if let Some(node) = coordinates.shader("UsdTransform2d").cloned() {
            let rotation = ShaderInput::input(&node, "rotation").or([0.0])[0].to_radians();
            let scale = ShaderInput::input(&node, "scale").or([1.0; 2]);
            let [s, t] = ShaderInput::input(&node, "translation").or([0.0; 2]);
            // USD turns and scales around the bottom left corner, and glTF around the top left.
            let (sin, cos) = libm::sincosf(rotation);
            transform = UvTransform {
                offset: [s - sin * scale[1], 1.0 - t - cos * scale[1]],
                rotation,
                scale,
            };
            coordinates = ShaderInput::input(&node, "in");
        }
        let name = coordinates.primvar();
        let uv_set = uv_names
            .iter()
            .position(|known| Some(known) == name.as_ref());
        if uv_set.is_none() && coordinates.source.is_some() {
            self.warn(
                WarningKind::MissingData,
                shader,
                "a mesh lacks the UVs that it asks for, so the first set is used",
            );
        }
        Some(Texture {
            image,
            uv_set: uv_set.unwrap_or(0),
            sampler: Sampler {
                wrap,
                ..Sampler::default()
            },
            transform,
        })
    }

    pub(super) fn image(&mut self, shader: &Prim<'_>) -> Option<usize> {
        let Value::AssetPath(file) = ShaderInput::input(shader, "file").value? else {
            return None;
        };
        if file.is_empty() {
            return None;
        }
        let mut paths = vec![
            file.resolved_path().unwrap_or(&file).to_owned(),
            file.to_string(),
        ];
        if file.contains("<UDIM>") {
            self.warn(
                WarningKind::UnsupportedFeature,
                shader,
                "glTF has no UDIM tiles, so tile 1001 is used for all",
            );
            paths
                .iter_mut()
                .for_each(|path| *path = path.replace("<UDIM>", "1001"));
        }
        let images = &mut self.scene.images;
        Some(
            *self
                .images
                .entry(paths[0].clone())
                .or_insert_with_key(|path| {
                    paths.retain(|path| !path.starts_with(super::files::ROOT));
                    paths.dedup();
                    let name = path.rsplit('/').next().unwrap_or_default();
                    images.push(Image {
                        name: name.rsplit_once('.').map_or(name, |parts| parts.0).into(),
                        source: shader
                            .stage
                            .files
                            .member(path)
                            .map_or(ImageSource::Reference(paths), ImageSource::Embedded),
                    });
                    images.len() - 1
                }),
        )
    }
}
