use rpak_codecs::image::ktx2::Ktx2;

const RED: &[u8] = include_bytes!("../../../fixtures/images/red-bc1.ktx2");

#[test]
fn a_block_decodes_to_its_texels() {
    let texels = Ktx2::read(RED).unwrap().decode(RED).unwrap();
    assert_eq!(texels, [255, 0, 0, 255].repeat(16));
}

#[test]
fn a_file_whose_header_does_not_fit_its_levels_is_not_read() {
    assert!(Ktx2::read(&RED[..RED.len() - 1]).is_none());
    // The width, the height, the number of levels, and the place and the length of the first.
    for at in [20, 24, 40, 80, 88] {
        for value in [9999, u32::MAX] {
            let mut file = RED.to_vec();
            file[at..at + 4].copy_from_slice(&value.to_le_bytes());
            assert!(Ktx2::read(&file).is_none(), "{value} at {at}");
        }
    }
}
