//! Cooked textures have eight bits a channel, which would ruin a height map or the like.

use super::settings::TextureSettings;
use crate::Usage;
use rpak_importer::pixels::header::is_deep;

/// Why an image is not cooked, and the way out.
pub(super) const CAUSE: &str = "has over 8 bits a channel and may hold data; to cook it at 8 bits, give its rule `eight_bits = true`";

/// Whether the image must keep its depth. Without a `usage`, it may be data.
pub(super) fn must_keep(bytes: &[u8], settings: &TextureSettings, usage: Option<Usage>) -> bool {
    !settings.eight_bits && usage.is_none_or(|usage| usage < Usage::Color) && is_deep(bytes)
}
