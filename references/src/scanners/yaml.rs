//! YAML, where any scalar may be a path.

use saphyr_parser::{Event, Parser, ScanError};

use crate::found::Found;

pub(super) fn scan(text: &str, found: &mut Found) {
    let Ok(scalars) = scalars(text) else {
        return super::plain::scan(text, found);
    };
    let ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let starts = Vec::from_iter([0].into_iter().chain(ends.map(|end| end + 1)));
    let (mut key, mut at) = ("", 0);
    for (line, value) in &scalars {
        let start = starts.get(line.saturating_sub(1)).copied();
        at = at.max(start.unwrap_or(text.len()));
        found.value(at, key, value);
        key = value;
    }
}

pub(super) fn check(text: &str) -> Result<(), String> {
    scalars(text)
        .map(drop)
        .map_err(|cause| format!("it is not valid YAML ({cause})"))
}

/// Keys and values alike, each with its line.
fn scalars(text: &str) -> Result<Vec<(usize, String)>, ScanError> {
    let mut scalars = Vec::new();
    for event in Parser::new_from_str(text) {
        if let (Event::Scalar(value, ..), span) = event? {
            scalars.push((span.start.line(), value.trim().to_owned()));
        }
    }
    Ok(scalars)
}
