//! A copy of `load-assets`, run as a shipped game would be, with Bevy's own glTF loader.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rpak_archive::{Pack, PackWriter};

const BINARY: &str = env!("CARGO_BIN_EXE_load-assets");
const LOADED: &str = "\
ok models/a.glb: 1 scenes, 1 nodes, 1 meshes, 1 materials, 0 skins, 0 animations
ok models/b.gltf: 1 scenes, 1 nodes, 1 meshes, 1 materials, 0 skins, 0 animations
";

/// One red pixel.
const PNG: &[u8] = b"\
    \x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52\x00\x00\x00\x01\x00\x00\x00\
    \x01\x08\x02\x00\x00\x00\x90\x77\x53\xde\x00\x00\x00\x0c\x49\x44\x41\x54\x78\x9c\x63\xf8\xcf\
    \xc0\x00\x00\x03\x01\x01\x00\xc9\xfe\x92\xef\x00\x00\x00\x00\x49\x45\x4e\x44\xae\x42\x60\x82";

type Files = Vec<(&'static str, Vec<u8>)>;

/// A textured triangle, twice: as a GLB, and as a glTF with its buffer in another file.
fn files() -> Files {
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.];
    let buffer: Vec<u8> = corners.into_iter().flat_map(f32::to_le_bytes).collect();
    let json = |uri: &str| {
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
            "materials": [{{"pbrMetallicRoughness": {{"baseColorTexture": {{"index": 0}}}}}}],
            "textures": [{{"source": 0}}], "images": [{{"uri": "../textures/red%20dot.png"}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                "min": [0, 0, 0], "max": [1, 1, 0]}}],
            "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
            "buffers": [{{{uri}"byteLength": 36}}]}}"#
        )
        .into_bytes()
    };
    let mut chunk = json("");
    chunk.resize(chunk.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + chunk.len() + buffer.len())].concat();
    let json_head = [word(chunk.len()), *b"JSON"].concat();
    let bin_head = [word(buffer.len()), *b"BIN\0"].concat();
    let glb = [header, json_head, chunk, bin_head, buffer.clone()].concat();
    vec![
        ("models/a.glb", glb),
        ("models/b.gltf", json(r#""uri": "b.bin", "#)),
        ("models/b.bin", buffer),
        ("textures/red dot.png", PNG.into()),
    ]
}

struct Game {
    dir: tempfile::TempDir,
    _lock: MutexGuard<'static, ()>,
}

impl Game {
    fn new() -> Self {
        // A child forked while another test writes its copy would make that copy "text file busy".
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let game = Self {
            _lock: ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner),
            dir: tempfile::tempdir().unwrap(),
        };
        fs::create_dir(game.path("bin")).unwrap();
        fs::copy(BINARY, game.exe()).unwrap();
        game
    }

    fn path(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    fn exe(&self) -> PathBuf {
        self.path(&format!("bin/game{EXE_SUFFIX}"))
    }

    fn pack(&self, path: &str, files: Files) -> PathBuf {
        let mut writer = PackWriter::new();
        for (name, bytes) in files {
            writer.add_bytes(name.parse().unwrap(), bytes);
        }
        writer.write(self.path(path)).unwrap();
        self.path(path)
    }

    fn folder(&self, path: &str) {
        for (name, bytes) in files() {
            let file = self.path(path).join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, bytes).unwrap();
        }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.exe());
        command.args(args).current_dir(self.dir.path());
        command.env_remove("CARGO_MANIFEST_DIR");
        command.env_remove("BEVY_ASSET_ROOT");
        command
    }
}

/// Checks the exit status, and gives stdout, with stderr after it on a failure.
#[track_caller]
fn run(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let all = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.status.code(), Some(status), "{all}");
    if status == 0 { stdout } else { all }
}

#[test]
fn from_a_pack_beside_it() {
    let game = Game::new();
    game.pack("bin/game.rpak", files());
    assert_eq!(run(&mut game.command(&[]), 0), LOADED);
    let labelled = run(&mut game.command(&["models/a.glb#Scene0"]), 0);
    assert_eq!(labelled, "ok models/a.glb#Scene0: loaded\n");
    assert!(run(&mut game.command(&["--no-rpak"]), 1).contains("no .glb or .gltf"));
}

#[test]
fn from_a_pack_inside_it() {
    let game = Game::new();
    let pack = Pack::open(game.pack("other.rpak", files())).unwrap();
    rpak_archive::embed(Path::new(BINARY), &pack, &game.exe()).unwrap();
    assert_eq!(run(&mut game.command(&[]), 0), LOADED);
}

#[test]
fn from_a_named_pack() {
    let game = Game::new();
    game.pack("other.rpak", files());
    assert_eq!(run(&mut game.command(&["--rpak", "other.rpak"]), 0), LOADED);
    assert_eq!(run(&mut game.command(&["--rpak=other.rpak"]), 0), LOADED);
    assert!(run(&mut game.command(&["--rpak", "gone.rpak"]), 1).contains("gone.rpak"));
}

#[test]
fn from_a_folder() {
    let game = Game::new();
    game.folder("project/assets");
    for variable in ["CARGO_MANIFEST_DIR", "BEVY_ASSET_ROOT"] {
        assert_eq!(run(game.command(&[]).env(variable, "project"), 0), LOADED);
    }
    game.folder("bin/assets");
    assert_eq!(run(&mut game.command(&[]), 0), LOADED);
}

#[test]
fn a_missing_dependency_or_a_broken_model_fails() {
    let game = Game::new();
    let mut files = files();
    files[1].1.truncate(50);
    files[3].0 = "textures/Red Dot.png";
    game.pack("bin/game.rpak", files);
    let output = run(&mut game.command(&[]), 1);
    assert!(output.contains("2 of 2 assets failed"), "{output}");
    let hint = "did you mean textures/Red Dot.png?";
    assert!(output.contains(hint), "{output}");
    for path in ["gone.glb", "gone.glb#Scene0", "models/a.glb#Scene9"] {
        let output = run(&mut game.command(&[path]), 1);
        assert!(output.starts_with(&format!("FAILED {path}")), "{output}");
    }
}

#[test]
fn a_game_with_the_plugin_holds_the_markers_that_ship_looks_for() {
    let program = fs::read(BINARY).unwrap();
    let program = String::from_utf8_lossy(&program);
    for marker in [
        "<rpak:reads-packs>",
        "<rpak:decodes-images>",
        "<rpak:decodes-models>",
        "<rpak:decodes-sounds>",
    ] {
        assert!(program.contains(marker), "{marker}");
    }
}
