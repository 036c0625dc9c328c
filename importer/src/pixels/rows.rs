//! An image's texels from top to bottom, a few rows at a time, so that a large PNG is never whole in memory.

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, RgbaImage};
use png::BitDepth;
use rpak_archive::Message;

use super::decode::decode;
use super::faults::{check_size, damaged, missing};
use crate::memory;

/// About how many texels are worked on at once.
const BAND: u32 = 1 << 20;

type PngReader<'a> = png::Reader<Cursor<&'a [u8]>>;

/// An error is the end of a sentence about the file.
pub enum Rows<'a> {
    Png(Box<PngReader<'a>>),
    /// The other decoders give all rows at once, and an interlaced PNG has them out of order.
    Whole(RgbaImage),
}

/// How many rows of this width are worked on at once.
fn band_height(width: u32) -> u32 {
    BAND.div_ceil(width)
}

/// The RGBA bytes of `image`, in bands of whole rows.
pub fn bands(image: &RgbaImage) -> impl Iterator<Item = &[u8]> {
    image.chunks((4 * image.width() * band_height(image.width())) as usize)
}

impl<'a> Rows<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Message> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        match decoder.read_info() {
            Ok(reader) if !reader.info().interlaced => {
                check_size(reader.info().width, reader.info().height)?;
                Ok(Self::Png(Box::new(reader)))
            }
            _ => decode(bytes).map(Self::Whole),
        }
    }

    pub fn dimensions(&self) -> (u32, u32) {
        match self {
            Self::Png(reader) => reader.info().size(),
            Self::Whole(image) => image.dimensions(),
        }
    }

    /// Gives `visit` the RGBA bytes of each band of whole rows.
    pub fn for_each(self, mut visit: impl FnMut(&[u8])) -> Result<(), Message> {
        let (width, height) = self.dimensions();
        match self {
            Self::Whole(image) => bands(&image).for_each(visit),
            Self::Png(mut reader) => {
                let step = band_height(width);
                for top in (0..height).step_by(step as usize) {
                    visit(&read_band(&mut reader, step.min(height - top))?);
                }
                // This reads the checksum that follows the last row.
                reader.next_row().map_err(damaged)?;
            }
        }
        Ok(())
    }

    pub fn into_image(self) -> Result<RgbaImage, Message> {
        if let Self::Whole(image) = self {
            return Ok(image);
        }
        let (width, height) = self.dimensions();
        let mut texels = memory::buffer(4 * width as usize * height as usize);
        self.for_each(|band| texels.extend_from_slice(band))?;
        RgbaImage::from_raw(width, height, texels).ok_or_else(missing)
    }
}

fn read_band(reader: &mut PngReader, height: u32) -> Result<RgbaImage, Message> {
    let (width, (color, depth)) = (reader.info().width, reader.output_color_type());
    let row = reader.output_line_size(width).ok_or_else(missing)?;
    let mut bytes = memory::buffer(row * height as usize);
    for _ in 0..height {
        let row = reader.next_row().map_err(damaged)?.ok_or_else(missing)?;
        bytes.extend_from_slice(row.data());
    }
    let band = if depth == BitDepth::Sixteen {
        let pairs = bytes.as_chunks::<2>().0.iter();
        let samples = Vec::from_iter(pairs.map(|pair| u16::from_be_bytes(*pair)));
        match color.samples() {
            1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma16),
            2 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA16),
            3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb16),
            _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba16),
        }
    } else {
        match color.samples() {
            1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
            2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
            3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
            _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        }
    };
    Ok(band.ok_or_else(missing)?.into_rgba8())
}

#[cfg(test)]
mod tests {
    use png::ColorType;

    use super::*;

    fn file(color: ColorType, depth: BitDepth, (width, height): (u32, u32)) -> Vec<u8> {
        let varied = |count: usize| Vec::from_iter((0..count).map(|it| (it * it % 251) as u8));
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.set_compression(png::Compression::Fastest);
        if color == ColorType::Indexed {
            encoder.set_palette(varied(3 << depth as u8));
            encoder.set_trns(varied(3));
        }
        let row = (width as usize * color.samples() * depth as usize).div_ceil(8);
        let mut writer = encoder.write_header().unwrap();
        (writer.write_image_data(&varied(row * height as usize))).unwrap();
        writer.finish().unwrap();
        bytes
    }

    fn streamed(bytes: &[u8]) -> Result<RgbaImage, Message> {
        let rows = Rows::open(bytes)?;
        assert!(matches!(rows, Rows::Png(_)));
        rows.into_image()
    }

    #[test]
    fn rows_hold_the_texels_of_the_whole_image() {
        use ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};

        let mut files = vec![
            file(Grayscale, BitDepth::One, (13, 5)),
            file(Indexed, BitDepth::Four, (13, 5)),
            file(Rgba, BitDepth::Eight, (1000, 1100)),
        ];
        for color in [Grayscale, GrayscaleAlpha, Rgb, Rgba] {
            files.extend([BitDepth::Eight, BitDepth::Sixteen].map(|it| file(color, it, (33, 7))));
        }
        for file in files {
            assert!(streamed(&file).unwrap() == decode(&file).unwrap());
        }
    }

    #[test]
    fn a_file_that_is_cut_short_or_has_a_wrong_checksum_is_damaged() {
        let mut file = file(ColorType::Rgb, BitDepth::Eight, (33, 7));
        let cut = streamed(&file[..file.len() / 2]);
        assert!(cut.unwrap_err().cause.contains("damaged"));
        // The last chunk takes twelve bytes.
        let checksum = file.len() - 13;
        file[checksum] ^= 1;
        assert!(streamed(&file).unwrap_err().cause.contains("damaged"));
    }
}
