//! A cooked texture in a game without Bevy's `ktx2` feature, which is how this crate's own test run builds Bevy.

use bevy_asset::{AssetApp, AssetPlugin};
use bevy_image::{CompressedImageFormats, Image, ImageLoader, ImagePlugin};
use bevy_rpak::RpakPlugin;

use crate::game::{Scratch, server, unfinished_app, wait};

const META: &str = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_image::image_loader::ImageLoader",
    settings: (format: Format(Ktx2), is_srgb: false, sampler: Default, asset_usage: ("MAIN_WORLD | RENDER_WORLD"))))"#;

#[test]
fn a_cooked_texture_loads_with_the_settings_of_its_meta_file() {
    let scratch = Scratch::new();
    let texture: &[u8] = include_bytes!("../../../fixtures/images/red-bc1.ktx2");
    let files = [("red.png", texture), ("red.png.meta", META.as_bytes())];
    let plugin = RpakPlugin::new(scratch.pack("game.rpak", &files).pack_only());

    let mut app = unfinished_app(plugin, AssetPlugin::default());
    app.add_plugins(ImagePlugin::default())
        .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
    app.finish();
    let handle = server(&app).load::<Image>("red.png");
    let image = wait(&mut app, &handle).unwrap();
    assert!(!image.texture_descriptor.format.is_srgb());
    assert_eq!(image.data, Some([255, 0, 0, 255].repeat(16)));
}
