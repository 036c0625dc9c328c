//! Where a file of LDtk or Tiled names the document of a painting program.

use std::ops::Range;

use memchr::memmem;
use rpak_archive::AssetPath;

use crate::found::Found;
use crate::{Kind, scanners};

const MAPS: [&str; 8] = ["ldtk", "ldtkl", "tj", "tmj", "tmx", "tsj", "tsx", "tx"];
const DRAWINGS: [&str; 3] = ["ase", "aseprite", "psd"];

/// Whether `path` is a map, a level, a tileset or a template.
pub fn is_map(path: &AssetPath) -> bool {
    path.has_extension(&MAPS)
}

/// Each mention of a drawing in the map `path`, with the place of its extension among the `bytes`, in their order.
pub fn drawings_in(path: &AssetPath, bytes: &[u8]) -> Vec<(AssetPath, Range<usize>)> {
    let lower = bytes.to_ascii_lowercase();
    let has_any = [".ase", ".psd"]
        .iter()
        .any(|it| memmem::find(&lower, it.as_bytes()).is_some());
    let scanner = path.extension().and_then(scanners::for_extension);
    let (Some(scanner), Ok(text), true) = (scanner, str::from_utf8(bytes), has_any) else {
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
    found.with_offsets().filter_map(mention).collect()
}
