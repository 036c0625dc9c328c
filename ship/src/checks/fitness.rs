//! Whether a compiled game can read its pack on a player's machine, told by the markers that rpak's crates leave in it.

use std::collections::BTreeSet;
use std::io::{self, Read};

use rpak_archive::{Entry, Message, Pack, READER_MARKER};
use rpak_codecs::marker;
use rpak_pipeline::{Error, code};
use rpak_registry::Kind;

use super::marks::marks_of;
use crate::job::Job;

pub(crate) fn warn_of_unfit_game(job: &mut Job, pack: &Pack) -> Result<(), Error> {
    let marks = marks_of(job.runtime).map_err(Error::io(job.runtime))?;
    if !marks.contains(READER_MARKER) {
        return job.warn(
            code::MISSING_PLUGIN,
            Message::new("the game has no code to read a pack, and will find no assets", "add `bevy_rpak::RpakPlugin::default()` before `DefaultPlugins`, as `rpak init` shows, \
            or update bevy_rpak if the game has it"),
        );
    }
    let mut missing = BTreeSet::new();
    for entry in pack.entries() {
        let entry = entry?;
        let (marker, feature) = decoder_for(&entry);
        if !marks.contains(marker)
            && !missing.contains(feature)
            && is_coded(&entry).map_err(Error::io(pack.name().as_ref()))?
        {
            missing.insert(feature);
            let path = entry.path();
            job.warn(code::MISSING_DECODER, Message::new(format!("the game cannot decode {path} and files like it"), format!("turn on the feature `{feature}` of bevy_rpak, or ship with --profile client")))?;
        }
    }
    Ok(())
}

/// The marker of the decoder that `entry` would need, and the feature that builds it in.
fn decoder_for(entry: &Entry) -> (&'static str, &'static str) {
    match Kind::of(entry.path()) {
        Kind::Audio => (marker::SOUNDS, "decode-sounds"),
        Kind::Model => (marker::MODELS, "decode-models"),
        _ => (marker::IMAGES, "decode-images"),
    }
}

fn is_coded(entry: &Entry) -> io::Result<bool> {
    let mut start = Vec::new();
    entry.reader().take(8).read_to_end(&mut start)?;
    Ok(rpak_codecs::is_coded(&start))
}
