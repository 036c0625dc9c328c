//! Whether the game and its platform can use the pack.

pub(crate) mod fitness;
pub(crate) mod glibc;
mod marks;
pub(crate) mod plugin;
pub(crate) mod textures;

use rpak_pipeline::internal::Setup;
use rpak_pipeline::{Diagnostic, Error};

/// Fails with `error`, unless the project allows it.
pub(crate) fn refuse(setup: &Setup, error: Diagnostic) -> Result<(), Error> {
    if setup.allows(&error) {
        return Ok(());
    }
    Err(error.into())
}
