//! Cooks the images inside a glTF or GLB.

use super::settings::TextureSettings;
use super::{depth, encode};
use crate::model_images::{Change, Model};
use crate::task::CookedFile;
use crate::usage::{self, Usage};
use rpak_importer::WarningKind;
use rpak_importer::pixels::encode::core_format;

pub(super) fn cook(settings: &TextureSettings, asset: &mut CookedFile) -> Result<(), String> {
    let model = Model::read(&asset.bytes)?;
    let (uses, mut changes) = (usage::by_image(&model.json), Vec::new());
    for (at, source) in model.images().filter(|it| core_format(&it.1).is_some()) {
        let usage = settings.usage.or(uses.get(&at).copied());
        if depth::must_keep(&source, settings, usage) {
            let text = format!("its image {at} is not cooked, because it {}", depth::CAUSE);
            asset.warnings.add(WarningKind::NotApplied, text);
            continue;
        }
        let result = encode::cook(&source, settings, usage.unwrap_or(Usage::Color));
        let result = result.map_err(|cause| format!("its image {at} {cause}"))?;
        changes.extend(result.map(|image| (at, Change::Image(image))));
    }
    if !changes.is_empty() {
        asset.bytes = model.changed(changes)?;
    }
    Ok(())
}
