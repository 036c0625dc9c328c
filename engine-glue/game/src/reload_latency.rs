//! Times the way from an artist's save to Bevy's `AssetEvent::Modified`, in a large project.
//!
//! Usage: `reload-latency PROJECT RPAK_BINARY`, where PROJECT is a new or empty folder. It prints
//! `texture_ms fbx_ms idle_cpu_ms`: two medians, then the CPU time that `rpak watch` and this
//! process use while nothing changes. That time comes from `/proc`, so it runs on Linux only.

#![forbid(unsafe_code)]

use std::error::Error;
use std::io::{self, BufRead, BufReader, Cursor};
use std::path::Path;
use std::process::{self, Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use bevy_app::App;
use bevy_asset::{Asset, AssetEvent, AssetPlugin, AssetServer, Assets, Handle};
use bevy_ecs::message::Messages;
use bevy_gltf::Gltf;
use bevy_image::Image;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::Vfs;
use image::{ImageFormat, Rgba, RgbaImage};
use rpak_example_game::headless_app;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FILES: usize = 30_000;
const FILES_PER_FOLDER: usize = 100;
const SAVES: u8 = 21;
const IDLE: Duration = Duration::from_secs(3);
/// Between saves, so that each meets watchers at rest, as an artist's does.
const PAUSE: Duration = Duration::from_millis(300);
const TIMEOUT: Duration = Duration::from_secs(30);
const CRATE: &[u8] = include_bytes!("../../../fixtures/demo/assets/models/crate.fbx");
const MODEL: &str = "assets/models/crate.fbx";
const TEXTURE: &str = "assets/textures/crate.png";

fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let [project, rpak] = args.as_slice() else {
        eprintln!("usage: reload-latency PROJECT RPAK_BINARY");
        return ExitCode::from(2);
    };
    match run(project.as_ref(), rpak.as_ref()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(project: &Path, rpak: &Path) -> Result<()> {
    fill(project).map_err(|error| format!("{}: {error}", project.display()))?;
    let watch = Watch::start(project, rpak)?;

    let plugin = RpakPlugin::new(Vfs::builder().project(project));
    plugin.vfs().map_err(ToString::to_string)?;
    let assets = AssetPlugin {
        watch_for_changes_override: Some(true),
        ..AssetPlugin::default()
    };
    let mut app = headless_app(plugin, assets);
    app.finish();
    app.cleanup();
    let server = app.world().resource::<AssetServer>().clone();
    let texture: Handle<Image> = server.load("textures/crate.png");
    let model: Handle<Gltf> = server.load("models/crate.glb");
    update_until(&mut app, "the first load", |_| {
        server.is_loaded(&texture) && server.is_loaded_with_dependencies(&model)
    })?;

    let shows_save = |image: &Image, save| image.data.iter().flatten().next() == Some(&save);
    let texture_ms = median_ms(&mut app, &project.join(TEXTURE), &texture, png, shows_save)?;
    let shows_save = |gltf: &Gltf, save| gltf.named_nodes.contains_key(node_name(save).as_str());
    let fbx_ms = median_ms(&mut app, &project.join(MODEL), &model, fbx, shows_save)?;

    // The app is not updated meanwhile, so what this process uses is its watcher's.
    thread::sleep(PAUSE);
    let used = || Ok::<_, Box<dyn Error>>(cpu_ms(watch.0.id())? + cpu_ms(process::id())?);
    let before = used()?;
    thread::sleep(IDLE);
    println!("{texture_ms:.1} {fbx_ms:.1} {}", used()? - before);
    Ok(())
}

fn fill(project: &Path) -> Result<()> {
    fs::create_dir_all(project)?;
    if fs::read_dir(project)?.next().is_some() {
        return Err("it is not empty; name a new folder".into());
    }
    let write = |path: &str, bytes: &[u8]| {
        let file = project.join(path);
        fs::create_dir_all(file.parent().unwrap_or(project))?;
        fs::write(file, bytes)
    };
    for number in 0..FILES {
        let path = format!("assets/data/{}/{number}.txt", number / FILES_PER_FOLDER);
        write(&path, path.as_bytes())?;
    }
    write(TEXTURE, &png(0)?)?;
    Ok(write(MODEL, &fbx(0)?)?)
}

/// A texture whose red channel is the number of the save.
fn png(save: u8) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(256, 256, |x, y| Rgba([save, x as u8, y as u8, 255]))
        .write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// As long as "Crate", since a binary FBX holds offsets.
fn node_name(save: u8) -> String {
    format!("Box{save:02}")
}

/// The crate, with its node named after the save.
fn fbx(save: u8) -> Result<Vec<u8>> {
    const NODE: &[u8] = b"Crate\0\x01Model";
    let start = (CRATE.windows(NODE.len()).position(|bytes| bytes == NODE))
        .ok_or("the demo's crate.fbx has no node named Crate")?;
    let (name, mut bytes) = (node_name(save), CRATE.to_vec());
    bytes[start..start + name.len()].copy_from_slice(name.as_bytes());
    Ok(bytes)
}

/// A save counts as seen only when the modified asset holds that save's content.
fn median_ms<A: Asset>(
    app: &mut App,
    file: &Path,
    handle: &Handle<A>,
    content: fn(u8) -> Result<Vec<u8>>,
    shows_save: impl Fn(&A, u8) -> bool,
) -> Result<f64> {
    let mut cursor = (app.world().resource::<Messages<AssetEvent<A>>>()).get_cursor_current();
    let mut times = Vec::new();
    for save in 1..=SAVES {
        let bytes = content(save)?;
        thread::sleep(PAUSE);
        let start = Instant::now();
        fs::write(file, bytes)?;
        update_until(app, &format!("a reload of {}", file.display()), |app| {
            let events = cursor.read(app.world().resource());
            let asset = app.world().resource::<Assets<A>>().get(handle);
            events.filter(|event| event.is_modified(handle)).count() > 0
                && asset.is_some_and(|asset| shows_save(asset, save))
        })?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1000.0)
}

fn update_until(app: &mut App, what: &str, mut done: impl FnMut(&App) -> bool) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < TIMEOUT {
        app.update();
        if done(app) {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(1));
    }
    Err(format!("gave up waiting for {what} after {TIMEOUT:?}").into())
}

/// User and system time of all threads, which Linux counts in steps of 10 ms.
fn cpu_ms(process: u32) -> Result<u64> {
    let path = format!("/proc/{process}/stat");
    let stat = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    // The program's name, in brackets, may hold spaces.
    let fields = stat.rsplit(')').next().unwrap_or_default();
    let mut fields = fields.split_whitespace();
    if fields.next() == Some("Z") {
        return Err("rpak watch ended early".into());
    }
    let ticks = fields.skip(10).take(2);
    ticks.map(|ticks| Ok(ticks.parse::<u64>()? * 10)).sum()
}

/// A running `rpak watch`, ended on drop.
struct Watch(Child);

impl Watch {
    /// Returns once the project's models are converted.
    fn start(project: &Path, rpak: &Path) -> Result<Self> {
        let mut command = Command::new(rpak);
        command.arg("watch").arg(project).arg("--json");
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut watch = Self(child.map_err(|error| format!("{}: {error}", rpak.display()))?);
        let mut output = BufReader::new(watch.0.stdout.take().ok_or("no pipe to rpak watch")?);
        let ready = |line: String| line.contains(r#""event":"ready""#);
        if !(&mut output).lines().map_while(io::Result::ok).any(ready) {
            return Err("rpak watch ended before it was ready".into());
        }
        // A full or closed pipe would stop it.
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        Ok(watch)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // These fail only when it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
