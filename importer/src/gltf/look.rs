//! The filter and the alpha mode that the settings give a whole model.

use serde_json::{Value, json};

use super::document::{index, list, list_mut, remove};
use crate::write::put;
use crate::{AlphaMode, Filter, Settings, scene};

pub(super) fn apply(json: &mut Value, settings: &Settings) {
    match settings.filter {
        Some(Filter::Linear) => set_filter(json, scene::Filter::Linear),
        Some(Filter::Nearest) => set_filter(json, scene::Filter::Nearest),
        None => {}
    }
    if let Some(mode) = settings.alpha_mode {
        for material in list_mut(json, "materials") {
            material["alphaMode"] = match mode {
                AlphaMode::Opaque => "OPAQUE".into(),
                AlphaMode::Mask => "MASK".into(),
                AlphaMode::Blend => "BLEND".into(),
            };
            if mode != AlphaMode::Mask {
                remove(material, "alphaCutoff");
            }
        }
    }
}

fn set_filter(json: &mut Value, filter: scene::Filter) {
    let mut samplers = list(&json["samplers"]).to_vec();
    let plain = samplers.len();
    let textures = list_mut(json, "textures").iter_mut();
    for texture in textures.filter(|it| index(&it["sampler"]).is_none()) {
        samplers.resize(plain + 1, json!({}));
        texture["sampler"] = plain.into();
    }
    for sampler in samplers.iter_mut().filter(|it| it.is_object()) {
        filter.write_to(sampler);
    }
    put(json, "samplers", samplers);
}
