//! The small tables under `[rpak]`.

use rpak_archive::Message;

use super::profile::Profiles;
use super::table::Table;
use crate::PartRule;
use crate::globs::Globs;

/// `[rpak.plugins]`: changes to the files that ship beside a desktop runtime.
#[derive(Debug, Default)]
pub struct Plugins {
    pub include: Globs,
    pub exclude: Globs,
}

impl Plugins {
    pub(super) fn read(table: &mut Table) -> Self {
        Self {
            include: table.globs("include").unwrap_or_default(),
            exclude: table.globs("exclude").unwrap_or_default(),
        }
    }
}

/// `[rpak.cache]`.
#[derive(Default)]
pub(crate) struct TeamCache {
    pub url: Option<String>,
    pub read_only: bool,
}

impl TeamCache {
    pub(super) fn read(table: &mut Table) -> Self {
        Self {
            url: table.typed("url"),
            read_only: table.typed("read_only").unwrap_or_default(),
        }
    }
}

/// `[[rpak.budget]]`: limits on the size of the files that match.
pub(crate) struct Budget {
    /// Where it is written, for messages.
    pub line: usize,
    pub globs: Option<Globs>,
    pub profiles: Vec<String>,
    pub total: Option<u64>,
    pub each: Option<u64>,
    /// For a web export: its code, all of it, and what comes before its first screen.
    pub downloads: [Option<u64>; 3],
}

impl Budget {
    const DOWNLOAD_KEYS: [&str; 3] = ["code", "download", "first_screen"];

    pub(super) fn read(table: &mut Table, profiles: &Profiles) -> Self {
        let budget = Self {
            line: table.line(),
            globs: table.globs("match"),
            profiles: profiles.named_in(table),
            total: table.size("total"),
            each: table.size("each"),
            downloads: Self::DOWNLOAD_KEYS.map(|key| table.size(key)),
        };
        let mut limits = ["total", "each"].into_iter().chain(Self::DOWNLOAD_KEYS);
        if limits.all(|key| table.get(key).is_none()) {
            let fix = "add one, such as total = \"200 MB\"";
            table.fault(Message::new("this budget has no limit", fix));
        }
        budget
    }
}

/// `[[rpak.part]]`.
pub(crate) struct Part {
    pub rule: PartRule,
    pub profiles: Vec<String>,
}

impl Part {
    pub(super) fn read(table: &mut Table, profiles: &Profiles) -> Self {
        let name: String = table.typed("name").unwrap_or_default();
        let globs = table.globs("match");
        if name.is_empty() || globs.is_none() {
            table.fault("a part needs `name` and `match`, such as name = \"fr\" and match = \"voice/fr/**\"");
        }
        let mut part = rpak_archive::Part::new(name);
        part.optional = table.typed("optional").unwrap_or_default();
        Self {
            rule: PartRule {
                part,
                globs: globs.unwrap_or_default(),
            },
            profiles: profiles.named_in(table),
        }
    }
}
