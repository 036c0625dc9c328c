//! What an image is for, by how the project uses it and by its name.

use rpak_archive::AssetPath;
use rpak_importer::gltf::usage::{Alpha, ImageUse};
use serde::Serialize;

use super::names;
use crate::Usage;

/// What an image is for. By default nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Purpose {
    /// What its channels mean.
    pub usage: Option<Usage>,
    /// Who is known to use it.
    pub users: Users,
    /// What its alpha does.
    pub alpha: Alpha,
    /// Whether a glTF has it, so that Bevy loads data and normals as linear.
    pub is_in_models: bool,
    /// Whether anything suggests that it must keep its exact pixels.
    pub is_exact: bool,
}

/// Who uses an image. The later ones allow more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Users {
    /// It may be a sprite or a stack of layers, and its usage is a guess.
    #[default]
    Unknown,
    /// Materials do, so it is a surface's texture.
    Materials,
    /// Models do and nothing else, so not even its size matters.
    OnlyModels,
}

/// What the game's code does with images, where it is not known with which. Each path is that of the
/// first Rust file that does so.
#[derive(Clone, Debug, Default)]
pub struct CodeHabits {
    /// It reads or writes pixels, or cuts an image into layers.
    pub works_with_pixels: Option<AssetPath>,
    /// It reads pixels, which is more than to fold a sky into a cube.
    pub reads_pixels: Option<AssetPath>,
    /// It takes images out of materials or goes through all images, and the game works with pixels, has a
    /// shader of its own or turns filtering off.
    pub borrows_textures: Option<AssetPath>,
    /// It makes sampling without filtering the default.
    pub turns_filtering_off: Option<AssetPath>,
    /// It changes the alpha mode of a material that exists.
    pub sets_alpha_mode: Option<AssetPath>,
}

/// What the scanners have found out about an image. Each path is that of the first file that uses it so.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// Its use in glTF materials.
    pub models: Option<(&'a AssetPath, &'a ImageUse)>,
    /// A standard material or a level, with the usage of the slot if that is known.
    pub material: Option<(&'a AssetPath, Option<Usage>)>,
    /// Rust code that names it.
    pub code: Option<&'a AssetPath>,
    /// Whether some code names it outside a `StandardMaterial`, or loads it with settings of its own.
    pub is_bare_in_code: bool,
    /// Any other data that names it, such as a tile set.
    pub data: Option<&'a AssetPath>,
    /// A file that names its folder, or a pattern that it fits.
    pub group: Option<&'a AssetPath>,
}

impl Purpose {
    /// That of the image `path`, and the evidence that decided, as a clause about the image.
    /// `ships` says whether the project has another file.
    pub fn of(
        path: &AssetPath,
        found: Evidence,
        habits: &CodeHabits,
        ships: impl Fn(&str) -> bool,
    ) -> (Self, String) {
        let by_name = names::usage(path);
        let mut purpose = Self::default();
        let evidence = if let Some((model, used)) = found.models {
            let others = [
                found.material.map(|it| it.0),
                found.code,
                found.data,
                found.group,
            ];
            purpose.users = match others.iter().flatten().next() {
                None => Users::OnlyModels,
                Some(_) => Users::Materials,
            };
            (purpose.usage, purpose.is_in_models) = (Some(used.usage), true);
            if found.material.is_none() && habits.sets_alpha_mode.is_none() {
                purpose.alpha = used.alpha;
            }
            format!("{model} uses it in a material")
        } else if let Some((user, slot)) = found.material {
            purpose.users = Users::Materials;
            purpose.usage = slot.or(by_name).or(Some(Usage::Color));
            format!("{user} uses it for a surface")
        } else if by_name.is_some() {
            purpose.usage = by_name;
            "its name says so".into()
        } else if names::has_other_maps(path, ships) {
            purpose.usage = Some(Usage::Color);
            "the other maps of a material go with it".into()
        } else {
            "no model or material is known to use it".into()
        };
        let is_guess = purpose.users == Users::Unknown;
        let objection = by_uses(found, is_guess)
            .or_else(|| by_habits(found, habits, is_guess))
            .or_else(|| by_names(path, found, is_guess));
        purpose.is_exact = objection.is_some();
        (purpose, objection.unwrap_or(evidence))
    }
}

/// What needs the image exact among its own uses. `is_guess`: no material is known to use it.
fn by_uses(found: Evidence, is_guess: bool) -> Option<String> {
    if let Some((model, used)) = found.models {
        if used.is_unfiltered {
            return Some(format!(
                "{model} turns filtering off for it, as for pixel art"
            ));
        }
        if used.is_amplified {
            return Some(format!(
                "{model} makes it glow, which would multiply each error"
            ));
        }
    }
    if let Some(data) = found.data {
        return Some(format!("{data} names it, and may need its pixels"));
    }
    if let Some(code) = found.code.filter(|_| found.is_bare_in_code) {
        return Some(format!(
            "{code} loads it, and not only as a plain texture of a StandardMaterial"
        ));
    }
    let group = found.group.filter(|_| is_guess)?;
    Some(format!(
        "{group} may load it by its folder or a pattern, and no material is known to use it"
    ))
}

fn by_habits(found: Evidence, habits: &CodeHabits, is_guess: bool) -> Option<String> {
    if let Some(reader) = &habits.works_with_pixels {
        if let Some(code) = found.code {
            return Some(format!("{code} names it, and {reader} works with pixels"));
        }
        if is_guess {
            return Some(format!(
                "{reader} works with pixels, and no material is known to use it"
            ));
        }
    }
    if let (Some(group), Some(reader)) = (found.group, &habits.reads_pixels) {
        return Some(format!(
            "{group} may load it by its folder or a pattern, and {reader} reads pixels"
        ));
    }
    if let Some(code) = &habits.borrows_textures {
        return Some(format!(
            "{code} may read it, or give it to a shader or a sampler of its own"
        ));
    }
    let code = habits.turns_filtering_off.as_ref()?;
    Some(format!("{code} turns filtering off, as for pixel art"))
}

fn by_names(path: &AssetPath, found: Evidence, is_guess: bool) -> Option<String> {
    let in_models = found.models.iter().flat_map(|(_, used)| &used.names);
    let mut all = in_models.map(String::as_str).chain([names::stem(path)]);
    if let Some(word) = all.find_map(names::exact_word) {
        return Some(format!("its name has the word \"{word}\""));
    }
    if found.models.is_none() && names::is_emissive(path) {
        return Some("it may glow, which would multiply each error".into());
    }
    let folder = names::exact_folder(path).filter(|_| is_guess)?;
    Some(format!("it lies in a folder named {folder}"))
}
