//! The game's side of `rpak test`: it reports the loads that fail, and loads every packed file when
//! it is asked to. A game that a player starts gets none of these systems.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bevy_app::{App, Last};
use bevy_asset::{AssetServer, Handle, LoadedUntypedAsset, UntypedAssetLoadFailedEvent};
use bevy_ecs::prelude::*;
use futures_lite::future::{block_on, poll_once};

use crate::folders::Folder;

/// How many files are in memory at once.
const BATCH: usize = 16;
/// The renderer takes up an asset a frame after it has loaded, and may run a frame behind.
const FRAMES_TO_UPLOAD: u32 = 4;

#[derive(Resource)]
struct Sweep {
    folder: Folder,
    /// The files that are still to load, once the test has asked.
    waiting: Option<Vec<PathBuf>>,
    batch: Vec<Handle<LoadedUntypedAsset>>,
    frames_left: u32,
    count: usize,
}

pub(crate) fn install(app: &mut App, folder: &Folder) {
    if !tester::is_present() {
        return;
    }
    say("ready");
    app.insert_resource(Sweep {
        folder: folder.clone(),
        waiting: None,
        batch: Vec::new(),
        frames_left: 0,
        count: 0,
    });
    let sweep = load_next.run_if(resource_exists::<Sweep>);
    app.add_systems(Last, (report_failures, sweep).chain());
}

fn say(text: &str) {
    tester::say(&format!("rpak-test: {}", text.replace(['\r', '\n'], " ")));
}

fn report_failures(mut failures: MessageReader<UntypedAssetLoadFailedEvent>) {
    for failure in failures.read() {
        let path = failure.path.path().display();
        say(&format!("failed {path}\t{}", failure.error));
    }
}

fn load_next(sweep: ResMut<Sweep>, server: Res<AssetServer>, mut commands: Commands) {
    let sweep = sweep.into_inner();
    if sweep.waiting.is_none() && tester::asks_for_all_files() {
        sweep.waiting = Some(unloaded_files(&sweep.folder, &server, &mut sweep.count));
    }
    let Some(waiting) = &mut sweep.waiting else {
        return;
    };
    if sweep.batch.iter().any(|it| is_loading(&server, it)) {
        return;
    }
    if sweep.frames_left > 0 {
        sweep.frames_left -= 1;
        return;
    }
    sweep.batch.clear();
    if waiting.is_empty() {
        say(&format!("done {}", sweep.count));
        commands.remove_resource::<Sweep>();
        return;
    }
    let paths = Vec::from_iter(waiting.drain(..BATCH.min(waiting.len())));
    let names = Vec::from_iter(paths.iter().map(|it| it.to_string_lossy()));
    say(&format!("loading {}", names.join(", ")));
    sweep.batch = paths.into_iter().map(|it| load(&server, it)).collect();
    sweep.frames_left = FRAMES_TO_UPLOAD;
}

/// The packed files that the game has a loader for, but for those that it holds already. `count` counts both.
fn unloaded_files(folder: &Folder, server: &AssetServer, count: &mut usize) -> Vec<PathBuf> {
    let mut paths = BTreeSet::new();
    for pack in folder.vfs.packs() {
        for entry in pack.entries().flatten() {
            let path = PathBuf::from(entry.path().as_str());
            paths.extend(path.strip_prefix(&folder.root).map(PathBuf::from));
        }
    }
    // A loader that is announced and never registered would keep this waiting.
    let has_loader = |path: &PathBuf| {
        let asked = poll_once(server.get_path_asset_loader(path.clone()));
        matches!(block_on(asked), Some(Ok(_)))
    };
    paths.retain(has_loader);
    *count = paths.len();
    let is_held = |path: &PathBuf| !server.get_path_ids(path.clone()).is_empty();
    paths.into_iter().filter(|it| !is_held(it)).collect()
}

fn load(server: &AssetServer, path: PathBuf) -> Handle<LoadedUntypedAsset> {
    #[cfg(feature = "bevy-0-18")]
    return server.load_untyped(path);
    #[cfg(not(feature = "bevy-0-18"))]
    server.load_builder().load_untyped(path)
}

fn is_loading(server: &AssetServer, handle: &Handle<LoadedUntypedAsset>) -> bool {
    let state = server.recursive_dependency_load_state(handle);
    !state.is_loaded() && !state.is_failed()
}

/// `RPAK_TEST` names a file, which the test creates to ask for all files.
#[cfg(not(target_family = "wasm"))]
mod tester {
    use std::env;
    use std::io::{self, Write};
    use std::path::Path;

    pub fn is_present() -> bool {
        env::var_os("RPAK_TEST").is_some()
    }

    pub fn asks_for_all_files() -> bool {
        env::var_os("RPAK_TEST").is_some_and(|file| Path::new(&file).exists())
    }

    pub fn say(line: &str) {
        // One write, so that the game's log does not cut into the line.
        _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }
}

/// The test puts `globalThis.rpakTest` in the page.
#[cfg(target_family = "wasm")]
mod tester {
    use js_sys::wasm_bindgen::{JsCast, JsValue};
    use js_sys::{Array, Reflect, global};

    fn field(name: &str) -> JsValue {
        let test = Reflect::get(&global(), &"rpakTest".into()).unwrap_or_default();
        if !test.is_object() {
            return JsValue::UNDEFINED;
        }
        Reflect::get(&test, &name.into()).unwrap_or_default()
    }

    pub fn is_present() -> bool {
        field("log").is_object()
    }

    pub fn asks_for_all_files() -> bool {
        field("asksForAllFiles").is_truthy()
    }

    pub fn say(line: &str) {
        field("log").unchecked_into::<Array>().push(&line.into());
    }
}
