//! The built-in cooks, by their rules.

use std::fs;
use std::path::PathBuf;

use rpak_cook::{COOKS, Components, Cooked, Request, Rules};
use rpak_importer::Project;
use serde_json::{Value, json};

const SCENE: &str = r#"(entities: {1: (components: {"editor::Grid": (), "Hp": (3)})})"#;

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }
}

fn cook(scratch: &Scratch, name: &str, rules: Value) -> Cooked {
    let rules: Rules = serde_json::from_value(rules).unwrap();
    let (path, mut components) = (name.parse().unwrap(), Components::default());
    components.drop.push("editor::".into());
    let request = Request::new(&path, &rules, &components);
    let project = Project::new(scratch.0.path(), scratch.0.path(), &scratch.path("cache"));
    rpak_cook::cook(
        &project,
        &Vec::from_iter(COOKS),
        &request,
        &scratch.path(name),
    )
}

#[test]
fn a_scene_loses_the_editors_components() {
    let scratch = Scratch::new();
    scratch.write("a.ron", SCENE);
    let cooked = cook(&scratch, "a.ron", json!({}));
    let text = fs::read_to_string(&cooked.outputs[0].file).unwrap();
    assert_eq!(text, r#"(entities: {1: (components: { "Hp": (3)})})"#);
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
        cause
            .to_string()
            .starts_with("`compress`: unknown variant `zip`"),
        "{cause}"
    );

    let scratch = Scratch::new();
    scratch.write("a.png", "");
    let cooked = cook(&scratch, "a.png", json!({"compress": "zip"}));
    assert_eq!(cooked.error.unwrap().code(), "config");
}

#[cfg(feature = "textures")]
#[test]
fn cooking_keeps_the_depth_of_data_unless_a_rule_asks() {
    use base64::Engine;

    let scratch = Scratch::new();
    let deep = image::ImageBuffer::from_pixel(4, 4, image::Luma([0x4040_u16]));
    deep.save(scratch.path("height.png")).unwrap();
    scratch.write("sky.hdr", "#?RADIANCE");
    let deep =
        base64::prelude::BASE64_STANDARD.encode(fs::read(scratch.path("height.png")).unwrap());
    let model = json!({
        "materials": [{"normalTexture": {"index": 0}}],
        "textures": [{"source": 0}],
        "images": [{"uri": format!("data:image/png;base64,{deep}")}],
    });
    scratch.write("a.gltf", model.to_string());
    for (name, cause) in [
        ("height.png", "eight_bits"),
        ("a.gltf", "eight_bits"),
        ("sky.hdr", "HDR"),
    ] {
        let cooked = cook(&scratch, name, json!({"compress": "bc"}));
        assert!(cooked.ships_source && cooked.warnings[0].to_string().contains(cause));
    }
    for (key, value) in [("eight_bits", json!(true)), ("usage", json!("color"))] {
        let cooked = cook(
            &scratch,
            "height.png",
            json!({"compress": "bc", key: value}),
        );
        assert!(!cooked.ships_source && cooked.warnings.is_empty());
    }

    let file = fs::File::create(scratch.path("height.tif")).unwrap();
    let mut tiff = tiff::encoder::TiffEncoder::new(file).unwrap();
    tiff.write_image::<tiff::encoder::colortype::Gray32Float>(1, 1, &[1234.5])
        .unwrap();
    let cooked = cook(&scratch, "height.tif", json!({"compress": "bc"}));
    assert!(cooked.error.is_none(), "{:?}", cooked.error);
    let ktx2 = fs::read(&cooked.outputs[0].file).unwrap();
    let texel = [1234.5_f32, 1234.5, 1234.5, 1.0].map(f32::to_le_bytes);
    assert!(ktx2.starts_with(b"\xabKTX 20") && ktx2.ends_with(texel.as_flattened()));
}
