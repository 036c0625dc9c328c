//! Media that this game could not load, or that are too large for its players' GPUs.

use std::io;

use rpak_archive::Message;
use rpak_cook::{Platform, Rules};
use rpak_registry::Kind;

use super::features::{is_cookable, runs_step};
use crate::cache::verdicts::Verdicts;
use crate::media::{Fault, MediaFormat, judge, judge_model};
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

pub(super) const RESTORE: &str = "restore it, or export it again";
const RECODE: &str = "export it as Ogg Vorbis or PCM";

/// Of an image, a sound or a font whose content is in `format`. Without one, of the images inside a glTF or a GLB.
pub(super) fn problems(
    setup: &Setup,
    verdicts: &Verdicts,
    file: &Shipped,
    format: Option<&MediaFormat>,
) -> io::Result<Vec<Diagnostic>> {
    let judged = match format {
        Some(format) => verdicts.of(file, format.name, |it| vec![judge(format, it)])?,
        None => verdicts.of(file, "glTF", judge_model)?,
    };
    let rules = setup.cooking(file);
    let problems = judged.iter().filter_map(|verdict| {
        let mut problem = match &verdict.fault {
            Some(fault) => of_fault(setup, format, &rules, fault)?,
            None => of_size(setup, format, &rules, verdict.size)?,
        };
        if let Some(image) = &verdict.image {
            problem.message = format!("image {image}: {}", problem.message);
        }
        Some(problem.in_asset(file.source()))
    });
    Ok(problems.collect())
}

fn of_fault(
    setup: &Setup,
    format: Option<&MediaFormat>,
    rules: &Rules,
    fault: &Fault,
) -> Option<Diagnostic> {
    let (error, warning) = (Diagnostic::error, Diagnostic::warning);
    let bevy = setup.bevy();
    let has_other_decoder = format.is_some_and(|it| bevy.has_other_decoder(it));
    match fault {
        Fault::Damaged(cause) => Some(error(code::DAMAGED_FILE, Message::new(cause, RESTORE))),
        Fault::Unmarked => {
            let text = Message::new("it lacks its end mark, so it may be cut short", RESTORE);
            Some(warning(code::DAMAGED_FILE, text))
        }
        Fault::OutOfMemory => {
            let text = Message::new(
                "there is not enough memory to decode it",
                "scale it down, or restore it if it is damaged",
            );
            Some(error(code::LARGE_IMAGE, text))
        }
        // The game gets what the outside program makes of the file.
        _ if runs_step(rules) => None,
        Fault::Unsupported { cause, fix } => {
            let is_ktx2 = rules.get("compress").is_some_and(|it| it != "none");
            let is_recoded = is_ktx2 && format.is_some_and(is_cookable);
            // A Bevy without the format's feature never opens the file, which has its own warning.
            let is_unread = format.is_some_and(|it| it.kind != Kind::Audio && bevy.lacks(it));
            let problem = error(code::UNSUPPORTED_MEDIA, Message::new(cause, fix));
            if has_other_decoder || is_recoded {
                None
            } else if is_unread {
                Some(problem.into_warning())
            } else {
                Some(problem)
            }
        }
        Fault::Codec(codec) if bevy.has_codec(codec) => None,
        Fault::Codec(codec) if has_other_decoder => {
            let cause =
                format!("it is coded as {codec}, which the game's audio crate may not play");
            Some(warning(
                code::UNSUPPORTED_MEDIA,
                Message::new(cause, RECODE),
            ))
        }
        Fault::Codec(codec) => {
            let cause = format!("it is coded as {codec}, which Bevy does not play");
            Some(error(code::UNSUPPORTED_MEDIA, Message::new(cause, RECODE)))
        }
    }
}

fn of_size(
    setup: &Setup,
    format: Option<&MediaFormat>,
    rules: &Rules,
    [width, height]: [u32; 2],
) -> Option<Diagnostic> {
    let (limit, whose) = match setup.profile.platform() {
        Some(Platform::Mobile | Platform::Web) => (4096, "many phones'"),
        _ => (16_384, "most"),
    };
    let max_size = rules.get("max_size").and_then(|it| it.as_u64());
    let is_scaled = max_size.is_some_and(|it| it <= limit) && format.is_none_or(is_cookable);
    if u64::from(width.max(height)) <= limit || is_scaled || runs_step(rules) {
        return None;
    }
    let text = Message::new(
        format!("it has {width} x {height} pixels, and {whose} GPUs take at most {limit} a side"),
        "split it, or scale it down with `max_size` in a rule",
    );
    Some(Diagnostic::warning(code::LARGE_IMAGE, text))
}
