//! The filter and the alpha mode that the settings give a whole model.

use serde_json::{Value, json};

use super::document::{index, list};
use crate::scene::Filter;
use crate::write::put;
use crate::{AlphaMode, Settings};

pub(super) fn apply(json: &mut Value, settings: &Settings) {
    if let Some(filter) = settings.filter {
        set_filter(json, filter.into());
    }
    if let Some(mode) = settings.alpha_mode {
        for material in items(json, "materials") {
            material["alphaMode"] = match mode {
                AlphaMode::Opaque => "OPAQUE".into(),
                AlphaMode::Mask => "MASK".into(),
                AlphaMode::Blend => "BLEND".into(),
            };
            if let Some(keys) = material.as_object_mut().filter(|_| mode != AlphaMode::Mask) {
                keys.remove("alphaCutoff");
            }
        }
    }
}

fn set_filter(json: &mut Value, filter: Filter) {
    let mut samplers = list(&json["samplers"]).to_vec();
    let plain = samplers.len();
    for texture in items(json, "textures").filter(|it| index(&it["sampler"]).is_none()) {
        samplers.resize(plain + 1, json!({}));
        texture["sampler"] = plain.into();
    }
    for sampler in samplers.iter_mut().filter(|it| it.is_object()) {
        filter.write_to(sampler);
    }
    put(json, "samplers", samplers);
}

fn items<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    json.get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}
