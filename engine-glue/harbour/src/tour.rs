//! The game playing itself, for `.ci/play`. `--tour`, or `?tour` in a browser, switches it on.
//!
//! It stops the clock, logs what each loader gave, saves a picture of each screen and exits.
//! An asset that fails to load ends it with an error.

use bevy::asset::UntypedAssetLoadFailedEvent;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy_ecs_ldtk::prelude::{LdtkProject, RawLevelAccessor};
use bevy_ecs_tiled::prelude::TiledMapAsset;

use crate::Screen;
use crate::chart::{ChartAssets, Whirlpool};
use crate::pier::{PierAssets, Ripples};
use crate::sound::{SoundAssets, backend::decode};
use crate::text::{GameFont, TextAssets};

/// Enough for a screen to spawn its scenes and maps, and for the renderer to prepare them.
const FRAMES_BEFORE_PICTURE: u32 = 10;
/// The keeper's arm is raised at this second of the clip, and hangs down in the rest pose.
const POSE_TIME: f32 = 0.5;

#[cfg(not(target_family = "wasm"))]
pub fn requested() -> bool {
    std::env::args_os().any(|argument| argument == "--tour")
}

#[cfg(target_family = "wasm")]
pub fn requested() -> bool {
    js_sys::Reflect::get(&js_sys::global(), &"location".into())
        .and_then(|location| js_sys::Reflect::get(&location, &"search".into()))
        .is_ok_and(|query| query == "?tour")
}

#[derive(Resource, Default)]
struct FramesOnScreen(u32);

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.init_resource::<FramesOnScreen>()
        .add_systems(Update, (stop_on_failure, hold_pose))
        .add_systems(Update, take_picture.run_if(all_loaded))
        .add_systems(
            OnEnter(Screen::Chart),
            (report_files, report_sounds, report_images),
        );
}

fn stop_on_failure(
    mut failures: MessageReader<UntypedAssetLoadFailedEvent>,
    mut exit: MessageWriter<AppExit>,
) {
    for failure in failures.read() {
        error!("tour failed: {}: {}", failure.path, failure.error);
        exit.write(AppExit::error());
    }
}

fn hold_pose(mut players: Query<&mut AnimationPlayer>) {
    for mut player in &mut players {
        for (_, animation) in player.playing_animations_mut() {
            animation.set_seek_time(POSE_TIME);
        }
    }
}

/// The loading state does not wait for what the plugins began to load themselves.
fn all_loaded(
    screen: Res<State<Screen>>,
    server: Res<AssetServer>,
    font: Res<GameFont>,
    ripples: Res<Ripples>,
    whirlpool: Res<Whirlpool>,
) -> bool {
    *screen.get() != Screen::Loading
        && server.is_loaded_with_dependencies(&font.0)
        && server.is_loaded_with_dependencies(&ripples.0)
        && server.is_loaded_with_dependencies(&whirlpool.foam)
        && server.is_loaded_with_dependencies(&whirlpool.shader)
}

fn take_picture(
    mut commands: Commands,
    screen: Res<State<Screen>>,
    mut frames: ResMut<FramesOnScreen>,
) {
    frames.0 += 1;
    if frames.0 == 1 && *screen.get() == Screen::Pier {
        info!("tour has its assets");
    }
    if frames.0 == FRAMES_BEFORE_PICTURE {
        let file = format!("{:?}.png", screen.get()).to_lowercase();
        commands
            .spawn(Screenshot::primary_window())
            .observe(save_to_disk(file))
            .observe(move_on);
    }
}

fn move_on(
    _: On<ScreenshotCaptured>,
    screen: Res<State<Screen>>,
    mut next: ResMut<NextState<Screen>>,
    mut frames: ResMut<FramesOnScreen>,
    mut exit: MessageWriter<AppExit>,
) {
    if *screen.get() == Screen::Pier {
        frames.0 = 0;
        next.set(Screen::Chart);
    } else {
        info!("tour finished");
        exit.write(AppExit::Success);
    }
}

/// Logs a line that must be the same wherever the asset came from.
fn report<A: Asset>(world: &World, handle: &Handle<A>, describe: impl Fn(&A) -> String) {
    let path = handle.path().map(ToString::to_string);
    let path = path.unwrap_or_else(|| A::short_type_path().into());
    match world.resource::<Assets<A>>().get(handle) {
        Some(asset) => info!("loaded {path}: {}", describe(asset)),
        None => error!("tour failed: {path} is not loaded"),
    }
}

fn report_files(world: &World) {
    let chart = world.resource::<ChartAssets>();
    report(world, &world.resource::<PierAssets>().level, |level| {
        let (meshes, skins) = (level.meshes.len(), level.skins.len());
        let clips = level.animations.len();
        format!("{meshes} meshes, {skins} skins, {clips} clips")
    });
    report(world, &chart.bay, |bay: &TiledMapAsset| {
        let tilesets = bay.map.tilesets().len();
        format!("{}x{}, {tilesets} tilesets", bay.map.width, bay.map.height)
    });
    report(world, &chart.village, |village: &LdtkProject| {
        let levels = village.iter_raw_levels().count();
        format!("{levels} levels, {} tilesets", village.tileset_map().len())
    });
    report(world, &chart.boat_layout, |layout| {
        format!("{} frames", layout.len())
    });
    report(world, &world.resource::<Whirlpool>().shader, |shader| {
        format!("imports {:?}", shader.imports)
    });
    report(world, &chart.fleet, |fleet| format!("{fleet:?}"));
    let captions = &world.resource::<TextAssets>().captions;
    report(world, captions, |captions| format!("{captions:?}"));
    let mix = &world.resource::<SoundAssets>().mix;
    report(world, mix, |mix| format!("{mix:?}"));
}

fn report_sounds(world: &World) {
    let sounds = world.resource::<SoundAssets>();
    for handle in sounds.bells.iter().chain([&sounds.music]) {
        report(world, handle, |sound| {
            let (samples, rate) = decode(sound);
            let frames = samples.len();
            let energy: f32 = samples.iter().map(|sample| sample.powi(2)).sum();
            let level = (energy / frames as f32).sqrt();
            format!("{frames} frames at {rate} Hz, level {level:.2}")
        });
    }
}

fn report_images(server: Res<AssetServer>, images: Res<Assets<Image>>) {
    for (id, image) in images.iter() {
        let Some(path) = server.get_path(id) else {
            continue;
        };
        let texture = &image.texture_descriptor;
        let sampler = match &image.sampler {
            ImageSampler::Default => "default".into(),
            ImageSampler::Descriptor(own) => {
                format!("{:?} {:?}", own.mag_filter, own.address_mode_u)
            }
        };
        info!(
            "loaded {path}: {}x{}x{}, sRGB {}, sampler {sampler}",
            image.width(),
            image.height(),
            texture.array_layer_count(),
            texture.format.is_srgb(),
        );
        // Cooking changes these.
        let (format, levels) = (texture.format, texture.mip_level_count);
        info!("stored {path}: {format:?}, {levels} levels");
    }
}
