//! Small, whole media files, for tests that need one to be there.

use std::fs;

use crate::scratch::fixture;

/// A whole file of the format that `name` ends in, if this knows it.
pub fn tiny(name: &str) -> Option<Vec<u8>> {
    let read = |name: &str| fs::read(fixture(name)).unwrap();
    Some(match name.rsplit_once('.')?.1 {
        "png" => read("models/paint.png"),
        "wav" => read("demo/assets/sounds/bell.wav"),
        "ogg" => read("../engine-glue/harbour/assets/audio/theme.ogg"),
        "ttf" => read("../engine-glue/harbour/assets/fonts/harbour.ttf"),
        end @ ("jpg" | "dds") => read(&format!("media/tiny.{end}")),
        _ => return None,
    })
}
