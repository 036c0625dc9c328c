//! What a release does to a file that ships: strips a scene, cooks a texture, or runs a program on it.
//! Results go to the cache, and never where a running game reads.

#[cfg(feature = "textures")]
mod embedded;
#[cfg(feature = "textures")]
mod encode;
#[cfg(feature = "textures")]
mod meta;
#[cfg(feature = "textures")]
mod resample;
mod step;
mod strip;
mod texture;
mod usage;

use std::fs;
use std::path::Path;

use rpak_archive::AssetPath;
use serde::Serialize;

use crate::cache::{Key, Record};
use crate::error::Warnings;
use crate::{ContentHash, Converted, Dependencies, Error, ErrorKind, Imported, Output, Project};
pub use step::Step;
pub use strip::Components;
pub use texture::{Compression, TextureSettings};
pub use usage::{Usage, texture_uses};

/// One thing to do to a file.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub enum Recipe<'a> {
    /// Removes the other components from a RON or BSN scene.
    Strip(&'a Components),
    /// Cooks an image, whose authored `.meta` file has these bytes, or the images inside a glTF or GLB.
    /// It needs the `textures` feature.
    Texture(&'a TextureSettings, Option<&'a [u8]>),
    /// Runs an outside program.
    Run(&'a Step),
}

impl Recipe<'_> {
    /// Whether it is for files of this kind.
    pub fn suits(&self, path: &AssetPath) -> bool {
        match self {
            Self::Strip(components) => components.concerns(path),
            Self::Texture(settings, _) => settings.concerns(path),
            Self::Run(step) => !step.run.is_empty(),
        }
    }
}

/// A file on its way through a recipe.
struct Dish<'a> {
    path: &'a AssetPath,
    bytes: Vec<u8>,
    /// A file that must ship beside it, by the end of its name.
    beside: Option<(&'static str, String)>,
    warnings: Warnings,
}

impl Project<'_> {
    /// Applies `recipe` to the asset `path`, which is at `file`, unless the cache has the result.
    /// With [`ships_source`](Imported::ships_source), the file itself needs no change.
    pub fn cook(&self, path: &AssetPath, file: &Path, recipe: Recipe) -> Result<Imported, Error> {
        self.cook_or_recall(path, file, recipe)
            .map_err(|kind| Error {
                path: file.into(),
                kind,
                tried: vec![file.into()],
            })
    }

    fn cook_or_recall(
        &self,
        path: &AssetPath,
        file: &Path,
        recipe: Recipe,
    ) -> Result<Imported, ErrorKind> {
        let command = match recipe {
            Recipe::Run(step) => Some(step.resolve(self).map_err(ErrorKind::Cook)?),
            _ => None,
        };
        let tools = command.as_ref().map(|command| &command.hashes);
        let key = |hash: ContentHash| Key::of(&(path.as_str(), hash.as_bytes(), recipe, tools));
        let known = key((self.hash_file)(file).map_err(ErrorKind::Io)?);
        if let Some(found) =
            known.and_then(|key| self.recall(key, |_| Some(Dependencies::default())))
        {
            return Ok(found);
        }

        let mut dish = Dish {
            path,
            bytes: fs::read(file).map_err(ErrorKind::Io)?,
            beside: None,
            warnings: Warnings::default(),
        };
        // Of what was read, since the file may have changed by now.
        let hash = ContentHash::of(&dish.bytes);
        crate::convert::contain_panic(|| {
            let cooked = match (recipe, &command) {
                (Recipe::Strip(components), _) => strip::strip(components, &mut dish),
                (Recipe::Texture(settings, meta), _) => settings.cook(&mut dish, meta),
                (Recipe::Run(_), command) => command.iter().try_for_each(|it| it.run(&mut dish)),
            };
            cooked.map_err(ErrorKind::Cook)
        })
        .map_err(|kind| match kind {
            // Its advice is for models.
            ErrorKind::Malformed(cause) => ErrorKind::Cook(cause),
            other => other,
        })?;
        let beside = dish.beside.and_then(|(end, text)| {
            Some((
                AssetPath::new(&format!("{path}{end}")).ok()?,
                text.into_bytes(),
            ))
        });
        let outputs = [(path.clone(), dish.bytes)].into_iter().chain(beside);
        let converted = Converted {
            outputs: outputs
                .map(|(path, bytes)| Output { path, bytes })
                .collect(),
            warnings: dish.warnings.into_vec(),
            dependencies: Dependencies::default(),
        };
        let cooked = self.keep_outputs(converted, Some((path, hash)))?;
        key(hash).map_or(Ok(()), |key| self.remember(key, Record::of(&cooked)))?;
        Ok(cooked)
    }
}
