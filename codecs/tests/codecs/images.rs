use std::io::Cursor;

use rpak_codecs::decode;
use rpak_codecs::image::{Mips, Texture, encode_exact, encode_texture};

fn read(png: &[u8]) -> (png::OutputInfo, Vec<u8>) {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.ignore_checksums(false);
    let mut reader = decoder.read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut samples).unwrap();
    reader.finish().unwrap();
    (info, samples)
}

fn grainy(width: u32, height: u32, texel: impl Fn(u32, u32, u8) -> [u8; 4]) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(3);
    let texels = (0..width * height).flat_map(|at| texel(at % width, at / width, rng.u8(..24)));
    texels.collect()
}

#[test]
fn an_exact_image_keeps_its_samples_its_kind_and_its_text() {
    use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};

    for color in [Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba] {
        // It is taller than a WebP can be.
        let (width, height) = (3, 17_000);
        let len = (width * height) as usize * color.samples();
        let samples = Vec::from_iter((0..len).map(|at| (at * at / 7 % 5 * 60) as u8));
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(color);
        encoder.set_palette(vec![7; 768]);
        encoder
            .add_text_chunk("frames".into(), "walk".into())
            .unwrap();
        encoder
            .write_header()
            .unwrap()
            .write_image_data(&samples)
            .unwrap();

        let head = &file[..file.windows(4).position(|it| it == b"IDAT").unwrap() - 4];
        let decoded = decode(&encode_exact(head, &samples).unwrap()).unwrap();
        let (info, back) = read(&decoded);
        assert!(info.color_type == color && back == samples, "{color:?}");
        assert!(decoded.starts_with(head) && Mips::asked_by(&decoded).is_none());
    }
}

#[test]
fn a_texture_meets_its_limit_in_fewer_bytes_as_that_rises_and_keeps_its_alpha() {
    let texels = grainy(75, 50, |x, y, grain| {
        [
            3 * x as u8 + grain,
            4 * y as u8 + grain,
            90 + grain / 2,
            (x * y) as u8,
        ]
    });
    let mut texture = Texture::new(&texels, 75);
    texture.mips = Some(Mips::Cutout(230));
    let sizes = [4.0, 16.0].map(|limit| {
        let coded = encode_texture(&texture, limit, |_| true).unwrap();
        let decoded = decode(&coded).unwrap();
        assert_eq!(Mips::asked_by(&decoded), Some(Mips::Cutout(230)));
        let mut errors = [0.0; 4];
        for (at, (old, new)) in texels.iter().zip(read(&decoded).1).enumerate() {
            errors[at % 4] += f64::from(old.abs_diff(new)).powi(2) / (75.0 * 50.0);
        }
        let error = errors[..3].iter().sum::<f64>() / 3.0;
        assert!(
            error <= limit && error > limit / 2.0 && errors[3] == 0.0,
            "{errors:?}"
        );
        coded.len()
    });
    assert!(sizes[1] < sizes[0], "{sizes:?}");
    assert!(encode_texture(&texture, 16.0, |_| false).is_none());
    assert!(encode_texture(&texture, 0.01, |_| true).is_none());
}

#[test]
fn a_normal_map_keeps_its_blue_whether_or_not_it_is_of_unit_length() {
    for (is_unit, blue) in [(true, 230), (false, 150)] {
        let texels = grainy(32, 32, |_, _, grain| [204, 116 + grain, blue, 255]);
        let mut texture = Texture::new(&texels, 32);
        texture.is_normal_map = true;
        let (_, back) = read(&decode(&encode_texture(&texture, 10.0, |_| true).unwrap()).unwrap());
        assert!(
            back.chunks(3).all(|it| it[2].abs_diff(blue) <= 4),
            "{is_unit}"
        );
    }
}

#[test]
fn mip_maps_average_light_or_numbers_and_a_fence_keeps_its_coverage() {
    for (mips, grey) in [(Mips::Color, 188), (Mips::Data, 128)] {
        let mut texels = [[0, 0, 0, 255], [255; 4]].concat();
        assert_eq!(mips.append(&mut texels, 2, 1), 2);
        assert_eq!(texels[8..], [grey, grey, grey, 255]);
    }
    for byte in 0..=255 {
        let mut texels = vec![byte; 4 * 5 * 3];
        assert_eq!(Mips::Color.append(&mut texels, 5, 3), 3);
        assert_eq!(texels, [byte; 4 * (15 + 2 + 1)]);
    }
    // A quarter of it shows. From the fourth level on, plain averaging gives every texel the same alpha.
    for cutoff in [26, 128, 230] {
        let mut fence = grainy(64, 64, |x, _, _| [9, 9, 9, if x % 8 < 2 { 255 } else { 0 }]);
        Mips::Cutout(cutoff).append(&mut fence, 64, 64);
        let mut rest = &fence[..];
        for side in [64, 32, 16, 8, 4, 2] {
            let level = rest.split_off(..4 * side * side).unwrap();
            assert_eq!(
                level.chunks(4).filter(|it| it[3] >= cutoff).count(),
                side * side / 4
            );
        }
    }
}
