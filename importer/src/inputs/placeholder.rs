//! Files that are not what their names say.

use crate::ErrorKind;

/// Refuses what people end up with in place of the file they meant.
pub(crate) fn refuse_placeholder(bytes: &[u8]) -> Result<(), ErrorKind> {
    let (head, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(256)]);
    let head = head.trim_start().to_ascii_lowercase();
    if head.is_empty() && bytes.len() <= 256 {
        Err(ErrorKind::Empty)
    } else if head.starts_with("version https://git-lfs") {
        Err(ErrorKind::LfsPointer)
    } else if head.starts_with("<!doctype html") || head.starts_with("<html") {
        Err(ErrorKind::WebPage)
    } else {
        Ok(())
    }
}
