//! An image that models are not alone in using may be a sprite sheet, or a stack of layers that the game cuts up.

use std::num::NonZeroU16;

use super::settings::{Compression, TextureSettings};
use crate::Users;

const BLOCK: u32 = 4;

/// Changes `settings` so that an image of this size still works as either. The error says why none do.
pub(super) fn keep(
    settings: &mut TextureSettings,
    (width, height): (u32, u32),
    users: Users,
) -> Result<(), String> {
    let is_compressed = settings.compress != Compression::None;
    let most = settings.max_size.map_or(u32::MAX, |most| most.get().into());
    let is_shrunk = width.max(height) > most;
    if is_compressed && !is_shrunk && !(width.is_multiple_of(BLOCK) && height.is_multiple_of(BLOCK))
    {
        return Err(format!(
            "its {width}×{height} pixels do not fill blocks of 4×4"
        ));
    }
    if users == Users::Unknown && height > width && height.is_multiple_of(width) {
        // Bevy cuts a cube map or an array from the largest level, and would misread the others.
        settings.mipmaps = Some(false);
        let step = height / width * if is_compressed { BLOCK } else { 1 };
        if is_shrunk && step <= most {
            settings.max_size = NonZeroU16::new((most / step * step) as u16);
        }
    }
    Ok(())
}
