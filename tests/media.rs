//! Small, whole media files, for tests that need one to be there.

use crate::scratch::fixture_bytes;

/// A whole file of the format that `name` ends in, if this knows it.
pub fn tiny(name: &str) -> Option<Vec<u8>> {
    Some(match name.rsplit_once('.')?.1 {
        "png" => fixture_bytes("models/paint.png"),
        "wav" => fixture_bytes("demo/assets/sounds/bell.wav"),
        "ogg" => fixture_bytes("../engine-glue/harbour/assets/audio/theme.ogg"),
        "ttf" => fixture_bytes("../engine-glue/harbour/assets/fonts/harbour.ttf"),
        end @ ("jpg" | "dds") => fixture_bytes(&format!("media/tiny.{end}")),
        _ => return None,
    })
}
