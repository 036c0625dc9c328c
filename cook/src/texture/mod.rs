//! The cook for images, in files or inside a glTF or GLB. Each is classified, gets one plan, and is encoded once.

pub mod classify;
#[cfg(feature = "textures")]
pub mod encode;
#[cfg(feature = "textures")]
pub mod job;
#[cfg(feature = "textures")]
pub mod meta;
#[cfg(feature = "textures")]
mod plan;
#[cfg(feature = "textures")]
pub mod resample;
#[cfg_attr(
    not(feature = "textures"),
    expect(dead_code, reason = "rules are still checked")
)]
pub mod settings;
#[cfg(feature = "textures")]
mod source;
#[cfg(feature = "textures")]
pub mod tiles;

use rpak_importer::is_authored;
use rpak_importer::revision::{GLTF_LIBRARIES, IMAGE_LIBRARIES, MATH_LIBRARIES, Revision};

use crate::is_image;
use crate::task::{Cook, Counted, Request};
use settings::Settings;

/// The formats whose range no cooked texture holds.
const HDR: &[&str] = &["hdr", "exr"];

pub const COOK: Cook = Cook {
    revision: Revision {
        name: "texture",
        number: 6,
        golden: "536a86dc0ce4e40e",
        libraries: &[
            GLTF_LIBRARIES,
            IMAGE_LIBRARIES,
            MATH_LIBRARIES,
            #[cfg(feature = "textures")]
            encode::LIBRARIES,
        ],
    },
    keys: settings::KEYS,
    check: settings::check,
    suits,
    #[cfg(feature = "textures")]
    plan: |request, _| Ok(job::Job::of(request)?.into_task()),
    #[cfg(not(feature = "textures"))]
    plan: |_, _| {
        let text = rpak_archive::Message::new(
            "this build of rpak cannot cook textures",
            "switch on its `textures` feature",
        );
        Err(rpak_importer::ErrorKind::Cook(text))
    },
    counted: Counted::IfChanged,
    needs_usage: true,
    runs_program: false,
    is_final: true,
};

fn suits(request: &Request) -> bool {
    let path = request.path;
    if is_image(path) && request.platform.is_some() {
        return true;
    }
    // Settings that cannot be read are for the job to report.
    (is_image(path) || is_authored(path) || path.has_extension(HDR))
        && request
            .settings::<Settings>()
            .map_or(true, |it| it.change_image())
}
