//! Names that Windows cannot check out or extract. The registry finds those that differ only in case.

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
            let letter = part
                .chars()
                .find(|it| *it < ' ' || "<>:\"|?*".contains(*it))?;
            Some(format!("Windows allows no {letter:?} in a name"))
        }
    })?;
    Some(Diagnostic::at(
        code::RESERVED_NAME,
        path,
        None,
        Message::new(cause, "rename it"),
    ))
}
