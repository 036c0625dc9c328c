//! The last word on an image, from its purpose, its rules and its pixels.

use std::collections::HashSet;

use image::RgbaImage;
use rpak_archive::Message;
use rpak_importer::gltf::usage::Alpha;
use rpak_importer::pixels::header::is_deep;
use rpak_importer::pixels::rows::Rows;

use super::normal_map::Vectors;
use crate::texture::encode::exact::is_animated;
use crate::texture::job::Job;
use crate::texture::meta::Meta;
use crate::texture::plan::Asked;
use crate::texture::settings::Compression;
use crate::texture::source::Source;
use crate::texture::tiles::{AREA, tiles};
use crate::{Platform, Purpose, Usage, Users};

/// An image no larger than this is likely pixel art or a table, and would save little.
const SMALL_SIDE: u32 = 64;
const PALETTE_SIZE: usize = 256;
const BY_RULE: &str = "a rule says so";

pub struct Class {
    pub usage: Usage,
    pub may_lose_detail: bool,
    /// Why, as a clause about the image. There is none if its purpose decided.
    pub cause: Option<String>,
}

/// The error is the end of a sentence about an image that cannot be read.
pub fn classify(job: &Job, asked: &Asked, source: &mut Source) -> Result<Class, Message> {
    // Only what a rule scales or compresses needs a usage before it is judged.
    let usage = if asked.changes_image {
        likely_usage(job, source)?
    } else {
        Usage::Color
    };
    let class = |usage, may_lose_detail, cause: Option<&str>| {
        let cause = cause.map(Into::into);
        Ok(Class {
            usage,
            may_lose_detail,
            cause,
        })
    };
    let exact = |cause: &str| class(usage, false, Some(cause));
    let (rule, purpose) = (&job.settings, job.purpose);
    if asked.blocks.is_some() {
        return class(usage, true, Some(BY_RULE));
    }
    if job.platform.is_none()
        || rule.exact == Some(true)
        || rule.compress == Some(Compression::None)
    {
        return exact(BY_RULE);
    }
    let is_ordered = rule.order_loss();
    if purpose.is_exact && !is_ordered {
        return class(usage, false, None);
    }
    if let Some(cause) = obstacle(job, asked, source, is_ordered)? {
        return exact(&cause);
    }

    let is_linear = source.is_linear();
    let image = source.pixels(asked.size(source)?, usage)?;
    let mut vectors = Vectors::default();
    vectors.add(image);
    let mut found = purpose
        .usage
        .or(vectors.are_normals().then_some(Usage::Normal));
    if purpose.users == Users::Unknown && found == Some(Usage::Normal) && !vectors.may_be_normals()
    {
        if !is_ordered {
            return exact("its name is that of a normal map, and its pixels are not");
        }
        found = None;
    }
    let found = match rule.usage.or(found) {
        None if !is_ordered => return class(usage, false, None),
        None | Some(Usage::Color) if is_linear => Usage::Data,
        found => found.unwrap_or(Usage::Color),
    };
    if is_ordered {
        return class(found, true, Some(BY_RULE));
    }
    if let Some(cause) = doubt(image, found, purpose) {
        return exact(cause);
    }
    if found == Usage::Normal && has_steep_area(image) {
        let cause = "it is a normal map so steep that it needs its third channel";
        return class(Usage::Data, true, Some(cause));
    }
    let cause = "its pixels are unit vectors";
    class(found, true, purpose.usage.is_none().then_some(cause))
}

/// What keeps an image from being a texture, whatever its pixels show.
fn obstacle(
    job: &Job,
    asked: &Asked,
    source: &Source,
    is_ordered: bool,
) -> Result<Option<String>, Message> {
    let cause = match &source.meta {
        Err(cause) => format!("its .meta file {cause}"),
        Ok(meta) if !is_ordered && meta.as_ref().is_some_and(Meta::is_unfiltered) => {
            "its .meta file turns filtering off, as for pixel art".into()
        }
        _ if is_deep(source.file) && !(asked.changes_image && job.settings.eight_bits) => {
            "it has over 8 bits a channel".into()
        }
        _ if is_animated(source.file) => "it is animated".into(),
        _ => {
            let (width, height) = asked.size(source)?;
            if job.platform == Some(Platform::Web)
                || width.is_multiple_of(4) && height.is_multiple_of(4)
            {
                return Ok(None);
            }
            format!("its {width}×{height} pixels do not fill blocks of 4×4")
        }
    };
    Ok(Some(cause))
}

/// What is safe to take an image's channels for, without holding all its pixels.
fn likely_usage(job: &Job, source: &Source) -> Result<Usage, Message> {
    let fallback = if source.is_linear() {
        Usage::Data
    } else {
        Usage::Color
    };
    if job.users() > Users::Unknown {
        return Ok(job.settings.usage.or(job.purpose.usage).unwrap_or(fallback));
    }
    let is_data = match job.purpose.usage {
        Some(Usage::Normal) => {
            let mut vectors = Vectors::default();
            Rows::open(source.file)?.for_each(|band| vectors.add(band))?;
            vectors.may_be_normals()
        }
        Some(usage) => usage < Usage::Color,
        None => false,
    };
    // Only its name suggests more, and a shader of the game's own may read all channels, which BC4 and BC5 lack.
    Ok(if is_data { Usage::Data } else { fallback })
}

/// What suggests that an image is more than a surface's texture.
fn doubt(image: &RgbaImage, usage: Usage, purpose: Purpose) -> Option<&'static str> {
    let (width, height) = image.dimensions();
    let (is_color, users) = (usage >= Usage::Color, purpose.users);
    let is_alpha_unknown = users == Users::Unknown || is_color && purpose.alpha == Alpha::Unknown;
    if width.max(height) <= SMALL_SIDE {
        Some("it is as small as pixel art")
    } else if width.min(height) < 16 {
        Some("it is as thin as a lookup table")
    } else if users == Users::Unknown && is_stack(width, height) {
        Some("it may be a stack of layers")
    } else if is_alpha_unknown && image.pixels().any(|texel| texel[3] < 255) {
        Some("it has transparency, and mip maps could fade it, since its alpha mode is not known")
    } else if is_color && has_few_colors(image) {
        Some("it has as few colours as pixel art")
    } else if is_color && is_flat(image) {
        Some("it consists of flat areas, as a palette does")
    } else {
        None
    }
}

/// Where a normal lies almost flat, a small error in x or y is a large one in a z that is rebuilt from them.
fn has_steep_area(normals: &RgbaImage) -> bool {
    /// A z of 0.25.
    const LOW_BLUE: u8 = 160;
    tiles(normals, AREA).any(|tile| {
        let steep = tile.places().filter(|&place| normals[place][2] < LOW_BLUE);
        2 * steep.count() as u32 >= AREA * AREA
    })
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
