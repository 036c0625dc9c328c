//! Writes an APK or an IPA: streamed, with fixed times and aligned entries.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use rpak_archive::Pack;
use rpak_pipeline::{Error, code};
use zip::read::ZipFile;
use zip::result::ZipResult;
use zip::write::FullFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use crate::ExportedFile;

/// The largest memory page on Android and iOS.
pub(crate) const PAGE: u16 = 16 << 10;
/// The extra field in which Android's tools look for the alignment to keep when they move an entry.
const ANDROID_ALIGNMENT: u16 = 0xd935;

pub(crate) struct Zipped<'a> {
    zip: ZipWriter<BufWriter<&'a File>>,
    output: &'a Path,
    /// The size of the files so far, uncompressed.
    pub content_bytes: u64,
}

impl<'a> Zipped<'a> {
    /// Writes to `file`, and names `output` in errors.
    pub fn new(file: &'a File, output: &'a Path) -> Self {
        Self {
            zip: ZipWriter::new(BufWriter::new(file)),
            output,
            content_bytes: 0,
        }
    }

    pub fn folder(&mut self, name: &str, mode: u32) -> Result<(), Error> {
        let added = self.zip.add_directory(name, options(mode));
        added.map_err(self.failed(name))
    }

    pub fn link(&mut self, name: &str, target: &str) -> Result<(), Error> {
        let added = self.zip.add_symlink(name, target, options(0o777));
        added.map_err(self.failed(name))
    }

    /// Stores a file if it has an `alignment`, and deflates it otherwise.
    pub fn file(
        &mut self,
        name: &str,
        mode: u32,
        size: u64,
        alignment: Option<u16>,
        content: &mut impl Read,
    ) -> Result<(), Error> {
        self.start(name, mode, size, alignment)
            .and_then(|()| Ok(io::copy(content, &mut self.zip).map(drop)?))
            .map_err(self.failed(name))
    }

    /// Copies an entry of another zip without compressing it again.
    pub fn raw(&mut self, entry: ZipFile<'_, impl Read>) -> Result<(), Error> {
        let name = entry.name().to_owned();
        self.content_bytes += entry.size();
        let copied = self.zip.raw_copy_file_touch(entry, DateTime::DEFAULT, None);
        copied.map_err(self.failed(&name))
    }

    /// Stores the pack where it can be mapped.
    pub fn pack(&mut self, name: &str, pack: &Pack) -> Result<(), Error> {
        let started = self.start(name, 0o644, pack.size(), Some(PAGE));
        started.map_err(self.failed(name))?;
        pack.copy_to(&mut self.zip)?.map_err(Error::io(self.output))
    }

    /// Writes the directory, and gives the size of the whole zip.
    pub fn finish(self) -> Result<u64, Error> {
        let mut file = self
            .zip
            .finish()
            .map_err(|it| Error::at(code::IO, self.output, it.to_string()))?;
        let size = file.flush().and_then(|()| file.stream_position());
        size.map_err(Error::io(self.output))
    }

    fn start(&mut self, name: &str, mode: u32, size: u64, alignment: Option<u16>) -> ZipResult<()> {
        self.content_bytes += size;
        // Deflate can make a file a little larger.
        let most = size + alignment.map_or(size / 100, |_| 0);
        let mut options = options(mode).large_file(most >= u32::MAX.into());
        if let Some(alignment) = alignment {
            options = options.with_alignment(alignment);
            if alignment == PAGE {
                options.add_extra_data(ANDROID_ALIGNMENT, alignment.to_le_bytes(), false)?;
            }
        } else {
            options = options.compression_method(CompressionMethod::Deflated);
        }
        self.zip.start_file(name, options)
    }

    fn failed(&self, name: &str) -> impl Fn(zip::result::ZipError) -> Error {
        move |cause| Error::at(code::IO, self.output, format!("cannot add {name}: {cause}"))
    }
}

fn options(mode: u32) -> FullFileOptions<'static> {
    FullFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(mode)
}

pub(crate) fn open(file: &Path) -> ZipResult<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(file)?))
}

/// The files in the zip that was written to `output`.
pub(crate) fn files_in(output: &Path) -> Result<Vec<ExportedFile>, Error> {
    let read = || -> ZipResult<_> {
        let mut zip = open(output)?;
        let mut files = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            if !entry.is_dir() {
                files.push(ExportedFile {
                    path: entry.name().into(),
                    bytes: entry.size(),
                });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    };
    read().map_err(|cause| Error::at(code::IO, output, cause.to_string()))
}
