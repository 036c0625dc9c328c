//! One self-contained page on where a pack's bytes go.

#[cfg(feature = "textures")]
mod sources;
pub mod web_code;

use std::collections::HashMap;
use std::path::Path;

use rpak_archive::{Guard, Pack};
use rpak_registry::Kind;
use serde_json::{Value, json};

use crate::Error;
use crate::files::write_whole;

/// Writes the page for `pack` to `output`, with its growth since `older`.
pub fn report(pack: &Pack, older: Option<&Pack>, output: &Path) -> Result<(), Error> {
    write_page(pack, older, Value::Null, output)
}

/// As [`report`], with the size of each file's source in the project in `folder`, the quality of each image,
/// the worst images beside their sources, and the code of the web game that was last shipped from there.
#[cfg(feature = "textures")]
pub fn report_with_sources(
    pack: &Pack,
    older: Option<&Pack>,
    folder: &Path,
    output: &Path,
) -> Result<(), Error> {
    let sources = sources::describe(pack, folder, output)?;
    write_page(pack, older, sources, output)
}

fn write_page(
    pack: &Pack,
    older: Option<&Pack>,
    sources: Value,
    output: &Path,
) -> Result<(), Error> {
    let mut guard = Guard::default();
    for pack in [pack].into_iter().chain(older) {
        guard.protect_pack(pack.name());
    }
    guard.check(output)?;
    let data = json!({ "pack": describe(pack)?, "older": older.map(describe).transpose()?, "sources": sources });
    // Without a `<`, no name can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    let page = include_str!("page.html").replace("/*script*/", include_str!("page.js"));
    write_whole(output, page.replace("/*data*/", &data).as_bytes())
}

/// A row for each file: path, kind, size, stored size, and the first row with the same content.
fn describe(pack: &Pack) -> Result<Value, Error> {
    let (mut rows, mut first_with) = (Vec::new(), HashMap::new());
    for entry in pack.entries() {
        let entry = entry?;
        let first = *first_with.entry(entry.hash()?).or_insert(rows.len());
        let shares = first < rows.len() && pack.format() != crate::Format::V2;
        let (path, stored) = (entry.path(), if shares { 0 } else { entry.stored_size() });
        let kind = Kind::of(path).name();
        rows.push(json!([path.as_str(), kind, entry.size(), stored, first]));
    }
    let name = Path::new(pack.name()).file_name().unwrap_or_default();
    Ok(json!({ "name": name.to_string_lossy(), "bytes": pack.size(), "rows": rows }))
}
