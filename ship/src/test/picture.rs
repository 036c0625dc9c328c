//! The game's picture.

use image::RgbImage;

/// Dithering moves a colour by less than this.
const SAME_COLOUR: u8 = 4;
/// One short word in a small font has more.
const FEWEST_PIXELS: usize = 24;

/// Whether it is all of one colour.
pub(super) fn is_blank(picture: &RgbImage) -> bool {
    let mut counts = [[0_usize; 256]; 3];
    for pixel in picture.pixels() {
        for (counts, value) in counts.iter_mut().zip(pixel.0) {
            counts[usize::from(value)] += 1;
        }
    }
    let commonest = counts.map(|counts| (0..=u8::MAX).max_by_key(|it| counts[usize::from(*it)]));
    let background = commonest.map(Option::unwrap_or_default);
    let others = picture.pixels().filter(|pixel| {
        let mut channels = pixel.0.into_iter().zip(background);
        channels.any(|(value, usual)| value.abs_diff(usual) > SAME_COLOUR)
    });
    others.take(FEWEST_PIXELS).count() < FEWEST_PIXELS
}

#[test]
fn dithering_and_a_speck_are_blank_and_a_small_mark_is_not() {
    let dithered = |x: u32, y: u32| image::Rgb([43 + ((x + y) % 3) as u8, 44, 47]);
    let mut picture = RgbImage::from_fn(640, 360, dithered);
    picture.put_pixel(0, 0, image::Rgb([255; 3]));
    assert!(is_blank(&picture));
    for x in 100..130 {
        picture.put_pixel(x, 50, image::Rgb([43, 60, 47]));
    }
    assert!(!is_blank(&picture));
}
