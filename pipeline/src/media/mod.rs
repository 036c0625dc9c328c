//! What an image, a sound or a font is, and whether the game could load it.

mod dds;
mod font;
mod format;
mod gpu;
mod ktx2;
mod model;
mod mp3;
mod picture;
mod sound;
mod verdict;
mod window;

pub(crate) use format::MediaFormat;
pub use gpu::Blocks;
pub use model::embedded_images;
pub(crate) use verdict::{Fault, Verdict, judge, judge_model};
pub use window::Window;
