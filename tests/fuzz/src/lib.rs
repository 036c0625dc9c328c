//! One function for each parser, which must return for any input. `docs/architecture.md` says how to fuzz them.

mod archives;
mod assets;
#[cfg(test)]
mod seeded;

pub use archives::{container, pack_v2, pack_v3, patch};
pub use assets::{coded, model, references, strip};

/// A file that holds `bytes`, in a folder of its own.
fn on_disk(name: &str, bytes: &[u8]) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    std::fs::write(&file, bytes).unwrap();
    (folder, file)
}
