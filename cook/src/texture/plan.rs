//! What is done to an image: the profile's choice, with the keys that rules override.

use rpak_archive::Message;
use rpak_codecs::image::ktx2::Blocks;
use rpak_importer::gltf::usage::Alpha;
use rpak_importer::pixels::header::is_deep;

use super::classify::pixels::Class;
use super::job::Job;
use super::settings::Compression;
use super::source::Source;
use crate::{Platform, Usage, Users};

/// The floors that hold without a rule, as PSNR in decibels.
const WEB_FLOOR: f64 = 37.5;
const GPU_FLOOR: f64 = 41.0;
/// Blocks have a fixed size, so a noisy image may not reach its floor. It keeps them down to this.
const LOWEST_GPU_QUALITY: f64 = 35.0;
const BLOCK: u32 = 4;

/// What the rules ask for, as far as this image allows it.
#[derive(Default)]
pub struct Asked {
    /// Whether they ask for blocks, another size or mip maps.
    pub changes_image: bool,
    pub blocks: Option<Compression>,
    max_size: Option<u32>,
    mipmaps: Option<bool>,
    /// Whether its numbers have to move to a file of floats, if Bevy cannot read the source.
    keeps_depth: bool,
    /// Why the image does not get what was asked.
    pub refusal: Option<Message>,
}

pub struct Plan {
    pub form: Form,
    pub usage: Usage,
    pub has_mipmaps: bool,
    /// Whether a rule asks for the mip maps, so that even an image that stays exact gets them.
    pub needs_mipmaps: bool,
    /// Whether a rule asks for what may be a larger download than the source.
    pub may_grow: bool,
    /// Whether texels with no alpha are not seen.
    pub hides_clear_texels: bool,
    /// The least alpha that shows, if it is a cutout.
    pub cutoff: Option<u8>,
    /// Whether only Bevy's own shader reads it, and as linear, so that it may have fewer channels.
    pub may_drop_channels: bool,
    /// Whether a `.meta` file should name the format, for a game that loads the file without the plugin.
    pub names_format: bool,
}

pub enum Form {
    /// The source as it is. `is_coded`: a PNG is stored as lossless WebP.
    Source { is_coded: bool },
    /// A KTX2 of floats, if the source is a TIFF that Bevy cannot read.
    Floats,
    /// A PNG or a JPEG of another size.
    Scaled { is_coded: bool },
    /// A KTX2 in these blocks, or with none.
    Ktx2(Option<Blocks>),
    /// A KTX2 in the smallest of the platform's blocks that meets the floor.
    SmallestBlocks(Platform, Floor),
    /// Coded for the web, within a floor or exactly. The game makes the mip maps.
    Coded(Option<Floor>),
}

/// The quality that a texture keeps, as PSNR in decibels.
#[derive(Clone, Copy)]
pub struct Floor {
    pub wanted: f64,
    /// The least that the best format may have, if none has what is wanted.
    pub bearable: f64,
    /// A rule's floor holds as it is, and a profile's rises for a faint image.
    pub is_fixed: bool,
}

impl Asked {
    pub fn of(job: &Job, source: &Source) -> Result<Self, Message> {
        let rule = &job.settings;
        let nothing = Self {
            mipmaps: rule.mipmaps.filter(|it| !it),
            ..Self::default()
        };
        if !rule.change_image() {
            return Ok(nothing);
        }
        if let Err(cause) = source.meta {
            let refusal = Some(format!("not cooked, because its .meta file {cause}").into());
            return Ok(Self { refusal, ..nothing });
        }
        // Cooked textures have eight bits a channel, which would ruin a height map or the like.
        let known = rule
            .usage
            .or(job.purpose.usage)
            .filter(|_| job.users() > Users::Unknown);
        if !rule.eight_bits && known.is_none_or(|it| it < Usage::Color) && is_deep(source.file) {
            let text = Message::new(
                "not compressed or scaled, because it has over 8 bits a channel and may hold data",
                "to cook it at 8 bits, give its rule `eight_bits = true`",
            );
            return Ok(Self {
                refusal: Some(text),
                keeps_depth: true,
                ..nothing
            });
        }
        let mut asked = Self {
            changes_image: true,
            blocks: rule.blocks(),
            max_size: rule.max_size.map(|it| it.get().into()),
            mipmaps: rule.mipmaps,
            ..Self::default()
        };
        if job.users() == Users::OnlyModels {
            return Ok(asked);
        }

        // It may be a sprite sheet, or a stack of layers that the game cuts up.
        let (width, height) = source.size()?;
        let most = asked.max_size.filter(|most| width.max(height) > *most);
        let fills_blocks = width.is_multiple_of(BLOCK) && height.is_multiple_of(BLOCK);
        if asked.blocks.is_some() && most.is_none() && !fills_blocks {
            let refusal = Some(Message::new(
                format!(
                    "not cooked, because its {width}×{height} pixels do not fill blocks of 4×4"
                ),
                "give it sides that are multiples of 4, or leave it out of the rule",
            ));
            return Ok(Self { refusal, ..nothing });
        }
        if job.users() == Users::Unknown && height > width && height.is_multiple_of(width) {
            // Bevy cuts a cube map or an array from the largest level, and would misread the others.
            asked.mipmaps = Some(false);
            let step = height / width * asked.unit();
            if let Some(most) = most.filter(|most| step <= *most) {
                asked.max_size = Some(most / step * step);
            }
        }
        Ok(asked)
    }

    /// A GPU takes only whole blocks at the largest level.
    fn unit(&self) -> u32 {
        if self.blocks.is_some() { BLOCK } else { 1 }
    }

    /// The size that `source` ships in.
    pub fn size(&self, source: &Source) -> Result<(u32, u32), Message> {
        let (width, height) = source.size()?;
        let (longer, unit) = (width.max(height), self.unit());
        let most = self.max_size.unwrap_or(u32::MAX);
        let side = |side: u32| {
            let scaled = (side * longer.min(most) + longer / 2) / longer;
            (scaled.div_ceil(unit).min(most / unit)).max(1) * unit
        };
        Ok((side(width), side(height)))
    }
}

impl Plan {
    pub fn new(job: &Job, asked: &Asked, class: &Class, source: &Source) -> Self {
        let floor = |usual: f64| Floor {
            wanted: job.settings.quality.unwrap_or(usual),
            bearable: job.settings.quality.unwrap_or(LOWEST_GPU_QUALITY),
            is_fixed: job.settings.quality.is_some(),
        };
        // Filtering pulls the lone texels of a cutout's smaller levels below its cutoff, so it would fade.
        let gets_mipmaps = class.may_lose_detail && class.usage != Usage::Cutout;
        let has_mipmaps = asked.mipmaps.unwrap_or(gets_mipmaps);
        let is_coded = job.platform.is_some();
        let form = match (asked.blocks, job.platform) {
            (Some(Compression::Astc), _) => Form::Ktx2(Some(Blocks::Astc)),
            (Some(_), _) => Form::Ktx2(Some(match class.usage {
                Usage::Normal => Blocks::Bc5,
                Usage::Single => Blocks::Bc4,
                _ => Blocks::Bc7,
            })),
            (_, Some(Platform::Web)) if class.may_lose_detail => {
                Form::Coded(Some(floor(WEB_FLOOR)))
            }
            (_, Some(platform)) if class.may_lose_detail => {
                Form::SmallestBlocks(platform, floor(GPU_FLOOR))
            }
            (_, Some(Platform::Web)) if has_mipmaps => Form::Coded(None),
            _ if has_mipmaps => Form::Ktx2(None),
            _ if asked.keeps_depth => Form::Floats,
            _ if asked.changes_image => Form::Scaled { is_coded },
            _ => Form::Source { is_coded },
        };
        Self {
            names_format: matches!(form, Form::Ktx2(_) | Form::Floats | Form::Scaled { .. }),
            form,
            usage: class.usage,
            has_mipmaps,
            needs_mipmaps: asked.mipmaps == Some(true),
            may_grow: asked.mipmaps == Some(true) || job.settings.order_loss(),
            hides_clear_texels: class.usage >= Usage::Color && job.purpose.alpha != Alpha::Ignored,
            cutoff: (class.usage == Usage::Cutout).then_some(source.cutoff),
            may_drop_channels: job.purpose.is_in_models
                || job.purpose.users > Users::Unknown && source.is_linear(),
        }
    }
}
