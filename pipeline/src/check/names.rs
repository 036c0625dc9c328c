//! Names that Windows cannot check out or extract, or that Bevy cannot load. The registry finds those that differ only in case.

use rpak_archive::{AssetPath, Message};

use crate::{Diagnostic, code};

pub(super) fn on_windows(path: &AssetPath) -> Option<Diagnostic> {
    let cause = path.as_str().split('/').find_map(|part| {
        let stem = part.split('.').next()?.trim_end().to_ascii_uppercase();
        let is_port = matches!(
            stem.as_bytes(),
            [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
        );
        if is_port || ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str()) {
            Some(format!("{stem} is the name of a device on Windows"))
        } else if part.ends_with(['.', ' ']) {
            Some(format!("Windows drops the dot or space that ends {part:?}"))
        } else {
            let is_refused = |it: &char| *it < ' ' || "<>:\"|?*".contains(*it);
            let letter = part.chars().find(is_refused)?;
            Some(format!("Windows allows no {letter:?} in a name"))
        }
    })?;
    let text = Message::new(cause, "rename it");
    Some(Diagnostic::at(code::RESERVED_NAME, path, text))
}

/// Bevy takes a name with a `#` for a path and a label.
pub(super) fn with_label(path: &AssetPath) -> Option<Diagnostic> {
    let (before, _) = path.as_str().rsplit_once('#')?;
    let text = Message::new(
        format!("Bevy reads `#` as the start of a label, and so looks for {before:?}"),
        "rename it",
    );
    // The file that a `.meta` file belongs to is reported already.
    (!path.has_extension(&["meta"])).then(|| Diagnostic::at(code::LABEL_IN_NAME, path, text))
}
