//! The stages of a build. `build.rs` has their order, and a check or a watch runs some of them.

pub mod budgets;
pub mod choose;
pub mod clips;
pub mod contents;
pub mod cook;
pub mod import;
mod last_pack;
pub mod load_order;
mod manifest;
mod maps;
pub mod pack;
pub mod prune;
pub mod scan;
mod work;
