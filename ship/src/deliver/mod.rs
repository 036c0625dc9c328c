//! Takes a finished output to where it is played.

pub(crate) mod adb;
pub(crate) mod itch;

use std::path::Path;

fn is_apk(output: &Path) -> bool {
    (output.extension()).is_some_and(|it| it.eq_ignore_ascii_case("apk"))
}
