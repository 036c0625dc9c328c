//! Loads a game's files in Bevy and draws them off screen, for `.ci/looks`.
//!
//! `viewer ASSETS PICTURES [--no-blocks] < PATHS` reads a pack through the plugin, or a folder with Bevy alone.
//! For each path it saves pictures, and prints facts that must be the same wherever the file came from.

#![forbid(unsafe_code)]

mod studio;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, io};

use bevy::asset::io::AssetSourceId;
use bevy::audio::Decodable;
use bevy::image::{ImageArrayLayout, ImageLoader, ImageLoaderSettings};
use bevy::prelude::*;
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};
use bevy::tasks::block_on;

use studio::Studio;

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1));
    let (assets, pictures, has_blocks) = match &arguments[..] {
        [assets, pictures] => (assets, pictures, true),
        [assets, pictures, flag] if flag == "--no-blocks" => (assets, pictures, false),
        _ => return Err("usage: viewer ASSETS PICTURES [--no-blocks] < PATHS".into()),
    };
    let mut studio = Studio::new(Path::new(assets), Path::new(pictures), has_blocks);
    let paths = io::stdin().lines().collect::<Result<Vec<_>, _>>()?;
    let has = |path: &str, extensions: &[&str]| {
        let extension = path.rsplit('.').next().unwrap_or_default();
        extensions.contains(&&*extension.to_lowercase())
    };
    let (models, others): (Vec<_>, Vec<_>) = paths.iter().partition(|it| has(it, &["glb", "gltf"]));

    // An image that a model uses is judged as the model shows it.
    let mut shown = HashSet::new();
    for path in models {
        shown.extend(show_model(&mut studio, path)?);
    }
    for path in others.into_iter().filter(|it| !shown.contains(*it)) {
        if has(path, ImageLoader::SUPPORTED_FILE_EXTENSIONS) {
            show_image(&mut studio, path)?;
        } else if has(path, &["ogg", "wav"]) {
            decode_sound(&mut studio, path)?;
        } else {
            let reader = studio.server.get_source(AssetSourceId::Default)?.reader();
            let mut file = block_on(reader.read(Path::new(path)))?;
            block_on(file.read_to_end(&mut Vec::new()))?;
        }
    }
    Ok(())
}

/// Gives the paths of the images that it loaded.
fn show_model(studio: &mut Studio, path: &str) -> Result<Vec<String>> {
    let model: Handle<Gltf> = studio.server.load(path.to_owned());
    let Gltf { scenes, meshes, .. } = studio.loaded(&model)?;
    let scene = scenes.first().filter(|_| !meshes.is_empty()).cloned();
    let images = studio.app.world().resource::<Assets<Image>>().ids();
    let paths = images.filter_map(|id| Some(studio.server.get_path(id)?.to_string()));
    let paths = Vec::from_iter(paths);
    if let Some(scene) = scene {
        let root = studio.spawn(WorldAssetRoot(scene));
        let corners = studio.corners()?;
        println!("{path}\tcorners\t{} {:x}", corners.len(), digest(&corners));
        studio.photograph(path, "near", 1.0)?;
        studio.photograph(path, "far", studio::FAR)?;
        studio.app.world_mut().despawn(root);
    }
    Ok(paths)
}

fn digest(corners: &[Vec3]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for corner in corners {
        // Adding zero takes the sign off a zero.
        (*corner + Vec3::ZERO)
            .to_array()
            .map(f32::to_bits)
            .hash(&mut hasher);
    }
    hasher.finish()
}

fn show_image(studio: &mut Studio, path: &str) -> Result {
    // A cook adds a `.meta` file for data, and all must be drawn alike.
    let image = load_image(studio, path, |settings| settings.is_srgb = true);
    let size = studio.loaded(&image)?.size();
    println!("{path}\tsize\t{size}");
    let card = studio.spawn_card(image);
    studio.photograph(path, "near", 1.0)?;
    studio.photograph(path, "far", studio::FAR)?;
    studio.app.world_mut().despawn(card);
    if !size.cmpgt(UVec2::ONE).all() || size % 2 != UVec2::ZERO {
        return Ok(());
    }

    // Any image may be cut into layers by code that rpak does not see.
    let layers = load_image(studio, path, |settings| {
        settings.is_srgb = true;
        settings.array_layout = Some(ImageArrayLayout::GridCount {
            columns: 2,
            rows: 2,
        });
    });
    studio.loaded(&layers)?;
    let mut images = studio.app.world_mut().resource_mut::<Assets<Image>>();
    images
        .get_mut(&layers)
        .ok_or("the layers are gone")?
        .texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_array_layer: 3,
        array_layer_count: Some(1),
        ..default()
    });
    let card = studio.spawn_card(layers);
    studio.photograph(path, "layer", 1.0)?;
    studio.app.world_mut().despawn(card);
    Ok(())
}

fn load_image(
    studio: &mut Studio,
    path: &str,
    change: fn(&mut ImageLoaderSettings),
) -> Handle<Image> {
    // Bevy ignores the settings of a load while it still has the image.
    while studio.server.get_path_id(path.to_owned()).is_some() {
        studio.app.update();
    }
    let builder = studio.server.load_builder();
    builder.with_settings(change).load(path.to_owned())
}

fn decode_sound(studio: &mut Studio, path: &str) -> Result {
    let sound: Handle<AudioSource> = studio.server.load(path.to_owned());
    let samples = studio.loaded(&sound)?.decoder().count();
    println!("{path}\tsamples\t{samples}");
    Ok(())
}
