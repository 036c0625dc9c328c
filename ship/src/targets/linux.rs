//! The desktop entry and the icon of a Linux game.

use std::fs;
use std::path::Path;

use rpak_pipeline::Error;

use crate::listing::Listing;

/// Writes them beside the executable `exe`. Both go by its bare name, as packagers expect.
pub(crate) fn add_desktop_entry(listing: &Listing, exe: &Path) -> Result<(), Error> {
    let name = exe.file_name().unwrap_or_default().to_string_lossy();
    let command = command(&name);
    let mut keys = vec![
        ("Type", "Application"),
        ("Name", &listing.name),
        ("Exec", &command),
    ];
    keys.extend(listing.description.as_deref().map(|it| ("Comment", it)));
    keys.extend([("Terminal", "false"), ("Categories", "Game;")]);
    if let Some(icon) = &listing.icon {
        keys.push(("Icon", &name));
        fs::write(exe.with_added_extension("png"), icon.png(256)?).map_err(Error::io(exe))?;
    }
    let line = |(key, value): (&str, &str)| {
        format!(
            "{key}={}\n",
            value.replace('\\', "\\\\").replace('\n', "\\n")
        )
    };
    let entry = format!(
        "[Desktop Entry]\n{}",
        String::from_iter(keys.into_iter().map(line))
    );
    fs::write(exe.with_added_extension("desktop"), entry).map_err(Error::io(exe))
}

/// `name` as one word of `Exec`.
fn command(name: &str) -> String {
    if name
        .chars()
        .all(|it| it.is_alphanumeric() || "-_.".contains(it))
    {
        return name.into();
    }
    let mut word = name.replace('%', "%%");
    for reserved in ["\\", "\"", "`", "$"] {
        word = word.replace(reserved, &format!("\\{reserved}"));
    }
    format!("\"{word}\"")
}
