//! A web game's WebAssembly: splits it by a recorded play, compresses it, and says which crates it comes from.
//!
//! ```
//! let module = b"\0asm\x01\0\0\0".to_vec();
//! let parts = rpak_wasm::parts(module.clone(), &rpak_wasm::Coverage::default())?;
//! let file = rpak_wasm::compress(&parts[0].bytes, false, &|_| {})?;
//! assert_eq!(rpak_wasm::decompress(&file)?, module);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod compress;
mod counting;
mod coverage;
mod module;
mod recording;
mod sizes;
mod split;
#[cfg(test)]
mod tests;

pub use compress::{COMPRESSION_VERSION, DECODER_SCRIPTS, compress, decompress};
pub use coverage::{Coverage, Keys};
pub use recording::{Instrumented, instrument};
pub use sizes::{CodeSizes, sizes_by_crate};
pub use split::Part;

use module::{Module, Result};

/// Checks a game's `whole` module, and cuts it by what ran in its recorded plays. The first part starts the game.
pub fn parts(whole: Vec<u8>, coverage: &Coverage) -> Result<Vec<Part>> {
    let features = wasmparser::WasmFeatures::all();
    wasmparser::Validator::new_with_features(features).validate_all(&whole)?;
    if !coverage.is_empty() {
        let module = Module::read(&whole)?;
        let functions = module.functions()?;
        let keys = coverage::keys(&[(&module, &functions)]);
        let is_idle = Vec::from_iter(keys.iter().map(|it| coverage.is_idle(it.1)));
        if let Some(parts) = split::split(&module, &functions, &is_idle)? {
            return Ok(parts);
        }
    }
    Ok(vec![Part {
        bytes: whole,
        first_slot: 0,
    }])
}
