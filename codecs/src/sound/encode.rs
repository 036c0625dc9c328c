//! Reads WAV, FLAC and Ogg files, and codes their samples. An error is the end of a sentence about the file.

use std::convert::Infallible;
use std::fmt::Display;
use std::io::Cursor;
use std::num::{NonZeroU8, NonZeroU32};
use std::ops::Range;

use lewton::inside_ogg::OggStreamReader;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoder, VorbisEncoderBuilder};

use super::{BLOCK, FLAC, Seams, WAV_FLOATS, WAV_INTEGERS, flac, loops};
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
    /// From the first sample that is not zero to the last.
    audible: Option<Range<usize>>,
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
            audible: None,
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
            let channel = &mut self.block[at % channels];
            if sample != 0.0 {
                let place = self.count + channel.len();
                self.audible.get_or_insert(place..place).end = place + 1;
            }
            channel.push(sample);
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

    /// The fields that keep the sound's ends and `loops` exact. `samples` are those that were added.
    fn seam_fields<E: Display>(
        &self,
        loops: &[Range<usize>],
        samples: impl Iterator<Item = Result<f32, E>>,
    ) -> Result<Vec<u8>, String> {
        let audible = self.audible.clone().unwrap_or_default();
        let spans = loops.iter().chain([&audible]);
        let mut places = Vec::from_iter(spans.flat_map(|span| [span.start, span.end]));
        places.retain(|place| (audible.start..=audible.end).contains(place));
        places.sort_unstable();
        places.dedup();

        let mut fields = Vec::new();
        for number in [audible.start, audible.end, places.len()]
            .iter()
            .chain(&places)
        {
            put_number(&mut fields, *number);
        }
        let (seams, mut source) = (Seams { audible, places }, Vec::new());
        for (at, sample) in samples.enumerate() {
            let place = at / self.block.len();
            if seams.audible.contains(&place) && seams.distance(place).is_some() {
                source.extend(sample.map_err(unreadable)?.to_le_bytes());
            }
        }
        put_block(&mut fields, &source);
        Ok(fields)
    }

    /// The coded file that decodes to the first of `ends`, the samples in this form, and the second.
    fn into_coded(
        self,
        form: u8,
        sample_len: usize,
        ends: [&[u8]; 2],
        seam_fields: &[u8],
    ) -> Result<Vec<u8>, String> {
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
        body.extend_from_slice(seam_fields);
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

fn wav_samples<'a>(
    reader: hound::WavReader<Cursor<&'a [u8]>>,
) -> Box<dyn Iterator<Item = hound::Result<f32>> + 'a> {
    let spec = reader.spec();
    if spec.sample_format == hound::SampleFormat::Float {
        return Box::new(reader.into_samples::<f32>());
    }
    let bits = u32::from(spec.bits_per_sample);
    let integers = reader.into_samples::<i32>();
    Box::new(integers.map(move |it| it.map(|it| from_integer(it, bits))))
}

/// The coded form of a WAV file. `quality` is on the scale of `oggenc`, from 0 to 10.
pub fn encode_wav(wav: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    if wav.len() > MAX_SIZE {
        return Err(TOO_LONG.into());
    }
    let open = || hound::WavReader::new(Cursor::new(wav)).map_err(unreadable);
    let (start, reader) = (open()?.into_inner().position() as usize, open()?);
    let (spec, count) = (reader.spec(), reader.len() as usize);
    let bits = u32::from(spec.bits_per_sample);
    let end = start + count * bits as usize / 8;
    let stated = wav[..start].last_chunk().copied().map(u32::from_le_bytes);
    if !matches!(bits, 8 | 16 | 24 | 32) || stated != Some((end - start) as u32) {
        return Err("has samples of an unusual size".into());
    }
    let mut encoder = Encoder::new(spec.sample_rate, spec.channels.into(), quality, &[])?;
    let is_float = spec.sample_format == hound::SampleFormat::Float;
    encoder.add_interleaved(wav_samples(reader))?;
    let seams = encoder.seam_fields(&loops::in_wav(wav), wav_samples(open()?))?;
    let form = if is_float { WAV_FLOATS } else { WAV_INTEGERS };
    let tail = wav.get(end..).ok_or("is cut short")?;
    encoder.into_coded(form, bits as usize / 8, [&wav[..start], tail], &seams)
}

/// The coded form of a FLAC file, as [`encode_wav`].
pub fn encode_flac(flac: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    let open = || claxon::FlacReader::new(flac).map_err(unreadable);
    let mut reader = open()?;
    let info = reader.streaminfo();
    let bits = info.bits_per_sample;
    if !matches!(bits, 8 | 16 | 24) {
        return Err("has samples of an unusual size".into());
    }
    if info.samples.unwrap_or(0) * u64::from(info.channels * bits / 8) > MAX_SIZE as u64 {
        return Err(TOO_LONG.into());
    }
    let mut encoder = Encoder::new(info.sample_rate, info.channels as usize, quality, &[])?;
    let as_float = |sample: claxon::Result<i32>| sample.map(|it| from_integer(it, bits));
    let named_loop = loops::in_comments(reader.tags());
    encoder.add_interleaved(reader.samples().map(as_float))?;
    let seams = encoder.seam_fields(&[named_loop], open()?.samples().map(as_float))?;
    let head = flac_head(flac).ok_or("is cut short")?;
    encoder.into_coded(FLAC, bits as usize / 8, [&head, &[]], &seams)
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

/// The samples of each channel of an Ogg Vorbis file.
fn ogg_samples(ogg: &[u8]) -> Result<Vec<Vec<f32>>, String> {
    let mut reader = OggStreamReader::new(Cursor::new(ogg)).map_err(unreadable)?;
    let (count, channels) = (decoded_count(ogg)?, reader.ident_hdr.audio_channels.into());
    if count > MAX_SIZE / size_of::<f32>() / channels {
        return Err(TOO_LONG.into());
    }
    let mut samples = vec![Vec::new(); channels];
    while let Some(packet) =
        (reader.read_dec_packet_generic::<Vec<Vec<f32>>>()).map_err(unreadable)?
    {
        for (channel, more) in samples.iter_mut().zip(packet) {
            channel.extend(more);
            channel.truncate(count);
        }
    }
    Ok(samples)
}

/// An Ogg Vorbis file at another quality, with the same length and comments. The game's own decoder
/// plays it and mends no seam, so it is an error if a loop would begin to click.
pub fn recode_ogg(ogg: &[u8], quality: f32) -> Result<Vec<u8>, String> {
    let reader = OggStreamReader::new(Cursor::new(ogg)).map_err(unreadable)?;
    let (header, tags) = (&reader.ident_hdr, &reader.comment_hdr.comment_list);
    let channels = usize::from(header.audio_channels);
    let mut encoder = Encoder::new(header.audio_sample_rate, channels, quality, tags)?;
    let old = ogg_samples(ogg)?;
    let samples = (0..old[0].len()).flat_map(|at| old.iter().map(move |channel| channel[at]));
    encoder.add_interleaved(samples.map(Ok::<_, Infallible>))?;
    let recoded = encoder.finish()?.0;

    let comments = tags
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    let spans = [0..old[0].len(), loops::in_comments(comments)];
    for (old, new) in old.iter().zip(ogg_samples(&recoded)?) {
        if spans
            .iter()
            .any(|span| loops::starts_to_click(old, &new, span))
        {
            return Err("would click where it loops".into());
        }
    }
    Ok(recoded)
}
