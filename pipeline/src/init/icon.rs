//! Finds the icon that a game has already.

use std::fs;
use std::path::Path;

use image::ImageFormat;
use rpak_importer::pixels::readers;

/// Where templates and games keep one, each as the start of a path.
const FOLDERS: [&str; 16] = [
    "",
    "art/",
    "branding/",
    "build/",
    "build/macos/AppIcon.iconset/",
    "icons/",
    "packaging/",
    "res/",
    "resources/",
    "wasm/",
    "web/",
    "assets/",
    "assets/branding/",
    "assets/icons/",
    "assets/images/",
    "assets/textures/",
];
const NAMES: [&str; 5] = ["icon", "appicon", "gameicon", "windowicon", "favicon"];

/// The path from `game` of its largest icon. It holds nothing that TOML would have to escape.
pub(super) fn find(game: &Path) -> Option<String> {
    let mut best: Option<(u32, String)> = None;
    for folder in FOLDERS {
        let entries = fs::read_dir(game.join(folder)).into_iter().flatten();
        let names = entries.filter_map(|it| it.ok()?.file_name().into_string().ok());
        let mut paths = Vec::from_iter(names.map(|name| format!("{folder}{name}")));
        paths.sort();
        for path in paths {
            if let Some(side) = side_of_icon(&game.join(&path))
                && best.as_ref().is_none_or(|(largest, _)| side > *largest)
            {
                best = Some((side, path));
            }
        }
    }
    best.map(|(_, path)| path)
}

/// An icon is a square PNG with a name such as `app_icon.png` or `icon_512x512.png`. A number that is
/// not its size, as in `icon_01.png`, shows that it is one of many pictures in the game.
fn side_of_icon(file: &Path) -> Option<u32> {
    let name = file.file_name()?.to_str()?.to_ascii_lowercase();
    let stem = name.strip_suffix(".png")?.replace(['-', '_'], "");
    let size = NAMES.iter().find_map(|it| stem.strip_prefix(it))?;
    if !file.is_file() || size.contains(|it: char| !it.is_ascii_digit() && it != 'x') {
        return None;
    }
    let image = readers::as_stored(&fs::read(file).ok()?, ImageFormat::Png).ok()?;
    let side = image.width();
    let sizes = [String::new(), side.to_string(), format!("{side}x{side}")];
    (image.height() == side && sizes.iter().any(|it| it == size)).then_some(side)
}
