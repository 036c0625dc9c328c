//! Makes a sprite sheet of an Aseprite document.
//!
//! `aseprite-loader` parses most chunks. Its renderer is not used, because it ignores hidden groups,
//! cel opacity, z-indices and tilemaps, and gets five blend modes wrong.

mod blend;
mod description;
mod render;
mod sprite;

use image::RgbaImage;
use rpak_archive::AssetPath;

use super::{blank, check_size};
use crate::ErrorKind;
use crate::warning::Warnings;
use sprite::Sprite;

pub(super) struct Sheet {
    pub image: RgbaImage,
    /// JSON.
    pub description: String,
}

/// Where the frames lie: in rows from the top left, with no gaps.
struct Grid {
    frame_width: u32,
    frame_height: u32,
    columns: u32,
    rows: u32,
}

impl Grid {
    /// One row, as Aseprite exports by default, unless that is too wide for some graphics cards.
    fn of(document: &Sprite) -> Self {
        const WIDEST_ROW: u32 = 2048;
        let header = &document.header;
        let [frame_width, frame_height, frames] =
            [header.width, header.height, header.frames].map(u32::from);
        let columns = if frames * frame_width <= WIDEST_ROW {
            frames
        } else {
            let is_wide_enough = |it: &u32| it * frame_width >= frames.div_ceil(*it) * frame_height;
            (1..frames).find(is_wide_enough).unwrap_or(frames)
        };
        Self {
            frame_width,
            frame_height,
            columns,
            rows: frames.div_ceil(columns),
        }
    }

    fn size(&self) -> (u32, u32) {
        (
            self.columns * self.frame_width,
            self.rows * self.frame_height,
        )
    }

    fn corner(&self, frame: usize) -> (u32, u32) {
        let (column, row) = (frame as u32 % self.columns, frame as u32 / self.columns);
        (column * self.frame_width, row * self.frame_height)
    }
}

/// `source` and `image_path` are for the names in the description.
pub(super) fn read(
    bytes: &[u8],
    source: &AssetPath,
    image_path: &AssetPath,
    warnings: &mut Warnings,
) -> Result<Sheet, ErrorKind> {
    let document = Sprite::parse(bytes, warnings)?;
    let grid = Grid::of(&document);
    let (width, height) = grid.size();
    check_size("the sheet", width, height)?;
    let mut image = blank(width, height);
    for (number, frame) in document.frames.iter().enumerate() {
        let (x, y) = grid.corner(number);
        let picture = render::frame(&document, frame)?;
        image::imageops::replace(&mut image, &picture, x.into(), y.into());
    }
    Ok(Sheet {
        image,
        description: description::json(&document, &grid, source, image_path),
    })
}

/// The first frame, unless it is the only one.
pub(super) fn first_of_several(bytes: &[u8]) -> Result<Option<RgbaImage>, ErrorKind> {
    let document = Sprite::parse(bytes, &mut Warnings::default())?;
    let [first, _, ..] = &document.frames[..] else {
        return Ok(None);
    };
    render::frame(&document, first).map(Some)
}
