//! Pixels: decoding, encoding and combining images, whatever they are for.

pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod memo;
pub(crate) mod pack;
pub(crate) mod rows;
