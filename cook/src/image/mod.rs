//! The cook that gives each image its form under a built-in profile: exact, or the fewest bytes that
//! meet a quality floor.

mod blocks;
mod decide;
mod exact;
pub(super) mod ktx2;
mod tuning;

use std::any::TypeId;

use image::RgbaImage;
use rpak_codecs::image::{Mips, Texture, encode_texture};
use serde::{Deserialize, Serialize};

use super::task::{Cook, CookedFile, Counted, Request, Rules, Task, check_as};
use super::texture::encode;
use super::{Compression, Platform, Purpose, Usage, is_image};
pub use decide::{Treatment, treatment};
use rpak_importer::pixels::encode::KTX2_SIGNATURE;
use rpak_importer::revision::{IMAGE_LIBRARIES, MATH_LIBRARIES, Revision};
use rpak_importer::{ErrorKind, WarningKind};

/// The floors that hold without a rule, as PSNR in decibels.
const WEB_FLOOR: f64 = 37.5;
const GPU_FLOOR: f64 = 41.0;
/// Blocks have a fixed size, so a noisy image may not reach its floor. It keeps them down to this.
const LOWEST_GPU_QUALITY: f64 = 32.5;

pub(super) const COOK: Cook = Cook {
    revision: Revision {
        name: "image",
        number: 1,
        golden: "6510f31645bc423a",
        libraries: &[
            IMAGE_LIBRARIES,
            MATH_LIBRARIES,
            encode::LIBRARIES,
            &[
                TypeId::of::<rpak_codecs::Error>,
                TypeId::of::<texture2ddecoder::CrnTextureInfo>,
            ],
        ],
    },
    keys: &["exact", "quality"],
    check,
    suits: |request| request.platform.is_some() && is_image(request.path),
    plan: |request, _| Ok(Task::new(Job::of(request)?, Job::run)),
    counted: Counted::IfChanged,
    needs_usage: true,
    runs_program: false,
    is_final: true,
};

/// What the rules say. The last three keys are those of the texture cook.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    exact: Option<bool>,
    quality: Option<f64>,
    compress: Option<Compression>,
    mipmaps: Option<bool>,
    usage: Option<Usage>,
}

fn check(rule: &Rules) -> Result<(), String> {
    check_as::<Settings>(rule)?;
    match rule.get("quality").and_then(|it| it.as_f64()) {
        Some(quality) if !(20.0..=60.0).contains(&quality) => Err(
            "`quality` is a PSNR in decibels, from 20 to 60; for no loss at all, write exact = true"
                .into(),
        ),
        _ => Ok(()),
    }
}

#[derive(Serialize)]
struct Job {
    platform: Platform,
    settings: Settings,
    purpose: Purpose,
    meta: Option<Vec<u8>>,
}

/// The mean squared error that gives this PSNR.
fn error_at(decibels: f64) -> f64 {
    255.0 * 255.0 / libm::pow(10.0, decibels / 10.0)
}

impl Job {
    fn of(request: &Request) -> Result<Self, ErrorKind> {
        Ok(Self {
            platform: request.platform.unwrap_or(Platform::Web),
            settings: request.settings()?,
            purpose: request.purpose,
            meta: request.meta()?,
        })
    }

    fn run(&self, asset: &mut CookedFile) -> Result<(), String> {
        // A rule has cooked it already.
        if asset.bytes.starts_with(KTX2_SIGNATURE) {
            return Ok(());
        }
        let cooked = match self.decide(&asset.bytes) {
            Ok(Ok((image, usage))) => self.texture(&asset.bytes, image, usage)?,
            Ok(Err(_)) => exact::coded(&asset.bytes),
            Err(cause) => {
                let text = format!("not cooked, because it {cause}");
                asset.warnings.add(WarningKind::NotApplied, text);
                None
            }
        };
        if let Some(cooked) = cooked {
            asset.bytes = cooked;
        }
        Ok(())
    }

    fn texture(
        &self,
        file: &[u8],
        image: RgbaImage,
        usage: Usage,
    ) -> Result<Option<Vec<u8>>, String> {
        let max_error = self.max_error(&image);
        let has_mipmaps = self.settings.mipmaps != Some(false);
        if self.platform != Platform::Web {
            let wish = blocks::Wish {
                platform: self.platform,
                usage,
                users: self.purpose.users,
                has_mipmaps,
                max_error,
                bearable_error: error_at(self.settings.quality.unwrap_or(LOWEST_GPU_QUALITY)),
            };
            return Ok(wish.encode(image)?.or_else(|| exact::coded(file)));
        }
        let mut texture = Texture::new(&image, image.width());
        texture.is_normal_map = usage == Usage::Normal;
        texture.mips = has_mipmaps.then_some(match usage {
            Usage::Color => Mips::Color,
            Usage::Cutout => Mips::Cutout,
            Usage::Single | Usage::Normal | Usage::Data => Mips::Data,
        });
        Ok(match encode_texture(&texture, max_error) {
            // Loss has to pay. A source that is this small may be smaller still without any.
            Some(lossy) if 2 * lossy.len() <= file.len() => Some(lossy),
            Some(lossy) => {
                let exact = exact::coded(file);
                let least = exact.as_ref().map_or(file.len(), Vec::len);
                if 10 * lossy.len() <= 9 * least {
                    Some(lossy)
                } else {
                    exact
                }
            }
            None => exact::coded(file),
        })
    }

    fn max_error(&self, image: &RgbaImage) -> f64 {
        if let Some(quality) = self.settings.quality {
            return error_at(quality);
        }
        let floor = match self.platform {
            Platform::Web => WEB_FLOOR,
            Platform::Desktop | Platform::Mobile => GPU_FLOOR,
        };
        // All the detail of a faint image would fit within the floor's error.
        let variance = tuning::spread(image.as_chunks().0) as f64 / (image.len() / 4 * 3) as f64;
        error_at(floor).min((variance / 8.0).max(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Users;

    #[test]
    fn changed_results_get_a_new_key() {
        let image = RgbaImage::from_fn(72, 68, |x, y| {
            let grain = (x * x * 31 + y * y * 17 + x * y) % 13;
            [x * 2 + grain, y * 3 + grain, x + y + grain, 255]
                .map(|it| it as u8)
                .into()
        });
        let png = rpak_importer::pixels::encode::png(image.into()).unwrap();
        let mut results = Vec::new();
        for platform in [Platform::Desktop, Platform::Mobile, Platform::Web] {
            for usage in [None, Some(Usage::Color), Some(Usage::Normal)] {
                let job = Job {
                    platform,
                    settings: Settings::default(),
                    purpose: Purpose {
                        usage,
                        users: Users::Materials,
                        is_exact: usage.is_none(),
                    },
                    meta: None,
                };
                let task = Task::new(job, Job::run);
                results.push(task.run(&"a.png".parse().unwrap(), png.clone()).unwrap());
            }
        }
        assert!(results.iter().all(|it| it.outputs[0].bytes != png));
        assert_eq!(COOK.revision.golden_mismatch(&results), None);
    }
}
