use std::io::Cursor;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use rpak_codecs::decode;
use rpak_codecs::sound::{encode_flac, encode_wav, recode_ogg};

pub fn samples(wav: &[u8]) -> Vec<i32> {
    let reader = WavReader::new(wav).unwrap();
    reader.into_samples().map(Result::unwrap).collect()
}

fn wav(channels: u16, bits: u16, count: usize) -> Vec<u8> {
    let spec = WavSpec {
        channels,
        sample_rate: 44_100,
        bits_per_sample: bits,
        sample_format: SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).unwrap();
    for (at, channel) in (0..count).flat_map(|at| (1..=channels).map(move |it| (at, it))) {
        let wave = (at as f32 * 0.05 * f32::from(channel)).sin() * 0.6;
        writer
            .write_sample((wave * (1 << (bits - 1)) as f32) as i32)
            .unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

/// A shift of one sample would be an error of a twentieth.
fn assert_aligned(old: &[i32], new: &[i32]) {
    assert_eq!(old.len(), new.len());
    let power = |it: i32| f64::from(it).powi(2);
    let error: f64 = old.iter().zip(new).map(|(a, b)| power(a - b)).sum();
    let signal: f64 = old.iter().copied().map(power).sum();
    assert!(
        (error / signal).sqrt() < 0.04,
        "{}",
        (error / signal).sqrt()
    );
}

#[test]
fn a_wav_keeps_its_length_its_timing_and_its_chunks() {
    for (channels, bits, count) in [(1, 16, 9001), (2, 24, 20_011), (2, 8, 4096), (1, 16, 1500)] {
        let mut file = wav(channels, bits, count);
        let loop_points = [&b"smpl\x3c\0\0\0"[..], &[7; 60]].concat();
        file.extend(&loop_points);
        let back = decode(&encode_wav(&file, 8.0).unwrap()).unwrap();
        assert!(back.len() == file.len() && back.ends_with(&loop_points));
        assert_aligned(&samples(&file), &samples(&back));
    }
    assert_eq!(
        encode_wav(&wav(6, 16, 99), 5.0).unwrap_err(),
        "has 6 channels"
    );
    assert!(encode_wav(&wav(1, 16, 999)[..900], 5.0).is_err());
}

/// Whole cycles of a low tone, which is at its steepest in one channel where it peaks in the other.
fn hum(count: usize) -> Vec<u8> {
    let mut file = wav(2, 16, count);
    for (at, sample) in file[44..].as_chunks_mut().0.iter_mut().enumerate() {
        let turns = (at / 2) as f32 / 800.0 + (at % 2) as f32 / 4.0;
        *sample = (((turns * std::f32::consts::TAU + 0.3).sin() * 20_000.0) as i16).to_le_bytes();
    }
    file
}

#[test]
fn a_wav_is_exact_where_it_loops_and_its_error_fades_in() {
    let loops = [(4000_u32, 12_799_u32), (8190, 8199)];
    let mut file = hum(16_000);
    file.extend(b"note\x01\0\0\0x\0smpl\x54\0\0\0");
    let mut numbers = vec![0, 0, 0, 0, 0, 0, 0, 2, 0];
    numbers.extend(
        loops
            .iter()
            .flat_map(|&(first, last)| [0, 0, first, last, 0, 0]),
    );
    file.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    let (old, new) = (
        samples(&file),
        samples(&decode(&encode_wav(&file, 0.0).unwrap()).unwrap()),
    );
    let errors = Vec::from_iter(old.iter().zip(new).map(|(old, new)| (new - old).abs()));
    let largest = |errors: &[i32]| *errors.iter().max().unwrap();
    assert!(largest(&errors) > 50);
    for (first, last) in loops.into_iter().chain([(0, 15_999)]) {
        let (start, end) = (2 * first as usize, 2 * last as usize + 2);
        assert_eq!(
            [&errors[start..start + 2], &errors[end - 2..end]],
            [[0, 0]; 2]
        );
        for near in [&errors[start..start + 32], &errors[end - 32..end]] {
            assert!(8 * largest(near) < largest(&errors));
        }
    }
}

#[test]
fn silence_at_either_end_stays_silent() {
    for (start, end) in [(700, 9000), (5, 11_990), (0, 0)] {
        let mut file = hum(12_000);
        file[44..44 + 4 * start].fill(0);
        file[44 + 4 * end..].fill(0);
        let back = samples(&decode(&encode_wav(&file, 0.0).unwrap()).unwrap());
        assert!(
            back[..2 * start]
                .iter()
                .chain(&back[2 * end..])
                .all(|it| *it == 0)
        );
        assert_eq!(back[2 * start], samples(&file)[2 * start]);
    }
}

#[test]
fn an_ogg_is_not_coded_again_if_its_loop_would_click() {
    let coded = encode_wav(&hum(48_000), 10.0).unwrap();
    let ogg = &coded[coded.windows(4).position(|it| it == b"OggS").unwrap()..];
    assert_eq!(
        recode_ogg(ogg, 0.0).err().as_deref(),
        Some("would click where it loops")
    );
}

#[test]
fn a_flac_keeps_its_length_its_timing_and_its_comments() {
    let read = |flac: &[u8]| {
        let mut reader = claxon::FlacReader::new(flac).unwrap();
        let start = reader.get_tag("LOOPSTART").next().map(String::from);
        let samples = Vec::from_iter(reader.samples().map(Result::unwrap));
        (start, reader.streaminfo().samples, samples)
    };
    let file = include_bytes!("../../../fixtures/media/loop.flac");
    let (old, new) = (
        read(file),
        read(&decode(&encode_flac(file, 8.0).unwrap()).unwrap()),
    );
    assert_eq!((new.0.as_deref(), new.1), (Some("1234"), old.1));
    assert_aligned(&old.2, &new.2);
    let channels = old.2.len() / old.1.unwrap() as usize;
    for at in [0, 1233, 1234, old.2.len() / channels - 1] {
        let frame = at * channels..(at + 1) * channels;
        assert_eq!(old.2[frame.clone()], new.2[frame]);
    }
}

#[test]
fn an_ogg_at_another_quality_keeps_its_length() {
    let length = |ogg: &[u8]| {
        let last_page = ogg.windows(4).rposition(|it| it == b"OggS").unwrap();
        u64::from_le_bytes(*ogg[last_page + 6..].first_chunk().unwrap())
    };
    let file = include_bytes!("../../../engine-glue/harbour/assets/audio/theme.ogg");
    assert_eq!(length(&recode_ogg(file, 0.0).unwrap()), length(file));
}

#[test]
fn a_wav_of_over_1_gib_is_refused_before_its_samples_are_read() {
    // Pages of zeros take no memory until they are touched.
    let mut file = vec![0; (1 << 30) + 44];
    file[..44].copy_from_slice(&wav(2, 16, 0));
    file[40..44].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(
        encode_wav(&file, 5.0).unwrap_err(),
        "has over 1 GiB of samples"
    );
}

/// The encoder's SSE code gives other bytes, and so does another C library's sine.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn the_encoder_gives_the_same_bytes_on_every_cpu() {
    let (mut file, mut random) = (wav(2, 16, 44_100), fastrand::Rng::with_seed(1));
    for sample in file[44..].as_chunks_mut().0 {
        *sample = (i16::from_le_bytes(*sample) / 2 + random.i16(-500..500)).to_le_bytes();
    }
    let coded = encode_wav(&file, 5.0).unwrap();
    assert_eq!(
        (coded.len(), crc32fast::hash(&coded)),
        (29_088, 3_705_246_678)
    );
}
