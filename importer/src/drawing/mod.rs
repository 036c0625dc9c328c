//! Converts the documents of 2D editors: Photoshop's to a PNG, and Aseprite's to a sheet with a description.

mod aseprite;
mod fields;
mod psd;
#[cfg(test)]
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
mod samples;
#[cfg(test)]
mod tests;

use std::any::TypeId;
use std::fmt::Display;
use std::path::Path;

use image::RgbaImage;
use memchr::memmem;
use rpak_archive::{AssetPath, Message};

use crate::cache::Key;
use crate::folders::absolute;
use crate::formats::with_ending;
use crate::inputs::Inputs;
use crate::inputs::placeholder::refuse_placeholder;
use crate::panics::contain_panic;
use crate::pixels::encode::own_png;
use crate::pixels::faults::LONGEST_SIDE;
use crate::revision::{IMAGE_LIBRARIES, Revision};
use crate::warning::Warnings;
use crate::{
    ContentHash, Converted, Error, ErrorKind, Imported, Input, Output, Project, WarningKind, memory,
};

const REVISION: Revision = Revision {
    name: "drawing",
    number: 1,
    golden: "ea46cd486f4b2f32",
    libraries: &[
        IMAGE_LIBRARIES,
        &[
            TypeId::of::<aseprite_loader::binary::header::Header>,
            TypeId::of::<serde_json::Value>,
        ],
    ],
};

/// The paths that [`Project::import_drawing`] gives for `source`: the PNG, and then for Aseprite the
/// JSON. There are none unless `source` is a `.psd`, `.aseprite` or `.ase` file.
pub fn drawing_outputs(source: &AssetPath) -> Vec<AssetPath> {
    let endings: &[&str] = if source.has_extension(&["psd"]) {
        &[".png"]
    } else if source.has_extension(&["aseprite", "ase"]) {
        &[".png", ".json"]
    } else {
        &[]
    };
    Vec::from_iter(endings.iter().filter_map(|it| with_ending(source, it)))
}

impl Project<'_> {
    /// Converts the Photoshop or Aseprite document `source`, found on disk at `file`, to its
    /// [`drawing_outputs`], unless the cache has them.
    pub fn import_drawing(&self, source: &AssetPath, file: &Path) -> Result<Imported, Error> {
        if let Ok(hash) = self.hash_of(&absolute(file))
            && let Some(mut imported) = self.cache.find(key(source, hash))
        {
            let file = absolute(file);
            imported.dependencies.read.push(Input { file, hash });
            return Ok(imported);
        }
        let mut inputs = Inputs::anywhere(file);
        let imported = inputs.read_model().and_then(|bytes| {
            let mut converted = convert(source, &bytes)?;
            converted.dependencies = inputs.dependencies();
            let hash = converted.dependencies.read[0].hash;
            self.cache.store(key(source, hash), converted, None)
        });
        imported.map_err(|kind| inputs.failure(file, kind))
    }

    /// The first frame of an Aseprite document, as its name with `.png` added. Any other drawing is
    /// the same as its sheet, and gives no output.
    pub fn import_first_frame(&self, source: &AssetPath, file: &Path) -> Result<Imported, Error> {
        let first_frame = |bytes: Vec<u8>| {
            let mut outputs = Vec::new();
            if !source.has_extension(&["psd"])
                && let Some(frame) = aseprite::first_of_several(&bytes)?
            {
                let path = AssetPath::new(&format!("{source}.png")).map_err(damaged)?;
                let bytes = own_png(frame)?;
                outputs.push(Output { path, bytes });
            }
            Ok(Converted::new(outputs, Warnings::default()))
        };
        let work = |bytes| contain_panic(|| first_frame(bytes));
        let frame = self.derive(&REVISION, Some("first frame"), (source, file), work);
        frame.map_err(|kind| Error::new(file, kind))
    }
}

fn key(source: &AssetPath, hash: ContentHash) -> Option<Key> {
    Key::of(&REVISION, &(source.as_str(), hash.to_string()))
}

fn convert(source: &AssetPath, bytes: &[u8]) -> Result<Converted, ErrorKind> {
    if let Err(kind @ (ErrorKind::Empty | ErrorKind::LfsPointer)) = refuse_placeholder(bytes) {
        return Err(kind);
    }
    let paths = drawing_outputs(source);
    let mut warnings = Warnings::default();
    let contents = contain_panic(|| match paths.as_slice() {
        [_] => Ok(vec![own_png(psd::read(bytes, &mut warnings)?)?]),
        [image, _] => {
            let sheet = aseprite::read(bytes, source, image, &mut warnings)?;
            Ok(vec![own_png(sheet.image)?, sheet.description.into_bytes()])
        }
        _ => Err(ErrorKind::UnsupportedDrawing(
            "this is not a .psd, .aseprite or .ase file".into(),
        )),
    })?;
    let files = paths.into_iter().zip(contents);
    let outputs = files.map(|(path, bytes)| Output { path, bytes });
    Ok(Converted::new(outputs.collect(), warnings))
}

fn damaged(cause: impl Display) -> ErrorKind {
    ErrorKind::DamagedDrawing(cause.to_string())
}

fn unsupported(cause: impl Display, fix: &str) -> ErrorKind {
    ErrorKind::UnsupportedDrawing(Message::new(cause, fix))
}

/// Warns of something in the document that its PNG does not show.
fn warn_of_loss(warnings: &mut Warnings, cause: impl Display, fix: &str) {
    warnings.add(WarningKind::UnsupportedFeature, Message::new(cause, fix));
}

fn check_size(what: &str, width: u32, height: u32) -> Result<(), ErrorKind> {
    if width == 0 || height == 0 {
        return Err(damaged(format_args!("{what} has no pixels")));
    }
    if width.max(height) > LONGEST_SIDE {
        return Err(unsupported(
            format!("{what} is {width} by {height} pixels, and the limit is {LONGEST_SIDE} a side"),
            "make it smaller, or split the file",
        ));
    }
    Ok(())
}

/// A transparent image, whose size has passed [`check_size`].
fn blank(width: u32, height: u32) -> RgbaImage {
    memory::require(width as usize * height as usize * 4);
    RgbaImage::new(width, height)
}

/// Warns of an RGB profile whose name is not sRGB's, because Bevy takes every PNG for sRGB.
fn check_profile(icc: &[u8], warnings: &mut Warnings) {
    // Version 2 profiles have their names in ASCII, and version 4 in UTF-16.
    let names: [&[u8]; 2] = [b"sRGB", b"s\0R\0G\0B"];
    let is_srgb = names.iter().any(|name| memmem::find(icc, name).is_some());
    if icc.get(16..20) == Some(b"RGB ") && !is_srgb {
        warn_of_loss(
            warnings,
            "its colour profile is not sRGB, so its colours will look different in the game",
            "convert it to sRGB in the editor",
        );
    }
}
