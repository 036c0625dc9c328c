//! Draws one frame from its cels.

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::image::Image;
use image::RgbaImage;

use super::blend::{blend, multiply};
use super::sprite::{Frame, Layer, Sprite, inflate};
use crate::ErrorKind;
use crate::drawing::fields::Fields;
use crate::drawing::{blank, damaged, unsupported};

/// Flags of the header.
const LAYERS_HAVE_OPACITY: u32 = 1;
const GROUPS_ARE_COMPOSED: u32 = 2;

/// A cel's pixels as the file has them, or as its tiles make them.
struct Source<'a> {
    width: usize,
    height: usize,
    pixel: Box<dyn Fn(usize, usize) -> [u8; 4] + 'a>,
}

pub(super) fn frame(document: &Sprite, frame: &Frame) -> Result<RgbaImage, ErrorKind> {
    group(document, frame, None)
}

/// The picture of the layers in `parent`. Unless groups are composed apart, all layers are in none.
fn group(document: &Sprite, frame: &Frame, parent: Option<usize>) -> Result<RgbaImage, ErrorKind> {
    let composes = document.header.flags & GROUPS_ARE_COMPOSED != 0;
    let layers = document.layers.iter().enumerate();
    let mut layers = Vec::from_iter(
        layers.filter(|(_, layer)| layer.is_shown && (!composes || layer.parent == parent)),
    );
    layers.sort_by_key(|(index, _)| {
        let z_index = frame.cels.get(index).map_or(0, |cel| cel.z_index);
        (*index as i64 + i64::from(z_index), z_index)
    });

    let mut canvas = blank(document.header.width.into(), document.header.height.into());
    for (index, layer) in layers {
        let (mode, opacity) = style(document, layer)?;
        if layer.is_group() {
            if composes {
                let picture = group(document, frame, Some(index))?;
                for (back, front) in canvas.pixels_mut().zip(picture.pixels()) {
                    back.0 = blend(mode, back.0, front.0, opacity);
                }
            }
        } else if let Some(cel) = frame.cels.get(&index) {
            let source = source(document, frame, layer, cel)?;
            let opacity = multiply(opacity, cel.opacity);
            draw(&mut canvas, cel, &source, mode, opacity);
        }
    }
    Ok(canvas)
}

/// The blend mode and the opacity that a layer is drawn with.
pub(super) fn style(document: &Sprite, layer: &Layer) -> Result<(BlendMode, u8), ErrorKind> {
    let needed = if layer.is_group() {
        GROUPS_ARE_COMPOSED
    } else {
        LAYERS_HAVE_OPACITY
    };
    match layer.chunk.blend_mode {
        _ if layer.is_background() => Ok((BlendMode::Normal, 255)),
        BlendMode::Unknown(_) => Err(newer_feature(layer, "a blend mode")),
        mode if document.header.flags & needed == 0 => Ok((mode, 255)),
        mode => Ok((mode, layer.chunk.opacity)),
    }
}

fn newer_feature(layer: &Layer, what: &str) -> ErrorKind {
    let name = layer.chunk.name;
    unsupported(
        format!("the layer {name:?} has {what} that rpak does not know"),
        "hide or flatten that layer",
    )
}

fn draw(canvas: &mut RgbaImage, cel: &CelChunk, source: &Source, mode: BlendMode, opacity: u8) {
    let (left, top) = (i64::from(cel.x), i64::from(cel.y));
    let right = (left + source.width as i64).min(canvas.width().into());
    let bottom = (top + source.height as i64).min(canvas.height().into());
    for y in top.max(0)..bottom {
        for x in left.max(0)..right {
            let front = (source.pixel)((x - left) as usize, (y - top) as usize);
            let back = canvas.get_pixel_mut(x as u32, y as u32);
            back.0 = blend(mode, back.0, front, opacity);
        }
    }
}

fn source<'a>(
    document: &'a Sprite,
    frame: &'a Frame,
    layer: &Layer,
    cel: &CelChunk,
) -> Result<Source<'a>, ErrorKind> {
    let clear_index = (!layer.is_background()).then_some(document.header.transparent_index);
    let colour = move |pixel: &[u8]| match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [grey, alpha] => [grey, grey, grey, alpha],
        [index] if Some(index) != clear_index => frame.palette[usize::from(index)],
        _ => [0; 4],
    };
    let mut content = &cel.content;
    if let CelContent::LinkedCel { frame_position } = content {
        let original = document.frames.get(usize::from(*frame_position));
        let original = original.and_then(|it| it.cels.get(&usize::from(cel.layer_index)));
        content = original.map_or(content, |it| &it.content);
    }
    match content {
        CelContent::Image(image) => picture(image, document.pixel_bytes, colour),
        CelContent::LinkedCel { .. } => Err(damaged("a linked cel has no original")),
        _ => tilemap(document, layer, content, colour),
    }
}

fn picture<'a>(
    image: &Image,
    pixel_bytes: usize,
    colour: impl Fn(&[u8]) -> [u8; 4] + 'a,
) -> Result<Source<'a>, ErrorKind> {
    let (width, height) = (usize::from(image.width), usize::from(image.height));
    let length = (width * height).saturating_mul(pixel_bytes);
    let pixels = if image.compressed {
        inflate(image.data, length)?
    } else {
        Fields(image.data).take(length)?.to_vec()
    };
    let pixel =
        move |x: usize, y: usize| colour(&pixels[(y * width + x) * pixel_bytes..][..pixel_bytes]);
    Ok(Source {
        width,
        height,
        pixel: Box::new(pixel),
    })
}

fn tilemap<'a>(
    document: &'a Sprite,
    layer: &Layer,
    content: &CelContent,
    colour: impl Fn(&[u8]) -> [u8; 4] + 'a,
) -> Result<Source<'a>, ErrorKind> {
    // The library has the names of the two flips the wrong way round.
    let &CelContent::CompressedTilemap {
        width,
        height,
        bits_per_tile: 32,
        bitmask_tile_id: id_mask,
        bitmask_y_flip: x_flip,
        bitmask_x_flip: y_flip,
        bitmask_diagonal_flip: diagonal_flip,
        data,
    } = content
    else {
        return Err(newer_feature(layer, "a kind of cel"));
    };
    let name = layer.chunk.name;
    let Some(tileset) = layer
        .chunk
        .tileset_index
        .and_then(|id| document.tilesets.get(&id))
    else {
        return Err(unsupported(
            format!("the tiles of the layer {name:?} are not in this file"),
            "convert it to a normal layer",
        ));
    };
    let (columns, rows) = (usize::from(width), usize::from(height));
    let (tile_width, tile_height) = (tileset.tile_width, tileset.tile_height);
    let tiles = inflate(data, (columns * rows).saturating_mul(4))?;
    let tiles = Vec::from_iter(tiles.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
    if tile_width != tile_height && tiles.iter().any(|tile| tile & diagonal_flip != 0) {
        return Err(unsupported(
            format!("the layer {name:?} flips tiles that are not square along the diagonal"),
            "convert it to a normal layer",
        ));
    }
    let pixel = move |x: usize, y: usize| {
        let tile = tiles[y / tile_height * columns + x / tile_width];
        let (mut x, mut y) = (x % tile_width, y % tile_height);
        if tile & x_flip != 0 {
            x = tile_width - 1 - x;
        }
        if tile & y_flip != 0 {
            y = tile_height - 1 - y;
        }
        if tile & diagonal_flip != 0 {
            (x, y) = (y, x);
        }
        // Aseprite, too, draws nothing for a tile that the tileset lacks.
        let bytes = document.pixel_bytes;
        let mut images = tileset
            .pixels
            .chunks_exact(tile_width * tile_height * bytes);
        let image = images.nth((tile & id_mask) as usize);
        image.map_or([0; 4], |it| {
            colour(&it[(y * tile_width + x) * bytes..][..bytes])
        })
    };
    Ok(Source {
        width: columns * tile_width,
        height: rows * tile_height,
        pixel: Box::new(pixel),
    })
}
