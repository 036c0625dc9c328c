//! Images to put in a project, and reading those that come out.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::scratch::Scratch;

pub fn photo(width: u32, height: u32) -> RgbaImage {
    let mut rng = fastrand::Rng::with_seed(1);
    RgbaImage::from_fn(width, height, |x, y| {
        let grain = rng.u32(..12);
        let rgba = [x % 100 * 2 + grain, y % 100 * 2 + grain, 60 + grain, 255];
        rgba.map(|it| it as u8).into()
    })
}

#[cfg(feature = "textures")]
pub fn bumps() -> RgbaImage {
    let mut rng = fastrand::Rng::with_seed(2);
    RgbaImage::from_fn(72, 72, |x, y| {
        let [x, y] = [x, y].map(|it| (it as f32 * 0.35).sin() * 0.5 + rng.f32() * 0.04);
        let vector = [x, y, (1.0 - x * x - y * y).sqrt(), 1.0];
        vector.map(|it| (it * 127.5 + 128.0) as u8).into()
    })
}

/// A sprite that every platform's profile would code.
#[cfg(target_os = "linux")]
pub fn gradient() -> RgbaImage {
    RgbaImage::from_fn(200, 200, |x, y| [x as u8, y as u8, 0, 255].into())
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[cfg(feature = "textures")]
pub fn png(image: &RgbaImage) -> Vec<u8> {
    encode(image.clone(), ImageFormat::Png)
}

pub fn pixels(png: &[u8]) -> Vec<[u8; 4]> {
    let image = image::load_from_memory(png).unwrap().into_rgba8();
    image.pixels().map(|it| it.0).collect()
}

impl Scratch {
    /// Writes `image` in the format that `name` ends in.
    pub fn write_image(&self, name: &str, image: impl Into<DynamicImage>) {
        self.write(name, encode(image, ImageFormat::from_path(name).unwrap()));
    }

    pub fn image(&self, name: impl AsRef<Path>) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }
}
