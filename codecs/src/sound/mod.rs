//! WAV and FLAC files as Vorbis. They decode to a file of the same kind, with the same number of samples
//! and the same chunks or metadata, so loop points stay exact.

#[cfg(feature = "encode")]
mod encode;
mod flac;
#[cfg(feature = "encode")]
mod loops;
mod seams;

use std::io::Cursor;

use lewton::inside_ogg::OggStreamReader;

use crate::Error;
use crate::fields::{Fields, require, reserve};
#[cfg(feature = "encode")]
pub use encode::{encode_flac, encode_wav, recode_ogg};
use seams::Seams;

/// How many samples of each channel are written at once. It is also the size of a FLAC frame.
const BLOCK: usize = 4096;

// How the samples are written.
const WAV_INTEGERS: u8 = 0;
const WAV_FLOATS: u8 = 1;
const FLAC: u8 = 2;

/// `size` is the most that the result may have.
pub(crate) async fn decode<F: Future>(
    body: &[u8],
    size: usize,
    has_seams: bool,
    pause: &mut impl FnMut() -> F,
) -> Result<Vec<u8>, Error> {
    let damaged = |_| Error::Corrupt("its Vorbis data does not decode");
    let mut fields = Fields(body);
    let (form, sample_len, count) = (fields.byte()?, fields.byte()?.into(), fields.number()?);
    let (head, tail) = (fields.block()?, fields.block()?);
    let mut seams = if has_seams {
        Some((Seams::read(&mut fields)?, Fields(fields.block()?)))
    } else {
        None
    };
    let mut vorbis = OggStreamReader::new(Cursor::new(fields.0)).map_err(damaged)?;
    let channels = usize::from(vorbis.ident_hdr.audio_channels);
    let is_known = matches!(
        (form, sample_len, channels),
        (WAV_INTEGERS, 1..=4, 1..=2) | (WAV_FLOATS, 4, 1..=2) | (FLAC, 1..=3, 1..=2)
    );
    let samples_len = count.saturating_mul(channels * sample_len);
    require(is_known && samples_len <= size, "its sound is impossible")?;

    let mut file = reserve(size.min(body.len() + 2 * samples_len))?;
    file.extend_from_slice(head);
    let mut waiting = vec![Vec::new(); channels];
    for start in (0..count).step_by(BLOCK) {
        let len = BLOCK.min(count - start);
        while waiting[0].len() < len {
            let packet = vorbis.read_dec_packet_generic::<Vec<Vec<f32>>>();
            let packet = packet.map_err(damaged)?.filter(|it| it.len() == channels);
            let packet = packet.ok_or(Error::Corrupt("its sound ends early"))?;
            for (channel, samples) in waiting.iter_mut().zip(packet) {
                channel.extend(samples);
            }
        }
        let mut block =
            Vec::from_iter(waiting.iter_mut().map(|it| Vec::from_iter(it.drain(..len))));
        if let Some((seams, source)) = &mut seams {
            seams.mend(&mut block, start, source)?;
        }
        if form == FLAC {
            flac::add_frame(&mut file, start / BLOCK, &block, sample_len);
        } else {
            add_wav_samples(&mut file, &block, form, sample_len);
        }
        pause().await;
    }
    file.extend_from_slice(tail);
    Ok(file)
}

/// The nearest integer of `len` bytes.
fn to_integer(sample: f32, len: usize) -> i32 {
    let full = f64::from(1_u32 << (8 * len - 1));
    (f64::from(sample) * full).round().clamp(-full, full - 1.0) as i32
}

fn add_wav_samples(file: &mut Vec<u8>, block: &[Vec<f32>], form: u8, len: usize) {
    for at in 0..block[0].len() {
        for sample in block.iter().map(|channel| channel[at]) {
            let bytes = match (form, len) {
                (WAV_FLOATS, _) => sample.to_le_bytes(),
                // Only samples of one byte have no sign.
                (_, 1) => (to_integer(sample, len) + 128).to_le_bytes(),
                _ => to_integer(sample, len).to_le_bytes(),
            };
            file.extend_from_slice(&bytes[..len]);
        }
    }
}
