//! Textures that the target's GPU cannot read.

use rayon::prelude::*;
use rpak_archive::{Entry, Message, Pack};
use rpak_pipeline::internal::{Blocks, Window, embedded_images};
use rpak_pipeline::{Diagnostic, Error, code};
use rpak_registry::Kind;

use crate::job::Job;

pub(crate) fn warn_of_unreadable(job: &mut Job, pack: &Pack) -> Result<(), Error> {
    let entries: Vec<_> = pack.entries().collect::<Result<_, _>>()?;
    let (reads, setup) = (job.target.platform().reads, &job.setup);
    let unreadable = entries.par_iter().map(|entry| {
        let found = blocks_in(entry).map_err(Error::io(pack.name().as_ref()))?;
        let about = Diagnostic::warning(code::GPU_FORMAT, "").in_asset(entry.path());
        let foreign = found
            .into_iter()
            .find(|it| Some(*it) != reads && !setup.allows(&about));
        Ok(foreign.map(|blocks| (entry.path(), blocks)))
    });
    let unreadable: Vec<_> = unreadable
        .filter_map(Result::transpose)
        .collect::<Result<_, Error>>()?;
    let Some((first, blocks)) = unreadable.first() else {
        return Ok(());
    };
    let settings = match reads {
        Some(blocks) => format!("\"{}\" or \"none\"", blocks.setting()),
        None => "\"none\"".into(),
    };
    let text = Message::new(
        format!(
            "it has {} textures in {}, which this target's GPUs may not read",
            blocks.setting().to_uppercase(),
            rpak_pipeline::internal::first_of(first, unreadable.len())
        ),
        format!(
            "export with its built-in profile, or with one whose rules have compress = {settings}"
        ),
    );
    job.warn(code::GPU_FORMAT, text)
}

fn blocks_in(entry: &Entry) -> std::io::Result<Vec<Blocks>> {
    let open = || Window::open(entry.reader(), entry.size());
    // A cooked texture keeps the extension of its source.
    let heads = if Kind::of(entry.path()) == Kind::Texture {
        vec![open()?.head]
    } else if entry.path().has_extension(&["glb", "gltf"]) {
        embedded_images(&mut open()?)?
    } else {
        Vec::new()
    };
    Ok(heads.iter().filter_map(|it| Blocks::of_head(it)).collect())
}
