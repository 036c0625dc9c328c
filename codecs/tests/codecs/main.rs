//! Each coding, read back by libraries that share no code with it.

mod images;
mod ktx2;
mod models;
mod sounds;

use rpak_codecs::{Error, decode};

#[test]
fn a_later_coding_and_a_huge_size_are_refused_before_any_work() {
    let file =
        |coding: u8, size: u32| [&b"\x89rpak\r\n"[..], &[coding], &size.to_le_bytes()].concat();
    assert!(matches!(decode(&file(9, 5)), Err(Error::Unsupported(9))));
    for coding in 1..=5 {
        let refusal = decode(&file(coding, u32::MAX)).unwrap_err().to_string();
        assert!(refusal.contains("over 1 GiB"), "{refusal}");
        assert!(matches!(
            decode(&file(coding, 1 << 30)),
            Err(Error::Corrupt(_))
        ));
    }
}

/// What a game that has stored these files gets from them must never change.
#[test]
fn the_golden_files_decode_to_their_golden_results() {
    let read = |name: &str| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/golden/coded");
        std::fs::read(format!("{folder}/{name}")).unwrap()
    };
    for name in [
        "exact.png",
        "color.png",
        "normal.png",
        "model.glb",
        "indices.glb",
    ] {
        let decoded = decode(&read(&format!("{name}.coded"))).unwrap();
        assert!(decoded == read(name), "{name}");
    }
    // The last bit of a sample depends on the system's sines.
    for name in ["sound.wav", "seams.wav"] {
        let decoded = decode(&read(&format!("{name}.coded"))).unwrap();
        let [decoded, golden] = [decoded, read(name)].map(|wav| sounds::samples(&wav));
        assert_eq!(decoded.len(), golden.len());
        assert!(decoded.iter().zip(golden).all(|(a, b)| a.abs_diff(b) <= 1));
    }
}
