//! The code of the web game that was last shipped from a project: each crate, with its bytes on the wire.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rpak_vfs::Project;
use serde_json::json;

use crate::Error;
use crate::files::{read_checked, write_checked};

fn file(project: &Project) -> PathBuf {
    project.state_dir().join("web-code")
}

/// Keeps the `sizes` for the report.
pub fn write(project: &Project, sizes: &BTreeMap<String, u64>) -> Result<(), Error> {
    write_checked(&file(project), json!(sizes).to_string().as_bytes())
}

/// What [`write()`] kept.
pub fn read(project: &Project) -> Option<BTreeMap<String, u64>> {
    serde_json::from_slice(&read_checked(&file(project))?).ok()
}
