//! An image on its way in. It is decoded once, at the size that it ships in.

use image::RgbaImage;
use rpak_archive::Message;
use rpak_codecs::image::Coverage;
use rpak_importer::gltf::usage::Alpha;
use rpak_importer::pixels::rows::Rows;

use super::meta::Meta;
use super::resample::Scaler;
use crate::Usage;

/// Errors are the end of a sentence about the image.
pub struct Source<'a> {
    pub file: &'a [u8],
    /// The error says why its `.meta` file rules out any change.
    pub meta: Result<Option<Meta>, &'static str>,
    /// The least alpha that shows, if it is a cutout.
    pub cutoff: u8,
    decoded: Option<Decoded>,
}

pub struct Decoded {
    pub image: RgbaImage,
    /// That of the source.
    pub coverage: Coverage,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a [u8], meta: Option<&[u8]>, alpha: Alpha) -> Self {
        Self {
            file,
            meta: meta.map(Meta::read).transpose(),
            cutoff: match alpha {
                Alpha::Cutoff(cutoff) => cutoff,
                _ => 128,
            },
            decoded: None,
        }
    }

    pub fn size(&self) -> Result<(u32, u32), Message> {
        Ok(Rows::open(self.file)?.dimensions())
    }

    /// Whether its `.meta` file says that it is no colour.
    pub fn is_linear(&self) -> bool {
        matches!(&self.meta, Ok(Some(meta)) if !meta.is_srgb)
    }

    pub fn pixels(&mut self, size: (u32, u32), usage: Usage) -> Result<&RgbaImage, Message> {
        let decoded = self.take_pixels(size, usage)?;
        Ok(&self.decoded.insert(decoded).image)
    }

    /// `usage` says how texels are averaged. A large PNG is scaled as it is read, and is never whole.
    pub fn take_pixels(&mut self, size: (u32, u32), usage: Usage) -> Result<Decoded, Message> {
        if let Some(decoded) = self
            .decoded
            .take()
            .filter(|it| it.image.dimensions() == size)
        {
            return Ok(decoded);
        }
        let rows = Rows::open(self.file)?;
        let (from, mut coverage) = (rows.dimensions(), Coverage::of(&[], self.cutoff));
        let image = if size == from {
            let image = rows.into_image()?;
            coverage.add(&image);
            image
        } else {
            let mut scaler = Scaler::new(from, size, usage);
            rows.for_each(|band| {
                coverage.add(band);
                scaler.add(band);
            })?;
            scaler.finish()
        };
        Ok(Decoded { image, coverage })
    }
}
