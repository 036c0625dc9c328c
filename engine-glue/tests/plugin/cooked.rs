//! A cooked texture in a game without Bevy's `ktx2` feature, which is how this crate's own test run builds Bevy.

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin, AssetServer, Assets};
use bevy_image::{CompressedImageFormats, Image, ImageLoader, ImagePlugin};
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::Vfs;
use rpak_archive::PackWriter;

use crate::loading::settle;

const META: &str = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_image::image_loader::ImageLoader",
    settings: (format: Format(Ktx2), is_srgb: false, sampler: Default, asset_usage: ("MAIN_WORLD | RENDER_WORLD"))))"#;

#[test]
fn a_cooked_texture_loads_with_the_settings_of_its_meta_file() {
    let dir = tempfile::tempdir().unwrap();
    let texture = include_bytes!("../../../fixtures/images/red-bc1.ktx2");
    let mut writer = PackWriter::new();
    writer.add_bytes("red.png".parse().unwrap(), texture.as_slice());
    writer.add_bytes("red.png.meta".parse().unwrap(), META.as_bytes());
    writer.write(dir.path().join("game.rpak")).unwrap();

    let mut app = App::new();
    app.add_plugins((
        RpakPlugin::new(
            Vfs::builder()
                .pack(dir.path().join("game.rpak"))
                .pack_only(),
        ),
        TaskPoolPlugin::default(),
        AssetPlugin::default(),
        ImagePlugin::default(),
    ))
    .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
    app.finish();
    let server = app.world().resource::<AssetServer>().clone();
    let handle = server.load::<Image>("red.png");
    settle(&mut app, &server, handle.id().untyped()).unwrap();
    let image = app
        .world()
        .resource::<Assets<Image>>()
        .get(&handle)
        .unwrap();
    assert!(!image.texture_descriptor.format.is_srgb());
    assert_eq!(image.data, Some([255, 0, 0, 255].repeat(16)));
}
