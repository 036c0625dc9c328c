//! `[[rpak.format]]`: how a project's own kinds of file name others.

use rpak_archive::{AssetPath, Message};
use rpak_references::ScannedFormat;

use super::table::{Table, suggestion};
use crate::files::stem;
use crate::globs::Globs;

const NONE: &str = "none";

pub(super) struct Declared {
    pub globs: Globs,
    /// Without `like`, a file of a known kind is still read as that.
    pub has_like: bool,
    /// `None` for files whose content names no other.
    pub format: Option<ScannedFormat>,
    uses: Vec<String>,
}

impl Declared {
    pub fn read(table: &mut Table) -> Self {
        let globs = table.globs("match");
        let like: Option<String> = table.typed("like");
        let uses = table.paths("uses", "{name}_*.png");
        if globs.is_none() || table.get("like").is_none() && uses.is_empty() {
            table.fault("a format needs `match`, and `like` or `uses`, such as match = \"*.level\" and like = \"json\"");
        }
        let format = like.as_deref().and_then(ScannedFormat::of_extension);
        if let Some(like) = like.as_ref().filter(|it| format.is_none() && *it != NONE) {
            let known = Vec::from_iter(ScannedFormat::extensions().chain([NONE]));
            let fix = suggestion(like, &known, "the formats are");
            let cause = format!("rpak reads no format called `{like}`");
            table.fault_at("like", Message::new(cause, fix));
        }
        Self {
            globs: globs.unwrap_or_default(),
            has_like: like.is_some(),
            format,
            uses,
        }
    }

    /// The patterns of the files that the asset `path` uses.
    pub fn uses(&self, path: &AssetPath) -> impl Iterator<Item = AssetPath> {
        let name = stem(path);
        self.uses.iter().filter_map(move |pattern| {
            let pattern = pattern.replace("{name}", name);
            match pattern.strip_prefix('/') {
                Some(from_root) => AssetPath::new(from_root).ok(),
                None => path.parent()?.join(&pattern).ok(),
            }
        })
    }
}
