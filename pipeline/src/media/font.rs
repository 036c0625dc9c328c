//! Whether a font is as long as its headers say.

use super::Fault;
use super::window::big;

pub(super) fn check(bytes: &[u8]) -> Result<(), Fault> {
    let needed = if bytes.starts_with(b"wOF") {
        big(bytes, 8, 4).max(44)
    } else {
        open_type_size(bytes)
    };
    if (bytes.len() as u64) < needed {
        return Err(Fault::cut_short());
    }
    Ok(())
}

fn open_type_size(bytes: &[u8]) -> u64 {
    let start = if bytes.starts_with(b"ttcf") {
        big(bytes, 12, 4)
    } else {
        0
    };
    let font = bytes.get(start as usize..).unwrap_or_default();
    let count = big(font, 4, 2);
    let tables = font.get(12..).unwrap_or_default().as_chunks::<16>().0;
    // A font draws without its signature, its names and its hints for old screens.
    let spare: [&[u8]; 5] = [b"DSIG", b"name", b"post", b"gasp", b"FFTM"];
    let needed = tables
        .iter()
        .take(count as usize)
        .filter(|it| !spare.contains(&&it[..4]));
    let ends = needed.map(|table| (big(table, 8, 4) + big(table, 12, 4)).saturating_sub(3));
    ends.fold(start + 12 + 16 * count, u64::max)
}
