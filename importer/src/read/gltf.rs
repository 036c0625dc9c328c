//! An authored glTF or GLB, which is passed on unless its version is too old.

use rpak_archive::glb::Header;
use serde::Deserialize;
use serde_json::Value;

use super::Context;
use crate::ErrorKind;

#[derive(Deserialize)]
struct Head {
    #[serde(default)]
    asset: Value,
    #[serde(default)]
    scenes: Value,
}

pub(super) fn read(bytes: Vec<u8>, _: &mut Context<'_>) -> Result<Vec<u8>, ErrorKind> {
    match old_version(&bytes) {
        Some(version) => Err(ErrorKind::OldGltf(version)),
        None => Ok(bytes),
    }
}

fn old_version(bytes: &[u8]) -> Option<String> {
    if Header::parse(bytes).is_some_and(|header| header.version == 1) {
        return Some("1.0".into());
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let head: Head = serde_json::from_slice(text).ok()?;
    let version = match &head.asset["version"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        // Version 1 need not state itself, but it keeps its scenes by name and not in a list.
        _ => return head.scenes.is_object().then(|| "1.0".into()),
    };
    let is_number = version
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.');
    (is_number && matches!(version.split('.').next(), Some("0" | "1"))).then_some(version)
}
