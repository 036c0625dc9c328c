//! Fits each material's maps into the slots that glTF has, and places the images.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use image::RgbaImage;
use rpak_archive::Message;

use super::source::Source;
use super::{PlacedImage, Role, place_source, share};
use crate::conversion::Conversion;
use crate::pixels::decode::decode;
use crate::pixels::encode;
use crate::pixels::pack::{self, Coverage, ImageSummary};
use crate::scene::{AlphaMode, ChannelMap, Image, Material, Scene, Texture};
use crate::warning::WarningKind;
use crate::{ContentHash, cache};

/// Places the images that materials use, by index, and takes their bytes out of `scene`. One that
/// cannot be used is left out with a warning.
pub(crate) fn place_all(
    scene: &mut Scene,
    conversion: &mut Conversion<'_>,
) -> BTreeMap<usize, PlacedImage> {
    let colors = scene
        .materials
        .iter()
        .flat_map(|it| [it.base_color_texture, it.emissive_texture]);
    let colors = BTreeSet::from_iter(colors.flatten().map(|texture| texture.image));
    let mut sources = BTreeMap::new();
    for index in used(&scene.materials) {
        let image = &mut scene.images[index];
        let role = if colors.contains(&index) {
            Role::Color
        } else {
            Role::Data
        };
        let source = Source::load(&image.name, take(&mut image.source), role, conversion);
        sources.extend(source.map(|source| (index, source)));
    }
    let tinted = has_vertex_alpha(scene);
    let mut packer = Packer {
        sources: &sources,
        images: &mut scene.images,
        conversion,
        made: BTreeMap::new(),
        placed: BTreeMap::new(),
    };
    for material in &mut scene.materials {
        packer.metallic_roughness(material);
        packer.bump(material);
        packer.normals(material);
        let coverage = packer.opacity(material);
        if material.alpha_mode == AlphaMode::Blend && material.base_color[3] >= 1.0 && !tinted {
            // Blended surfaces must be sorted and cast no true shadow, so they are a last resort.
            material.alpha_mode = match coverage {
                Some(Coverage::Full) => AlphaMode::Opaque,
                Some(Coverage::Cutout) => AlphaMode::Mask(0.5),
                Some(Coverage::Partial) | None => AlphaMode::Blend,
            };
        } else if material.alpha_mode == AlphaMode::Opaque
            && !material.states_opaque
            && coverage == Some(Coverage::Cutout)
            && !tinted
        {
            // Block modellers show such a texture with its holes, and their files have no word for that.
            material.alpha_mode = AlphaMode::Mask(0.5);
        }
    }
    let mut placed = packer.placed;
    let used = used(&scene.materials);
    for (index, source) in sources {
        if used.contains(&index) {
            placed.extend(place_source(source, conversion).map(|image| (index, image)));
        } else if let Some(file) = &source.file {
            conversion.inputs.mark_import_only(file);
        }
    }
    placed
}

fn used(materials: &[Material]) -> BTreeSet<usize> {
    let textures = materials.iter().flat_map(Material::all_textures);
    textures.map(|texture| texture.image).collect()
}

fn has_vertex_alpha(scene: &Scene) -> bool {
    let primitives = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut colors = primitives
        .filter_map(|primitive| primitive.color_sets.first())
        .flatten();
    colors.any(|color| color[3] < 1.0)
}

struct Packer<'a, 'c> {
    sources: &'a BTreeMap<usize, Source>,
    images: &'a mut Vec<Image>,
    conversion: &'a mut Conversion<'c>,
    /// The image that each recipe gave.
    made: BTreeMap<ContentHash, (usize, ImageSummary)>,
    placed: BTreeMap<usize, PlacedImage>,
}

impl<'a> Packer<'a, '_> {
    fn metallic_roughness(&mut self, material: &mut Material) {
        let (roughness, metallic) = (material.roughness_map.take(), material.metallic_map.take());
        // A factor of one was there to let the map decide. Alone it would turn all to metal.
        if metallic.is_some_and(|map| !self.has(map.texture)) && material.metallic >= 1.0 {
            material.metallic = 0.0;
        }
        let base = material.metallic_roughness_texture;
        if let Some((texture, _)) =
            self.merge(&material.name, base, &[(1, roughness), (2, metallic)])
        {
            material.metallic_roughness_texture = Some(texture);
        }
    }

    /// Returns what the alpha of the base colour's texture is like, if there is one.
    fn opacity(&mut self, material: &mut Material) -> Option<Coverage> {
        let (base, map) = (material.base_color_texture, material.opacity_map.take());
        if map.is_some() && material.alpha_mode == AlphaMode::Opaque {
            material.alpha_mode = AlphaMode::Blend;
        }
        let own = base.and_then(|base| self.sources.get(&base.image));
        let in_place = own.zip(map).is_some_and(|(own, map)| {
            self.sources
                .get(&map.texture.image)
                .is_some_and(|other| other.hash == own.hash)
                && map.channel == crate::scene::ColorChannel::Alpha
                && !map.inverted
        });
        if !in_place && let Some((texture, summary)) = self.merge(&material.name, base, &[(3, map)])
        {
            material.base_color_texture = Some(texture);
            return Some(summary.coverage);
        }
        let lost = base.is_some() || map.is_some();
        own.map(|own| own.summary.coverage)
            .or(lost.then_some(Coverage::Full))
    }

    fn bump(&mut self, material: &mut Material) {
        let Some(source) = self.normal_source(material).filter(|it| it.summary.grey) else {
            return;
        };
        let name = &material.name;
        self.conversion.warnings.add(
            WarningKind::GuessedValue,
            Message::new(
                format!(
                    "material {name:?} has a height map, which \
                    became a normal map of a guessed depth"
                ),
                "bake a normal map to set it",
            ),
        );
        let recipe = format!("normals of {}", source.hash);
        self.repaint_normals(material, source, &recipe, |heights| pack::normals(&heights));
    }

    /// Repaints a normal map that is not encoded as glTF's are, such as one made for DirectX.
    fn normals(&mut self, material: &mut Material) {
        let decoding = material.normal_decoding.take();
        let Some((decoding, source)) = decoding.zip(self.normal_source(material)) else {
            return;
        };
        let recipe = format!("{decoding:?} of {}", source.hash);
        self.repaint_normals(material, source, &recipe, |mut image| {
            for texel in image.pixels_mut() {
                let [r, g, b] = decoding.to_gltf([texel[0], texel[1], texel[2]]);
                texel.0 = [r, g, b, u8::MAX];
            }
            image
        });
    }

    fn normal_source(&self, material: &Material) -> Option<&'a Source> {
        self.sources.get(&material.normal_texture?.image)
    }

    /// Makes the normal map what `paint` makes of `source`, or leaves it out if that fails.
    fn repaint_normals(
        &mut self,
        material: &mut Material,
        source: &Source,
        recipe: &str,
        paint: impl Fn(RgbaImage) -> RgbaImage,
    ) {
        let paint = || decode(&source.bytes).map(&paint);
        let made = self.make(&material.name, recipe, source.file.is_some(), paint);
        let texture = material.normal_texture.zip(made);
        material.normal_texture = texture.map(|(old, (image, _))| Texture { image, ..old });
    }

    fn has(&self, texture: Texture) -> bool {
        self.sources.contains_key(&texture.image)
    }

    /// `base` with each of `maps` in its channel. Nothing if no map could be loaded.
    fn merge(
        &mut self,
        material: &str,
        base: Option<Texture>,
        maps: &[(usize, Option<ChannelMap>)],
    ) -> Option<(Texture, ImageSummary)> {
        let sources = self.sources;
        let maps: Vec<_> = maps
            .iter()
            .filter_map(|&(slot, map)| Some((slot, map?, sources.get(&map?.texture.image)?)))
            .collect();
        let first = maps.first()?.1.texture;
        let lead = base.filter(|&base| self.has(base)).unwrap_or(first);
        let base = base.and_then(|base| sources.get(&base.image));

        let mut recipe = format!("merge into {:?}", base.map(|base| base.hash));
        for (slot, map, source) in &maps {
            recipe += &format!(
                ", {slot}: {} {:?} {}",
                source.hash, map.channel, map.inverted
            );
            if (map.texture.uv_set, map.texture.transform) != (lead.uv_set, lead.transform) {
                self.conversion.warnings.add(
                    WarningKind::UnsupportedFeature,
                    Message::new(
                        format!(
                            "material {material:?} has maps that share \
                            one image in glTF but differ in UV set or tiling"
                        ),
                        "place them alike",
                    ),
                );
            }
        }
        let shared = maps
            .iter()
            .map(|map| map.2)
            .chain(base)
            .any(|s| s.file.is_some());
        let (image, summary) = self.make(material, &recipe, shared, || {
            let planes = maps.iter().map(|(slot, map, source)| {
                let image = decode(&source.bytes)?;
                Ok((*slot, pack::plane(&image, map.channel, map.inverted)))
            });
            Ok(pack::merge(
                base.map(|base| decode(&base.bytes)).transpose()?,
                planes.collect::<Result<_, Message>>()?,
            ))
        })?;
        Some((Texture { image, ..lead }, summary))
    }

    /// Adds the image that `paint` gives and `recipe` identifies. One that is made of files is
    /// `shared`, since other models may use the same files.
    fn make(
        &mut self,
        material: &str,
        recipe: &str,
        shared: bool,
        paint: impl Fn() -> Result<RgbaImage, Message>,
    ) -> Option<(usize, ImageSummary)> {
        let key = ContentHash::of(recipe.as_bytes());
        if let Some(&made) = self.made.get(&key) {
            return Some(made);
        }
        let made = cache::images::once(self.conversion.inputs.images(), key, || {
            let image = paint()?;
            let summary = ImageSummary::of(&image);
            let png =
                encode::png(image.into()).map_err(|cause| format!("cannot be packed ({cause})"))?;
            Ok((summary, Some(png)))
        });
        let warn = |cause: Message| {
            let message = cause.after(format_args!("a map of material {material:?} "));
            let warnings = &mut self.conversion.warnings;
            warnings.add(WarningKind::MissingTexture, message);
        };
        let (summary, png) = made.map_err(warn).ok()?;
        let encoded = encode::PNG.file(png?);
        let placed = if shared && self.conversion.inputs.is_in_project() {
            share(None, encoded, self.conversion)?
        } else {
            PlacedImage::Embedded(encoded)
        };
        let index = self.images.len();
        self.images.push(Image::default());
        self.placed.insert(index, placed);
        self.made.insert(key, (index, summary));
        Some((index, summary))
    }
}
