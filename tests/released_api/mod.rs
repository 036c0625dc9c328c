//! A program written against the first release's public Rust API. If it stops compiling, so does
//! somebody's code: keep the old item working, and do not edit these lists to match.

#![allow(
    dead_code,
    deprecated,
    clippy::type_complexity,
    reason = "the check is that this compiles"
)]

#[macro_use]
mod macros;

mod archive;
mod cli;
mod importer;
mod registry;
mod vfs;
