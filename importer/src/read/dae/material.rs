//! Effects of the common profile, as metallic-roughness materials.

use percent_encoding::percent_decode_str;
use rpak_archive::Message;

use super::document::{Element, float};
use super::geometry::Part;
use super::{Reader, extras};
use crate::ErrorKind;
use crate::inputs::find::file_name;
use crate::read::assemble::append;
use crate::read::material::channel_map;
use crate::scene::{
    AlphaMode, ColorChannel, Filter, Image, ImageSource, Material, Sampler, Texture, UvTransform,
    Wrap,
};
use crate::warning::WarningKind;

/// An effect's names for UV sets other than the first, and which of a primitive's each one is.
pub(super) type UvSets<'a> = Vec<(&'a str, usize)>;

/// An `<instance_material>`.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Binding<'a> {
    symbol: Option<&'a str>,
    target: &'a str,
    uv_numbers: Vec<(&'a str, u32)>,
}

impl<'a> Binding<'a> {
    pub(super) fn all(instance: Element<'a>) -> Vec<Self> {
        let bindings = instance.tree().filter(|e| e.tag() == "instance_material");
        let uv = |e: Element<'a>| Some((e.attribute("semantic")?, e.parsed("input_set")?));
        bindings
            .map(|binding| Self {
                symbol: binding.attribute("symbol"),
                target: binding.attribute("target").unwrap_or_default(),
                uv_numbers: binding.all("bind_vertex_input").filter_map(uv).collect(),
            })
            .collect()
    }
}

/// An effect as one material uses it.
struct Effect<'a, 'b> {
    material: Element<'a>,
    element: Element<'a>,
    shader: Element<'a>,
    uv_sets: &'b UvSets<'a>,
}

impl<'a> Effect<'a, '_> {
    fn parameter(&self, sid: &str) -> Option<Element<'a>> {
        let named = |e: &Element<'a>| match e.tag() {
            "setparam" => e.attribute("ref") == Some(sid),
            "newparam" => e.attribute("sid") == Some(sid),
            _ => false,
        };
        self.material.tree().chain(self.element.tree()).find(named)
    }

    fn numbers(&self, slot: &str) -> Option<Vec<f32>> {
        let slot = self.shader.child(slot)?;
        let linked = slot
            .child("param")
            .and_then(|p| self.parameter(p.attribute("ref")?));
        let mut values = linked.unwrap_or(slot).children();
        let value = values.find(|e| e.tag() == "color" || e.tag().starts_with("float"))?;
        value.text().split_whitespace().map(float).collect()
    }

    fn number(&self, slot: &str) -> Option<f32> {
        self.numbers(slot)?.first().copied()
    }

    fn color(&self, slot: &str) -> Option<[f32; 4]> {
        match self.numbers(slot)?[..] {
            [r, g, b] => Some([r, g, b, 1.0]),
            [r, g, b, a, ..] => Some([r, g, b, a]),
            _ => None,
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn bound_material(
        &mut self,
        part: &Part<'a>,
        bindings: &[Binding<'a>],
    ) -> Result<Option<usize>, ErrorKind> {
        let by_symbol = |symbol| self.document.get("material", symbol);
        let named = part.symbol.and_then(by_symbol);
        // Some exporters leave out the binding, and others its symbol.
        let only = bindings
            .first()
            .filter(|_| bindings.len() == 1 && named.is_none());
        let binding = bindings.iter().find(|b| b.symbol == part.symbol).or(only);
        let Some(element) = binding.map_or(named, |binding| by_symbol(binding.target)) else {
            if let Some(Binding { target, .. }) = binding {
                self.warnings
                    .missing_data(format!("material {target:?} is not in the file"));
            }
            return Ok(None);
        };
        let uv_sets = binding.iter().flat_map(|binding| &binding.uv_numbers);
        let uv_sets = uv_sets.filter_map(|&(name, number)| {
            let set = part.uv_numbers.iter().position(|&own| own == number)?;
            (set > 0).then_some((name, set))
        });
        let key = (element, uv_sets.collect());
        if let Some(&known) = self.materials.get(&key) {
            return Ok(Some(known));
        }
        let material = self.material(element, &key.1)?;
        let index = append(&mut self.scene.materials, material);
        self.materials.insert(key, index);
        Ok(Some(index))
    }

    fn material(
        &mut self,
        source: Element<'a>,
        uv_sets: &UvSets<'a>,
    ) -> Result<Material, ErrorKind> {
        let name = source.name();
        let mut material = Material {
            name: name.into(),
            extras: extras::read(source),
            ..Material::default()
        };
        let instance = source.child("instance_effect");
        let element = instance.and_then(|instance| self.document.instanced(instance, "effect"));
        let is_shader =
            |e: &Element<'_>| matches!(e.tag(), "phong" | "blinn" | "lambert" | "constant");
        let Some((element, shader)) = element.and_then(|e| Some((e, e.tree().find(is_shader)?)))
        else {
            self.warnings.unsupported(format!(
                "material {name:?} becomes white, as it has no standard shader"
            ));
            return Ok(material);
        };
        let effect = Effect {
            material: source,
            element,
            shader,
            uv_sets,
        };

        // A constant shader's colour is its emission.
        material.unlit = shader.tag() == "constant";
        let emits = shader.child("emission").is_some() && shader.child("diffuse").is_none();
        let base = if material.unlit && emits {
            "emission"
        } else {
            "diffuse"
        };
        material.base_color_texture = self.texture(&effect, shader.child(base))?;
        if let (Some(color), None) = (effect.color(base), material.base_color_texture) {
            material.base_color = color.map(|x| x.clamp(0.0, 1.0));
        }
        if !material.unlit {
            material.emissive_texture = self.texture(&effect, shader.child("emission"))?;
            let [r, g, b, _] = effect.color("emission").unwrap_or([0.0; 4]);
            material.emissive = material.emissive_texture.map_or([r, g, b], |_| [1.0; 3]);
        }
        let matte = effect.color("specular").is_some_and(|c| c[..3] == [0.0; 3]);
        if let Some(exponent) = effect.number("shininess").filter(|_| !matte) {
            material.roughness = (1.0 - exponent.max(0.0).sqrt() / 10.0).max(0.0);
        }
        // Blender writes metalness here, or exactly 0.5 for a material without nodes.
        if self.document.is_from_blender() {
            let metallic = effect.number("reflectivity").filter(|&value| value != 0.5);
            material.metallic = metallic.unwrap_or(0.0).clamp(0.0, 1.0);
        }
        material.double_sided = [element, source].iter().any(|owner| {
            let flag = owner.find("double_sided");
            flag.is_some_and(|flag| matches!(&*flag.text(), "1" | "true"))
        });

        let mut lost = vec![
            "specular",
            "shininess",
            "reflective",
            "specularLevel",
            "displacement",
        ];
        match element.find("bump").or(element.find("normal")) {
            Some(bump) if bump.attribute("bumptype") == Some("HEIGHTFIELD") => lost.push("bump"),
            bump => material.normal_texture = self.texture(&effect, bump)?,
        }
        // 3ds Max repeats the diffuse map as the ambient one.
        let image = |slot| shader.child(slot)?.child("texture")?.attribute("texture");
        if image("ambient") != image("diffuse") {
            let ambient = self.texture(&effect, shader.child("ambient"))?;
            let diffuse = material.base_color_texture.map(|texture| texture.image);
            material.occlusion_texture = ambient.filter(|own| Some(own.image) != diffuse);
        }
        lost.retain(|slot| {
            element
                .find(slot)
                .and_then(|e| e.child("texture"))
                .is_some()
        });
        for slot in lost {
            self.warnings.unsupported(format!(
                "material {name:?} loses its {slot} map, which has no place in metallic-roughness"
            ));
        }
        self.transparency(&effect, &mut material)?;
        Ok(material)
    }

    fn transparency(
        &mut self,
        effect: &Effect<'a, '_>,
        material: &mut Material,
    ) -> Result<(), ErrorKind> {
        let transparent = effect.shader.child("transparent");
        let mode = transparent
            .and_then(|t| t.attribute("opaque"))
            .unwrap_or("A_ONE");
        let (by_alpha, inverted) = (mode.starts_with("A_"), mode.ends_with("_ZERO"));
        if let Some(texture) = self.texture(effect, transparent)? {
            material.alpha_mode = AlphaMode::Blend;
            // Whatever mode is stated, the colour map again means its own alpha.
            if material.base_color_texture.map(|base| base.image) != Some(texture.image) {
                let channel = if by_alpha {
                    ColorChannel::Alpha
                } else {
                    ColorChannel::Red
                };
                material.opacity_map = channel_map(Some(texture), channel, inverted);
            }
            return Ok(());
        }
        let (color, mut factor) = (effect.color("transparent"), effect.number("transparency"));
        let sketchup = self.document.tool.strip_prefix("Google SketchUp ");
        if sketchup.is_some_and(|version| version < "7.1") {
            factor = factor.map(|factor| 1.0 - factor);
        }
        if color.is_some() || factor.is_some() {
            let [r, g, b, a] = color.unwrap_or([1.0; 4]);
            let amount = if by_alpha {
                a
            } else {
                0.212_671 * r + 0.715_16 * g + 0.072_169 * b
            };
            let amount = amount * factor.unwrap_or(1.0);
            let alpha = if inverted { 1.0 - amount } else { amount };
            // Exporters that have the factor backwards make every solid material invisible.
            if alpha < 1e-4 && factor.is_some() && material.base_color[3] > 0.0 {
                self.warnings.repaired(format!(
                    "material {:?} would be invisible, so its transparency is taken as inverted",
                    material.name
                ));
            } else if alpha < 0.9999 {
                material.base_color[3] = alpha.max(0.0);
            }
        }
        if material.base_color[3] < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
        }
        Ok(())
    }

    fn texture(
        &mut self,
        effect: &Effect<'a, '_>,
        slot: Option<Element<'a>>,
    ) -> Result<Option<Texture>, ErrorKind> {
        let Some((slot, texture)) = slot.and_then(|slot| Some((slot, slot.child("texture")?)))
        else {
            return Ok(None);
        };
        let material = effect.material.name();
        if slot.all("texture").count() > 1 {
            self.warnings.unsupported(Message::new(
                format!("material {material:?} has a layered texture, which glTF cannot hold"),
                "bake it",
            ));
        }
        // The name is a sampler's, which leads to a surface and on to the image, or any of those.
        let mut name = texture.attribute("texture").unwrap_or_default().to_owned();
        let sampler = effect.parameter(&name);
        for _ in 0..2 {
            let Some(parameter) = effect.parameter(&name) else {
                break;
            };
            let instance = parameter.find("instance_image");
            if let Some(url) = instance.and_then(|e| e.attribute("url")) {
                name = url.into();
            } else if let Some(link) = parameter.find("source").or(parameter.find("init_from")) {
                name = link.text().into();
            }
        }
        let Some(image) = self.document.get("image", &name) else {
            self.warnings.add(
                WarningKind::MissingTexture,
                format!("material {material:?} uses the image {name:?}, which is not in the file"),
            );
            return Ok(None);
        };
        let setting = |tag| sampler.and_then(|s| s.find(tag)).map(Element::text);
        let wrap = ["wrap_s", "wrap_t"].map(|tag| match setting(tag).as_deref() {
            Some("CLAMP" | "BORDER") => Wrap::Clamp,
            Some("MIRROR") => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let filter = match setting("magfilter").as_deref() {
            Some("NEAREST") => Filter::Nearest,
            Some("LINEAR") => Filter::Linear,
            _ => Filter::Unstated,
        };
        let mut sets = effect.uv_sets.iter();
        let set = sets.find(|(name, _)| Some(*name) == texture.attribute("texcoord"));
        Ok(Some(Texture {
            image: self.image(image)?,
            uv_set: set.map_or(0, |&(_, set)| set),
            sampler: Sampler { wrap, filter },
            transform: placement(texture),
        }))
    }

    fn image(&mut self, image: Element<'a>) -> Result<usize, ErrorKind> {
        if let Some(&known) = self.images.get(&image) {
            return Ok(known);
        }
        let mut name = image.name().to_owned();
        let source = match image.find("hex").or(image.child("data")) {
            Some(hex) => ImageSource::Embedded(bytes(hex)?),
            None => {
                let url = image.find("ref").or(image.find("init_from"));
                let paths = paths(&url.map(Element::text).unwrap_or_default());
                name = paths.first().map_or(name, |path| file_name(path).into());
                ImageSource::Reference(paths)
            }
        };
        let images = &mut self.scene.images;
        let index = images.iter().position(|known| known.source == source);
        let index = index.unwrap_or_else(|| append(images, Image { name, source }));
        self.images.insert(image, index);
        Ok(index)
    }
}

/// Maya's placement, which other exporters write too, for UVs whose V runs downwards.
fn placement(texture: Element<'_>) -> UvTransform {
    let number = |tag, default| texture.number(tag).unwrap_or(default);
    let scale = [number("repeatU", 1.0), number("repeatV", 1.0)];
    let rotation = number("rotateUV", 0.0).to_radians();
    UvTransform {
        offset: [
            number("offsetU", 0.0) - scale[1] * libm::sinf(rotation),
            1.0 - number("offsetV", 0.0) - scale[1] * libm::cosf(rotation),
        ],
        rotation,
        scale,
    }
}

fn bytes(hex: Element<'_>) -> Result<Vec<u8>, ErrorKind> {
    let text = hex.text();
    let digits = text.chars().filter(|c| !c.is_whitespace());
    let digits: Option<Vec<u8>> = digits.map(|c| Some(c.to_digit(16)? as u8)).collect();
    let digits = digits.ok_or_else(|| hex.fault("is not hexadecimal"))?;
    let pairs = digits.as_chunks().0.iter();
    Ok(pairs.map(|[high, low]| high << 4 | low).collect())
}

/// The path in a URL, and the same without decoding, as not every exporter escapes `%`.
fn paths(url: &str) -> Vec<String> {
    let path = url.strip_prefix("file://").or(url.strip_prefix("file:"));
    let path = match path.unwrap_or(url) {
        drive if drive.starts_with('/') && drive.get(2..3) == Some(":") => &drive[1..],
        path => path,
    };
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    let mut paths = vec![decoded.into(), path.to_owned()];
    paths.dedup();
    paths
}
