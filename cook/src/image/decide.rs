//! Decides whether an image is a texture, which may lose detail, or stays exact. In doubt it stays exact.

use std::collections::HashSet;
use std::path::Path;

use image::RgbaImage;

use super::Job;
use crate::normal_map::Vectors;
use crate::texture::meta::Meta;
use crate::{Compression, Platform, Request, Usage, Users};
use rpak_importer::ErrorKind;
use rpak_importer::pixels::header::is_deep;
use rpak_importer::pixels::rows::Rows;

/// An image no larger than this is likely pixel art or a table, and would save little.
const SMALL_SIDE: u32 = 64;
const PALETTE_SIZE: usize = 256;

/// What a built-in profile does with an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Treatment {
    /// What it is cooked as. Without a usage, it keeps its exact pixels.
    pub usage: Option<Usage>,
    /// Why, as a clause about the image. There is none if its [`Purpose`](crate::Purpose) decided.
    pub cause: Option<String>,
}

/// How the image at `file` is treated. A request with no platform is answered as for the web.
pub fn treatment(request: &Request, file: &Path) -> Result<Treatment, ErrorKind> {
    Job::of(request).and_then(|job| {
        let bytes = std::fs::read(file).map_err(ErrorKind::Io)?;
        let decided = job.decide(&bytes);
        let decided = decided.map_err(|cause| ErrorKind::Cook(format!("it {cause}")))?;
        Ok(match decided {
            Err(cause) => Treatment { usage: None, cause },
            Ok((_, usage)) => Treatment {
                usage: Some(usage),
                cause: if job.is_ordered() {
                    Some("a rule says so".into())
                } else {
                    (job.purpose.usage.is_none()).then(|| "its pixels are unit vectors".into())
                },
            },
        })
    })
}

/// A texture with its pixels, or why the image stays exact.
type Decided = Result<(RgbaImage, Usage), Option<String>>;

fn exact(cause: impl Into<String>) -> Result<Decided, String> {
    Ok(Err(Some(cause.into())))
}

impl Job {
    /// Whether a rule makes it a texture, whatever it seems to be.
    fn is_ordered(&self) -> bool {
        let rule = &self.settings;
        rule.exact == Some(false) || rule.quality.is_some() || rule.usage.is_some()
    }

    /// The error is the end of a sentence about an image that cannot be read.
    pub(super) fn decide(&self, file: &[u8]) -> Result<Decided, String> {
        if self.settings.exact == Some(true) || self.settings.compress == Some(Compression::None) {
            return exact("a rule says so");
        }
        let is_ordered = self.is_ordered();
        if self.purpose.is_exact && !is_ordered {
            return Ok(Err(None));
        }
        let meta = match self.meta.as_deref().map(Meta::read).transpose() {
            Ok(meta) => meta,
            Err(cause) => return exact(format!("its .meta file {cause}")),
        };
        if !is_ordered && meta.as_ref().is_some_and(Meta::is_unfiltered) {
            return exact("its .meta file turns filtering off, as for pixel art");
        }
        if is_deep(file) {
            return exact("it has over 8 bits a channel");
        }
        if super::exact::is_animated(file) {
            return exact("it is animated");
        }
        let rows = Rows::open(file)?;
        let (width, height) = rows.dimensions();
        if self.platform != Platform::Web && !(width.is_multiple_of(4) && height.is_multiple_of(4))
        {
            return exact(format!(
                "its {width}×{height} pixels do not fill blocks of 4×4"
            ));
        }
        let image = rows.into_image()?;
        let mut vectors = Vectors::default();
        vectors.add(&image);
        let mut found = self.purpose.usage;
        if found.is_none() && vectors.are_normals() {
            found = Some(Usage::Normal);
        }
        let is_guess = self.purpose.users == Users::Unknown;
        if is_guess && found == Some(Usage::Normal) && !vectors.may_be_normals() {
            if !is_ordered {
                return exact("its name is that of a normal map, and its pixels are not");
            }
            found = None;
        }
        let usage = match (self.settings.usage.or(found), meta) {
            (None, _) if !is_ordered => return Ok(Err(None)),
            (None | Some(Usage::Color), Some(meta)) if !meta.is_srgb => Usage::Data,
            (usage, _) => usage.unwrap_or(Usage::Color),
        };
        match doubt(&image, usage, self.purpose.users) {
            Some(cause) if !is_ordered => exact(cause),
            _ => Ok(Ok((image, usage))),
        }
    }
}

/// What suggests that an image is more than a surface's texture.
fn doubt(image: &RgbaImage, usage: Usage, users: Users) -> Option<&'static str> {
    let (width, height) = image.dimensions();
    let is_color = usage >= Usage::Color;
    if width.max(height) <= SMALL_SIDE {
        Some("it is as small as pixel art")
    } else if width.min(height) < 16 {
        Some("it is as thin as a lookup table")
    } else if users == Users::Unknown && is_stack(width, height) {
        Some("it may be a stack of layers")
    } else if users == Users::Unknown && image.pixels().any(|texel| texel[3] < 255) {
        Some("it has transparency, as a sprite does, and no material is known to use it")
    } else if is_color && has_few_colors(image) {
        Some("it has as few colours as pixel art")
    } else if is_color && is_flat(image) {
        Some("it consists of flat areas, as a palette does")
    } else {
        None
    }
}

fn is_stack(width: u32, height: u32) -> bool {
    width != height && width.max(height).is_multiple_of(width.min(height))
}

fn has_few_colors(image: &RgbaImage) -> bool {
    let mut colors = HashSet::new();
    image.pixels().all(|texel| {
        colors.insert(texel.0);
        colors.len() <= PALETTE_SIZE
    })
}

/// Whether most of what is visible repeats the texel to its left, or most the one above.
fn is_flat(image: &RgbaImage) -> bool {
    let texels = image.as_chunks::<4>().0;
    let is_repeated = |distance: usize| {
        let pairs = texels[distance..]
            .iter()
            .zip(texels)
            .filter(|it| it.0[3] > 0);
        let (all, equal) = pairs.fold((0_u64, 0), |(all, equal), (one, other)| {
            (all + 1, equal + u64::from(one == other))
        });
        10 * equal >= 9 * all
    };
    is_repeated(1) || is_repeated(image.width() as usize)
}
