//! What the stages of one conversion share.

use std::collections::BTreeMap;

use rpak_archive::{AssetPath, Message};

use crate::formats::with_ending;
use crate::inputs::Inputs;
use crate::warning::Warnings;
use crate::{ErrorKind, Output, Passes, Settings};

/// What was asked for.
pub(crate) struct Job<'a> {
    pub(crate) source: &'a AssetPath,
    pub(crate) settings: &'a Settings,
    pub(crate) passes: &'a Passes,
    /// Whether the file only gives its clips to a character.
    pub(crate) only_clips: bool,
}

/// A conversion under way.
pub(crate) struct Conversion<'a> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) inputs: &'a mut Inputs,
    pub(crate) warnings: Warnings,
    /// The model and those derived from it.
    pub(crate) models: Vec<Output>,
    /// Textures that ship beside the model.
    pub(crate) shared: BTreeMap<AssetPath, Vec<u8>>,
}

impl Conversion<'_> {
    /// The path of the GLB with `suffix` after the model's name.
    pub(crate) fn glb_path(&self, suffix: &str) -> Result<AssetPath, ErrorKind> {
        with_ending(self.job.source, &format!("{suffix}.glb"))
            .filter(|path| {
                !suffix.contains(['/', '\\']) && self.models.iter().all(|model| model.path != *path)
            })
            .ok_or_else(|| {
                ErrorKind::Setting(Message::new(
                    format!("the suffix {suffix:?} gives no new file name"),
                    "choose another",
                ))
            })
    }
}
