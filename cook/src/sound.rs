//! The cook that codes sounds as Vorbis.

use std::any::TypeId;

use rpak_archive::Message;
use rpak_codecs::sound::{encode_flac, encode_wav, recode_ogg};
use rpak_importer::revision::Revision;
use serde::Deserialize;

use super::task::{Cook, CookedFile, Counted, Request, Rules, Task, check_as};

/// About 160 kbit/s for stereo at 44.1 kHz.
const DEFAULT_QUALITY: f32 = 5.0;
const LOSSLESS: &[&str] = &["wav", "flac"];

pub(super) const COOK: Cook = Cook {
    revision: Revision {
        name: "sound",
        number: 3,
        // The encoder takes its sines from the system's library.
        golden: "",
        libraries: &[&[TypeId::of::<rpak_codecs::Error>]],
    },
    keys: &["sound_quality"],
    check,
    suits,
    plan: |request, _| {
        let quality = request.settings::<Settings>()?.sound_quality;
        Ok(Task::new(quality.unwrap_or(DEFAULT_QUALITY), code))
    },
    counted: Counted::IfChanged,
    needs_usage: false,
    runs_program: false,
    is_final: false,
};

#[derive(Deserialize)]
struct Settings {
    sound_quality: Option<f32>,
}

fn check(rule: &Rules) -> Result<(), Message> {
    check_as::<Settings>(rule)?;
    match rule.get("sound_quality").and_then(|it| it.as_f64()) {
        Some(0.0..=10.0) | None => Ok(()),
        Some(_) => Err("`sound_quality` is from 0 to 10, as for oggenc".into()),
    }
}

fn suits(request: &Request) -> bool {
    let (path, is_asked) = (request.path, request.rules.contains_key("sound_quality"));
    let is_due = if path.has_extension(LOSSLESS) {
        is_asked || request.platform.is_some()
    } else {
        is_asked && path.has_extension(&["ogg", "oga", "mp3"])
    };
    is_due && !request.is_exact()
}

fn code(quality: &f32, asset: &mut CookedFile) -> Result<(), Message> {
    let coded = match asset.bytes.first_chunk() {
        Some(b"RIFF") => encode_wav(&asset.bytes, *quality),
        Some(b"fLaC") => encode_flac(&asset.bytes, *quality),
        Some(b"OggS") => recode_ogg(&asset.bytes, *quality),
        _ => Err("is not a WAV, FLAC or Ogg Vorbis file".into()),
    };
    match coded {
        Ok(coded) if 10 * coded.len() <= 9 * asset.bytes.len() => asset.bytes = coded,
        // The tables of Vorbis alone outweigh a short click.
        Ok(_) => {}
        Err(cause) => asset.not_applied(Message::new(
            format!("not coded as Vorbis, because it {cause}"),
            "to ship it as it is, give its rule `exact = true`",
        )),
    }
    Ok(())
}
