//! A program holds one of these texts for each decoder that it has. `rpak ship` looks for them, so they never change.

use std::hint::black_box;

pub const IMAGES: &str = "<rpak:decodes-images>";
pub const MODELS: &str = "<rpak:decodes-models>";
pub const SOUNDS: &str = "<rpak:decodes-sounds>";

/// The optimiser has to assume that this reads the texts, and so keeps them in any program that calls it.
pub(crate) fn keep() {
    black_box([
        const { if_built(cfg!(feature = "images"), IMAGES) },
        const { if_built(cfg!(feature = "models"), MODELS) },
        const { if_built(cfg!(feature = "sounds"), SOUNDS) },
    ]);
}

const fn if_built(is_built: bool, marker: &str) -> &str {
    if is_built { marker } else { "" }
}
