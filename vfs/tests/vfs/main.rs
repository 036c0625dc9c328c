//! The VFS through its public API, on real folders and packs.

mod bundles;
mod folders;
mod hosts;
mod mods;
mod order;
mod parity;
mod project;
mod record;
mod scratch;
#[cfg(feature = "watch")]
mod watch;
