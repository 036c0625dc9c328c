//! Where a file of LDtk or Tiled names the document of a painting program.

use std::ops::Range;

use memchr::memmem;
use rpak_archive::AssetPath;

use crate::found::Found;
use crate::{Kind, ScannedFormat};

const MAPS: [&str; 8] = ["ldtk", "ldtkl", "tj", "tmj", "tmx", "tsj", "tsx", "tx"];
const DRAWINGS: [&str; 3] = ["ase", "aseprite", "psd"];

/// Whether `path` is a map, a level, a tileset or a template.
pub fn is_map(path: &AssetPath) -> bool {
    path.has_extension(&MAPS)
}

/// Each mention of a drawing in the map `path`, with the place of its extension among the `bytes`, in their order.
pub fn drawings_in(path: &AssetPath, bytes: &[u8]) -> Vec<(AssetPath, Range<usize>)> {
    let lower = bytes.to_ascii_lowercase();
    let has = |end: &[u8]| memmem::find(&lower, end).is_some();
    let format = ScannedFormat::of_path(path).filter(|_| has(b".ase") || has(b".psd"));
    let (Some(ScannedFormat(scanner)), Ok(text)) = (format, str::from_utf8(bytes)) else {
        return Vec::new();
    };
    let mut found = Found::new(path, text);
    found.keep_repeats();
    (scanner.scan)(text, &mut found);
    let mention = |(at, reference): (usize, crate::Reference)| {
        let drawing = reference.places.into_iter().next()?;
        if reference.kind != Kind::Certain || !drawing.has_extension(&DRAWINGS) {
            return None;
        }
        // The rest of the path may be written with escapes.
        let extension = drawing.extension()?;
        let mut dots = memmem::find_iter(&bytes[at..], &format!(".{extension}")).into_owned();
        let end = |dot: usize| at + dot + 1 + extension.len();
        let end = end(dots.find(|it| matches!(bytes.get(end(*it)), Some(b'"' | b'\'')))?);
        let place = end - extension.len()..end;
        Some((drawing, place))
    };
    let mentions = found.offsets.into_iter().zip(found.references);
    mentions.filter_map(mention).collect()
}
