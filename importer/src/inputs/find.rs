//! Finds the file that a model means, from the paths that it gives.

use percent_encoding::percent_decode_str;

use super::{Found, Inputs, Unavailable};

/// Where people keep textures, beside or just above a model.
const FOLDERS: [&str; 5] = ["textures", "texture", "tex", "images", "maps"];
/// The extensions that can stand in for one another, best first.
const IMAGES: [&str; 10] = [
    "png", "tga", "tif", "tiff", "bmp", "jpg", "jpeg", "webp", "dds", "gif",
];
/// The most parts of a path's tail that are compared.
const TAIL: usize = 8;

/// Tries each of `written` as it is, then its tails from the longest down in the model's folder and
/// those above, then its file name in the usual folders nearby.
pub(crate) fn find(inputs: &mut Inputs, written: &[String]) -> Result<Found, Unavailable> {
    let paths = spellings(written);
    let mut guesses = tails(inputs, &paths);
    guesses.extend(nearby(inputs, &paths));
    let mut fault = Unavailable::Absent;
    for (at, candidate) in paths.iter().chain(&guesses).enumerate() {
        match inputs.read(candidate) {
            Ok(found) => return Ok(found),
            Err(cause @ Unavailable::Unreadable(_)) => return Err(cause),
            // That a guess of ours is out of bounds tells the user nothing.
            Err(cause) if at < paths.len() && matches!(fault, Unavailable::Absent) => fault = cause,
            Err(_) => {}
        }
    }
    Err(fault)
}

/// Looks in the same places for an image with the same stem and another extension.
pub(crate) fn find_other_kind(inputs: &mut Inputs, written: &[String]) -> Option<Found> {
    let mut paths = Vec::new();
    for path in spellings(written) {
        let name = file_name(&path);
        let ending = name.rfind('.').map_or(0, |dot| name.len() - dot);
        let stem = &path[..path.len() - ending];
        paths.extend(IMAGES.map(|extension| format!("{stem}.{extension}")));
    }
    find(inputs, &paths).ok()
}

/// The plain paths that `written` may mean, with `/` between their parts.
fn spellings(written: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for text in written {
        let text = text.replace('\\', "/");
        let bare = without_scheme(text.trim().trim_matches(['"', '\'']).trim());
        let decoded = percent_decode_str(bare).decode_utf8().unwrap_or_default();
        let quoted = text.starts_with('\'').then_some(text.as_str());
        for path in quoted
            .into_iter()
            .chain([bare, &decoded.replace('\\', "/")])
        {
            if !file_name(path).is_empty() && !paths.iter().any(|known| known == path) {
                paths.push(path.to_owned());
            }
        }
    }
    paths
}

fn without_scheme(text: &str) -> &str {
    let Some((_, rest)) = text
        .split_once(':')
        .filter(|(s, _)| s.eq_ignore_ascii_case("file"))
    else {
        return text;
    };
    let has_drive = |path: &&str| path.as_bytes().get(1) == Some(&b':');
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//"));
    Some(rest.trim_start_matches('/'))
        .filter(has_drive)
        .or(local.filter(|path| path.starts_with(['/', '.'])))
        .unwrap_or(rest)
}

fn tails(inputs: &Inputs, paths: &[String]) -> Vec<String> {
    let mut tails = Vec::new();
    for path in paths {
        let parts = path.rsplit('/').filter(|part| !matches!(*part, "" | "."));
        let parts = parts.take_while(|part| *part != ".." && !part.ends_with(':'));
        let mut parts: Vec<_> = parts.take(TAIL).collect();
        parts.reverse();
        tails.extend((2..=parts.len()).map(|n| (n, parts[parts.len() - n..].join("/"))));
    }
    tails.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
    let levels = 0..=inputs.levels_above();
    tails
        .iter()
        .flat_map(|(_, tail)| levels.clone().map(move |up| "../".repeat(up) + tail))
        .collect()
}

fn nearby(inputs: &Inputs, paths: &[String]) -> Vec<String> {
    let media = format!("{}.fbm", inputs.model_stem());
    let mut guesses = Vec::new();
    for up in ["", "../"] {
        let names = || paths.iter().map(|path| file_name(path));
        // A `scene.bin` or `.mtl` in the folder above is most likely another model's.
        let beside = names().filter(|name| up.is_empty() || is_image(name));
        guesses.extend(beside.map(|name| format!("{up}{name}")));
        for folder in [media.as_str()].into_iter().chain(FOLDERS) {
            guesses.extend(names().map(|name| format!("{up}{folder}/{name}")));
        }
    }
    guesses
}

fn is_image(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| IMAGES.iter().any(|e| e.eq_ignore_ascii_case(own)))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
