//! What an image is for, told by the material slots that it fills.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rpak_archive::AssetPath;
use rpak_references::gltf::read_json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gltf::document::{index, list, lookup, parse_json, spellings};

/// What the channels of an image mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    /// `"single"`: a number in the red channel, such as occlusion.
    Single,
    /// `"normal"`: a unit vector.
    Normal,
    /// `"data"`: four independent numbers, such as roughness and metalness.
    Data,
    /// `"color"`: sRGB, with alpha as coverage.
    #[serde(alias = "colour")]
    Color,
    /// `"cutout"`: as colour, and the share of it that passes an alpha test stays the same at a distance.
    Cutout,
}

impl Usage {
    /// The usage of an image that serves both, which loses a channel of neither.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        if self == other {
            self
        } else {
            self.max(other).max(Self::Data)
        }
    }
}

/// Whether `path` has the extension of an image that cooks read.
pub fn is_image(path: &AssetPath) -> bool {
    path.has_extension(&["png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "webp"])
}

/// What an image's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Alpha {
    /// No material is known to say, or several disagree.
    #[default]
    Unknown,
    /// Every texel shows.
    Ignored,
    Blended,
    /// The texels with at least this much show.
    Cutoff(u8),
}

/// How the materials of models use an image.
#[derive(Clone, Debug)]
pub struct ImageUse {
    pub usage: Usage,
    pub alpha: Alpha,
    /// Whether any samples it without filtering, as is done with pixel art.
    pub is_unfiltered: bool,
    /// Whether any emits more light by it than its colours have, which multiplies each error.
    pub is_amplified: bool,
    /// What the models call it.
    pub names: BTreeSet<String>,
}

impl ImageUse {
    /// Takes in another use of the same image.
    pub fn add(&mut self, other: Self) {
        self.usage = self.usage.with(other.usage);
        if self.alpha != other.alpha {
            self.alpha = Alpha::Unknown;
        }
        self.is_unfiltered |= other.is_unfiltered;
        self.is_amplified |= other.is_amplified;
        self.names.extend(other.names);
    }
}

/// The other files of a glTF or GLB.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ModelUses {
    pub images: Vec<(AssetPath, ImageUse)>,
    pub buffers: Vec<AssetPath>,
}

/// The files that the glTF or GLB `path`, which is at `file`, uses. None if it cannot be read.
pub fn model_uses(path: &AssetPath, file: &Path) -> ModelUses {
    let json = crate::formats::is_authored(path).then(|| parse_json(&read_json(file).ok()?).ok());
    let json = json.flatten().unwrap_or_default();
    let in_file = |(at, used): (usize, ImageUse)| Some((file_of(path, &json["images"][at])?, used));
    let buffers = list(&json["buffers"]).iter();
    ModelUses {
        images: by_image(&json).into_iter().filter_map(in_file).collect(),
        buffers: buffers.filter_map(|it| file_of(path, it)).collect(),
    }
}

/// The file that an image or a buffer of `model` names.
pub fn file_of(model: &AssetPath, item: &Value) -> Option<AssetPath> {
    let uri = item["uri"].as_str().filter(|it| !it.starts_with("data:"))?;
    model.parent()?.join(&spellings(uri)[0]).ok()
}

pub fn by_image(json: &Value) -> BTreeMap<usize, ImageUse> {
    let mut uses = BTreeMap::<usize, ImageUse>::new();
    for (image, used) in slots(json) {
        uses.entry(image).or_insert_with(|| used.clone()).add(used);
    }
    uses
}

/// The image in each slot of each material.
pub fn slots(json: &Value) -> Vec<(usize, ImageUse)> {
    const NEAREST: u32 = 9728;
    let mut uses = Vec::new();
    for material in list(&json["materials"]) {
        let extensions = material["extensions"]
            .as_object()
            .into_iter()
            .flat_map(|it| it.values());
        let groups = [material, &material["pbrMetallicRoughness"]]
            .into_iter()
            .chain(extensions);
        for (slot, value) in groups.filter_map(Value::as_object).flatten() {
            let texture = lookup(json, "textures", &value["index"]);
            let Some(image) = index(&texture["source"]) else {
                continue;
            };
            let sampler = lookup(json, "samplers", &texture["sampler"]);
            let names = [&texture["name"], &json["images"][image]["name"]];
            let used = ImageUse {
                usage: usage_of(slot, material),
                alpha: if slot == "baseColorTexture" {
                    alpha_of(material)
                } else {
                    Alpha::Ignored
                },
                is_unfiltered: sampler["magFilter"] == NEAREST || sampler["minFilter"] == NEAREST,
                is_amplified: slot == "emissiveTexture" && emission_of(material) > 1.0,
                names: names
                    .iter()
                    .filter_map(|it| Some(it.as_str()?.into()))
                    .collect(),
            };
            uses.push((image, used));
        }
    }
    uses
}

fn usage_of(slot: &str, material: &Value) -> Usage {
    match slot {
        "baseColorTexture" if material["alphaMode"] == "MASK" => Usage::Cutout,
        "normalTexture" => Usage::Normal,
        "occlusionTexture" => Usage::Single,
        "emissiveTexture" | "diffuseTexture" | "specularGlossinessTexture" => Usage::Color,
        name if name.ends_with("ColorTexture") => Usage::Color,
        _ => Usage::Data,
    }
}

fn alpha_of(material: &Value) -> Alpha {
    match material["alphaMode"].as_str() {
        Some("BLEND") => Alpha::Blended,
        Some("MASK") => {
            let cutoff = material["alphaCutoff"].as_f64().unwrap_or(0.5);
            let factor = material["pbrMetallicRoughness"]["baseColorFactor"][3].as_f64();
            Alpha::Cutoff((255.0 * cutoff / factor.unwrap_or(1.0)).ceil() as u8)
        }
        _ => Alpha::Ignored,
    }
}

/// What the emissive texture is multiplied by, in its strongest channel.
fn emission_of(material: &Value) -> f64 {
    let strength = &material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"];
    let factors = list(&material["emissiveFactor"])
        .iter()
        .filter_map(Value::as_f64);
    factors.fold(0.0, f64::max) * strength.as_f64().unwrap_or(1.0)
}
