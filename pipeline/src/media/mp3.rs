//! Decodes an MP3 file. A player skips what it cannot decode, so damage shows as sound that is missing.

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::default::codecs::MpaDecoder;
use symphonia::default::formats::MpaReader;

use super::Fault;

/// `bytes` follow any ID3 tag.
pub(super) fn check(bytes: &[u8]) -> Result<(), Fault> {
    let Some(decoded) = decode(bytes).filter(|it| it.samples > 0) else {
        return Err(Fault::Damaged("it holds no MP3 sound".into()));
    };
    // Encoders count the silence at the ends in different ways, so a few frames may be missing.
    let lacks_samples = decoded.samples + 4 * 1152 < decoded.stated_samples;
    // An interrupted copy leaves zeros. Even silence has a header in each frame, which is shorter than this.
    let zeros = bytes.iter().rev().take_while(|it| **it == 0).count();
    if lacks_samples || zeros > 2048.max(bytes.len() / 10) {
        return Err(Fault::Damaged("part of its sound is missing".into()));
    }
    // Noise has a few bytes that look like a frame.
    if decoded.bytes < bytes.len() / 10 && decoded.stated_samples == 0 {
        return Err(Fault::Damaged("little of it is MP3 sound".into()));
    }
    Ok(())
}

struct Decoded {
    samples: u64,
    /// The size of the frames that gave them.
    bytes: usize,
    /// Zero unless the file has a header that says so.
    stated_samples: u64,
}

fn decode(bytes: &[u8]) -> Option<Decoded> {
    // Given a source that can seek, the reader would guess a length where the file states none.
    let source = Box::new(ReadOnlySource::new(bytes));
    let stream = MediaSourceStream::new(source, Default::default());
    let mut reader = MpaReader::try_new(stream, Default::default()).ok()?;
    let track = reader.default_track(TrackType::Audio)?;
    let parameters = track.codec_params.as_ref()?.audio()?;
    let mut decoder = MpaDecoder::try_new(parameters, &Default::default()).ok()?;
    let mut decoded = Decoded {
        samples: 0,
        bytes: 0,
        stated_samples: track.num_frames.unwrap_or(0),
    };
    while let Ok(Some(packet)) = reader.next_packet() {
        if let Ok(samples) = decoder.decode(&packet) {
            decoded.samples += samples.frames() as u64;
            decoded.bytes += packet.data.len();
        }
    }
    Some(decoded)
}
