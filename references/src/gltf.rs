//! Where a glTF's references are, and how they are spelled.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use percent_encoding::percent_decode_str;
use rpak_archive::glb::Header;

/// The JSON of the glTF or GLB at `file`, without reading a GLB's buffer.
pub fn read_json(file: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(file)?, Vec::new());
    let mut start = file.by_ref().take(Header::LEN as u64);
    start.read_to_end(&mut bytes)?;
    let len = match Header::parse(&bytes) {
        Some(header) => {
            bytes.clear();
            header.json_len.into()
        }
        None => u64::MAX,
    };
    file.take(len).read_to_end(&mut bytes).map(|_| bytes)
}

/// The path that a URI means, then the URI itself, as some exporters do not escape.
pub fn spellings(uri: &str) -> Vec<String> {
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let mut paths = vec![decoded.into_owned(), uri.into()];
    paths.dedup();
    paths
}
