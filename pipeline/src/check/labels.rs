//! Names that Bevy takes for a path and a label.

use rpak_archive::{AssetPath, Message};

use crate::{Diagnostic, code};

pub(super) fn in_name(path: &AssetPath) -> Option<Diagnostic> {
    let (before, _) = path.as_str().rsplit_once('#')?;
    let text = Message::new(
        format!("Bevy reads `#` as the start of a label, and so looks for {before:?}"),
        "rename it",
    );
    // The file that a `.meta` file belongs to is reported already.
    (!path.has_extension(&["meta"])).then(|| Diagnostic::at(code::LABEL_IN_NAME, path, None, text))
}
