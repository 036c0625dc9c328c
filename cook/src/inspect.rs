//! Turns cooked files back into ones that any program opens, and compares images with their sources.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GenericImageView, ImageFormat, RgbaImage};
use rpak_archive::{AssetPath, Message};
use rpak_codecs::image::ktx2::{Blocks, Ktx2};
use rpak_importer::pixels::decode::decode;
use rpak_importer::pixels::encode::{self, PNG};
use rpak_importer::{ErrorKind, contain_panic, is_authored};

use super::model::images::{Change, Model};
use super::model::unembed;
use super::texture::meta::Meta;
use super::texture::resample::resized;
use super::texture::tiles::{Tile, tiles};
use super::{Usage, is_image};

/// The side of the pieces that [`Likeness`] shows.
const DETAIL: u32 = 128;

/// What a game gets from the shipped file `bytes`, as a file of the kind that `path` names. There is none
/// if `bytes` are that already. A texture gives its largest level.
pub fn as_ordinary_file(path: &AssetPath, bytes: &[u8]) -> Result<Option<Vec<u8>>, ErrorKind> {
    contain_panic(|| {
        let mut decoded = None;
        if rpak_codecs::is_coded(bytes) {
            let result = rpak_codecs::decode(bytes);
            decoded = Some(result.map_err(undecodable)?);
        }
        let file = decoded.as_deref().unwrap_or(bytes);
        let converted = if is_image(path) {
            by_extension(path, file, decoded.is_some())
        } else if is_authored(path) {
            with_png_images(file)
        } else {
            Ok(meta_by_extension(path, file))
        };
        Ok(converted.map_err(ErrorKind::Cook)?.or(decoded))
    })
}

fn undecodable(error: rpak_codecs::Error) -> ErrorKind {
    ErrorKind::Cook(match error {
        rpak_codecs::Error::Corrupt(cause) => {
            Message::new(format!("corrupt: {cause}"), "build the pack again")
        }
        other => other.to_string().into(),
    })
}

/// The largest level of a KTX2, as a material sees it.
fn texture(file: &[u8]) -> Option<RgbaImage> {
    let mut texture = Ktx2::read(file)?;
    texture.levels.truncate(1);
    let (width, height) = texture.size;
    let mut image = RgbaImage::from_raw(width, height, texture.decode(file).ok()?)?;
    if texture.blocks == Some(Blocks::Bc5) {
        // Bevy's shader finds no z for a texel outside the unit circle, and draws it black.
        for texel in image.pixels_mut() {
            let [x, y] = [texel[0], texel[1]].map(|byte| 2 * i32::from(byte) - 255);
            if x * x + y * y > 255 * 255 {
                texel.0 = [0, 0, 0, 255];
            }
        }
    }
    Some(image)
}

fn by_extension(
    path: &AssetPath,
    file: &[u8],
    was_coded: bool,
) -> Result<Option<Vec<u8>>, Message> {
    let format = ImageFormat::from_path(path.as_str()).map_err(|cause| cause.to_string())?;
    let image = match texture(file) {
        Some(image) => image,
        None if was_coded && format != ImageFormat::Png => decode(file)?,
        None => return Ok(None),
    };
    let (image, mut bytes) = (DynamicImage::from(image), Vec::new());
    let written = if format == ImageFormat::Jpeg {
        JpegEncoder::new_with_quality(&mut bytes, 100).encode_image(&image.into_rgb8())
    } else {
        image.write_to(Cursor::new(&mut bytes), format)
    };
    written.map_err(|cause| cause.to_string())?;
    Ok(Some(bytes))
}

fn with_png_images(file: &[u8]) -> Result<Option<Vec<u8>>, Message> {
    let Ok(model) = Model::read(file) else {
        return Ok(None);
    };
    let mut changes = Vec::new();
    for (at, bytes) in model.images() {
        if let Some(image) = texture(&bytes) {
            let bytes = encode::png(image.into()).map_err(|cause| cause.to_string())?;
            changes.push((at, Change::Image(PNG.file(bytes))));
        }
    }
    if changes.is_empty() {
        return Ok(None);
    }
    model.changed(changes).map(Some)
}

/// The `.meta` file of a cooked texture names KTX2, which the texture no longer is.
fn meta_by_extension(path: &AssetPath, file: &[u8]) -> Option<Vec<u8>> {
    let image = AssetPath::new(path.as_str().strip_suffix(".meta")?).ok()?;
    let meta = Meta::read(file).ok().filter(|_| is_image(&image))?;
    (meta.with_format(encode::KTX2).as_bytes() == file).then(|| meta.by_extension().into_bytes())
}

/// The images inside a glTF or GLB, each with the start of the path that a built-in profile moves it to.
pub fn moved_images(model: &[u8]) -> Vec<(String, Vec<u8>)> {
    let Ok(model) = Model::read(model) else {
        return Vec::new();
    };
    let images = model.images();
    Vec::from_iter(images.map(|(_, bytes)| (unembed::path_start(&bytes), bytes.into())))
}

/// How near a shipped image is to its source.
#[derive(Debug)]
#[non_exhaustive]
pub struct Likeness {
    /// The PSNR of red, green and blue in the texels that are not clear, in decibels. It is infinite if they are the same.
    pub decibels: f64,
    /// The piece of the source with the most error, and the same piece as it ships, as PNG files.
    pub details: [Vec<u8>; 2],
}

/// Compares two image files, if both can be read. A source that was shrunk is compared at its new size.
pub fn likeness(source: &[u8], shipped: &[u8]) -> Option<Likeness> {
    contain_panic(|| Ok(compare(source, shipped))).ok()?
}

fn compare(source: &[u8], shipped: &[u8]) -> Option<Likeness> {
    let new = match rpak_codecs::decode(shipped) {
        Ok(png) => decode(&png).ok()?,
        Err(_) => texture(shipped).or_else(|| decode(shipped).ok())?,
    };
    let ((width, height), mut old) = (new.dimensions(), decode(source).ok()?);
    if old.dimensions() != new.dimensions() {
        old = resized(&old, width, height, Usage::Color);
    }
    let is_seen = |texel: &image::Rgba<u8>| texel[3] > 0;
    let error_in = |tile: Tile| -> u64 {
        let seen = tile.places().filter(|&place| is_seen(&old[place]));
        let channels = seen.flat_map(|at| old[at].0.into_iter().zip(new[at].0).take(3));
        channels.map(|(a, b)| u64::from(a.abs_diff(b)).pow(2)).sum()
    };
    let errors = Vec::from_iter(tiles(&new, DETAIL).map(|tile| (tile, error_in(tile))));
    let (worst, _) = errors.iter().max_by_key(|(_, error)| error)?;
    let detail = |image: &RgbaImage| {
        let piece = image.view(worst.left, worst.top, worst.width, worst.height);
        encode::png(piece.to_image().into()).ok()
    };
    let mean = errors.iter().map(|(_, error)| error).sum::<u64>() as f64
        / (3 * old.pixels().filter(|it| is_seen(it)).count()).max(1) as f64;
    Some(Likeness {
        decibels: 10.0 * libm::log10(255.0 * 255.0 / mean),
        details: [detail(&old)?, detail(&new)?],
    })
}
