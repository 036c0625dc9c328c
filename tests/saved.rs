//! Text files as Windows, other editors and people save them.

use crate::scratch::Scratch;

const FILES: [(&str, &str); 4] = [
    (
        "project.toml",
        "main_scene = 'main.ron'\n[rpak]\nexclude = ['wip']\n[rpak.profile.client]\ndrop_components = ['a::']\n",
    ),
    (
        "assets/main.ron",
        "(entities: {1: (components: {\n\"a::B\": (\"unused.txt\"),\n\"c\": (\"run.lua\"),\n})})\n",
    ),
    (
        "assets/run.lua",
        "-- 'unused.txt'\nload('obj/buoy.glb', 'dae/buoy.glb', 'gltf/buoy.gltf')\n",
    ),
    ("assets/unused.txt", ""),
];
const MODELS: [&str; 4] = [
    "obj/buoy.obj",
    "obj/buoy.mtl",
    "gltf/buoy.gltf",
    "dae/buoy.dae",
];

type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;

fn project() -> Scratch {
    let scratch = Scratch::with(&FILES);
    scratch.write("assets/wip/notes.txt", "");
    for path in MODELS.into_iter().chain([
        "obj/paint.png",
        "gltf/paint.png",
        "gltf/buoy.bin",
        "dae/paint.png",
    ]) {
        let (_, name) = path.split_once('/').unwrap();
        scratch.copy_fixture(&format!("models/{name}"), &format!("assets/{path}"));
    }
    scratch
}

/// What ships, the models, and the scene's words.
fn result(scratch: &Scratch) -> impl PartialEq + use<> {
    let warnings = scratch.json("build --profile client --prune")["warnings"].clone();
    let cat = |path| scratch.packed(path);
    let gltf: serde_json::Value = serde_json::from_slice(&cat("gltf/buoy.gltf")).unwrap();
    let scene = String::from_iter(scratch.packed_text("main.ron").split_whitespace());
    (
        warnings,
        scratch.listed("game.rpak"),
        cat("obj/buoy.glb"),
        cat("dae/buoy.glb"),
        gltf,
        scene,
    )
}

#[test]
fn each_way_of_saving_gives_the_clean_result() {
    let clean = result(&project());
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(order)
            .collect()
    };
    let ways: [(&str, Save); 6] = [
        ("a byte order mark", &|text| {
            format!("\u{feff}{text}").into()
        }),
        ("UTF-16", &|text| {
            utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)
        }),
        ("big-endian UTF-16", &|text| utf16(text, u16::to_be_bytes)),
        ("CRLF", &|text| text.replace('\n', "\r\n").into()),
        ("empty lines", &|text| {
            format!("\n{}", text.replace('\n', "\n \t\n")).into()
        }),
        ("no last line end", &|text| text.trim_end().into()),
    ];
    let models = MODELS.map(|path| format!("assets/{path}"));
    for (way, save) in ways {
        let scratch = project();
        let names = FILES.iter().map(|file| file.0);
        for name in names.chain(models.iter().map(String::as_str)) {
            scratch.write(name, save(&scratch.text(name)));
        }
        assert!(result(&scratch) == clean, "{way}");
    }
    let scratch = project();
    for (from, to) in [
        ("obj/buoy.obj", "obj/buoy.OBJ"),
        ("obj/buoy.mtl", "obj/BUOY.MTL"),
        ("dae/buoy.dae", "dae/buoy.DAE"),
    ] {
        scratch.rename(format!("assets/{from}"), format!("assets/{to}"));
    }
    assert!(result(&scratch) == clean, "letter case");
}

#[test]
fn what_cannot_be_read_is_named() {
    for name in ["project.toml", "assets/main.ron", "assets/run.lua"] {
        let scratch = project();
        let text = scratch.text(name);
        // UTF-16 with no byte order mark.
        scratch.write(
            name,
            Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        );
        scratch.refuses(
            "check --profile client",
            &[name.trim_start_matches("assets/"), "UTF-8"],
        );
    }
    let scratch = project();
    scratch.write("assets/main.ron", "\r\n");
    scratch.refuses("build --prune", &["main.ron", "it is empty"]);
    let scratch = project();
    scratch.rename("project.toml", "Project.TOML");
    if !scratch.exists("project.toml") {
        scratch.refuses("build", &["Project.TOML", "rename it"]);
    }
}
