//! What the formats' materials have in common: their images, maps and colours in glTF's terms.

use std::collections::BTreeMap;

use rpak_archive::Message;
use serde_json::json;

use crate::inputs::find::{file_name, find};
use crate::pixels::decode::decode;
use crate::read::Context;
use crate::scene::{
    AlphaMode, ChannelMap, ColorChannel, Image, ImageSource, Material, Texture, UvTransform,
};

/// The images that materials name, and what their texels say where a format leaves that open.
#[derive(Default)]
pub(super) struct ImageTable {
    pub(super) images: Vec<Image>,
    known: BTreeMap<Vec<String>, usize>,
    holds_heights: BTreeMap<usize, bool>,
}

impl ImageTable {
    /// The image with these paths. `content` is empty unless the model holds the file.
    pub(super) fn add(&mut self, mut paths: Vec<String>, content: &[u8]) -> usize {
        paths.retain(|path| !path.is_empty());
        paths.dedup();
        if let Some(&known) = self.known.get(&paths).filter(|_| !paths.is_empty()) {
            return known;
        }
        self.known.insert(paths.clone(), self.images.len());
        self.images.push(Image {
            name: paths.first().map_or("", |path| file_name(path)).into(),
            source: match content {
                [] => ImageSource::Reference(paths),
                _ => ImageSource::Embedded(content.to_vec()),
            },
        });
        self.images.len() - 1
    }

    /// Artists put both normal maps and height maps in a bump slot.
    pub(super) fn set_bump(
        &mut self,
        material: &mut Material,
        texture: Texture,
        context: &mut Context<'_>,
    ) {
        if material.normal_texture.is_none() && !self.holds_heights(texture.image, context) {
            material.normal_texture = Some(texture);
        } else if material.normal_texture != Some(texture) {
            let name = &material.name;
            context.warnings.unsupported(Message::new(
                format!("material {name:?} loses its bump map, which glTF cannot hold"),
                "bake it to a normal map",
            ));
        }
    }

    /// Not if the image is missing or damaged, which a later stage reports.
    fn holds_heights(&mut self, index: usize, context: &mut Context<'_>) -> bool {
        *self.holds_heights.entry(index).or_insert_with(|| {
            let image = match &self.images[index].source {
                ImageSource::Embedded(bytes) => decode(bytes).ok(),
                ImageSource::Reference(paths) => find(context.inputs, paths)
                    .ok()
                    .and_then(|found| decode(&found.bytes).ok()),
            };
            let Some(image) = image else {
                return false;
            };
            // Tangent-space normals lean towards blue, which heights and colours seldom do.
            let bluish = |&&[r, g, b, _]: &&[u8; 4]| b > 128 && b.saturating_sub(32) > r.min(g);
            let texels = image.as_chunks::<4>().0;
            // Bakers leave the space between UV islands black.
            let drawn = texels.iter().filter(|texel| texel[..3] != [0; 3]).count();
            texels.iter().filter(bluish).count() * 2 <= drawn
        })
    }
}

/// One channel of `texture`, if there is a texture.
pub(super) fn channel_map(
    texture: Option<Texture>,
    channel: ColorChannel,
    inverted: bool,
) -> Option<ChannelMap> {
    Some(ChannelMap {
        texture: texture?,
        channel,
        inverted,
    })
}

/// The roughness whose highlight is as wide as that of a Phong exponent.
pub(super) fn phong_roughness(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt()
}

/// The linear value of a painted colour, which is saved in sRGB.
pub(super) fn to_linear(x: f32) -> f32 {
    if x <= 0.04045 {
        x / 12.92
    } else if x == 1.0 {
        x
    } else {
        libm::powf((x + 0.055) / 1.055, 2.4)
    }
}

pub(super) fn set_clearcoat(material: &mut Material, factor: f32, roughness: f32) {
    let share = |x: f32| if x > 0.0 { x.min(1.0) } else { 0.0 };
    let coat =
        json!({"clearcoatFactor": share(factor), "clearcoatRoughnessFactor": share(roughness)});
    set_extension(material, "KHR_materials_clearcoat", coat);
}

pub(super) fn set_extension(material: &mut Material, name: &str, value: serde_json::Value) {
    material.extensions.insert(name.into(), value);
}

/// A map takes the factor's place. Whether its texels need blending is settled when it is packed.
pub(super) fn set_opacity(material: &mut Material, opacity: f32, map: Option<ChannelMap>) {
    material.opacity_map = map;
    if map.is_none() && opacity < 1.0 {
        material.base_color[3] = opacity;
        material.alpha_mode = AlphaMode::Blend;
    }
}

/// A mapping of UVs whose V runs upwards, for those whose V runs downwards.
pub(super) fn uv_transform(offset: [f64; 2], angle: f64, scale: [f64; 2]) -> UvTransform {
    UvTransform {
        offset: [
            offset[0] - scale[1] * libm::sin(angle),
            1.0 - offset[1] - scale[1] * libm::cos(angle),
        ]
        .map(|x| x as f32),
        rotation: angle as f32,
        scale: scale.map(|x| x as f32),
    }
}
