//! The cook for image files, and for the images inside a glTF or GLB.

#[cfg(feature = "textures")]
mod depth;
#[cfg(feature = "textures")]
mod embedded;
#[cfg(feature = "textures")]
pub(super) mod encode;
#[cfg(feature = "textures")]
mod layout;
#[cfg(feature = "textures")]
pub(super) mod meta;
#[cfg(feature = "textures")]
pub(super) mod resample;
mod settings;

use rpak_archive::AssetPath;

#[cfg(feature = "textures")]
use super::Usage;
use super::task::{Cook, CookedFile, Counted, Request, Task, check_as};
use super::{Users, is_image};
use rpak_importer::is_authored;
#[cfg(feature = "textures")]
use rpak_importer::pixels::{encode::Encoded, grey_tiff, rows::Rows};
use rpak_importer::revision::{GLTF_LIBRARIES, IMAGE_LIBRARIES, MATH_LIBRARIES, Revision};
use rpak_importer::{ErrorKind, Project};
pub use settings::{Compression, TextureSettings};

/// The formats whose range no cooked texture holds.
const HDR: &[&str] = &["hdr", "exr"];

pub(super) const COOK: Cook = Cook {
    revision: Revision {
        name: "texture",
        number: 4,
        golden: "0c1a48960ac148dd",
        libraries: &[
            GLTF_LIBRARIES,
            IMAGE_LIBRARIES,
            MATH_LIBRARIES,
            #[cfg(feature = "textures")]
            encode::LIBRARIES,
        ],
    },
    keys: &["compress", "eight_bits", "max_size", "mipmaps", "usage"],
    check: check_as::<TextureSettings>,
    suits,
    plan,
    counted: Counted::IfChanged,
    needs_usage: true,
    runs_program: false,
    is_final: false,
};

fn suits(request: &Request) -> bool {
    // Settings that cannot be read are for `plan` to report.
    request
        .settings::<TextureSettings>()
        .map_or(true, |settings| settings.concerns(request.path))
}

fn plan<'a>(request: &Request<'a>, _: &Project) -> Result<Task<'a>, ErrorKind> {
    let mut settings: TextureSettings = request.settings()?;
    let mut users = request.purpose.users;
    if settings.usage.is_some() {
        users = users.max(Users::Materials);
    }
    settings.usage = settings.usage.or(request.purpose.usage);
    Ok(task(settings, request.meta()?, users))
}

pub(super) fn task(
    settings: TextureSettings,
    meta: Option<Vec<u8>>,
    users: Users,
) -> Task<'static> {
    Task::new((settings, meta, users), |(settings, meta, users), asset| {
        settings.cook(asset, meta.as_deref(), *users)
    })
}

impl TextureSettings {
    pub(super) fn concerns(&self, path: &AssetPath) -> bool {
        let asks =
            self.compress != Compression::None || self.max_size.is_some() || self.has_mipmaps();
        asks && (is_authored(path) || is_image(path) || path.has_extension(HDR))
    }

    #[cfg(not(feature = "textures"))]
    fn cook(&self, _: &mut CookedFile, _: Option<&[u8]>, _: Users) -> Result<(), String> {
        Err("this build of rpak cannot cook textures; switch on its `textures` feature".into())
    }

    #[cfg(feature = "textures")]
    fn cook(
        &self,
        asset: &mut CookedFile,
        meta: Option<&[u8]>,
        users: Users,
    ) -> Result<(), String> {
        if is_authored(asset.path) {
            return embedded::cook(self, asset);
        }
        if asset.path.has_extension(HDR) {
            let text = "not cooked, because HDR and EXR images would lose their range; leave it out of the rule";
            asset
                .warnings
                .add(rpak_importer::WarningKind::NotApplied, text);
            return Ok(());
        }
        let meta = match meta.map(meta::Meta::read).transpose() {
            Ok(meta) => meta,
            Err(cause) => {
                asset.warnings.add(
                    rpak_importer::WarningKind::NotApplied,
                    format!("not cooked, because its .meta file {cause}"),
                );
                return Ok(());
            }
        };
        let linear = meta
            .as_ref()
            .filter(|meta| !meta.is_srgb)
            .map(|_| Usage::Data);
        if depth::must_keep(
            &asset.bytes,
            self,
            self.usage.filter(|_| users > Users::Unknown),
        ) {
            let text = format!("not compressed or scaled, because it {}", depth::CAUSE);
            asset
                .warnings
                .add(rpak_importer::WarningKind::NotApplied, text);
            // Bevy cannot read such a TIFF, so its numbers move to a file that it can.
            let Some(floats) = grey_tiff::decode(&asset.bytes) else {
                return Ok(());
            };
            let cooked = floats.and_then(|floats| encode::floats(&floats));
            return replace(
                asset,
                cooked.map_err(|cause| format!("it {cause}"))?,
                meta,
                Usage::Data,
            );
        }
        let mut known = self.usage;
        if users == Users::Unknown {
            known = confirmed(known, &asset.bytes).map_err(|cause| format!("it {cause}"))?;
        }
        let usage = known.or(linear).unwrap_or(Usage::Color);
        let mut settings = self.clone();
        if users != Users::OnlyModels {
            let size = Rows::open(&asset.bytes)
                .map_err(|cause| format!("it {cause}"))?
                .dimensions();
            if let Err(cause) = layout::keep(&mut settings, size, users) {
                let text = format!(
                    "not cooked, because {cause}; give it sides that are multiples of 4, or leave it out of the rule"
                );
                asset
                    .warnings
                    .add(rpak_importer::WarningKind::NotApplied, text);
                return Ok(());
            }
        }
        let cooked = encode::cook(&asset.bytes, &settings, usage);
        let Some(cooked) = cooked.map_err(|cause| format!("it {cause}"))? else {
            return Ok(());
        };
        replace(asset, cooked, meta, usage)
    }
}

/// What is safe to go by of a usage that only the image's name suggests.
#[cfg(feature = "textures")]
fn confirmed(guess: Option<Usage>, file: &[u8]) -> Result<Option<Usage>, String> {
    let is_data = match guess {
        Some(Usage::Normal) => {
            let mut vectors = super::normal_map::Vectors::default();
            Rows::open(file)?.for_each(|band| vectors.add(band))?;
            vectors.may_be_normals()
        }
        Some(usage) => usage < Usage::Color,
        None => false,
    };
    // A shader of the game's own may read all channels, which BC4 and BC5 lack.
    Ok(is_data.then_some(Usage::Data))
}

#[cfg(feature = "textures")]
fn replace(
    asset: &mut CookedFile,
    cooked: Encoded,
    meta: Option<meta::Meta>,
    usage: Usage,
) -> Result<(), String> {
    // Bevy picks a decoder by the extension, unless a .meta file names one.
    if meta.is_some() || !asset.path.has_extension(cooked.format.extensions) {
        let meta = meta.unwrap_or_else(|| meta::Meta::new(usage >= Usage::Color));
        let path = format!("{}.meta", asset.path);
        asset.add_output(&path, meta.with_format(cooked.format).into_bytes())?;
    }
    asset.bytes = cooked.bytes;
    Ok(())
}

#[cfg(all(test, feature = "textures"))]
mod tests {
    use super::*;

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
            let task = task(
                serde_json::from_str(settings).unwrap(),
                None,
                Users::OnlyModels,
            );
            for (path, bytes) in [("a.png", &image[..]), ("a.glb", &model[..])] {
                results.push(task.run(&path.parse().unwrap(), bytes.into()).unwrap());
            }
        }
        assert_eq!(COOK.revision.golden_mismatch(&results), None);
    }
}
