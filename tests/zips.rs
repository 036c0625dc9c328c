//! Writing and opening zips, which APKs and IPAs also are.

use std::fs::{self, File};
use std::io::Write;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::scratch::{Scratch, noise};

/// Each entry is the file of its name, or else noise.
pub fn write_zip(scratch: &Scratch, file: &str, names: &[impl AsRef<str>]) {
    let mut zip = ZipWriter::new(File::create(scratch.path(file)).unwrap());
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for name in names.iter().map(AsRef::as_ref) {
        zip.start_file(name, options).unwrap();
        let content = fs::read(scratch.path(name)).unwrap_or_else(|_| noise(2, 1001));
        zip.write_all(&content).unwrap();
    }
    zip.finish().unwrap();
}

pub fn write_zip_of_one(
    scratch: &Scratch,
    file: &str,
    name: &str,
    bytes: &[u8],
    options: SimpleFileOptions,
) {
    let mut zip = ZipWriter::new(File::create(scratch.path(file)).unwrap());
    zip.start_file(name, options).unwrap();
    zip.write_all(bytes).unwrap();
    zip.finish().unwrap();
}

pub fn open_zip(scratch: &Scratch, file: &str) -> ZipArchive<File> {
    ZipArchive::new(File::open(scratch.path(file)).unwrap()).unwrap()
}
