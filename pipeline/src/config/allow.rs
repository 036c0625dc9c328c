//! `[[rpak.allow]]`: diagnostics that a project has seen and accepts.

use rpak_archive::Message;

use super::table::{Table, suggestion};
use crate::code;
use crate::globs::Globs;

pub(crate) struct Allowed {
    pub codes: Vec<String>,
    /// Without them, it holds everywhere.
    pub globs: Option<Globs>,
}

impl Allowed {
    pub(super) fn read(table: &mut Table) -> Self {
        if table.get("code").is_none() {
            let fix = "add one, such as code = \"missing-file\"";
            table.fault(Message::new("this table has no `code`", fix));
        }
        let known = code::allowable();
        let unknown = |name: &str| {
            let fix = suggestion(name, &known, "the codes that can be allowed are");
            Message::new(format!("`{name}` is no code that can be allowed"), fix)
        };
        Self {
            codes: table.choices("code", &known, unknown),
            globs: table.globs("match"),
        }
    }
}
