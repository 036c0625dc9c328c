//! What a player of a web game downloads.

/// Sizes in bytes, from a host that compresses nothing.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Download {
    /// The WebAssembly and its scripts.
    pub code: u64,
    /// The pack, or the loose assets.
    pub assets: u64,
    /// The page, the code that the game starts on, and the assets that a recorded play read.
    pub first_screen: u64,
}
