//! Hot reload, from a save on disk to Bevy's asset.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use bevy_app::App;
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetServer, Assets, Handle, LoadContext, LoadedFolder,
};
use bevy_reflect::TypePath;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::VfsBuilder;

use crate::game::{Scratch, app, server, unfinished_app, watching};

/// A number, and how many loads came before its own.
#[derive(Asset, TypePath)]
struct Number(u32, usize);

#[derive(Default, TypePath)]
struct NumberLoader(AtomicUsize);

impl AssetLoader for NumberLoader {
    type Asset = Number;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Number> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let text = String::from_utf8_lossy(&bytes);
        let number = text.parse().map_err(io::Error::other)?;
        Ok(Number(number, self.0.fetch_add(1, Ordering::Relaxed)))
    }

    fn extensions(&self) -> &[&str] {
        &["number"]
    }
}

struct Game {
    app: App,
    server: AssetServer,
}

impl Game {
    fn start(settings: VfsBuilder) -> Self {
        Self::of(app(settings))
    }

    fn of(mut app: App) -> Self {
        app.init_asset::<Number>()
            .register_asset_loader(NumberLoader::default());
        let server = server(&app);
        Self { app, server }
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never came");
            self.app.update();
            std::thread::yield_now();
        }
    }

    fn get<A: Asset>(&self, handle: &Handle<A>) -> Option<&A> {
        self.app.world().resource::<Assets<A>>().get(handle)
    }

    #[track_caller]
    fn sees(&mut self, handle: &Handle<Number>, number: u32) {
        self.until(|game| game.get(handle).is_some_and(|it| it.0 == number));
    }
}

fn project() -> (Scratch, Game) {
    let scratch = Scratch::new();
    scratch.write("assets/n/a.number", "1");
    let game = Game::start(scratch.settings());
    (scratch, game)
}

#[test]
fn a_broken_save_keeps_the_last_good_asset_and_the_next_recovers() {
    let (scratch, mut game) = project();
    let a = game.server.load("n/a.number");
    game.sees(&a, 1);
    scratch.write("assets/n/a.tmp", "2");
    let folder = scratch.path("assets/n");
    fs::rename(folder.join("a.tmp"), folder.join("a.number")).unwrap();
    game.sees(&a, 2);
    scratch.write("assets/n/a.number", "two");
    game.until(|game| game.server.load_state(&a).is_failed());
    game.sees(&a, 2);
    scratch.write("assets/n/a.number", "3");
    game.sees(&a, 3);
}

#[test]
fn a_loaded_folder_follows_its_files_and_a_missing_file_loads_when_it_arrives() {
    let (scratch, mut game) = project();
    let folder: Handle<LoadedFolder> = game.server.load_folder("n");
    let late = game.server.load("n/deep/late.number");
    let holds = |count| {
        let folder = &folder;
        move |game: &Game| game.get(folder).is_some_and(|it| it.handles.len() == count)
    };
    game.until(holds(1));
    game.until(|game| game.server.load_state(&late).is_failed());
    scratch.write("outside/late.number", "7");
    fs::rename(scratch.path("outside"), scratch.path("assets/n/deep")).unwrap();
    game.sees(&late, 7);
    // Bevy 0.18 cannot load a folder again.
    if cfg!(feature = "bevy-0-18") {
        return;
    }
    game.until(holds(2));
    fs::remove_dir_all(scratch.path("assets/n/deep")).unwrap();
    game.until(holds(1));
}

#[test]
fn a_new_meta_file_reloads_its_asset() {
    let (scratch, mut game) = project();
    let a = game.server.load("n/a.number");
    game.sees(&a, 1);
    scratch.write("assets/n/a.number.meta", "not RON");
    game.until(|game| game.server.load_state(&a).is_failed());
    fs::remove_file(scratch.path("assets/n/a.number.meta")).unwrap();
    game.until(|game| game.get(&a).is_some_and(|it| it.1 > 0));
}

#[test]
fn a_rebuilt_pack_reloads_only_the_entries_that_changed() {
    let scratch = Scratch::new();
    let pack = |changing: u32| {
        let files = [
            ("same.number", "1"),
            ("other.number", &changing.to_string()),
        ];
        scratch.pack("game.rpak", &files)
    };
    let mut game = Game::start(pack(2).pack_only());
    let [same, other] = ["same.number", "other.number"].map(|path| game.server.load(path));
    game.sees(&same, 1);
    game.sees(&other, 2);
    for number in [3, 4] {
        _ = pack(number);
        game.sees(&other, number);
    }
    assert!(game.get(&same).unwrap().1 < 2, "it was loaded again");
}

#[test]
fn mounting_a_pack_reloads_what_it_changes_with_or_without_a_watcher() {
    let scratch = Scratch::new();
    let base = scratch.pack("1", &[("a.number", "1")]).pack_only();
    _ = scratch.pack("2", &[("a.number", "2")]);
    let dlc = scratch.path("2");
    for watches in [true, false] {
        let plugin = RpakPlugin::new(base.clone());
        let vfs = plugin.vfs().unwrap().clone();
        let mut app = unfinished_app(plugin, watching(watches));
        app.finish();
        let mut game = Game::of(app);
        let a = game.server.load("a.number");
        game.sees(&a, 1);
        vfs.mount(&dlc).unwrap();
        game.sees(&a, 2);
        vfs.unmount(&dlc).unwrap();
        game.sees(&a, 1);
    }
}
