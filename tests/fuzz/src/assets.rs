//! Scenes, scripts and models. Where there is a choice of format, the first byte makes it.

use rpak_importer::{Importer, Settings};
use rpak_references::Components;

use crate::on_disk;

pub(crate) const TEXTS: [&str; 17] = [
    "ron", "lua", "js", "toml", "json", "xml", "wgsl", "gltf", "py", "yaml", "tmx", "world",
    "ldtk", "map", "fnt", "txt", "rs",
];
pub(crate) const MODELS: [&str; 8] = ["obj", "mtl", "stl", "ply", "dae", "bvh", "gltf", "glb"];

fn choose<'a>(formats: &[&'static str], input: &'a [u8]) -> (&'static str, &'a [u8]) {
    let (first, rest) = input.split_first().unwrap_or((&0, &[]));
    (formats[usize::from(*first) % formats.len()], rest)
}

/// A RON or BSN scene.
pub fn strip(input: &[u8]) {
    let (text, mut kept) = (String::from_utf8_lossy(input), Components::default());
    assert!(kept.filter(&text).map_or(true, |all| all == text));
    kept.drop.push("bevy_".into());
    assert!(
        kept.filter(&text)
            .map_or(true, |rest| rest.len() <= text.len())
    );
}

/// Any text that may refer to files.
pub fn references(input: &[u8]) {
    let (format, bytes) = choose(&TEXTS, input);
    let path = format!("a/b.{format}").parse().unwrap();
    let text = String::from_utf8_lossy(bytes);
    let found = match format {
        "rs" => rpak_references::in_rust(&[&text])
            .remove(0)
            .unwrap_or_default(),
        _ => rpak_references::in_text(&path, &text),
    };
    let lines = text.split('\n').count();
    assert!(found.iter().all(|it| (1..=lines).contains(&it.line)));
}

/// A model in a format that rpak reads itself.
pub fn model(input: &[u8]) {
    let (format, bytes) = choose(&MODELS, input);
    let (_folder, mut file) = on_disk(&format!("m.{format}"), bytes);
    if format == "mtl" {
        file.set_extension("obj");
        let model =
            "mtllib m.mtl\nusemtl Paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
        std::fs::write(&file, model).unwrap();
    }
    if let Err(error) = Importer::new().convert(&file, &Settings::default()) {
        assert!(
            !error.to_string().contains("stopped unexpectedly"),
            "{error}"
        );
    }
}

/// An image, a model or a sound that a profile has coded.
pub fn coded(input: &[u8]) {
    if let Ok(file) = rpak_codecs::decode(input) {
        assert_eq!((file.len() as u32).to_le_bytes(), input[8..12]);
    }
}
