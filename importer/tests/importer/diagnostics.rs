//! The codes of warnings and errors.

use rpak_importer::{Importer, Settings};

use crate::scratch::{Scratch, TRIANGLE};

#[test]
fn warnings_keep_their_codes_in_the_cache() {
    let scratch = Scratch::with(
        "a.obj",
        format!("mtllib a.mtl\nusemtl paint\n{TRIANGLE}curv 0 1 1 2\nusemtl gone\nf 1 2 3\n"),
    );
    scratch.write("a.mtl", "newmtl paint\nKd red\nmap_Kd gone.png\n");
    for cached in [false, true] {
        let imported = scratch.import("a.obj", "");
        let mut codes = Vec::from_iter(imported.warnings.iter().map(|it| it.kind.code()));
        codes.sort_unstable();
        assert_eq!(imported.cached, cached);
        assert_eq!(
            codes,
            [
                "missing-data",
                "missing-texture",
                "repaired-value",
                "unsupported-feature"
            ]
        );
    }
}

#[test]
fn a_panic_is_reported_as_a_bug_and_not_as_a_bad_model() {
    let scratch = Scratch::with("a.obj", TRIANGLE);
    let mut importer = Importer::new();
    let passes = importer.passes_mut();
    passes.add("broken", |_, _| panic!("oops")).unwrap();
    let result = importer.convert(&scratch.path("a.obj"), &Settings::default());
    let error = result.unwrap_err();
    assert_eq!(error.kind.code(), "internal");
    let text = error.kind.to_string();
    assert!(
        text.contains("oops") && text.contains("a bug") && !text.contains("export"),
        "{text}"
    );
}
