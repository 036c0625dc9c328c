//! Makes a copy of a web release note which of its functions run.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use rpak_pipeline::{Error, code};
use rpak_wasm::{Keys, compress, decompress};

use super::code::ListedPart;
use super::html::{Html, read_text};
use crate::paths::file_name;

/// Changes the code beside the `page`. Gives the slot and the keys of each function, or none if the code ships plain.
pub(crate) fn instrument(page: &Path) -> Result<Vec<(u32, Keys)>, Error> {
    let list = Html::new(read_text(page)?).first_value_of("data-code");
    let parts: Vec<ListedPart> =
        serde_json::from_str(&list.unwrap_or_default()).unwrap_or_default();
    let file = |name: &String| page.with_file_name(&*file_name(name.as_ref()));
    let unpack = |part: &ListedPart| {
        let pieces: Result<Vec<_>, _> = part.files.iter().map(|it| fs::read(file(it))).collect();
        decompress(&pieces?.concat())
    };
    let bytes: Result<Vec<_>, _> = parts.par_iter().map(unpack).collect();
    let bytes = bytes.map_err(unreadable)?;
    let marked = rpak_wasm::instrument(&bytes).map_err(unreadable)?;
    for (part, module) in parts.iter().zip(&marked.parts) {
        let mut content = compress(module, true, &|_| {}).map_err(unreadable)?;
        // The page joins a part's files, so the first can hold it all.
        for name in &part.files {
            fs::write(file(name), std::mem::take(&mut content)).map_err(Error::io(page))?;
        }
    }
    Ok(marked.keys)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    let text = format!("the release's code cannot be read: {cause}");
    Error::new(code::RUNTIME, text)
}
