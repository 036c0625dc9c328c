//! Cuts an image into squares, which are judged one by one.

use image::RgbaImage;

/// The side of an area in which the eye notices an error.
pub const AREA: u32 = 8;

/// A square of texels, or what the image has of it.
#[derive(Clone, Copy)]
pub struct Tile {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
}

impl Tile {
    /// The x and y of its texels, row by row.
    pub fn places(self) -> impl Iterator<Item = (u32, u32)> {
        let row = move |y| (self.left..self.left + self.width).map(move |x| (x, y));
        (self.top..self.top + self.height).flat_map(row)
    }
}

/// The tiles with this `side`, row by row.
pub fn tiles(image: &RgbaImage, side: u32) -> impl Iterator<Item = Tile> {
    let across = image.width().div_ceil(side);
    (0..across * image.height().div_ceil(side)).map(move |at| {
        let (left, top) = (at % across * side, at / across * side);
        Tile {
            left,
            top,
            width: side.min(image.width() - left),
            height: side.min(image.height() - top),
        }
    })
}
