//! Reads WAV, FLAC and Ogg files, and codes their samples. An error is the end of a sentence about the file.

use std::convert::Infallible;
use std::fmt::Display;
use std::io::Cursor;
use std::num::{NonZeroU8, NonZeroU32};

use lewton::inside_ogg::OggStreamReader;
use lewton::samples::InterleavedSamples;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoder, VorbisEncoderBuilder};

use super::{BLOCK, FLAC, WAV_FLOATS, WAV_INTEGERS, flac};
use crate::fields::{put_block, put_number};
use crate::{MAX_SIZE, SOUND, with_header};

const TOO_LONG: &str = "has over 1 GiB of samples";

fn unreadable(cause: impl Display) -> String {
    format!("cannot be read ({cause})")
}

fn refused(cause: impl Display) -> String {
    format!("is refused by the Vorbis encoder ({cause})")
}

/// Codes samples from −1 to 1 as they come, so that a long sound needs little memory.
struct Encoder {
    vorbis: VorbisEncoder<Vec<u8>>,
    /// The samples of each channel that wait to fill a block.
    block: Vec<Vec<f32>>,
    /// How many samples of each channel have been coded.
    count: usize,
}

impl Encoder {
    /// `quality` is on the scale of `oggenc`.
    fn new(
        rate: u32,
        channels: usize,
        quality: f32,
        tags: &[(String, String)],
    ) -> Result<Self, String> {
        // Vorbis would take one of six channels for the bass, and filter it.
        if channels > 2 {
            return Err(format!("has {channels} channels"));
        }
        let block = vec![Vec::new(); channels];
        let rate = NonZeroU32::new(rate).ok_or("has no sample rate")?;
        let channels = NonZeroU8::new(channels as u8).ok_or("has no channel")?;
        let target_quality = quality / 10.0;
        let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1);
        builder
            .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr {
                target_quality,
            })
            .comment_tags(tags.iter().cloned())
            .map_err(refused)?;
        let vorbis = builder.build().map_err(refused)?;
        Ok(Self {
            vorbis,
            block,
            count: 0,
        })
    }

    /// `samples` start with one of the first channel.
    fn add_interleaved<E: Display>(
        &mut self,
        samples: impl Iterator<Item = Result<f32, E>>,
    ) -> Result<(), String> {
        let channels = self.block.len();
        for (at, sample) in samples.enumerate() {
            let sample = sample.map_err(unreadable)?;
            if !sample.is_finite() {
                return Err("has a sample that is not a number".into());
            }
            self.block[at % channels].push(sample);
            if self.block[channels - 1].len() == BLOCK {
                self.code_block()?;
            }
        }
        Ok(())
    }

    fn code_block(&mut self) -> Result<(), String> {
        self.count += self.block[0].len();
        if self.count > MAX_SIZE {
            return Err(TOO_LONG.into());
        }
        self.vorbis
            .encode_audio_block(&self.block)
            .map_err(refused)?;
        self.block.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    /// The Ogg file, and how many samples each channel has.
    fn finish(mut self) -> Result<(Vec<u8>, usize), String> {
        if !self.block[0].is_empty() {
            self.code_block()?;
        }
        Ok((self.vorbis.finish().map_err(refused)?, self.count))
    }

    /// The coded file that decodes to the first of `ends`, the samples in this form, and the second.
    fn into_coded(self, form: u8, sample_len: usize, ends: [&[u8]; 2]) -> Result<Vec<u8>, String> {
        let channels = self.block.len();
        let (ogg, count) = self.finish()?;
        if decoded_count(&ogg)? < count {
            return Err(refused("samples are lost"));
        }
        let mut size = ends[0].len() + count * channels * sample_len + ends[1].len();
        if form == FLAC {
            let frames = 0..count.div_ceil(BLOCK);
            size += frames
                .map(|number| flac::frame_overhead(number, channels))
                .sum::<usize>();
        }
        let mut body = vec![form, sample_len as u8];
        put_number(&mut body, count);
        ends.iter().for_each(|end| put_block(&mut body, end));
        body.extend(ogg);
        with_header(SOUND, size, &body).ok_or_else(|| TOO_LONG.into())
    }
}

/// How many samples each channel of an Ogg Vorbis file has.
fn decoded_count(ogg: &[u8]) -> Result<usize, String> {
    let mut reader = OggStreamReader::new(Cursor::new(ogg)).map_err(unreadable)?;
    let (serial, mut count) = (reader.stream_serial(), 0);
    while let Some(packet) =
        (reader.read_dec_packet_generic::<Vec<Vec<f32>>>()).map_err(unreadable)?
    {
        if reader.stream_serial() != serial {
            return Err("has several streams".into());
        }
        count += packet.first().map_or(0, Vec::len);
    }
    // The decoder leaves the padding of a sound that has only one page.
    Ok(reader
        .get_last_absgp()
        .map_or(count, |it| count.min(it as usize)))
}

fn from_integer(sample: i32, bits: u32) -> f32 {
    (f64::from(sample) / f64::from(1_u32 << (bits - 1))) as f32
}

/// The coded form of a WAV file. `quality` is on the scale of `oggenc`, from 0 to 10.
pub fn encode_wav(wav: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    if wav.len() > MAX_SIZE {
        return Err(TOO_LONG.into());
    }
    let open = || hound::WavReader::new(Cursor::new(wav)).map_err(unreadable);
    let (start, mut reader) = (open()?.into_inner().position() as usize, open()?);
    let (spec, count) = (reader.spec(), reader.len() as usize);
    let bits = u32::from(spec.bits_per_sample);
    let end = start + count * bits as usize / 8;
    let stated = wav[..start].last_chunk().copied().map(u32::from_le_bytes);
    if !matches!(bits, 8 | 16 | 24 | 32) || stated != Some((end - start) as u32) {
        return Err("has samples of an unusual size".into());
    }
    let mut encoder = Encoder::new(spec.sample_rate, spec.channels.into(), quality, &[])?;
    let form = if spec.sample_format == hound::SampleFormat::Float {
        encoder.add_interleaved(reader.samples::<f32>())?;
        WAV_FLOATS
    } else {
        let integers = reader.samples::<i32>();
        encoder.add_interleaved(integers.map(|it| it.map(|it| from_integer(it, bits))))?;
        WAV_INTEGERS
    };
    let tail = wav.get(end..).ok_or("is cut short")?;
    encoder.into_coded(form, bits as usize / 8, [&wav[..start], tail])
}

/// The coded form of a FLAC file, as [`encode_wav`].
pub fn encode_flac(flac: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    let mut reader = claxon::FlacReader::new(flac).map_err(unreadable)?;
    let info = reader.streaminfo();
    let bits = info.bits_per_sample;
    if !matches!(bits, 8 | 16 | 24) {
        return Err("has samples of an unusual size".into());
    }
    if info.samples.unwrap_or(0) * u64::from(info.channels * bits / 8) > MAX_SIZE as u64 {
        return Err(TOO_LONG.into());
    }
    let mut encoder = Encoder::new(info.sample_rate, info.channels as usize, quality, &[])?;
    let integers = reader.samples();
    encoder.add_interleaved(integers.map(|it| it.map(|it| from_integer(it, bits))))?;
    let head = flac_head(flac).ok_or("is cut short")?;
    encoder.into_coded(FLAC, bits as usize / 8, [&head, &[]])
}

/// The metadata, without what describes the old frames.
fn flac_head(flac: &[u8]) -> Option<Vec<u8>> {
    const PADDING: u8 = 1;
    const SEEK_TABLE: u8 = 3;
    const LAST: u8 = 0x80;
    let mut rest = flac.get(4..)?;
    let (mut head, mut last_kept) = (b"fLaC".to_vec(), 4);
    loop {
        let [kind, len @ ..] = *rest.first_chunk::<4>()?;
        let block =
            rest.split_off(..4 + u32::from_be_bytes([0, len[0], len[1], len[2]]) as usize)?;
        if !matches!(kind & !LAST, PADDING | SEEK_TABLE) {
            last_kept = head.len();
            head.extend_from_slice(block);
        }
        if kind & LAST != 0 {
            break;
        }
    }
    *head.get_mut(last_kept)? |= LAST;
    let stream_info = head.get_mut(8..42)?;
    stream_info[..4].copy_from_slice([(BLOCK as u16).to_be_bytes(); 2].as_flattened());
    // Zero stands for unknown frame sizes, and for no MD5 sum.
    stream_info[4..10].fill(0);
    stream_info[18..].fill(0);
    Some(head)
}

/// An Ogg Vorbis file at another quality, with the same length and comments.
pub fn recode_ogg(ogg: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    let mut reader = OggStreamReader::new(Cursor::new(ogg)).map_err(unreadable)?;
    let (header, tags) = (&reader.ident_hdr, &reader.comment_hdr.comment_list);
    let channels = usize::from(header.audio_channels);
    let mut encoder = Encoder::new(header.audio_sample_rate, channels, quality, tags)?;
    let mut left = decoded_count(ogg)? * channels;
    while let Some(packet) =
        (reader.read_dec_packet_generic::<InterleavedSamples<f32>>()).map_err(unreadable)?
    {
        let samples = packet.samples.into_iter().take(left);
        left -= samples.len();
        encoder.add_interleaved(samples.map(Ok::<_, Infallible>))?;
    }
    Ok(encoder.finish()?.0)
}
