use rpak_codecs::decode;
use rpak_codecs::model::{Array, Coding, encode};

fn round_trip(coding: Coding, width: usize, floats: &[f32]) -> Vec<f32> {
    // Interleaved with bytes that are no array's.
    let mut file = b"head".to_vec();
    for element in floats.chunks(width) {
        file.extend(element.iter().flat_map(|it| it.to_le_bytes()));
        file.extend(b"gap!");
    }
    let mut array = Array::new(coding, 4, 4 * width, floats.len() / width);
    array.stride += 4;
    let back = decode(&encode(&file, &[array]).unwrap()).unwrap();
    assert!(back.starts_with(b"head") && back.len() == file.len());
    assert!(array.places().all(|it| back[it.end..].starts_with(b"gap!")));
    let words = array.places().flat_map(|it| back[it].as_chunks::<4>().0);
    words.map(|it| f32::from_le_bytes(*it)).collect()
}

fn unit_vectors(width: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(4);
    let vector = |_| {
        let parts = Vec::from_iter((0..width).map(|_| rng.f32() - 0.5));
        let length = parts.iter().map(|it| it * it).sum::<f32>().sqrt();
        parts.into_iter().map(move |it| it / length)
    };
    (0..3000).flat_map(vector).collect()
}

fn largest_error(one: &[f32], other: &[f32]) -> f32 {
    let errors = one.iter().zip(other).map(|(a, b)| (a - b).abs());
    errors.fold(0.0, f32::max)
}

#[test]
fn each_coding_stays_within_its_error() {
    let places = Vec::from_iter(unit_vectors(3).iter().map(|it| it * 300.0 - 70.0));
    let error = largest_error(&places, &round_trip(Coding::Multiples(-10), 3, &places));
    assert!(error > 0.0 && error <= 0.5 / 1024.0, "{error}");

    let (normals, turns) = (unit_vectors(3), unit_vectors(4));
    let back = round_trip(Coding::Directions(8), 3, &normals);
    assert!(largest_error(&normals, &back) < 0.5_f32.to_radians());
    let back = round_trip(Coding::Rotations(-14), 4, &turns);
    assert!(largest_error(&turns, &back) < 0.0001);

    let axes = [
        1.0, 0.0, 0.0, -1.0, 0.0, -1.0, 0.0, 1.0, 0.0, 0.0, -1.0, -1.0,
    ];
    assert_eq!(round_trip(Coding::Directions(8), 4, &axes), axes);
}

#[test]
fn values_that_a_coding_cannot_hold_stay_exact() {
    let odd = [0.123_456_7, f32::INFINITY, 1e30, 0.0];
    for coding in [
        Coding::Multiples(-10),
        Coding::Directions(8),
        Coding::Rotations(-14),
    ] {
        assert_eq!(round_trip(coding, 4, &odd), odd);
    }
}

#[test]
fn triangles_keep_their_order_and_their_winding() {
    let mut rng = fastrand::Rng::with_seed(5);
    let indices = Vec::from_iter((0..900).map(|_| rng.u16(..40)));
    let file = Vec::from_iter(indices.iter().flat_map(|it| it.to_le_bytes()));
    let array = Array::new(Coding::Triangles, 0, 2, indices.len());
    let back = decode(&encode(&file, &[array]).unwrap()).unwrap();
    for (old, new) in file.chunks(6).zip(back.chunks(6)) {
        assert!(
            [0, 2, 4]
                .iter()
                .any(|&at| [&old[at..], &old[..at]].concat() == new)
        );
    }
}

#[test]
fn indices_of_either_size_come_back_as_they_were() {
    let mut rng = fastrand::Rng::with_seed(6);
    for (len, largest) in [(2, 40), (2, 0xffff), (4, (1 << 30) - 1), (4, u32::MAX)] {
        let index = |_| rng.u32(..=largest).to_le_bytes().into_iter().take(len);
        let file = Vec::from_iter((0..901).flat_map(index));
        let coded = encode(&file, &[Array::new(Coding::Indices, 0, len, 901)]).unwrap();
        assert!(decode(&coded).unwrap() == file, "{largest}");
        assert!(largest > 40 || coded.len() < file.len());
    }
}
