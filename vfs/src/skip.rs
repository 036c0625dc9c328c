//! The names in a folder that are not assets.

use rpak_archive::AssetPath;

/// `in_project_dir`: the path is relative to the project folder, where `target/` is Cargo's.
pub(crate) fn skips(path: &AssetPath, in_project_dir: bool) -> bool {
    let mut parts = path.as_str().split('/').peekable();
    (in_project_dir && parts.peek() == Some(&"target")) || parts.any(is_litter)
}

/// LDtk copies a project to a folder such as `UUID_2026-03-04_10-15-00`, and after a crash adds `_crash`.
fn is_ldtk_backup(name: &str) -> bool {
    const SHAPE: &[u8] = b"00000000-0000-0000-0000-000000000000_0000-00-00_00-00-00";
    let name = name.strip_suffix("_crash").unwrap_or(name);
    let fits = |(own, shape): (u8, &u8)| own == *shape || *shape == b'0' && own.is_ascii_hexdigit();
    name.len() == SHAPE.len() && name.bytes().zip(SHAPE).all(fits)
}

fn is_litter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let blender_backup = extension
        .strip_prefix("blend")
        .is_some_and(|number| number.parse::<u8>().is_ok());
    name.starts_with('.')
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || matches!(&*name, "thumbs.db" | "desktop.ini" | "__macosx")
        || matches!(
            extension,
            "bak" | "orig" | "swp" | "swo" | "tiled-session" | "tmp"
        )
        || blender_backup
        || is_ldtk_backup(&name)
        || name.ends_with(".backup.ldtk")
}
