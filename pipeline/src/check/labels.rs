//! Names that Bevy takes for a path and a label.

use rpak_archive::AssetPath;

use crate::{Problem, code};

pub(super) fn in_name(path: &AssetPath) -> Option<Problem> {
    let (before, _) = path.as_str().rsplit_once('#')?;
    let text =
        format!("Bevy reads `#` as the start of a label, and so looks for {before:?}; rename it");
    // The file that a `.meta` file belongs to is reported already.
    (!path.has_extension(&["meta"])).then(|| Problem::error(code::LABEL_IN_NAME, path, None, text))
}
