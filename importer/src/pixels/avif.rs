//! AVIF files as texels. One library reads the container, and another the AV1 pictures in it.

use gamut_avif::{Av1Config, Av1StillDecoder, AvifContainer, ChromaFormat, DecodedFrame};
use image::{DynamicImage, ImageBuffer, RgbaImage};
use rpak_archive::Message;
use rusty_av1d::{Decoder, Picture, PixelLayout, PlanarImageComponent, Rav1dError, Settings};

use super::faults::{LONGEST_SIDE, check_size, damaged, missing};

pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, Message> {
    let container = AvifContainer::parse(bytes).map_err(damaged)?;
    let texels = container.decode_primary_rgba16(&mut Av1).map_err(damaged)?;
    let (width, height) = (texels.width(), texels.height());
    check_size(width, height)?;
    let deep = ImageBuffer::from_raw(width, height, texels.into_samples()).ok_or_else(missing)?;
    let mut image = DynamicImage::ImageRgba16(deep).into_rgba8();
    let items = container.image();
    if items.is_premultiplied(items.primary_item().id()) {
        for texel in image.pixels_mut() {
            let alpha = u32::from(texel[3]).max(1);
            for channel in &mut texel.0[..3] {
                *channel = ((u32::from(*channel) * 255 + alpha / 2) / alpha).min(255) as u8;
            }
        }
    }
    Ok(image)
}

struct Av1;

impl Av1StillDecoder for Av1 {
    fn decode_still(
        &mut self,
        config: &Av1Config,
        payload: &[u8],
    ) -> gamut_core::Result<DecodedFrame> {
        let mut stream = Vec::new();
        config.full_stream(payload, &mut stream)?;
        let picture = first_picture(stream)
            .map_err(|_| gamut_core::Error::InvalidInput("its AV1 data does not decode"))?;
        let chroma = match picture.pixel_layout() {
            PixelLayout::I400 => ChromaFormat::Monochrome,
            PixelLayout::I420 => ChromaFormat::Yuv420,
            PixelLayout::I422 => ChromaFormat::Yuv422,
            PixelLayout::I444 => ChromaFormat::Yuv444,
        };
        let (width, height) = (picture.width(), picture.height());
        let luma = samples(&picture, PlanarImageComponent::Y, (width, height));
        let [blue, red] = [PlanarImageComponent::U, PlanarImageComponent::V].map(|plane| {
            if chroma == ChromaFormat::Monochrome {
                return Vec::new();
            }
            samples(&picture, plane, chroma.chroma_dimensions(width, height))
        });
        let depth = picture.bit_depth() as u8;
        DecodedFrame::new(width, height, depth, chroma, luma, blue, red)
    }
}

fn first_picture(stream: Vec<u8>) -> Result<Picture, Rav1dError> {
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_frame_size_limit(LONGEST_SIDE * LONGEST_SIDE);
    let mut decoder = Decoder::with_settings(&settings)?;
    match decoder.send_data(stream.into(), None, None, None) {
        // Data is left over once the first picture is ready.
        Ok(()) | Err(Rav1dError::TryAgain) => decoder.get_picture(),
        Err(error) => Err(error),
    }
}

fn samples(picture: &Picture, plane: PlanarImageComponent, size: (u32, u32)) -> Vec<u16> {
    let (width, height) = (size.0 as usize, size.1 as usize);
    let rows = picture.plane(plane).chunks(picture.stride(plane) as usize);
    let mut samples = Vec::with_capacity(width * height);
    for row in rows.take(height) {
        if picture.bit_depth() == 8 {
            samples.extend(row[..width].iter().copied().map(u16::from));
        } else {
            let (pairs, _) = row.as_chunks();
            samples.extend(pairs[..width].iter().copied().map(u16::from_ne_bytes));
        }
    }
    samples
}
