//! Runs rpak and its peers in turn, and prints the figures for docs/performance.md.
//!
//! `cargo bench -p rpak-cli [-- TOPIC…]`. Inputs are kept in `RPAK_BENCH_DIR`, or else under `target/`.

mod growth;
mod measure;
mod models;
mod packing;
mod reading;
mod release;
mod reload;
mod updates;

use std::path::PathBuf;

fn main() {
    let folder = std::env::var_os("RPAK_BENCH_DIR")
        .map_or(env!("CARGO_TARGET_TMPDIR").into(), PathBuf::from);
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::env::set_current_dir(&folder))
        .expect("a folder to work in");
    let asked = Vec::from_iter(
        std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with('-')),
    );
    let topics: [(&str, fn()); _] = [
        ("pack", packing::pack_games),
        ("level-19", packing::smallest),
        ("memory", packing::memory),
        ("rebuild", packing::rebuild),
        ("read", reading::run),
        ("unpack", packing::unpack),
        ("models", models::run),
        ("reload", reload::run),
        ("check", release::check),
        ("growth", growth::run),
        ("textures", release::textures),
        ("patch", updates::patch),
        ("pieces", updates::pieces),
    ];
    println!("| Measure | Target | Result | Figures | Met |\n|---|---|---|---|---|");
    for (topic, run) in topics {
        if asked.is_empty() || asked.iter().any(|word| word == topic) {
            run();
        }
    }
}
