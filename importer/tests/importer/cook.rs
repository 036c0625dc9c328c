//! The built-in cooks, by their rules and by their recipes.

use std::fs;

use rpak_importer::cook::{COOKS, Components, Cooked, Recipe, Request, Rules};
use serde_json::{Value, json};

use crate::scratch::Scratch;

const SCENE: &str = r#"(entities: {1: (components: {"editor::Grid": (), "Hp": (3)})})"#;

fn without_editor() -> Components {
    let mut components = Components::default();
    components.drop.push("editor::".into());
    components
}

pub fn cook(scratch: &Scratch, name: &str, rules: Value) -> Cooked {
    let rules: Rules = serde_json::from_value(rules).unwrap();
    let (path, components) = (name.parse().unwrap(), without_editor());
    let request = Request::new(&path, &rules, &components);
    scratch
        .project()
        .cook_with(&Vec::from_iter(COOKS), &request, &scratch.path(name))
}

#[test]
fn a_recipe_finds_the_result_of_its_cook_in_the_cache() {
    let scratch = Scratch::new();
    scratch.write("a.ron", SCENE);
    let cooked = cook(&scratch, "a.ron", json!({}));
    let text = fs::read_to_string(&cooked.outputs[0].file).unwrap();
    assert_eq!(text, r#"(entities: {1: (components: { "Hp": (3)})})"#);

    let (path, file) = ("a.ron".parse().unwrap(), scratch.path("a.ron"));
    let again = scratch
        .project()
        .cook(&path, &file, Recipe::Strip(&without_editor()))
        .unwrap();
    assert!(again.cached);
    assert_eq!(again.outputs, cooked.outputs);
}

#[cfg(unix)]
#[test]
fn a_program_gets_the_stripped_scene() {
    let scratch = Scratch::new();
    scratch.write("a.ron", SCENE);
    let cooked = cook(&scratch, "a.ron", json!({"run": ["tr", "-cd", "A-Z"]}));
    assert_eq!(cooked.outputs.len(), 1);
    assert_eq!(fs::read(&cooked.outputs[0].file).unwrap(), b"H");
}

#[cfg(feature = "textures")]
#[test]
fn a_compressed_texture_ships_with_a_meta_file() {
    let scratch = Scratch::new();
    scratch.write("a.png", "");
    let block = image::RgbImage::from_pixel(4, 4, [9; 3].into());
    block.save(scratch.path("a.png")).unwrap();
    let cooked = cook(&scratch, "a.png", json!({"compress": "bc"}));
    let paths = Vec::from_iter(cooked.outputs.iter().map(|blob| blob.path.as_str()));
    assert_eq!(paths, ["a.png", "a.png.meta"]);
    assert!(
        fs::read(&cooked.outputs[0].file)
            .unwrap()
            .starts_with(b"\xabKTX 20")
    );
}

#[test]
fn a_bad_value_is_refused_by_the_check_and_by_the_cook() {
    let owner = COOKS.iter().find(|it| it.keys().contains(&"compress"));
    let cause = owner.unwrap().check("compress", &json!("zip")).unwrap_err();
    assert!(
        cause.starts_with("`compress`: unknown variant `zip`"),
        "{cause}"
    );

    let scratch = Scratch::new();
    scratch.image("a.png", 9);
    let cooked = cook(&scratch, "a.png", json!({"compress": "zip"}));
    assert_eq!(cooked.error.unwrap().kind.code(), "config");
}
