//! Pixels: decoding, encoding and combining images, whatever they are for.

mod avif;
pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod grey_tiff;
pub(crate) mod header;
pub(crate) mod memo;
pub(crate) mod pack;
pub(crate) mod rows;
pub(crate) mod srgb;
