//! Between sRGB bytes and light, with the same results on every CPU.

use std::sync::LazyLock;

/// The light that each half step of sRGB stands for. The odd ones lie between two bytes.
pub static LINEAR: LazyLock<[f32; 511]> = LazyLock::new(|| {
    std::array::from_fn(|half| match half as f32 / 510.0 {
        dark @ ..0.04045 => dark / 12.92,
        value => libm::powf((value + 0.055) / 1.055, 2.4),
    })
});

pub fn to_light(byte: u8) -> f32 {
    LINEAR[2 * usize::from(byte)]
}

pub fn to_byte(light: f32) -> u8 {
    (LINEAR.partition_point(|half| *half <= light) / 2) as u8
}
