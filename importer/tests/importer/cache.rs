//! What converts a model again, and what does not.

use std::collections::BTreeMap;
use std::fs;

use rpak_importer::{ContentHash, Importer, Settings};

use crate::scratch::Scratch;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.textured("a", "a.png");
    scratch.textured("b", "b.png");
    scratch
}

#[test]
fn only_the_model_that_depends_on_a_change_converts() {
    let scratch = project();
    let cached = || ["a.obj", "b.obj"].map(|model| scratch.import(model, "").cached);
    assert_eq!((cached(), cached()), ([false; 2], [true; 2]));
    scratch.image("a.png", 1);
    assert_eq!(cached(), [false, true]);
    scratch.write("b.mtl", "newmtl paint\n");
    assert_eq!(cached(), [true, false]);
    scratch.textured("b", "b.png");
    assert_eq!(cached(), [true, true]);
    assert!(!scratch.import("a.obj", r#""scale": 2"#).cached);
}

#[test]
fn a_hit_equals_the_conversion_and_moves_with_the_checkout() {
    let (scratch, elsewhere) = (project(), project());
    let (first, second) = (scratch.import("a.obj", ""), scratch.import("a.obj", ""));
    assert_eq!(first.warnings.len(), 1);
    assert_eq!(
        (&first.outputs, &first.warnings, &first.dependencies),
        (&second.outputs, &second.warnings, &second.dependencies)
    );
    fs::rename(scratch.path("../.rpak"), elsewhere.path("../.rpak")).unwrap();
    assert!(elsewhere.import("a.obj", "").cached);
    assert_eq!(scratch.import("a.obj", "").outputs, first.outputs);
}

#[test]
fn damage_converts_again() {
    let scratch = project();
    let blob = scratch.import("a.obj", "").outputs.remove(0);
    let only = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap();
    let entry = only(only(scratch.path("../.rpak/cache/entries")).path());
    for file in [entry.path(), blob.file.clone()] {
        let mut bytes = fs::read(&file).unwrap();
        *bytes.iter_mut().nth_back(9).unwrap() ^= 1;
        fs::write(file, bytes).unwrap();
        assert!(!scratch.import("a.obj", "").cached);
        assert_eq!(ContentHash::of(&fs::read(&blob.file).unwrap()), blob.hash);
    }
}

#[test]
fn a_hit_opens_no_asset_when_the_caller_knows_the_hashes() {
    let scratch = project();
    let first = scratch.import("a.obj", "");
    let (inputs, blobs) = (first.dependencies.read, first.outputs);
    let mut known = BTreeMap::from_iter(inputs.into_iter().map(|input| (input.file, input.hash)));
    known.extend(blobs.into_iter().map(|blob| (blob.file, blob.hash)));
    known.keys().for_each(|file| fs::remove_file(file).unwrap());
    let project = scratch.project().with_hashes(|file| Ok(known[file]));
    let (source, file) = ("a.obj".parse().unwrap(), scratch.path("a.obj"));
    let again = Importer::new().import(&project, &source, &file, &Settings::default());
    assert!(again.unwrap().cached);
}

#[test]
fn racing_imports_agree() {
    let scratch = project();
    let results = std::thread::scope(|threads| {
        [(); 4]
            .map(|()| threads.spawn(|| scratch.import("a.obj", "")))
            .map(|thread| thread.join().unwrap().outputs)
    });
    assert!(results.iter().all(|outputs| *outputs == results[0]));
    assert!(scratch.import("a.obj", "").cached);
}

#[test]
fn each_better_match_converts_again_and_nothing_else_does() {
    let scratch = Scratch::new();
    scratch.textured("m/a", r"C:\job\oak\wood.png");
    scratch.textured("m/b", "b.png");
    scratch.import("m/b.obj", "");
    let mut last = scratch.import("m/a.obj", "");
    for (arrival, matters) in [
        ("m/other.png", false),
        ("Maps/Wood.tga", true),
        ("m/textures/WOOD.png", true),
        ("m/textures/other.png", false),
        ("m/wood.png", true),
        ("tex/wood.png", false),
        ("OAK/wood.png", true),
    ] {
        scratch.image(arrival, 1);
        let concerns = last.dependencies.concerns(&scratch.path(arrival));
        assert_eq!(concerns, matters, "{arrival}");
        last = scratch.import("m/a.obj", "");
        assert_eq!(last.cached, !matters, "{arrival}");
        assert!(scratch.import("m/b.obj", "").cached);
    }
    fs::rename(scratch.path("OAK"), scratch.path("Oak")).unwrap();
    assert!(last.dependencies.concerns(&scratch.path("Oak")));
    let references = scratch.import("m/a.obj", "").dependencies.references;
    assert_eq!(references, ["Oak/wood.png".parse().unwrap()]);
}

#[test]
fn where_blender_is_installed_is_not_in_the_key() {
    let scratch = project();
    scratch.import("a.obj", "");
    let again = scratch.import("a.obj", r#""blender": "/opt/blender""#);
    assert!(again.cached);
}
