//! Turns a game's folder into the file that is uploaded to a store. [`ship`] checks the assets and
//! builds the game with cargo. Its last step is [`export`], which joins a compiled game and its pack.
//!
//! ```no_run
//! use rpak_ship::{ShipOptions, Target, ship};
//!
//! let output = "dist/harbour.tar.gz".as_ref();
//! let shipped = ship(Target::Linux, "harbour".as_ref(), output, ShipOptions::default())?;
//! println!("the pack has {} bytes", shipped.pack_bytes);
//! # Ok::<(), rpak_pipeline::Error>(())
//! ```

#![forbid(unsafe_code)]

mod advice;
mod cargo;
mod checks;
mod contents;
mod deliver;
mod export;
mod exported;
#[cfg(feature = "run")]
mod host;
mod job;
mod listing;
mod options;
mod output;
mod outside;
mod paths;
mod ship;
mod targets;
#[cfg(feature = "run")]
mod test;
mod tools;

pub use cargo::rustc::enable_rustc_wrapper;
pub use export::export;
pub use exported::{Download, Exported, ExportedFile};
#[cfg(feature = "run")]
pub use host::Site;
pub use options::{CargoOptions, ExportOptions, ShipOptions};
pub use ship::ship;
pub use targets::Target;
#[cfg(feature = "run")]
pub use test::{Browser, TestOptions, Tested, end_programs_in, test};
