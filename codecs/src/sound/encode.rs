//! Reads WAV, FLAC and Ogg files, and codes their samples. An error is the end of a sentence about the file.

use std::fmt::Display;
use std::future::ready;
use std::io::Cursor;
use std::num::{NonZeroU8, NonZeroU32};

use lewton::inside_ogg::OggStreamReader;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use super::{BLOCK, FLAC, WAV_FLOATS, WAV_INTEGERS};
use crate::fields::{put_block, put_number};
use crate::{MAX_SIZE, SOUND, finish, with_header};

const TOO_LONG: &str = "has over 1 GiB of samples";

/// Samples from −1 to 1.
struct Samples {
    rate: u32,
    channels: Vec<Vec<f32>>,
}

fn unreadable(cause: impl Display) -> String {
    format!("cannot be read ({cause})")
}

impl Samples {
    fn new(rate: u32, channels: usize) -> Result<Self, String> {
        // Vorbis would take one of six channels for the bass, and filter it.
        if !(1..=2).contains(&channels) {
            return Err(format!("has {channels} channels"));
        }
        let channels = vec![Vec::new(); channels];
        Ok(Self { rate, channels })
    }

    fn add_interleaved<E: Display>(
        &mut self,
        samples: impl Iterator<Item = Result<f32, E>>,
    ) -> Result<(), String> {
        let count = self.channels.len();
        for (at, sample) in samples.enumerate() {
            let sample = sample.map_err(unreadable)?;
            if !sample.is_finite() {
                return Err("has a sample that is not a number".into());
            }
            if at > MAX_SIZE / 2 {
                return Err(TOO_LONG.into());
            }
            self.channels[at % count].push(sample);
        }
        Ok(())
    }

    /// `quality` is on the scale of `oggenc`.
    fn to_ogg(&self, quality: f32, tags: &[(String, String)]) -> Result<Vec<u8>, String> {
        let refused = |cause| format!("is refused by the Vorbis encoder ({cause})");
        let rate = NonZeroU32::new(self.rate).ok_or("has no sample rate")?;
        let channels = NonZeroU8::new(self.channels.len() as u8).ok_or("has no channel")?;
        let target_quality = quality / 10.0;
        let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1);
        builder
            .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr {
                target_quality,
            })
            .comment_tags(tags.iter().cloned())
            .map_err(refused)?;
        let mut encoder = builder.build().map_err(refused)?;
        let count = self.channels[0].len();
        for start in (0..count).step_by(BLOCK) {
            let range = start..count.min(start + BLOCK);
            let block = self.channels.iter().map(|it| it.get(range.clone()));
            let block: Vec<_> = block.collect::<Option<_>>().ok_or("is cut short")?;
            encoder.encode_audio_block(block).map_err(refused)?;
        }
        encoder.finish().map_err(refused)
    }

    /// The coded file that decodes to `head`, the samples in this form, and `tail`.
    fn coded(&self, form: [u8; 2], ends: [&[u8]; 2], quality: f32) -> Result<Vec<u8>, String> {
        let mut body = Vec::from(form);
        put_number(&mut body, self.channels[0].len());
        ends.iter().for_each(|end| put_block(&mut body, end));
        body.extend(self.to_ogg(quality, &[])?);
        let file = finish(super::decode(&body, MAX_SIZE, &mut || ready(())));
        let file = file.map_err(|_| "has samples of an unusual size, or too many")?;
        with_header(SOUND, file.len(), &body).ok_or_else(|| TOO_LONG.into())
    }
}

fn from_integer(sample: i32, bits: u32) -> f32 {
    (f64::from(sample) / f64::from(1_u32 << (bits - 1))) as f32
}

/// The coded form of a WAV file. `quality` is on the scale of `oggenc`, from 0 to 10.
pub fn encode_wav(wav: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    let open = || hound::WavReader::new(Cursor::new(wav)).map_err(unreadable);
    let (start, mut reader) = (open()?.into_inner().position() as usize, open()?);
    let (spec, count) = (reader.spec(), reader.len() as usize);
    let bits = u32::from(spec.bits_per_sample);
    let end = start + count * bits as usize / 8;
    let stated = wav[..start].last_chunk().copied().map(u32::from_le_bytes);
    if !matches!(bits, 8 | 16 | 24 | 32) || stated != Some((end - start) as u32) {
        return Err("has samples of an unusual size".into());
    }
    let mut samples = Samples::new(spec.sample_rate, spec.channels.into())?;
    let form = if spec.sample_format == hound::SampleFormat::Float {
        samples.add_interleaved(reader.samples::<f32>())?;
        WAV_FLOATS
    } else {
        let integers = reader.samples::<i32>();
        samples.add_interleaved(integers.map(|it| it.map(|it| from_integer(it, bits))))?;
        WAV_INTEGERS
    };
    let tail = wav.get(end..).ok_or("is cut short")?;
    samples.coded([form, bits as u8 / 8], [&wav[..start], tail], quality)
}

/// The coded form of a FLAC file, as [`encode_wav`].
pub fn encode_flac(flac: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    let mut reader = claxon::FlacReader::new(flac).map_err(unreadable)?;
    let info = reader.streaminfo();
    let bits = info.bits_per_sample;
    if !matches!(bits, 8 | 16 | 24) {
        return Err("has samples of an unusual size".into());
    }
    let mut samples = Samples::new(info.sample_rate, info.channels as usize)?;
    let integers = reader.samples();
    samples.add_interleaved(integers.map(|it| it.map(|it| from_integer(it, bits))))?;
    let head = flac_head(flac).ok_or("is cut short")?;
    samples.coded([FLAC, bits as u8 / 8], [&head, &[]], quality)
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
    let (header, serial) = (&reader.ident_hdr, reader.stream_serial());
    let mut samples = Samples::new(header.audio_sample_rate, header.audio_channels.into())?;
    while let Some(packet) =
        (reader.read_dec_packet_generic::<Vec<Vec<f32>>>()).map_err(unreadable)?
    {
        if reader.stream_serial() != serial {
            return Err("has several streams".into());
        }
        for (channel, more) in samples.channels.iter_mut().zip(packet) {
            channel.extend(more);
        }
    }
    // The decoder leaves the padding of a sound that has only one page.
    let count = reader.get_last_absgp().map_or(usize::MAX, |it| it as usize);
    for channel in &mut samples.channels {
        channel.truncate(count);
    }
    samples.to_ogg(quality, &reader.comment_hdr.comment_list)
}
