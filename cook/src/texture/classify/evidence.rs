//! What an image is for, by how the project uses it and by its name.

use rpak_archive::AssetPath;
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

/// How models use an image.
#[derive(Clone, Debug)]
pub struct InModels {
    /// The source of the first of them.
    pub first: AssetPath,
    /// What their materials take it for.
    pub usage: Usage,
    /// Whether any magnifies it without filtering.
    pub is_unfiltered: bool,
}

/// What the scanners have found out about an image. Each path is that of the first file that uses it so.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// Its use in glTF materials.
    pub models: Option<&'a InModels>,
    /// A material or a level, with the usage of the slot if that is known.
    pub material: Option<(&'a AssetPath, Option<Usage>)>,
    /// Rust code that names it.
    pub code: Option<&'a AssetPath>,
    /// Whether some code names it outside a material.
    pub is_bare_in_code: bool,
    /// Any other data that names it, such as a tile set.
    pub data: Option<&'a AssetPath>,
    /// A file that names its folder, or a pattern that it fits.
    pub group: Option<&'a AssetPath>,
    /// Rust code that works with the pixels of some image.
    pub pixel_reader: Option<&'a AssetPath>,
}

impl Purpose {
    /// That of the image `path`, and the evidence that decided, as a clause about the image.
    /// `ships` says whether the project has another file.
    pub fn of(path: &AssetPath, found: Evidence, ships: impl Fn(&str) -> bool) -> (Self, String) {
        let by_name = names::usage(path);
        let mut purpose = Self::default();
        let evidence = if let Some(models) = found.models {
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
            purpose.usage = Some(models.usage);
            Some(format!("{} uses it in a material", models.first))
        } else if let Some((user, slot)) = found.material {
            purpose.users = Users::Materials;
            purpose.usage = slot.or(by_name).or(Some(Usage::Color));
            Some(format!("{user} uses it for a surface"))
        } else if by_name.is_some() {
            purpose.usage = by_name;
            Some("its name says so".into())
        } else if names::has_other_maps(path, ships) {
            purpose.usage = Some(Usage::Color);
            Some("the other maps of a material go with it".into())
        } else {
            None
        };

        let is_guess = purpose.users == Users::Unknown;
        let loader = found.code.or(found.group.filter(|_| is_guess));
        let objection = if let Some(models) = found.models.filter(|it| it.is_unfiltered) {
            Some(format!(
                "{} turns filtering off for it, as for pixel art",
                models.first
            ))
        } else if let Some(data) = found.data {
            Some(format!("{data} names it, and may need its pixels"))
        } else if let Some((loader, reader)) = loader.zip(found.pixel_reader) {
            Some(format!("{loader} names it, and {reader} works with pixels"))
        } else if let Some(code) = found.code.filter(|_| found.is_bare_in_code)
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
}
