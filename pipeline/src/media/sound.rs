//! Opens a sound with the decoder that Bevy's audio uses. Bevy panics on a sound that does not open.

use std::io::{Cursor, SeekFrom};

use lewton::inside_ogg::OggStreamReader;
use ogg::{OggReadError, PacketReader};

use super::window::little;
use super::{Fault, MediaFormat, mp3};

const AS_PCM: &str = "export it as 16-bit PCM";
const AS_VORBIS: &str = "export it as Ogg Vorbis, with no picture or video";

/// As in Bevy, the content chooses the decoder, whatever the file's name.
pub(super) fn check(bytes: &[u8]) -> Result<(), Fault> {
    let sound = after_id3_tags(bytes);
    match (MediaFormat::of_head(sound).map(|it| it.name), sound) {
        (Some("WAV"), _) => check_wav(sound)?,
        (Some("Ogg"), _) => check_ogg(sound)?,
        (Some("FLAC"), _) => check_flac(sound)?,
        (_, [_, _, _, _, b'f', b't', b'y', b'p', ..] | [0xff, 0xf0 | 0xf1 | 0xf8 | 0xf9, ..]) => {
            return Err(Fault::Codec("AAC".into()));
        }
        (_, [b'F', b'O', b'R', b'M', ..]) => return Err(Fault::Codec("AIFF".into())),
        _ => return mp3::check(sound),
    }
    if sound.len() < bytes.len() {
        let cause = "it starts with an ID3 tag, which Bevy reads only in an MP3 file";
        return Err(Fault::unsupported(cause, "remove the tag"));
    }
    Ok(())
}

fn after_id3_tags(mut bytes: &[u8]) -> &[u8] {
    while let Some([b'I', b'D', b'3', _, _, _, size @ ..]) = bytes.first_chunk::<10>() {
        let len = (size.iter()).fold(0, |sum, digit| sum << 7 | usize::from(digit & 0x7f));
        bytes = bytes.get(10 + len..).unwrap_or_default();
    }
    bytes
}

/// Any bytes are valid samples, so the headers and the length are all there is to check.
fn check_wav(bytes: &[u8]) -> Result<(), Fault> {
    /// A program that writes to a pipe cannot know the length, and puts this much or more.
    const UNKNOWN_LEN: u64 = 0x7fff_0000;
    const PCM: u64 = 1;
    const FLOATS: u64 = 3;
    const A_LAW: u64 = 6;
    const MU_LAW: u64 = 7;
    const EXTENSIBLE: u64 = 0xfffe;

    let format = riff_chunk(bytes, b"fmt ").map_or(&[][..], |it| it.1);
    match riff_chunk(bytes, b"data") {
        Some((len, rest)) if len < UNKNOWN_LEN && (rest.len() as u64) < len => {
            return Err(Fault::cut_short());
        }
        Some(_) => {}
        // Some programs do not pad their chunks, which leads the search astray.
        None if hound::WavReader::new(bytes).is_ok() => {}
        None => return Err(Fault::Damaged("it has no samples".into())),
    }
    let codec = match little(format, 0, 2) {
        EXTENSIBLE => little(format, 24, 2),
        codec => codec,
    };
    match codec {
        0 | PCM | FLOATS | A_LAW | MU_LAW => {}
        0x02 | 0x11 => return Err(Fault::Codec("ADPCM".into())),
        other => return Err(Fault::Codec(format!("WAV format {other:#x}"))),
    }
    let reader = hound::WavReader::new(bytes).map_err(|cause| Fault::refused(cause, AS_PCM))?;
    let spec = reader.spec();
    if spec.sample_rate == 0 {
        return Err(Fault::Damaged("it has no sample rate".into()));
    }
    if spec.bits_per_sample > 32 {
        let cause = "Bevy plays no samples of over 32 bits";
        return Err(Fault::unsupported(cause, AS_PCM));
    }
    Ok(())
}

/// The stated length of the chunk with this name, and all that follows its header.
fn riff_chunk<'a>(file: &'a [u8], name: &[u8; 4]) -> Option<(u64, &'a [u8])> {
    let mut rest = file.get(12..)?;
    loop {
        let (header, body) = rest.split_at_checked(8)?;
        let len = little(header, 4, 4);
        if header.starts_with(name) {
            return Some((len, body));
        }
        rest = body.get(usize::try_from(len + len % 2).ok()?..)?;
    }
}

/// Each page has a checksum, which finds damage far sooner than decoding the samples would.
fn check_ogg(bytes: &[u8]) -> Result<(), Fault> {
    let mut packets = PacketReader::new(Cursor::new(bytes));
    let first = packets.read_packet()?.ok_or_else(Fault::cut_short)?;
    for (start, codec) in [("OpusHead", "Opus"), ("Speex", "Speex")] {
        if first.data.starts_with(start.as_bytes()) {
            return Err(Fault::Codec(codec.into()));
        }
    }
    OggStreamReader::new(Cursor::new(bytes)).map_err(|cause| match cause {
        lewton::VorbisError::OggError(cause) => cause.into(),
        _ => Fault::refused(cause, AS_VORBIS),
    })?;
    let mut has_end = false;
    while let Some(packet) = packets.read_packet()? {
        has_end = packet.last_in_stream();
        if has_end {
            // Another stream may follow, and any other bytes do no harm.
            let end = packets.seek_bytes(SeekFrom::Current(0))? as usize;
            if !bytes[end..].starts_with(b"OggS") {
                break;
            }
        }
    }
    // Some programs end a stream with an empty page, which gives no packet.
    let last_page = memchr::memmem::rfind(bytes, b"OggS").unwrap_or(0);
    if !has_end && little(bytes, last_page + 5, 1) & 4 == 0 {
        return Err(Fault::Unmarked);
    }
    Ok(())
}

fn check_flac(bytes: &[u8]) -> Result<(), Fault> {
    let mut reader = claxon::FlacReader::new(bytes)?;
    let stated = reader.streaminfo().samples;
    let (mut frames, mut buffer, mut count) = (reader.blocks(), Vec::new(), 0);
    // A tag may follow the last frame.
    while stated.is_none_or(|stated| count < stated)
        && let Some(block) = frames.read_next_or_eof(buffer)?
    {
        count += u64::from(block.duration());
        buffer = block.into_buffer();
    }
    if count < stated.unwrap_or(0) {
        return Err(Fault::cut_short());
    }
    Ok(())
}

impl From<OggReadError> for Fault {
    fn from(cause: OggReadError) -> Self {
        match cause {
            OggReadError::ReadError(cause) => cause.into(),
            OggReadError::HashMismatch(..) => Self::Damaged("a page fails its checksum".into()),
            _ => Self::undecodable(cause),
        }
    }
}

impl From<claxon::Error> for Fault {
    fn from(cause: claxon::Error) -> Self {
        match cause {
            claxon::Error::IoError(cause) => cause.into(),
            claxon::Error::FormatError(cause) => Self::undecodable(cause),
            claxon::Error::Unsupported(cause) => {
                Self::refused(cause, "export it with 16 or 24 bits")
            }
        }
    }
}
