//! The game's icon, at any size that a platform asks for.

use image::codecs::png::PngEncoder;
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageFormat, ImageResult, Rgba32FImage};
use rpak_importer::pixels::readers;

/// No platform shows a larger one.
const LARGEST: u32 = 1024;

/// Its colours are multiplied by alpha, so that those of invisible pixels do not bleed into the edges.
pub struct Icon(Rgba32FImage);

impl Icon {
    /// The error says why this is no square PNG.
    pub fn from_png(bytes: &[u8]) -> Result<Self, String> {
        let image = readers::as_stored(bytes, ImageFormat::Png)
            .map_err(|cause| format!("this icon is not a sound PNG ({cause})"))?;
        let (width, height) = (image.width(), image.height());
        if width != height {
            return Err(format!("this icon is {width} by {height} pixels"));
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

    /// In pixels.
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

    /// With its alpha.
    pub fn png(&self, side: u32) -> ImageResult<Vec<u8>> {
        let mut image = self.resized(side);
        for [red, green, blue, alpha] in image.pixels_mut().map(|pixel| &mut pixel.0) {
            [*red, *green, *blue] = [*red, *green, *blue].map(|colour| colour / alpha.max(1e-6));
        }
        to_png(DynamicImage::from(image).into_rgba8().into())
    }

    /// On black, with no alpha, as iOS needs it.
    pub fn opaque_png(&self, side: u32) -> ImageResult<Vec<u8>> {
        to_png(DynamicImage::from(self.resized(side)).into_rgb8().into())
    }
}

/// With the channels that the `image` has.
pub fn to_png(image: DynamicImage) -> ImageResult<Vec<u8>> {
    let mut png = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut png))?;
    Ok(png)
}
