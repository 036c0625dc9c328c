//! What the name of an image says about it.

use rpak_archive::AssetPath;

use crate::Usage;

/// The last word of a texture's name.
#[rustfmt::skip]
const ENDINGS: [(Usage, &str); 3] = [
    (Usage::Normal, "nor norm normal normaldx normalgl normalmap normals nrm"),
    (Usage::Data, "ambientocclusion ao gloss glossiness metallic metallicroughness metalness occlusion orm roughness specular"),
    (Usage::Color, "albedo basecolor basecolour diffuse emission emissive"),
];
/// What may follow that word, beside a number or a size such as `2k`.
const VARIANTS: [&str; 4] = ["dx", "gl", "map", "opengl"];
/// In the name of an image that is looked up, and not looked at.
const EXACT_WORDS: &str = "atlas colormap depth displacement font gradient height heightmap icon lookup \
    lut msdf palette ramp sdf splat splatmap sprite sprites spritesheet tileset vat";
const EXACT_FOLDERS: &str = "cursors fonts gui hud icons luts sprite sprites tiles tilesets ui";

pub(super) fn stem(path: &AssetPath) -> &str {
    let name = path.file_name();
    name.rsplit_once('.').map_or(name, |it| it.0)
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|it: char| !it.is_alphanumeric());
    Vec::from_iter(words.map(str::to_lowercase))
}

/// `name` with a space before each word of `CamelCase`.
fn spaced(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(letter);
    }
    text
}

pub(super) fn is_emissive(path: &AssetPath) -> bool {
    let words = words(&spaced(stem(path)));
    words
        .iter()
        .any(|it| ["emission", "emissive", "emit"].contains(&it.as_str()))
}

/// The usage that its name ends in, as in `rock_normal_2k.png`.
pub(super) fn usage(path: &AssetPath) -> Option<Usage> {
    let is_variant = |word: &&String| {
        VARIANTS.contains(&word.as_str()) || word.trim_end_matches('k').parse::<u32>().is_ok()
    };
    let words = words(stem(path));
    let last = words.iter().rfind(|word| !is_variant(word))?;
    let mut endings = ENDINGS.iter();
    let ending = endings.find(|(_, names)| names.split(' ').any(|name| name == last));
    ending.map(|(usage, _)| *usage)
}

pub(super) fn exact_word(name: &str) -> Option<&'static str> {
    let words = [words(name), words(&spaced(name))].concat();
    let has = |exact: &&str| {
        words
            .iter()
            .any(|it| it.trim_end_matches(char::is_numeric) == *exact)
    };
    EXACT_WORDS.split(' ').find(has)
}

pub(super) fn exact_folder(path: &AssetPath) -> Option<&'static str> {
    let has = |exact: &&str| {
        let mut folders = path.as_str().rsplit('/').skip(1);
        folders.any(|folder| folder.eq_ignore_ascii_case(exact))
    };
    EXACT_FOLDERS.split(' ').find(has)
}

/// Whether `rock.png` has a `rock_roughness.png` or the like, beside it or in a folder `rock`.
pub(super) fn has_other_maps(path: &AssetPath, ships: impl Fn(&str) -> bool) -> bool {
    let Some((stem, extension)) = path.as_str().rsplit_once('.') else {
        return false;
    };
    let name = stem.rsplit('/').next().unwrap_or(stem);
    let starts = [stem.to_owned(), format!("{stem}/{name}")];
    let has = |map: &&str| {
        let mut paths = starts
            .iter()
            .map(|start| format!("{start}_{map}.{extension}"));
        paths.any(|other| ships(&other))
    };
    ["normal", "orm", "roughness"].iter().any(has)
}
