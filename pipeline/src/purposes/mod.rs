//! What each image is for, by how the project uses it and by its name. The cooks then look at its pixels.

mod names;

use std::collections::HashMap;

use rayon::prelude::*;
use rpak_archive::AssetPath;
use rpak_cook::{Platform, Purpose, Usage, Users, is_image, model_uses};
use rpak_registry::Index;

use crate::links::Mentions;
use crate::media::MediaFormat;
use crate::setup::Setup;
use crate::shipped::Shipped;

#[derive(Default)]
pub(crate) struct Purposes {
    /// Each with the evidence that decided, as a clause about the image.
    images: HashMap<AssetPath, (Purpose, String)>,
    /// By model, the buffers that it alone uses.
    own_buffers: HashMap<AssetPath, Vec<AssetPath>>,
    pub has_texture_labels: bool,
    /// Why no image may become a texture.
    obstacle: Option<String>,
}

/// How models use an image.
struct InModels {
    first: AssetPath,
    usage: Usage,
    is_unfiltered: bool,
}

impl Purposes {
    pub fn of(setup: &Setup, sources: &Index, files: &[Shipped]) -> Self {
        let mentions = Mentions::of(setup, sources, files);
        let mut purposes = Self {
            has_texture_labels: mentions.has_texture_labels,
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
            for (image, usage) in uses.images {
                let is_unfiltered = uses.unfiltered.contains(&image);
                let known = in_models.entry(image).or_insert(InModels {
                    first: model.names()[1].clone(),
                    usage,
                    is_unfiltered,
                });
                known.usage = known.usage.with(usage);
                known.is_unfiltered |= is_unfiltered;
            }
            for buffer in uses.buffers {
                buffers.entry(buffer).or_default().push(&model.path);
            }
        }
        if self.own_buffers.is_empty() {
            for (buffer, users) in buffers
                .into_iter()
                .filter(|it| it.0.has_extension(&["bin"]))
            {
                if let [model] = users[..] {
                    self.own_buffers
                        .entry(model.clone())
                        .or_default()
                        .push(buffer);
                }
            }
            self.own_buffers.values_mut().for_each(|it| it.sort());
        }
        for (at, file) in files.iter().enumerate() {
            if is_image(&file.path) && !self.images.contains_key(&file.path) {
                let (mut purpose, mut cause) =
                    judge(at, files, in_models.get(&file.path), mentions);
                if let Some(obstacle) = self.obstacle.clone().filter(|_| !purpose.is_exact) {
                    (purpose.is_exact, cause) = (true, obstacle);
                }
                self.images.insert(file.path.clone(), (purpose, cause));
            }
        }
    }
}

/// Why the game could not load a texture of this profile, if it could not.
fn missing_feature(setup: &Setup) -> Option<String> {
    let format = MediaFormat::named(match setup.profile.platform()? {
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

/// The purpose of the image at this place in `files`, and the evidence for it.
fn judge(
    at: usize,
    files: &[Shipped],
    in_models: Option<&InModels>,
    mentions: &Mentions,
) -> (Purpose, String) {
    let (path, none) = (&files[at].path, Default::default());
    let mention = mentions.images.get(&at).unwrap_or(&none);
    let by_name = names::usage(path);
    let mut purpose = Purpose::default();
    let evidence = if let Some(models) = in_models {
        let is_alone = !mentions.images.contains_key(&at);
        purpose.users = if is_alone {
            Users::OnlyModels
        } else {
            Users::Materials
        };
        purpose.usage = Some(models.usage);
        Some(format!("{} uses it in a material", models.first))
    } else if let Some((user, slot)) = &mention.material {
        purpose.users = Users::Materials;
        purpose.usage = slot.or(by_name).or(Some(Usage::Color));
        Some(format!("{user} uses it for a surface"))
    } else if by_name.is_some() {
        purpose.usage = by_name;
        Some("its name says so".into())
    } else if names::has_other_maps(path, files) {
        purpose.usage = Some(Usage::Color);
        Some("the other maps of a material go with it".into())
    } else {
        None
    };

    let is_guess = purpose.users == Users::Unknown;
    let loader = mention
        .code
        .as_ref()
        .or(mention.group.as_ref().filter(|_| is_guess));
    let objection = if let Some(models) = in_models.filter(|it| it.is_unfiltered) {
        Some(format!(
            "{} turns filtering off for it, as for pixel art",
            models.first
        ))
    } else if let Some(data) = &mention.data {
        Some(format!("{data} names it, and may need its pixels"))
    } else if let Some((loader, reader)) = loader.zip(mentions.pixel_reader.as_ref()) {
        Some(format!("{loader} names it, and {reader} works with pixels"))
    } else if let Some(code) = mention.code.as_ref().filter(|_| mention.is_bare_in_code)
        && !(is_guess && evidence.is_some())
        && by_name.is_none()
    {
        Some(format!(
            "{code} loads it, and may show it as a sprite or read it"
        ))
    } else if let Some(word) = names::exact_word(path) {
        Some(format!("its name has the word \"{word}\""))
    } else {
        let folder = names::exact_folder(path).filter(|_| is_guess);
        folder.map(|folder| format!("it lies in a folder named {folder}"))
    };
    purpose.is_exact = objection.is_some();
    let unknown = || "no model or material is known to use it".into();
    (purpose, objection.or(evidence).unwrap_or_else(unknown))
}
