//! Checking references, and cooking textures.

use std::fs;

use rpak_archive::Pack;

use crate::measure::Target::{Below, Over};
use crate::measure::{in_turn, row, shell};
use crate::packing::fetch;

pub fn check() {
    fetch();
    shell(
        "mkdir -p checked; printf '[rpak]\\nroot = \"../0ad\"\\n' >checked/project.toml
         find 0ad -type f -regex '.*\\.\\(xml\\|js\\|json\\|toml\\|ron\\|lua\\)' -print0 >texts",
    );
    let lines = [
        "\"$RPAK\" check checked 2>findings || grep -q error: findings",
        "xargs -0 cat <texts",
    ];
    let [ours, plain] = in_turn(5, "", lines);
    let figures = format!("{:.2} s; cat {:.2} s", ours.seconds, plain.seconds);
    row(
        "Check 0 A.D., against a read of its text files",
        Below(10.0),
        ours.seconds / plain.seconds,
        &figures,
    );
}

pub fn textures() {
    fetch();
    // Spread evenly over those whose sides are whole blocks, which are not scaled.
    let sources = rpak_registry::Index::scan("stk/textures", |_| false);
    let mut files = Vec::from_iter(sources.files.iter().map(|file| sources.location(file)));
    files.retain(|file| {
        file.extension().is_some_and(|it| it == "png")
            && image::image_dimensions(file)
                .is_ok_and(|(width, height)| width % 4 == 0 && height % 4 == 0)
    });
    shell("rm -rf cooked; mkdir cooked");
    let mut images = Vec::new();
    for number in 0..100 {
        let source = &files[number * files.len() / 100];
        fs::copy(source, format!("cooked/{number}.png")).unwrap();
        images.push(image::open(source).unwrap().into_rgba8());
    }
    let pixels: usize = images.iter().map(|image| image.pixels().len()).sum();
    let megapixels = pixels as f64 / 1e6;
    let [astc, bc] = ["astc", "bc"].map(|family| {
        let rule = format!("[[rpak.rule]]\nmatch = '*'\ncompress = '{family}'");
        fs::write("cooked/project.toml", rule).unwrap();
        megapixels / shell("\"$RPAK\" build cooked --no-cache -o cooked.rpak").seconds
    });

    let pack = Pack::open("cooked.rpak").unwrap();
    let decibels = images.iter().enumerate().map(|(number, image)| {
        let path = format!("{number}.png").parse().unwrap();
        let cooked = pack.entry(&path).unwrap().unwrap().read().unwrap();
        psnr(image, &cooked)
    });
    let decibels = Vec::from_iter(decibels);
    let lowest = decibels.iter().copied().fold(f64::MAX, f64::min);
    let median = crate::measure::median(decibels);
    let figures = format!(
        "{median:.1} dB, lowest {lowest:.1} dB; {megapixels:.0} megapixels, built with mip maps at {bc:.1} a second, or as ASTC {astc:.1}"
    );
    row(
        "BC7 of 100 SuperTuxKart textures: median PSNR",
        Over(40.0, " dB"),
        median,
        &figures,
    );
}

/// In decibels, of the first level of a KTX2 file in BC7 against the `image` that it was made from.
fn psnr(image: &image::RgbaImage, cooked: &[u8]) -> f64 {
    let cooked = ktx2::Reader::new(cooked).unwrap();
    let blocks = cooked.levels().next().unwrap().data.chunks(16);
    let (mut squares, mut texels) = (0.0, [0; 64]);
    for (block, at) in blocks.zip((0..).step_by(4)) {
        bcdec_rs::bc7(block, &mut texels, 16);
        let (left, top) = (at % image.width(), at / image.width() * 4);
        for (texel, index) in texels.chunks(4).zip(0..) {
            let source = image[(left + index % 4, top + index / 4)];
            for (cooked, exact) in texel.iter().zip(source.0) {
                squares += f64::from(cooked.abs_diff(exact)).powi(2);
            }
        }
    }
    // An opaque image is not credited with its alpha.
    let is_opaque = image.pixels().all(|texel| texel[3] == 255);
    let channels = if is_opaque { 3.0 } else { 4.0 };
    10.0 * (255.0 * 255.0 * channels * image.pixels().len() as f64 / squares).log10()
}
