//! Cooked textures under the settings that games really have, with Bevy's image loader registered as late
//! as a renderer does it.

use bevy_app::{App, Plugin, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetMetaCheck, AssetPlugin, AssetServer, RenderAssetUsages};
use bevy_image::{
    CompressedImageFormats, Image, ImageArrayLayout, ImageLoader, ImageLoaderSettings, ImagePlugin,
    ImageSampler,
};
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::VfsBuilder;
use image::RgbaImage;

use crate::project::{Project, wait};

const AUTHORED: &str = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_image::image_loader::ImageLoader",
    settings: (format: FromExtension, is_srgb: false, sampler: Default, asset_usage: ("RENDER_WORLD"))))"#;

/// Has the block formats of its GPU.
struct Renderer(CompressedImageFormats);

impl Plugin for Renderer {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        app.register_asset_loader(ImageLoader::new(self.0));
    }
}

/// An app whose plugins have not finished, over a pack of `plain.png` and of `linear.png` with its `.meta`.
fn game(meta_check: AssetMetaCheck) -> (App, AssetServer, Project) {
    let project = Project::new();
    let picture = RgbaImage::from_pixel(16, 16, [9, 99, 199, 255].into());
    for name in ["plain.png", "linear.png"] {
        picture.save(project.path(name)).unwrap();
    }
    project.write("linear.png.meta", AUTHORED);
    let rule = "[[rpak.rule]]\nmatch = '*.png'\ncompress = 'bc'";
    project.write("project.toml", rule);
    let gpu = CompressedImageFormats::all();
    let (app, server) = app_over(project.build(None), meta_check, gpu);
    (app, server, project)
}

fn app_over(
    pack: VfsBuilder,
    meta_check: AssetMetaCheck,
    formats: CompressedImageFormats,
) -> (App, AssetServer) {
    let mut app = App::new();
    app.add_plugins((
        RpakPlugin::new(pack),
        TaskPoolPlugin::default(),
        AssetPlugin {
            meta_check,
            ..Default::default()
        },
        ImagePlugin::default(),
        Renderer(formats),
    ));
    let server = app.world().resource::<AssetServer>().clone();
    (app, server)
}

fn start(app: &mut App) {
    app.finish();
    app.cleanup();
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
        assert_eq!(format(wait(&mut app, &early)), "Bc7RgbaUnormSrgb");
        let linear = wait(&mut app, &server.load("linear.png"));
        assert_eq!(format(linear), expected);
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
        let image = wait(&mut app, &handle);
        assert_eq!(format(image), "Rgba8Unorm");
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
    // A pattern that repeats would be smaller as a PNG, and so stay one.
    let mut rng = fastrand::Rng::with_seed(1);
    let picture = RgbaImage::from_fn(80, 80, |x, y| {
        let grain = rng.u32(..13);
        [x * 2 + grain, y * 2 + grain, 60 + grain, 255]
            .map(|it| it as u8)
            .into()
    });
    for (profile, start_of_format) in [("desktop", "Bc"), ("mobile", "Astc"), ("web", "Rgba8")] {
        let project = Project::new();
        for name in ["wall_albedo.png", "hero.png"] {
            picture.save(project.path(name)).unwrap();
        }
        let (pack, gpu) = (project.build(Some(profile)), CompressedImageFormats::all());
        let (mut app, server) = app_over(pack, AssetMetaCheck::Never, gpu);
        let early = server.load("wall_albedo.png");
        start(&mut app);
        let wall = wait(&mut app, &early);
        assert!(format(wall).starts_with(start_of_format) && format(wall).contains("Srgb"));
        assert_eq!(
            (wall.width(), wall.texture_descriptor.mip_level_count),
            (80, 7)
        );
        let hero: &Image = wait(&mut app, &server.load("hero.png"));
        assert!(hero.data.as_deref() == Some(&*picture));
    }
}

/// Its smaller levels are not whole blocks.
fn slope() -> RgbaImage {
    RgbaImage::from_fn(24, 12, |x, y| {
        [60 + 3 * x as u8, 90 + 2 * y as u8, 200, 255].into()
    })
}

/// `slope.png`, cooked by a rule with these keys and loaded on a GPU with these formats.
fn slope_loaded_with(
    keys: &str,
    gpu: CompressedImageFormats,
    change: impl Fn(&mut ImageLoaderSettings) + Send + Sync + 'static,
) -> Image {
    let project = Project::new();
    slope().save(project.path("slope.png")).unwrap();
    let rule = format!("[[rpak.rule]]\nmatch = '*.png'\nmipmaps = true\n{keys}");
    project.write("project.toml", rule);
    let (mut app, server) = app_over(project.build(None), AssetMetaCheck::Always, gpu);
    start(&mut app);
    let handle = server
        .load_builder()
        .with_settings(change)
        .load::<Image>("slope.png");
    wait(&mut app, &handle).clone()
}

fn assert_near(found: &[u8], expected: &[u8]) {
    assert_eq!(found.len(), expected.len());
    let errors = found.iter().zip(expected).map(|(a, b)| a.abs_diff(*b));
    assert!(errors.max() <= Some(4), "{found:?} is not {expected:?}");
}

#[test]
fn a_gpu_without_the_format_gets_plain_texels_with_their_mip_maps() {
    use CompressedImageFormats as Gpu;

    for (keys, gpu, is_srgb, expected) in [
        ("compress = 'bc'", Gpu::ASTC_LDR, true, "Rgba8UnormSrgb"),
        ("compress = 'astc'", Gpu::BC, true, "Rgba8UnormSrgb"),
        ("compress = 'astc'", Gpu::NONE, false, "Rgba8Unorm"),
    ] {
        let image = slope_loaded_with(keys, gpu, move |settings| {
            settings.is_srgb = is_srgb;
            settings.sampler = ImageSampler::nearest();
            settings.asset_usage = RenderAssetUsages::RENDER_WORLD;
        });
        assert_eq!(format(&image), expected);
        assert_eq!(image.sampler, ImageSampler::nearest());
        assert_eq!(image.asset_usage, RenderAssetUsages::RENDER_WORLD);
        assert_eq!((image.width(), image.height()), (24, 12));
        assert_eq!(image.texture_descriptor.mip_level_count, 5);
        let texels = image.data.unwrap();
        assert_eq!(texels.len(), 4 * (24 * 12 + 12 * 6 + 6 * 3 + 3 + 1));
        assert_near(&texels[..4 * 24 * 12], &slope());
        assert_near(&texels[texels.len() - 4..], &[96, 101, 200, 255]);
    }
}

#[test]
fn a_decoded_normal_map_has_its_blue_and_one_channel_is_red() {
    let decoded = |usage: &str| {
        let keys = format!("compress = 'bc'\nusage = '{usage}'");
        let image = slope_loaded_with(&keys, CompressedImageFormats::NONE, |_| {});
        assert_eq!(format(&image), "Rgba8Unorm");
        image.data.unwrap()
    };
    // x is -0.53 and y is -0.29, so z is 0.80.
    assert_near(&decoded("normal")[..4], &[60, 90, 229, 255]);
    assert_near(&decoded("single")[..4], &[60, 0, 0, 255]);
}

#[test]
fn a_load_that_needs_pixels_gets_them_on_any_gpu() {
    let load = |change: fn(&mut ImageLoaderSettings)| {
        let image = slope_loaded_with("compress = 'bc'", CompressedImageFormats::all(), change);
        assert_eq!(image.texture_descriptor.mip_level_count, 1);
        image
    };
    let read = load(|it| it.asset_usage = RenderAssetUsages::MAIN_WORLD);
    assert!(read.get_color_at(23, 11).is_ok());
    assert_near(&read.data.unwrap(), &slope());

    let linear = load(|it| {
        let srgb = Image::default().texture_descriptor.format;
        it.texture_format = Some(srgb.remove_srgb_suffix());
    });
    assert_eq!(format(&linear), "Rgba8Unorm");
    assert_near(&linear.data.unwrap(), &slope());

    // Layers of 6 rows would cut through the blocks.
    let stack = load(|it| it.array_layout = Some(ImageArrayLayout::RowHeight { pixels: 6 }));
    assert_eq!(stack.texture_descriptor.size.depth_or_array_layers, 2);
    assert_near(&stack.data.unwrap(), &slope());

    let grid = load(|it| {
        it.array_layout = Some(ImageArrayLayout::GridCount {
            columns: 3,
            rows: 2,
        })
    });
    assert_eq!((grid.width(), grid.height()), (8, 6));
    let last_layer = image::imageops::crop_imm(&slope(), 16, 6, 8, 6).to_image();
    assert_near(&grid.data.unwrap()[5 * 4 * 8 * 6..], &last_layer);
}
