//! The `.map` levels of TrenchBroom and other Quake editors.

use crate::Kind;
use crate::found::Found;

/// The names of faces that only mean something to the editor or the compiler.
const TOOL_FACES: [&str; 9] = [
    "__TB_empty",
    "caulk",
    "clip",
    "hint",
    "nodraw",
    "null",
    "origin",
    "skip",
    "trigger",
];
/// What engines add to a face's name to find the other maps of its material.
const MAP_SUFFIXES: [&str; 12] = [
    "_ao",
    "_depth",
    "_emission",
    "_emissive",
    "_height",
    "_metallic",
    "_mr",
    "_normal",
    "_orm",
    "_pbr",
    "_roughness",
    "_specular",
];

pub(super) fn scan(text: &str, found: &mut Found) {
    // Many games give their own levels this extension.
    if !text.contains("\"classname\"") {
        return super::plain::scan(text, found);
    }
    let mut at = 0;
    let mut faces = foldhash::HashSet::default();
    for line in text.split_inclusive(['\n', '\r']) {
        if let Some(name) = face_name(line.trim()) {
            if faces.insert(name) {
                add_face(at, name, found);
            }
        } else if let ["", key, _, value, ..] = Vec::from_iter(line.trim().split('"'))[..]
            && !key.starts_with("_tb_")
        {
            // Each of a list of WAD files.
            value.split(';').for_each(|path| found.value(at, key, path));
        }
        at += line.len();
    }
}

pub(super) fn check(text: &str) -> Result<(), String> {
    if text.trim().is_empty() || text.contains("\"classname\"") && !text.trim_end().ends_with('}') {
        return Err("it is empty or cut short".into());
    }
    Ok(())
}

/// A face is three points in brackets, in Quake 3 perhaps a matrix, and then its texture.
fn face_name(line: &str) -> Option<&str> {
    if !line.starts_with('(') {
        return None;
    }
    let mut rest = line;
    while rest.starts_with(['(', ')']) {
        rest = rest.split_once(')')?.1.trim_start();
    }
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split_whitespace().next(),
    }
}

fn add_face(at: usize, name: &str, found: &mut Found) {
    // A liquid's `*` is no part of a file's name.
    let name = name.trim_start_matches('*');
    let Ok(stem) = name.parse() else {
        return;
    };
    let last = name.rsplit('/').next().unwrap_or(name);
    let is_tool = TOOL_FACES.iter().any(|it| it.eq_ignore_ascii_case(last));
    let kind = if is_tool { Kind::Guess } else { Kind::Stem };
    found.add(at, name, kind, vec![stem]);
    for suffix in MAP_SUFFIXES {
        found.add(at, &format!("{name}{suffix}"), Kind::Guess, Vec::new());
    }
}
