//! Hot reload, from a save on disk to Bevy's asset.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use bevy_app::App;
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetServer, Assets, Handle, LoadContext, LoadedFolder,
    VisitAssetDependencies,
};
use bevy_rpak::vfs::{Vfs, VfsBuilder};
use rpak_archive::PackWriter;

use bevy_reflect::TypePath;

/// A number, and how many loads came before its own.
#[derive(TypePath)]
struct Number(u32, usize);

impl Asset for Number {}
impl VisitAssetDependencies for Number {
    fn visit_dependencies(&self, _: &mut impl FnMut(bevy_asset::UntypedAssetId)) {}
}

#[derive(Default, TypePath)]
struct NumberLoader(std::sync::atomic::AtomicUsize);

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
        let number = String::from_utf8_lossy(&bytes)
            .parse()
            .map_err(io::Error::other)?;
        Ok(Number(
            number,
            self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
        ))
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
        Self::of(crate::game::app(settings))
    }

    fn of(mut app: App) -> Self {
        app.init_asset::<Number>()
            .register_asset_loader(NumberLoader::default());
        let server = app.world().resource::<AssetServer>().clone();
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

fn project() -> (tempfile::TempDir, PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    let assets = dir.path().join("assets");
    fs::create_dir_all(assets.join("n")).unwrap();
    fs::write(assets.join("n/a.number"), "1").unwrap();
    (dir, assets)
}

#[test]
fn a_broken_save_keeps_the_last_good_asset_and_the_next_recovers() {
    let (dir, assets) = project();
    let mut game = Game::start(Vfs::builder().project(dir.path()));
    let a = game.server.load("n/a.number");
    game.sees(&a, 1);
    fs::write(assets.join("n/a.tmp"), "2").unwrap();
    fs::rename(assets.join("n/a.tmp"), assets.join("n/a.number")).unwrap();
    game.sees(&a, 2);
    fs::write(assets.join("n/a.number"), "two").unwrap();
    game.until(|game| game.server.load_state(&a).is_failed());
    game.sees(&a, 2);
    fs::write(assets.join("n/a.number"), "3").unwrap();
    game.sees(&a, 3);
}

#[test]
fn a_loaded_folder_follows_its_files_and_a_missing_file_loads_when_it_arrives() {
    let (dir, assets) = project();
    let mut game = Game::start(Vfs::builder().project(dir.path()));
    let folder: Handle<LoadedFolder> = game.server.load_folder("n");
    let late = game.server.load("n/deep/late.number");
    let holds = |count| {
        let folder = &folder;
        move |game: &Game| game.get(folder).is_some_and(|it| it.handles.len() == count)
    };
    game.until(holds(1));
    game.until(|game| game.server.load_state(&late).is_failed());
    fs::create_dir(dir.path().join("outside")).unwrap();
    fs::write(dir.path().join("outside/late.number"), "7").unwrap();
    fs::rename(dir.path().join("outside"), assets.join("n/deep")).unwrap();
    game.sees(&late, 7);
    // Bevy 0.18 cannot load a folder again.
    if cfg!(feature = "bevy-0-18") {
        return;
    }
    game.until(holds(2));
    fs::remove_dir_all(assets.join("n/deep")).unwrap();
    game.until(holds(1));
}

#[test]
fn a_new_meta_file_reloads_its_asset() {
    let (dir, assets) = project();
    let mut game = Game::start(Vfs::builder().project(dir.path()));
    let a = game.server.load("n/a.number");
    game.sees(&a, 1);
    fs::write(assets.join("n/a.number.meta"), "not RON").unwrap();
    game.until(|game| game.server.load_state(&a).is_failed());
    fs::remove_file(assets.join("n/a.number.meta")).unwrap();
    game.until(|game| game.get(&a).is_some_and(|it| it.1 > 0));
}

#[test]
fn a_rebuilt_pack_reloads_only_the_entries_that_changed() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("game.rpak");
    let pack = |changing: u32| {
        let mut writer = PackWriter::new();
        writer.add_bytes("same.number".parse().unwrap(), "1");
        writer.add_bytes("other.number".parse().unwrap(), changing.to_string());
        writer.write(&file).unwrap();
    };
    pack(2);
    let mut game = Game::start(Vfs::builder().pack(&file).pack_only());
    let [same, other] = ["same.number", "other.number"].map(|path| game.server.load(path));
    game.sees(&same, 1);
    game.sees(&other, 2);
    for number in [3, 4] {
        pack(number);
        game.sees(&other, number);
    }
    assert!(game.get(&same).unwrap().1 < 2, "it was loaded again");
}

#[test]
fn mounting_a_pack_reloads_what_it_changes_with_or_without_a_watcher() {
    let dir = tempfile::tempdir().unwrap();
    let [base, dlc] = ["1", "2"].map(|number| {
        let (mut writer, file) = (PackWriter::new(), dir.path().join(number));
        writer
            .add_bytes("a.number".parse().unwrap(), number)
            .write(&file)
            .unwrap();
        file
    });
    for watches in [true, false] {
        let plugin = bevy_rpak::RpakPlugin::new(Vfs::builder().pack(&base).pack_only());
        let (vfs, mut app) = (plugin.vfs().unwrap().clone(), App::new());
        let assets = bevy_asset::AssetPlugin {
            watch_for_changes_override: Some(watches),
            ..Default::default()
        };
        app.add_plugins((plugin, bevy_app::TaskPoolPlugin::default(), assets))
            .finish();
        let mut game = Game::of(app);
        let a = game.server.load("a.number");
        game.sees(&a, 1);
        vfs.mount(&dlc).unwrap();
        game.sees(&a, 2);
        vfs.unmount(&dlc).unwrap();
        game.sees(&a, 1);
    }
}
