//! What the head and the tail of an image, a sound or a font tell, without decoding it.

mod cut;
mod format;
mod gpu;
mod model;
mod window;

pub(crate) use cut::{End, end};
pub(crate) use format::Format;
pub(crate) use gpu::Blocks;
pub(crate) use model::embedded_images;
pub(crate) use window::Window;
