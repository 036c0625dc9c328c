//! Cooked textures under the settings that games really have, with Bevy's image loader registered as late
//! as a renderer does it.

use std::fs;
use std::time::{Duration, Instant};

use bevy_app::{App, Plugin, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetMetaCheck, AssetPlugin, AssetServer, Assets, Handle};
use bevy_image::{
    CompressedImageFormats, Image, ImageArrayLayout, ImageLoader, ImageLoaderSettings, ImagePlugin,
    ImageSampler,
};
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::Vfs;

const AUTHORED: &str = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_image::image_loader::ImageLoader",
    settings: (format: FromExtension, is_srgb: false, sampler: Default, asset_usage: ("MAIN_WORLD"))))"#;

struct Renderer;

impl Plugin for Renderer {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        app.register_asset_loader(ImageLoader::new(CompressedImageFormats::all()));
    }
}

/// An app whose plugins have not finished, over a pack of `plain.png` and of `linear.png` with its `.meta`.
fn game(meta_check: AssetMetaCheck) -> (App, AssetServer, tempfile::TempDir) {
    let project = tempfile::tempdir().unwrap();
    let file = |name: &str| project.path().join(name);
    for name in ["plain.png", "linear.png"] {
        image::RgbaImage::from_pixel(16, 16, [9, 99, 199, 255].into())
            .save(file(name))
            .unwrap();
    }
    fs::write(file("linear.png.meta"), AUTHORED).unwrap();
    fs::write(
        file("project.toml"),
        "[[rpak.rule]]\nmatch = '*.png'\ncompress = 'bc'",
    )
    .unwrap();
    game_of(project, None, meta_check)
}

fn game_of(
    project: tempfile::TempDir,
    profile: Option<&str>,
    meta_check: AssetMetaCheck,
) -> (App, AssetServer, tempfile::TempDir) {
    let mut options = rpak_cli::BuildOptions::default();
    options.profile = profile.map(Into::into);
    let built = rpak_cli::build(project.path(), &options).unwrap();

    let mut app = App::new();
    app.add_plugins((
        RpakPlugin::new(Vfs::builder().pack(built.output).pack_only()),
        TaskPoolPlugin::default(),
        AssetPlugin {
            meta_check,
            ..Default::default()
        },
        ImagePlugin::default(),
        Renderer,
    ));
    let server = app.world().resource::<AssetServer>().clone();
    (app, server, project)
}

fn start(app: &mut App) {
    app.finish();
    app.cleanup();
}

fn loaded(app: &mut App, handle: &Handle<Image>) -> Image {
    let start = Instant::now();
    loop {
        app.update();
        if let Some(image) = app.world().resource::<Assets<Image>>().get(handle) {
            return image.clone();
        }
        let state = app.world().resource::<AssetServer>().load_state(handle);
        assert!(
            !state.is_failed() && start.elapsed() < Duration::from_secs(60),
            "{state:?}"
        );
    }
}

fn format(image: &Image) -> String {
    format!("{:?}", image.texture_descriptor.format)
}

#[test]
fn only_a_game_that_reads_meta_files_sees_an_authored_one() {
    for (check, expected) in [
        (AssetMetaCheck::Never, "Bc7RgbaUnormSrgb"),
        (AssetMetaCheck::Always, "Bc7RgbaUnorm"),
    ] {
        let (mut app, server, _project) = game(check);
        let early = server.load("plain.png");
        start(&mut app);
        assert_eq!(format(&loaded(&mut app, &early)), "Bc7RgbaUnormSrgb");
        assert_eq!(
            format(&loaded(&mut app, &server.load("linear.png"))),
            expected
        );
    }
}

#[test]
fn a_games_own_settings_hold_even_if_they_replace_all_others() {
    for check in [AssetMetaCheck::Never, AssetMetaCheck::Always] {
        let (mut app, server, _project) = game(check);
        let replace = |settings: &mut ImageLoaderSettings| {
            *settings = ImageLoaderSettings {
                is_srgb: false,
                sampler: ImageSampler::nearest(),
                array_layout: Some(ImageArrayLayout::RowCount { rows: 2 }),
                ..Default::default()
            }
        };
        let handle = server
            .load_builder()
            .with_settings(replace)
            .load("plain.png");
        start(&mut app);
        let image = loaded(&mut app, &handle);
        assert_eq!(format(&image), "Bc7RgbaUnorm");
        assert_eq!(image.sampler, ImageSampler::nearest());
        let shape = &image.texture_descriptor;
        assert_eq!(
            (shape.size.depth_or_array_layers, shape.mip_level_count),
            (2, 1)
        );
    }
}

#[test]
fn under_each_built_in_profile_a_texture_has_mip_maps_and_a_sprite_has_its_pixels() {
    let picture = image::RgbaImage::from_fn(80, 80, |x, y| {
        let grain = (x * x * 31 + y * y * 17 + x * y) % 13;
        [x * 2 + grain, y * 2 + grain, 60 + grain, 255]
            .map(|it| it as u8)
            .into()
    });
    for (profile, start_of_format) in [("desktop", "Bc"), ("mobile", "Astc"), ("web", "Rgba8")] {
        let project = tempfile::tempdir().unwrap();
        for name in ["wall_albedo.png", "hero.png"] {
            picture.save(project.path().join(name)).unwrap();
        }
        let (mut app, server, _project) = game_of(project, Some(profile), AssetMetaCheck::Never);
        let early = server.load("wall_albedo.png");
        start(&mut app);
        let wall = loaded(&mut app, &early);
        assert!(format(&wall).starts_with(start_of_format) && format(&wall).contains("Srgb"));
        assert_eq!(
            (wall.width(), wall.texture_descriptor.mip_level_count),
            (80, 7)
        );
        let hero = loaded(&mut app, &server.load("hero.png"));
        assert!(hero.data.as_deref() == Some(&*picture));
    }
}
