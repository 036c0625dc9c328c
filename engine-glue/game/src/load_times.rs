//! Measures how long Bevy takes to load every image and model, from loose files and from packs of them.
//!
//! Usage: `load-times ASSETS_FOLDER PACK...`

#![forbid(unsafe_code)]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use bevy_app::App;
use bevy_asset::{AssetPlugin, AssetServer, Assets, UntypedHandle};
use bevy_gltf::Gltf;
use bevy_image::Image;
use bevy_rpak::RpakPlugin;
use rpak_example_game::headless_app;

const ROUNDS: usize = 5;
const BYTES_A_SECOND: f64 = 20e6 / 8.0;

fn main() -> Result<(), Box<dyn Error>> {
    let places = env::args_os().skip(1).map(std::path::absolute);
    let places: Vec<_> = places.collect::<Result<_, _>>()?;
    let folder = places
        .first()
        .ok_or("give the assets folder, and then packs of it")?;
    let mut files = Vec::new();
    find_files(folder, &mut files)?;
    let paths = files
        .iter()
        .filter_map(|(file, _)| file.strip_prefix(folder).ok());
    let paths =
        Vec::from_iter(paths.filter(|it| is_model(it) || has_extension(it, &["png", "jpg"])));

    let mut rounds = vec![Vec::new(); places.len()];
    for _ in 0..ROUNDS {
        for (place, results) in places.iter().zip(&mut rounds) {
            results.push(load_all(app_for(place), &paths));
        }
    }
    println!("| Source | Size | Load | With a download at 20 Mbit/s | Texture memory | Failed |");
    println!("|---|---|---|---|---|---|");
    let mut loose = None;
    for (place, mut results) in places.iter().zip(rounds) {
        results.sort();
        let (time, memory, failed) = results[ROUNDS / 2];
        let size = if place.is_dir() {
            files.iter().map(|(_, size)| size).sum()
        } else {
            place.metadata()?.len()
        } as f64;
        let (time, memory) = (time.as_secs_f64(), memory as f64);
        let all = time + size / BYTES_A_SECOND;
        let (loose_time, loose_all, loose_memory) = *loose.get_or_insert((time, all, memory));
        println!(
            "| {} | {:.1} MB | {time:.2} s, {:.1}× as fast | {all:.1} s, {:.1}× as fast | {:.0} MB, {:.2}× | {failed} of {} |",
            place.file_name().unwrap_or_default().display(),
            size / 1e6,
            loose_time / time,
            loose_all / all,
            memory / 1e6,
            memory / loose_memory,
            paths.len(),
        );
    }
    Ok(())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|it| extensions.iter().any(|other| it == *other))
}

fn is_model(path: &Path) -> bool {
    has_extension(path, &["glb", "gltf"])
}

fn find_files(folder: &Path, found: &mut Vec<(PathBuf, u64)>) -> std::io::Result<()> {
    for item in fs::read_dir(folder)? {
        let place = item?.path();
        if place.is_dir() {
            find_files(&place, found)?;
        } else {
            found.push((place.clone(), place.metadata()?.len()));
        }
    }
    Ok(())
}

/// A folder is read by Bevy alone.
fn app_for(place: &Path) -> App {
    let mut assets = AssetPlugin {
        watch_for_changes_override: Some(false),
        ..AssetPlugin::default()
    };
    if place.is_dir() {
        assets.file_path = place.display().to_string();
        return headless_app((), assets);
    }
    headless_app(RpakPlugin::new(RpakPlugin::pack_settings(place)), assets)
}

/// The time, the bytes of all images, and how many of `paths` failed.
fn load_all(mut app: App, paths: &[&Path]) -> (Duration, usize, usize) {
    app.finish();
    app.cleanup();
    let server = app.world().resource::<AssetServer>().clone();
    let start = Instant::now();
    let load = |path: &&Path| {
        if is_model(path) {
            server.load::<Gltf>(path.to_path_buf()).untyped()
        } else {
            server.load::<Image>(path.to_path_buf()).untyped()
        }
    };
    let handles = Vec::from_iter(paths.iter().map(load));
    let state = |handle: &UntypedHandle| server.recursive_dependency_load_state(handle);
    while !handles
        .iter()
        .map(state)
        .all(|it| it.is_loaded() || it.is_failed())
    {
        app.update();
        thread::sleep(Duration::from_millis(2));
    }
    let time = start.elapsed();
    let images = app.world().resource::<Assets<Image>>().iter();
    let memory = images.filter_map(|(_, image)| image.data.as_ref().map(Vec::len));
    let failed = handles.iter().map(state).filter(|it| it.is_failed());
    (time, memory.sum(), failed.count())
}
