//! The formats, by extension and by signature.

use rpak_archive::AssetPath;
use rpak_registry::Kind;

#[derive(PartialEq)]
pub(crate) struct MediaFormat {
    pub name: &'static str,
    pub kind: Kind,
    pub extensions: &'static [&'static str],
    /// A file starts with one of these, in which `?` is any byte. Without any, it may start with anything.
    signatures: &'static [&'static [u8]],
    /// The cargo feature with which Bevy loads it.
    pub feature: Option<&'static str>,
}

const fn format(
    name: &'static str,
    kind: Kind,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
    feature: Option<&'static str>,
) -> MediaFormat {
    MediaFormat {
        name,
        kind,
        extensions,
        signatures,
        feature,
    }
}

#[rustfmt::skip]
const FORMATS: &[MediaFormat] = &[
    format("PNG", Kind::Texture, &["png"], &[b"\x89PNG\r\n\x1a\n"], Some("png")),
    format("JPEG", Kind::Texture, &["jpg", "jpeg"], &[b"\xff\xd8"], Some("jpeg")),
    format("WebP", Kind::Texture, &["webp"], &[b"RIFF????WEBP"], Some("webp")),
    format("GIF", Kind::Texture, &["gif"], &[b"GIF8"], Some("gif")),
    format("BMP", Kind::Texture, &["bmp"], &[b"BM"], Some("bmp")),
    format("TGA", Kind::Texture, &["tga"], &[], Some("tga")),
    format("TIFF", Kind::Texture, &["tif", "tiff"], &[b"II?\0", b"MM\0"], Some("tiff")),
    format("DDS", Kind::Texture, &["dds"], &[b"DDS "], Some("dds")),
    format("KTX2", Kind::Texture, &["ktx2"], &[b"\xabKTX 20\xbb"], Some("ktx2")),
    format("Basis", Kind::Texture, &["basis"], &[b"sB"], Some("basis-universal")),
    format("Radiance HDR", Kind::Texture, &["hdr"], &[b"#?RADIANCE", b"#?RGBE"], Some("hdr")),
    format("OpenEXR", Kind::Texture, &["exr"], &[b"v/1\x01"], Some("exr")),
    format("QOI", Kind::Texture, &["qoi"], &[b"qoif"], Some("qoi")),
    format("PNM", Kind::Texture, &["pam", "pbm", "pgm", "ppm"], &[b"P1", b"P2", b"P3", b"P4", b"P5", b"P6", b"P7"], Some("pnm")),
    format("Farbfeld", Kind::Texture, &["ff", "farbfeld"], &[b"farbfeld"], Some("ff")),
    // Most are a window's or a page's icon, which Bevy does not load.
    format("ICO", Kind::Texture, &["ico"], &[b"\0\0\x01\0"], None),
    format("Ogg", Kind::Audio, &["ogg", "oga", "spx"], &[b"OggS"], Some("vorbis")),
    format("WAV", Kind::Audio, &["wav"], &[b"RIFF????WAVE"], Some("wav")),
    format("FLAC", Kind::Audio, &["flac"], &[b"fLaC"], Some("flac")),
    format("MP3", Kind::Audio, &["mp3"], &[], Some("mp3")),
    format("OpenType", Kind::Font, &["ttf", "otf", "ttc"], &[b"\0\x01\0\0", b"OTTO", b"true", b"ttcf"], None),
    format("WOFF", Kind::Font, &["woff", "woff2"], &[b"wOFF", b"wOF2"], None),
    format("HTML", Kind::Other, &[], &[b"<!DOCTYPE", b"<!doctype", b"<html"], None),
];

impl MediaFormat {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|it| it.name == name)
    }

    pub fn of_path(path: &AssetPath) -> Option<&'static Self> {
        FORMATS.iter().find(|it| path.has_extension(it.extensions))
    }

    pub fn of_mime_type(mime_type: &str) -> Option<&'static Self> {
        let end = mime_type.strip_prefix("image/")?;
        FORMATS.iter().find(|it| it.extensions.contains(&end))
    }

    pub fn of_head(head: &[u8]) -> Option<&'static Self> {
        FORMATS.iter().find(|format| {
            format.signatures.iter().any(|signature| {
                let mut pairs = signature.iter().zip(head);
                head.len() >= signature.len() && pairs.all(|(a, b)| a == b || *a == b'?')
            })
        })
    }

    pub fn has_signature(&self) -> bool {
        !self.signatures.is_empty()
    }
}
