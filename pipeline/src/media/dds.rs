//! Whether Bevy reads a DDS file, and finds all its pixels. Bevy rounds its size up to whole blocks.

use ddsfile::{D3DFormat, Dds};

use super::Fault;

/// Gives the size.
pub(super) fn check(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    let file = Dds::read(bytes).map_err(|cause| match cause {
        ddsfile::Error::Io(cause) => cause.into(),
        _ => Fault::undecodable(cause),
    })?;
    let unsupported = |name: &str| {
        let cause = format!("Bevy does not read {name}");
        Fault::unsupported(cause, "save it as RGBA8, or as one of BC1 to BC7")
    };
    let format = (file.get_format()).ok_or_else(|| unsupported("its pixel format"))?;
    let sides = [file.get_width(), file.get_height(), file.get_depth()];
    let levels = file.get_num_mipmap_levels().max(1);
    let longest = sides.into_iter().fold(1, u32::max);
    if sides[..2].contains(&0) || levels > longest.ilog2() + 1 {
        return Err(Fault::Damaged("its size is impossible".into()));
    }

    let layers = u128::from(file.get_num_array_layers().max(1));
    let needed = (0..levels).map(|level| {
        let [width, height, depth] = sides.map(|side| (side >> level).max(1));
        let row_bytes = format.get_pitch(width).unwrap_or(0);
        let rows = height.div_ceil(format.get_pitch_height());
        u128::from(row_bytes) * u128::from(rows) * u128::from(depth)
    });
    if (file.data.len() as u128) < needed.sum::<u128>().saturating_mul(layers) {
        return Err(Fault::cut_short());
    }
    match file.get_d3d_format() {
        Some(format) if is_refused_by_bevy(format) => {
            Err(unsupported(&format!("the format {format:?}")))
        }
        _ => Ok([sides[0], sides[1]]),
    }
}

/// The list is that of Bevy's `dds_format_to_texture_format`.
#[rustfmt::skip]
fn is_refused_by_bevy(format: D3DFormat) -> bool {
    use D3DFormat::*;
    matches!(
        format,
        A1R5G5B5 | R5G6B5 | X8R8G8B8 | X8B8G8R8 | A2R10G10B10 | X1R5G5B5 | A4R4G4B4 | X4R4G4B4
            | A8R3G3B2 | A4L4 | R8G8_B8G8 | G8R8_G8B8 | UYVY | YUY2 | CXV8U8
    )
}
