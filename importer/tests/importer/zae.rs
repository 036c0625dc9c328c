//! Zipped COLLADA.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::scratch::{Glb, refusal};

const ZAE: &[u8] = include_bytes!("../../../fixtures/models/buoy.zae");
const DAE: &[u8] = include_bytes!("../../../fixtures/models/buoy.dae");
const PAINT: &[u8] = include_bytes!("../../../fixtures/models/paint.png");

fn stored(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for &(name, content) in members {
        zip.start_file(name, options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_document_and_its_images_come_from_the_archive() {
    let with_manifest = stored(&[
        ("other.dae", b"<COLLADA/>"),
        (
            "manifest.xml",
            b"<dae_root>./models/a%20b.dae#Scene</dae_root>",
        ),
        ("models/a b.dae", DAE),
        ("images/Paint.PNG", PAINT),
    ]);
    let plain = Glb::of("a.dae", DAE);
    for archive in [ZAE, &with_manifest] {
        let glb = Glb::of("a.zae", archive);
        assert_eq!(glb.attribute("POSITION"), plain.attribute("POSITION"));
        assert_eq!(glb.view(&glb.json["images"][0]["bufferView"]), PAINT);
    }
}

#[test]
fn a_bad_archive_is_refused() {
    refusal("a.zae", &ZAE[..ZAE.len() / 2], "cut short");
    refusal("a.zae", stored(&[("paint.png", PAINT)]), "no `.dae` file");
    let mut damaged = stored(&[("a.dae", DAE)]);
    damaged[500] ^= 1;
    refusal("a.zae", damaged, "checksum");
}
