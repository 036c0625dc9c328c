//! The families of compressed texture that only some GPUs read.

use super::MediaFormat;
use super::window::little;

/// A family of compressed textures.
#[derive(Clone, Copy, PartialEq)]
pub enum Blocks {
    /// For desktop GPUs.
    Bc,
    /// For mobile GPUs.
    Astc,
}

impl Blocks {
    /// The family of the texture whose file starts with these bytes.
    pub fn of_head(head: &[u8]) -> Option<Self> {
        match MediaFormat::of_head(head)?.name {
            // These numbers are Vulkan's, and those of DDS are DXGI's.
            "KTX2" => match little(head, 12, 4) {
                131..=146 => Some(Self::Bc),
                157..=184 | 1_000_066_000..=1_000_066_013 => Some(Self::Astc),
                _ => None,
            },
            "DDS" => match head.get(84..87)? {
                b"DXT" | b"ATI" | b"BC4" | b"BC5" => Some(Self::Bc),
                b"DX1" => matches!(little(head, 128, 4), 70..=84 | 94..=99).then_some(Self::Bc),
                _ => None,
            },
            _ => None,
        }
    }

    /// As `compress` names it in project.toml.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Bc => "bc",
            Self::Astc => "astc",
        }
    }
}
