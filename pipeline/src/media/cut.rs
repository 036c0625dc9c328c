//! Whether a file is as long as its own headers say. Bytes after its end do no harm.

use std::io::{self, Read, Seek};

use super::window::{big, little};
use super::{Format, Window};

#[derive(PartialEq)]
pub(crate) enum End {
    Whole,
    /// The mark that ends it is missing, and perhaps nothing else.
    Unmarked,
    Cut,
}

pub(crate) fn end(format: &Format, file: &mut Window<impl Read + Seek>) -> io::Result<End> {
    let head = &file.head;
    let needed = match format.name {
        "PNG" => return png(file),
        "JPEG" => return jpeg(file),
        "Ogg" => return ogg(file),
        "WAV" => wav(file)?,
        "WebP" => little(head, 4, 4) + 7,
        "BMP" => bmp(head),
        "TGA" => tga(head),
        "DDS" => dds(head),
        "KTX2" => ktx2(head),
        "OpenType" => open_type(head),
        "WOFF" => big(head, 8, 4).max(44),
        _ => 0,
    };
    Ok(if file.size < needed {
        End::Cut
    } else {
        End::Whole
    })
}

fn png(file: &mut Window<impl Read + Seek>) -> io::Result<End> {
    if file.tail(8)?.starts_with(b"IEND") {
        return Ok(End::Whole);
    }
    let (mut at, mut has_pixels) = (8, false);
    loop {
        let chunk = file.at(at, 8)?;
        match chunk.get(4..8) {
            Some(b"IDAT") => has_pixels = true,
            Some(_) if has_pixels => return Ok(End::Whole),
            Some(_) => {}
            None if has_pixels => return Ok(End::Unmarked),
            None => return Ok(End::Cut),
        }
        at += 12 + big(&chunk, 0, 4);
        if at > file.size {
            return Ok(End::Cut);
        }
    }
}

fn jpeg(file: &mut Window<impl Read + Seek>) -> io::Result<End> {
    const END: &[u8] = b"\xff\xd9";
    const STEP: u64 = 1 << 16;
    if file.tail(2)? == END {
        return Ok(End::Whole);
    }
    // A thumbnail among the headers has an end of its own, so the search starts after them.
    let mut at = 2;
    loop {
        match file.at(at, 4)?[..] {
            [0xff, 0xda, ..] => break,
            [0xff, 0xff, ..] => at += 1,
            [0xff, _, high, low] => at += 2 + big(&[high, low], 0, 2),
            // Decoders pass over stray bytes.
            [_, _, _, _] => break,
            _ => return Ok(End::Cut),
        }
    }
    while at < file.size {
        if file.at(at, STEP + 1)?.windows(2).any(|it| it == END) {
            return Ok(End::Whole);
        }
        at += STEP;
    }
    Ok(End::Unmarked)
}

fn ogg(file: &mut Window<impl Read + Seek>) -> io::Result<End> {
    const USUAL_PAGE: u64 = 5000;
    const LARGEST_PAGE: u64 = 65_307;
    for len in [USUAL_PAGE, LARGEST_PAGE] {
        let tail = file.tail(len)?;
        let Some(start) = tail.windows(4).rposition(|it| it == b"OggS") else {
            continue;
        };
        let page = &tail[start..];
        let count = little(page, 26, 1) as usize;
        let lengths = page.iter().skip(27).take(count).map(|it| usize::from(*it));
        if page.len() < 27 + count + lengths.sum::<usize>() {
            return Ok(End::Cut);
        }
        break;
    }
    Ok(End::Whole)
}

// Each function below gives the least size that the headers call for.

fn wav(file: &mut Window<impl Read + Seek>) -> io::Result<u64> {
    /// A program that writes to a pipe cannot know the length, and puts this much or more.
    const UNKNOWN: u64 = 0x7fff_0000;
    let mut at = 12;
    for _ in 0..64 {
        let chunk = file.at(at, 8)?;
        let len = little(&chunk, 4, 4);
        if chunk.len() < 8 {
            // Some programs do not pad their chunks, which leads this walk astray.
            return Ok(little(&file.head, 4, 4).clamp(44, UNKNOWN));
        }
        if chunk.starts_with(b"data") {
            return Ok(if len < UNKNOWN { at + len } else { 0 });
        }
        at += 8 + len + len % 2;
    }
    Ok(0)
}

fn bmp(head: &[u8]) -> u64 {
    let is_plain = little(head, 14, 4) >= 40 && little(head, 30, 4) == 0;
    let [width, height] = [18, 22].map(|at| u64::from((little(head, at, 4) as i32).unsigned_abs()));
    let pixels = (width * little(head, 28, 2) / 8).saturating_mul(height);
    (little(head, 10, 4).max(26)).saturating_add(if is_plain { pixels } else { 0 })
}

fn tga(head: &[u8]) -> u64 {
    let is_plain = matches!(head.get(2), Some(1..=3));
    let pixels = little(head, 12, 2) * little(head, 14, 2) * little(head, 16, 1) / 8;
    18 + if is_plain { pixels } else { 0 }
}

fn dds(head: &[u8]) -> u64 {
    let bits = match head.get(84..88) {
        Some(b"DXT3" | b"DXT5" | b"ATI2" | b"BC5U") => 8,
        Some(b"DXT1" | b"ATI1" | b"BC4U") => 4,
        Some(b"DX10") if matches!(little(head, 128, 4), 73..=78 | 82..=84 | 94..=99) => 8,
        Some(b"DX10") if matches!(little(head, 128, 4), 70..=72 | 79..=81) => 4,
        Some([0, 0, 0, 0]) => little(head, 88, 4),
        _ => 0,
    };
    128 + (little(head, 12, 4) * little(head, 16, 4)).saturating_mul(bits) / 8
}

fn ktx2(head: &[u8]) -> u64 {
    let levels = little(head, 40, 4).clamp(1, 32) as usize;
    let ends = (0..levels).map(|level| {
        let at = 80 + 24 * level;
        little(head, at, 8).saturating_add(little(head, at + 8, 8))
    });
    ends.fold(80 + 24 * levels as u64, u64::max)
}

fn open_type(head: &[u8]) -> u64 {
    let start = if head.starts_with(b"ttcf") {
        big(head, 12, 4)
    } else {
        0
    };
    let font = head.get(start as usize..).unwrap_or_default();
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
