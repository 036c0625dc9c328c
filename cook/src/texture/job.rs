//! One file's way through the texture cook.

use std::path::Path;

use rpak_archive::Message;
use rpak_importer::gltf::usage;
use rpak_importer::pixels::encode::{Encoded, KTX2_SIGNATURE, core_format};
use rpak_importer::{ErrorKind, WarningKind, is_authored};
use serde::Serialize;

use super::HDR;
use super::classify::pixels::classify;
use super::encode::encode;
use super::meta::Meta;
use super::plan::{Asked, Form, Plan};
use super::settings::Settings;
use super::source::Source;
use crate::model::images::{Change, Model};
use crate::task::{CookedFile, Request, Task};
use crate::{Platform, Purpose, Usage, Users};

/// All that is known of an image besides its bytes.
#[derive(Serialize)]
pub struct Job {
    pub platform: Option<Platform>,
    pub settings: Settings,
    pub purpose: Purpose,
    meta: Option<Vec<u8>>,
}

/// What a built-in profile does with an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Treatment {
    /// What it is cooked as. Without a usage, it keeps its exact pixels.
    pub usage: Option<Usage>,
    /// Why, as a clause about the image. There is none if its [`Purpose`] decided.
    pub cause: Option<String>,
}

/// How the image at `file` is treated. A request with no platform is answered as for the web.
pub fn treatment(request: &Request, file: &Path) -> Result<Treatment, ErrorKind> {
    let mut job = Job::of(request)?;
    job.platform.get_or_insert(Platform::Web);
    let bytes = std::fs::read(file).map_err(ErrorKind::Io)?;
    let mut source = Source::new(&bytes, job.meta.as_deref(), job.purpose.alpha);
    let class = Asked::of(&job, &source).and_then(|asked| classify(&job, &asked, &mut source));
    let class = class.map_err(|cause| ErrorKind::Cook(cause.after("it ")))?;
    Ok(Treatment {
        usage: class.may_lose_detail.then_some(class.usage),
        cause: class.cause,
    })
}

/// What became of an image.
struct Outcome {
    plan: Plan,
    encoded: Option<Encoded>,
    refusal: Option<Message>,
}

impl Job {
    pub fn of(request: &Request) -> Result<Self, ErrorKind> {
        Ok(Self {
            platform: request.platform,
            settings: request.settings()?,
            purpose: request.purpose,
            meta: request.meta()?,
        })
    }

    pub fn into_task(self) -> Task<'static> {
        Task::new(self, |job, asset| {
            if is_authored(asset.path) {
                job.cook_model(asset)
            } else {
                job.cook_file(asset)
            }
        })
    }

    /// A rule that gives a usage stands in for a material.
    pub fn users(&self) -> Users {
        let by_rule = self
            .settings
            .usage
            .map_or(Users::Unknown, |_| Users::Materials);
        self.purpose.users.max(by_rule)
    }

    /// The error is the end of a sentence about the image.
    fn cook(&self, source: &mut Source) -> Result<Outcome, Message> {
        let asked = Asked::of(self, source)?;
        let class = classify(self, &asked, source)?;
        let plan = Plan::new(self, &asked, &class, source);
        let encoded = encode(&plan, &asked, source)?;
        Ok(Outcome {
            plan,
            encoded,
            refusal: asked.refusal,
        })
    }

    fn cook_file(&self, asset: &mut CookedFile) -> Result<(), Message> {
        if asset.path.has_extension(HDR) {
            asset.not_applied(Message::new(
                "not cooked, because HDR and EXR images would lose their range",
                "leave it out of the rule",
            ));
            return Ok(());
        }
        // An outside step has cooked it.
        if asset.bytes.starts_with(KTX2_SIGNATURE) {
            return Ok(());
        }
        let mut source = Source::new(&asset.bytes, self.meta.as_deref(), self.purpose.alpha);
        let outcome = match self.cook(&mut source) {
            Ok(outcome) => outcome,
            Err(cause) if self.settings.change_image() => return Err(cause.after("it ")),
            Err(cause) => {
                asset.not_applied(cause.after("not cooked, because it "));
                return Ok(());
            }
        };
        let (plan, meta) = (outcome.plan, source.meta.ok().flatten());
        if let Some(text) = outcome.refusal {
            asset.not_applied(text);
        }
        let Some(encoded) = outcome.encoded else {
            return Ok(());
        };
        // Bevy picks a decoder by the extension, unless a .meta file names one.
        if plan.names_format
            && (meta.is_some() || !asset.path.has_extension(encoded.format.extensions))
        {
            let is_srgb = plan.usage >= Usage::Color && !matches!(plan.form, Form::Floats);
            let meta = meta.unwrap_or_else(|| Meta::new(is_srgb));
            let text = meta.with_format(encoded.format);
            asset.add_output(&format!("{}.meta", asset.path), text.into_bytes())?;
        }
        asset.bytes = encoded.bytes;
        Ok(())
    }

    /// Applies the rules to the images that stay inside a model. Bevy's glTF loader decodes those itself,
    /// so they cannot take a profile's codings.
    fn cook_model(&self, asset: &mut CookedFile) -> Result<(), Message> {
        let model = Model::read(&asset.bytes)?;
        let (uses, mut changes) = (usage::by_image(&model.json), Vec::new());
        for (at, file) in model.images().filter(|it| core_format(&it.1).is_some()) {
            let job = Self {
                platform: None,
                settings: self.settings.clone(),
                purpose: Purpose {
                    usage: uses.get(&at).map(|it| it.usage),
                    alpha: uses.get(&at).map(|it| it.alpha).unwrap_or_default(),
                    is_in_models: true,
                    users: Users::OnlyModels,
                    is_exact: false,
                },
                meta: None,
            };
            let outcome = job.cook(&mut Source::new(&file, None, job.purpose.alpha));
            let outcome = outcome.map_err(|cause| cause.after(format_args!("its image {at} ")))?;
            if let Some(text) = outcome.refusal {
                let text = text.after(format_args!("its image {at} is "));
                asset.warnings.add(WarningKind::NotApplied, text);
            }
            changes.extend(outcome.encoded.map(|image| (at, Change::Image(image))));
        }
        if !changes.is_empty() {
            asset.bytes = model.changed(changes)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::*;

    fn run(
        platform: Option<Platform>,
        settings: &str,
        purpose: Purpose,
        (path, bytes): (&str, &[u8]),
    ) -> rpak_importer::Converted {
        let settings = serde_json::from_str(settings).unwrap();
        let job = Job {
            platform,
            settings,
            purpose,
            meta: None,
        };
        job.into_task()
            .run(&path.parse().unwrap(), bytes.into())
            .unwrap()
    }

    fn in_material(usage: Option<Usage>) -> Purpose {
        Purpose {
            usage,
            users: Users::Materials,
            is_exact: usage.is_none(),
            is_in_models: true,
            ..Purpose::default()
        }
    }

    fn grainy() -> Vec<u8> {
        let mut rng = fastrand::Rng::with_seed(1);
        let image = RgbaImage::from_fn(144, 136, |x, y| {
            let grain = rng.u32(..13);
            [x + grain, y + grain, (x + y) / 2 + grain, 255]
                .map(|it| it as u8)
                .into()
        });
        rpak_importer::pixels::encode::png(image.into()).unwrap()
    }

    #[test]
    fn changed_results_get_a_new_key() {
        let image = include_bytes!("../../../fixtures/demo/assets/textures/crate.png");
        let model = include_bytes!("../../../fixtures/models/buoy.glb");
        let mut results = Vec::new();
        for settings in [
            r#"{"max_size": 6}"#,
            r#"{"max_size": 8, "mipmaps": true, "usage": "cutout"}"#,
            r#"{"max_size": 8, "compress": "astc"}"#,
            r#"{"max_size": 8, "compress": "bc"}"#,
            r#"{"max_size": 8, "compress": "bc", "usage": "normal"}"#,
            r#"{"max_size": 8, "compress": "bc", "usage": "single"}"#,
        ] {
            let purpose = Purpose {
                users: Users::OnlyModels,
                ..Purpose::default()
            };
            for file in [("a.png", &image[..]), ("a.glb", &model[..])] {
                results.push(run(None, settings, purpose, file));
            }
        }
        let png = grainy();
        for platform in [Platform::Desktop, Platform::Mobile, Platform::Web] {
            for usage in [None, Some(Usage::Color), Some(Usage::Normal)] {
                let result = run(Some(platform), "{}", in_material(usage), ("a.png", &png));
                assert_ne!(result.outputs[0].bytes, png);
                results.push(result);
            }
        }
        assert_eq!(
            crate::texture::COOK.revision.golden_mismatch(&results),
            None
        );
    }

    #[test]
    fn a_rule_overrides_one_key_and_leaves_the_rest_to_the_profile() {
        let png = grainy();
        let cooked = |platform, settings, usage| {
            let purpose = in_material(usage);
            let mut result = run(Some(platform), settings, purpose, ("a.png", &png));
            result.outputs.swap_remove(0).bytes
        };
        let color = Some(Usage::Color);
        for platform in [Platform::Desktop, Platform::Web] {
            assert!(
                cooked(platform, r#"{"mipmaps": true}"#, color) == cooked(platform, "{}", color)
            );
        }
        let pixels = |coded: &[u8]| {
            let png = rpak_codecs::decode(coded).unwrap();
            let has_mipmaps = rpak_codecs::image::Mips::asked_by(&png).is_some();
            (
                image::load_from_memory(&png).unwrap().into_rgba8(),
                has_mipmaps,
            )
        };
        let (smaller, has_mipmaps) = pixels(&cooked(Platform::Web, r#"{"max_size": 72}"#, color));
        assert_eq!((smaller.dimensions(), has_mipmaps), ((72, 68), true));
        let source = image::load_from_memory(&png).unwrap().into_rgba8();
        assert!(
            pixels(&cooked(Platform::Web, r#"{"mipmaps": true}"#, None)) == (source.clone(), true)
        );
        let exact = r#"{"exact": true, "compress": "bc"}"#;
        assert!(pixels(&cooked(Platform::Desktop, exact, color)) == (source, false));
    }
}
