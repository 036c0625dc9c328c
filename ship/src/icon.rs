//! The game's icon, at any size.

use std::io::Cursor;
use std::path::Path;

use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageFormat, Rgba32FImage};
use rpak_archive::Message;
use rpak_pipeline::{Error, code};

/// No platform shows a larger one.
const LARGEST: u32 = 1024;

/// Its colours are multiplied by alpha, so that those of invisible pixels do not bleed into the edges.
pub(crate) struct Icon(Rgba32FImage);

impl Icon {
    pub fn read(file: &Path) -> Result<Self, Error> {
        let refused = |cause: String| {
            let fix = "give a square PNG as `icon` under [rpak.ship]";
            Error::at(code::CONFIG, file, Message::new(cause, fix))
        };
        let bytes = std::fs::read(file).map_err(|cause| refused(cause.to_string()))?;
        let image = image::load_from_memory_with_format(&bytes, ImageFormat::Png)
            .map_err(|cause| refused(format!("this icon is not a sound PNG ({cause})")))?;
        let (width, height) = (image.width(), image.height());
        if width != height {
            return Err(refused(format!("this icon is {width} by {height} pixels")));
        }
        let image = if width > LARGEST {
            image.thumbnail_exact(LARGEST, LARGEST)
        } else {
            image
        };
        let mut image = image.into_rgba32f();
        for [red, green, blue, alpha] in image.pixels_mut().map(|pixel| &mut pixel.0) {
            [*red, *green, *blue] = [*red, *green, *blue].map(|colour| colour * *alpha);
        }
        Ok(Self(image))
    }

    pub fn side(&self) -> u32 {
        self.0.width()
    }

    fn resized(&self, side: u32) -> Rgba32FImage {
        // A small icon is most often pixel art.
        let filter = if side.is_multiple_of(self.side()) {
            FilterType::Nearest
        } else {
            FilterType::CatmullRom
        };
        resize(&self.0, side, side, filter)
    }

    pub fn png(&self, side: u32) -> Result<Vec<u8>, Error> {
        let mut image = self.resized(side);
        for [red, green, blue, alpha] in image.pixels_mut().map(|pixel| &mut pixel.0) {
            [*red, *green, *blue] = [*red, *green, *blue].map(|colour| colour / alpha.max(1e-6));
        }
        to_png(DynamicImage::from(image).into_rgba8().into())
    }

    /// On black, with no alpha, as iOS needs it.
    pub fn opaque_png(&self, side: u32) -> Result<Vec<u8>, Error> {
        to_png(DynamicImage::from(self.resized(side)).into_rgb8().into())
    }
}

pub(crate) fn to_png(image: DynamicImage) -> Result<Vec<u8>, Error> {
    let mut png = Cursor::new(Vec::new());
    let written = image.write_to(&mut png, ImageFormat::Png);
    written.map_err(Error::internal)?;
    Ok(png.into_inner())
}
