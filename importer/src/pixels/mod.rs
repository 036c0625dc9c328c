//! Pixels: decoding, encoding and combining images, whatever they are for.

mod avif;
pub mod decode;
pub mod encode;
pub(crate) mod faults;
pub mod grey_tiff;
pub mod header;
pub(crate) mod pack;
pub mod readers;
pub mod rows;
pub mod srgb;
