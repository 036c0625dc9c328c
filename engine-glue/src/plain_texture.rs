//! Turns a cooked texture back into plain pixels, for a GPU, a game or a load that cannot take it as it is.

use bevy_asset::RenderAssetUsages;
use bevy_ecs::error::BevyError;
use bevy_image::{Image, ImageArrayLayout, ImageLoaderSettings, TextureFormatPixelInfo};
use rpak_codecs::image::ktx2::{Blocks, Ktx2};

use crate::decode::decode_texture;

/// Whether a load has a use for the pixels themselves, and so for neither blocks nor mip maps.
pub(crate) fn wants_pixels(settings: &ImageLoaderSettings) -> bool {
    let is_drawn = (settings.asset_usage).contains(RenderAssetUsages::RENDER_WORLD);
    let has_plain_format = (settings.texture_format).is_some_and(|it| !it.is_compressed());
    !is_drawn || has_plain_format || settings.array_layout.is_some()
}

/// What a GPU with the format would sample, with all mip maps.
pub(crate) async fn as_sampled(
    texture: Ktx2,
    file: Vec<u8>,
    settings: &ImageLoaderSettings,
) -> Result<Image, BevyError> {
    let blocks = texture.blocks;
    // These two formats have no sRGB form.
    let is_srgb = settings.is_srgb && !matches!(blocks, Some(Blocks::Bc4 | Blocks::Bc5));
    let mut image = decoded(texture, file, is_srgb, settings).await?;
    if let (Some(Blocks::Bc4), Some(texels)) = (blocks, &mut image.data) {
        for [_, green, blue, _] in texels.as_chunks_mut().0 {
            (*green, *blue) = (0, 0);
        }
    }
    Ok(image)
}

/// What Bevy would make of the texture's source with these settings.
pub(crate) async fn as_source(
    mut texture: Ktx2,
    file: Vec<u8>,
    settings: &ImageLoaderSettings,
) -> Result<Image, BevyError> {
    texture.levels.truncate(1);
    let mut image = decoded(texture, file, settings.is_srgb, settings).await?;
    if let Some(format) = settings.texture_format.filter(|it| !it.is_compressed()) {
        image.texture_descriptor.format = format;
        // The narrow formats are for a grey source, with or without alpha.
        image.data = image.data.map(|bytes| {
            let texels = bytes.as_chunks::<4>().0.iter();
            match format.pixel_size() {
                Ok(1) => texels.map(|it| it[0]).collect(),
                Ok(2) => texels.flat_map(|it| [it[0], it[3]]).collect(),
                _ => bytes,
            }
        });
    }
    match settings.array_layout {
        Some(layout) => into_layers(image, layout),
        None => Ok(image),
    }
}

async fn decoded(
    texture: Ktx2,
    file: Vec<u8>,
    is_srgb: bool,
    settings: &ImageLoaderSettings,
) -> Result<Image, BevyError> {
    // This is RGBA in sRGB.
    let mut image = Image::default_uninit();
    let descriptor = &mut image.texture_descriptor;
    (descriptor.size.width, descriptor.size.height) = texture.size;
    descriptor.mip_level_count = texture.levels.len() as u32;
    if !is_srgb {
        descriptor.format = descriptor.format.remove_srgb_suffix();
    }
    image.sampler = settings.sampler.clone();
    image.asset_usage = settings.asset_usage;
    image.data = Some(decode_texture(texture, file).await?);
    Ok(image)
}

fn into_layers(mut image: Image, layout: ImageArrayLayout) -> Result<Image, BevyError> {
    // Bevy refuses a count of zero.
    let count = |side: u32, tile: u32| side.checked_div(tile).unwrap_or(0);
    match layout {
        ImageArrayLayout::RowCount { rows } => image.reinterpret_stacked_2d_as_array(rows)?,
        ImageArrayLayout::RowHeight { pixels } => {
            image.reinterpret_stacked_2d_as_array(count(image.height(), pixels))?;
        }
        #[cfg(not(feature = "bevy-0-18"))]
        ImageArrayLayout::GridCount { columns, rows } => {
            image = image.create_stacked_array_from_2d_grid(rows, columns)?;
        }
        #[cfg(not(feature = "bevy-0-18"))]
        ImageArrayLayout::GridSize {
            tile_width_pixels,
            tile_height_pixels,
        } => {
            let rows = count(image.height(), tile_height_pixels);
            let columns = count(image.width(), tile_width_pixels);
            image = image.create_stacked_array_from_2d_grid(rows, columns)?;
        }
    }
    Ok(image)
}
