//! An image of a model: found, read, and proved sound.

use std::path::PathBuf;

use rpak_archive::Message;

use super::Role;
use crate::conversion::Conversion;
use crate::inputs::find::{find, find_other_kind};
use crate::inputs::{Found, Unavailable};
use crate::pixels::encode::{self, ImageType};
use crate::pixels::header::is_misread;
use crate::pixels::pack::{ImageSummary, TexelCounts};
use crate::pixels::rows::Rows;
use crate::scene::ImageSource;
use crate::warning::WarningKind;
use crate::{ContentHash, ErrorKind, cache};

pub(super) struct Source {
    /// Nothing if the image is inside the model.
    pub(super) file: Option<PathBuf>,
    pub(super) bytes: Vec<u8>,
    pub(super) hash: ContentHash,
    pub(super) summary: ImageSummary,
    /// The PNG that ships in place of `bytes`, if they cannot.
    pub(super) converted: Option<Vec<u8>>,
    /// The format that it ships in.
    pub(super) format: ImageType,
}

impl Source {
    /// Loads an image, or warns.
    pub(super) fn load(
        name: &str,
        source: ImageSource,
        role: Role,
        conversion: &mut Conversion<'_>,
    ) -> Option<Self> {
        let (name, loaded) = match source {
            ImageSource::Embedded(bytes) => (name.into(), Self::new(None, bytes, role, conversion)),
            ImageSource::Reference(paths) => {
                let name = paths.first().map_or(name, String::as_str).to_owned();
                let loaded = fetch(&name, &paths, role, conversion)
                    .and_then(|found| Self::new(Some(found.file), found.bytes, role, conversion));
                (name, loaded)
            }
        };
        let warn = |cause: Message| {
            let message = cause.after(format_args!("the texture \"{name}\" "));
            conversion
                .warnings
                .add(WarningKind::MissingTexture, message);
        };
        loaded.map_err(warn).ok()
    }

    fn new(
        file: Option<PathBuf>,
        bytes: Vec<u8>,
        role: Role,
        conversion: &Conversion<'_>,
    ) -> Result<Self, Message> {
        crate::inputs::placeholder::refuse_placeholder(&bytes).map_err(|cause| match cause {
            ErrorKind::LfsPointer => Message::new("is a Git LFS pointer", "run `git lfs pull`"),
            ErrorKind::WebPage => {
                Message::new("is a web page, not an image", "download the file itself")
            }
            _ => Message::new("is empty", "save it again"),
        })?;
        let hash = ContentHash::of(&bytes);
        let core = encode::core_format(&bytes)
            .filter(|_| role == Role::Extension || !is_misread(&bytes, role == Role::Color));
        // One file may ship as it is for one use, and be converted for another.
        let key = ContentHash::of(format!("{hash} {}", core.is_some()).as_bytes());
        let added = encode::extension_format(&bytes).filter(|_| role == Role::Extension);
        let (summary, converted) = match added {
            Some(_) => (ImageSummary::default(), None),
            None => cache::images::once(conversion.inputs.images(), key, || {
                let rows = Rows::open(&bytes)?;
                if core.is_some() {
                    let mut counts = TexelCounts::default();
                    rows.for_each(|band| counts.add(band))?;
                    return Ok((counts.summary(), None));
                }
                let image = rows.into_image()?;
                let summary = ImageSummary::of(&image);
                let fault = |cause| {
                    Message::new(format!("cannot be converted ({cause})"), "save it as PNG")
                };
                let png = encode::png(image.into()).map_err(fault)?;
                Ok((summary, Some(png)))
            })?,
        };
        let format = core.or(added).unwrap_or(encode::PNG);
        Ok(Self {
            file,
            bytes,
            hash,
            summary,
            converted,
            format,
        })
    }
}

fn fetch(
    name: &str,
    paths: &[String],
    role: Role,
    conversion: &mut Conversion<'_>,
) -> Result<Found, Message> {
    let cause = match find(conversion.inputs, paths) {
        Ok(found) => return Ok(found),
        Err(cause) => cause,
    };
    // An extension's image must be of that extension's format.
    if role == Role::Extension || matches!(cause, Unavailable::Unreadable(_)) {
        return Err(cause.message());
    }
    let found = find_other_kind(conversion.inputs, paths).ok_or_else(|| cause.message())?;
    let other = found.file.file_name().unwrap_or_default().to_string_lossy();
    conversion.warnings.add(
        WarningKind::MissingTexture,
        Message::new(
            format!("the texture \"{name}\" was not found, so \"{other}\" is used"),
            "name that file in the model",
        ),
    );
    Ok(found)
}
