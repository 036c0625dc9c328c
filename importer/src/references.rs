//! What an asset refers to, from the `rpak-references` crate.

pub use rpak_references::{Kind, Reference, in_file, in_text};
