//! Gathers how the project uses each image, for the cooks to judge.

use std::collections::HashMap;

use rayon::prelude::*;
use rpak_archive::AssetPath;
use rpak_cook::{CodeHabits, Evidence, ImageUse, Platform, Purpose, is_image, model_uses};
use rpak_registry::Index;

use crate::links::Mentions;
use crate::media::MediaFormat;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};

#[derive(Default)]
pub(crate) struct Purposes {
    /// Each with the evidence that decided, as a clause about the image.
    images: HashMap<AssetPath, (Purpose, String)>,
    /// By model, the buffers that it alone uses.
    own_buffers: HashMap<AssetPath, Vec<AssetPath>>,
    pub has_texture_labels: bool,
    habits: CodeHabits,
    is_for_web: bool,
    /// Why no image may become a texture.
    obstacle: Option<String>,
}

impl Purposes {
    pub fn of(setup: &Setup, sources: &Index, files: &[Shipped]) -> Self {
        let mentions = Mentions::of(setup, sources, files);
        let mut purposes = Self {
            has_texture_labels: mentions.has_texture_labels,
            habits: mentions.habits.clone(),
            is_for_web: setup.profile.cooks_for() == Some(Platform::Web),
            obstacle: missing_feature(setup),
            ..Self::default()
        };
        purposes.add(files, &mentions);
        purposes
    }

    /// Takes in the images that cooks have moved out of models.
    pub fn add_moved(&mut self, files: &[Shipped]) {
        self.add(files, &Mentions::default());
    }

    pub fn get(&self, image: &AssetPath) -> Option<&(Purpose, String)> {
        self.images.get(image)
    }

    pub fn own_buffers(&self, model: &AssetPath) -> &[AssetPath] {
        self.own_buffers.get(model).map_or(&[], Vec::as_slice)
    }

    /// What is known already stays.
    fn add(&mut self, files: &[Shipped], mentions: &Mentions) {
        let uses = files.par_iter().map(|it| model_uses(&it.path, &it.place));
        let (mut in_models, mut buffers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (model, uses) in files.iter().zip(uses.collect::<Vec<_>>()) {
            for (image, used) in uses.images {
                let first = || (model.source(), used.clone());
                let (_, known): &mut (_, ImageUse) = in_models.entry(image).or_insert_with(first);
                known.add(used);
            }
            for buffer in uses.buffers {
                buffers.entry(buffer).or_default().push(&model.path);
            }
        }
        if self.own_buffers.is_empty() {
            for (buffer, users) in buffers {
                if let [model] = users[..]
                    && buffer.has_extension(&["bin"])
                {
                    let own = self.own_buffers.entry(model.clone()).or_default();
                    own.push(buffer);
                }
            }
            self.own_buffers.values_mut().for_each(|it| it.sort());
        }
        for (at, file) in files.iter().enumerate() {
            if is_image(&file.path) && !self.images.contains_key(&file.path) {
                let mut found = evidence(mentions, at);
                found.models = in_models.get(&file.path).map(|(user, used)| (*user, used));
                let ships = |path: &str| position(files, path).is_some();
                let (mut purpose, mut cause) = Purpose::of(&file.path, found, &self.habits, ships);
                // It decodes to a PNG, so it needs no feature that its source does not.
                let loads_as_before = self.is_for_web && file.path.has_extension(&["png"]);
                if let Some(obstacle) = &self.obstacle
                    && !purpose.is_exact
                    && !loads_as_before
                {
                    (purpose.is_exact, cause) = (true, obstacle.clone());
                }
                self.images.insert(file.path.clone(), (purpose, cause));
            }
        }
    }
}

/// Why the game could not load a texture of this profile, if it could not.
fn missing_feature(setup: &Setup) -> Option<String> {
    let format = MediaFormat::named(match setup.profile.cooks_for()? {
        Platform::Web => "PNG",
        _ => "KTX2",
    })?;
    if let Some(doubt) = &setup.bevy().doubt {
        return Some(doubt.cause.clone());
    }
    let feature = format.feature?;
    let text = format!("Cargo.toml leaves Bevy's `{feature}` feature off, which textures need");
    setup.bevy().lacks(format).then_some(text)
}

/// What `mentions` say of the image at this place among the files.
fn evidence(mentions: &Mentions, at: usize) -> Evidence<'_> {
    let Some(mention) = mentions.images.get(&at) else {
        return Evidence::default();
    };
    Evidence {
        models: None,
        material: mention.material.as_ref().map(|(user, slot)| (user, *slot)),
        code: mention.code.as_ref(),
        is_bare_in_code: mention.is_bare_in_code,
        data: mention.data.as_ref(),
        group: mention.group.as_ref(),
    }
}
