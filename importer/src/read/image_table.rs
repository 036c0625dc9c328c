//! The images that materials name, and what their texels say where a format leaves that open.

use std::collections::BTreeMap;

use rpak_archive::Message;

use crate::inputs::find::{file_name, find};
use crate::pixels::decode::decode;
use crate::read::Context;
use crate::scene::{AlphaMode, ChannelMap, Image, ImageSource, Material, Texture, UvTransform};
use crate::warning::WarningKind;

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
            context.warnings.add(
                WarningKind::UnsupportedFeature,
                Message::new(
                    format!(
                        "material {:?} loses its bump map, which glTF cannot hold",
                        material.name
                    ),
                    "bake it to a normal map",
                ),
            );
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
