//! Tells the author of a web game what would make its download much smaller.

mod features;
pub(crate) mod sound;

use cargo_metadata::Metadata;
use rpak_pipeline::internal::{Setup, web_code};
use rpak_wasm::CodeSizes;

use crate::job::Job;

/// What is known of the code of a web game that rpak has run wasm-bindgen on.
pub(crate) struct Code<'a> {
    pub sizes: CodeSizes,
    /// Asks cargo for the game's crates.
    pub metadata: &'a dyn Fn() -> Option<Metadata>,
}

/// A change, and the bytes on the wire that it would save.
struct Saving {
    bytes: f64,
    /// What there is to save on.
    finding: String,
    fix: String,
}

/// A line for each change that would save over a tenth of the download of the finished `job`.
/// It also notes the code's sizes for `rpak report`.
pub(crate) fn for_web(job: &Job, code: Option<&Code>) -> Vec<String> {
    let sizes = job.done.download.unwrap_or_default();
    let (code_bytes, asset_bytes) = (sizes.code as f64, sizes.assets as f64);
    let download = code_bytes + asset_bytes;
    note_for_report(&job.setup, code, code_bytes);

    let savings = [
        code.and_then(|it| features::saving(&job.setup, it, code_bytes)),
        sound::saving(job, asset_bytes),
    ];
    let large = (savings.into_iter().flatten()).filter(|it| it.bytes > download / 10.0);
    let line = |it: Saving| {
        let percent = 100.0 * it.bytes / download;
        let Saving { finding, fix, .. } = it;
        format!("{finding}. To save about {percent:.0}% of the download, {fix}")
    };
    large.map(line).collect()
}

/// Each crate gets its share of the `code_bytes` that are downloaded.
fn note_for_report(setup: &Setup, code: Option<&Code>, code_bytes: f64) {
    let sizes = code.iter().flat_map(|it| &it.sizes);
    let total = sizes.clone().map(|it| it.1).sum::<u64>() as f64;
    let on_wire = |size: u64| (size as f64 * code_bytes / total).round() as u64;
    let shares = sizes.map(|(name, size)| (name.clone(), on_wire(*size)));
    // The release is in place by now, and a report can do without the code.
    _ = web_code::write(&setup.project, &shares.collect());
}
