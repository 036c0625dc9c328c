//! What an image is for, told by the material slots that it fills.

use std::collections::BTreeMap;
use std::path::Path;

use rpak_archive::AssetPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gltf::document::{index, list, parse_json, read_json, spellings};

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

/// The other files of a glTF or GLB.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ModelUses {
    /// Its images, with what its materials use them for.
    pub images: Vec<(AssetPath, Usage)>,
    /// The images that it magnifies without filtering, as is done with pixel art.
    pub unfiltered: Vec<AssetPath>,
    /// Its buffers.
    pub buffers: Vec<AssetPath>,
}

/// The files that the glTF or GLB `path`, which is at `file`, uses. None if it cannot be read.
pub fn model_uses(path: &AssetPath, file: &Path) -> ModelUses {
    const NEAREST: u32 = 9728;
    let json = crate::formats::is_authored(path).then(|| parse_json(&read_json(file).ok()?).ok());
    let json = json.flatten().unwrap_or_default();
    let image = |at: usize| file_of(path, &json["images"][at]);
    let used = |(at, usage): (usize, Usage)| Some((image(at)?, usage));
    let unfiltered = |texture: &Value| {
        let sampler = &json["samplers"][index(&texture["sampler"])?];
        image(index(&texture["source"])?).filter(|_| sampler["magFilter"] == NEAREST)
    };
    let buffers = list(&json["buffers"]).iter();
    ModelUses {
        images: by_image(&json).into_iter().filter_map(used).collect(),
        unfiltered: list(&json["textures"])
            .iter()
            .filter_map(unfiltered)
            .collect(),
        buffers: buffers.filter_map(|it| file_of(path, it)).collect(),
    }
}

/// The file that an image or a buffer of `model` names.
pub fn file_of(model: &AssetPath, item: &Value) -> Option<AssetPath> {
    let uri = item["uri"].as_str().filter(|it| !it.starts_with("data:"))?;
    model.parent()?.join(&spellings(uri)[0]).ok()
}

pub fn by_image(json: &Value) -> BTreeMap<usize, Usage> {
    let mut uses = BTreeMap::<usize, Usage>::new();
    for (image, usage) in slots(json) {
        let known = uses.entry(image).or_insert(usage);
        *known = known.with(usage);
    }
    uses
}

/// The image in each slot of each material.
pub fn slots(json: &Value) -> Vec<(usize, Usage)> {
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
            let usage = match slot.as_str() {
                "baseColorTexture" if material["alphaMode"] == "MASK" => Usage::Cutout,
                "normalTexture" => Usage::Normal,
                "occlusionTexture" => Usage::Single,
                "emissiveTexture" | "diffuseTexture" | "specularGlossinessTexture" => Usage::Color,
                name if name.ends_with("ColorTexture") => Usage::Color,
                _ => Usage::Data,
            };
            let image =
                index(&value["index"]).and_then(|it| index(&json["textures"][it]["source"]));
            uses.extend(image.map(|image| (image, usage)));
        }
    }
    uses
}
