//! Takes a finished output to where it is played.

pub(crate) mod adb;
pub(crate) mod itch;
