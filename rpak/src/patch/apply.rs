//! Writes the pack that a patch leads to.

use std::io::Write;
use std::path::Path;

use crate::pack::Contents;
use crate::write::Sink;
use crate::{AtomicFile, Error, Message, Pack, PackWriter, Written};

/// Writes the pack that `patch` makes of `base`, byte for byte and in bounded memory. `output` may be
/// the base's own file, which stays as it is unless all goes well. `progress` hears of each number of
/// content bytes that is done.
pub fn apply(
    base: &Pack,
    patch: &Pack,
    output: &Path,
    progress: impl Fn(u64) + Send + Sync + 'static,
) -> Result<Written, Error> {
    let out = AtomicFile::create(output)?;
    let mut file = out.file();
    let (mut written, trailer) = rebuild(base, patch, &mut file, output, progress)?;
    let mut finish = || {
        file.set_len(written.pack_bytes)?;
        std::io::Seek::seek(&mut file, std::io::SeekFrom::End(0))?;
        file.write_all(&trailer)?;
        // It may take the place of a player's only copy.
        file.sync_all()
    };
    finish().map_err(Error::io(output))?;
    written.pack_bytes += trailer.len() as u64;
    out.commit().map(|()| written)
}

/// Writes all but the trailer, which it gives.
pub(super) fn rebuild(
    base: &Pack,
    patch: &Pack,
    sink: &mut dyn Sink,
    output: &Path,
    progress: impl Fn(u64) + Send + Sync + 'static,
) -> Result<(Written, Vec<u8>), Error> {
    let (_, new) = patch.over(std::slice::from_ref(base))?;
    let Contents::Patched(patched) = &new.0.contents else {
        unreachable!("`over` gives a patched pack");
    };
    let (plan, mut writer) = (&patched.plan, PackWriter::new());
    writer.level(plan.level).on_progress(progress);
    writer.cipher = patch.index().and_then(|index| index.cipher);
    writer.sections = plan.sections.clone();
    writer.later_features = plan.sections.later_features;
    writer.folders.clone_from(&plan.empty_folders);
    for entry in new.entries() {
        writer.add_entry(entry?, plan.reuses_frames);
    }
    let written = writer.write_to(sink, output)?;
    if written.root_hash != Some(plan.new_root) {
        let cause = Message::new(
            "it does not give the pack that it was made for",
            "apply it with the rpak version that made it",
        );
        return Err(Error::refused(patch.name(), cause));
    }
    Ok((written, plan.trailer.clone()))
}
