//! Writes an export's folder as one file, whose bytes depend only on the names and contents in it.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use rpak_archive::{AtomicFile, Executable, Message};
use rpak_pipeline::{Error, code};
use tar::{EntryType, Header};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::output::copy::starts_with;
use crate::output::gzip::Gzip;
use crate::output::zipped::Zipped;
use crate::paths::{file_name, with_slashes};

/// 1 January 1980, the earliest time of a zip. Some programs take a time of zero for none.
pub(crate) const TIME: u64 = 315_532_800;

#[derive(Clone, Copy)]
pub(crate) enum Archive {
    Zip,
    TarGz,
}

enum Content {
    Folder,
    Link(String),
    File {
        place: PathBuf,
        size: u64,
        mode: u32,
    },
}

impl Archive {
    pub fn named(output: &Path) -> Option<Self> {
        let name = file_name(output).to_lowercase();
        if name.ends_with(".zip") {
            Some(Self::Zip)
        } else {
            (name.ends_with(".tar.gz") || name.ends_with(".tgz")).then_some(Self::TarGz)
        }
    }

    pub fn write(self, folder: &Path, output: &Path) -> Result<(), Error> {
        let (entries, out) = (entries(folder, output)?, AtomicFile::create(output)?);
        match self {
            Self::Zip => write_zip(&entries, out.file(), output)?,
            Self::TarGz => write_tar(&entries, out.file()).map_err(Error::io(output))?,
        }
        Ok(out.commit()?)
    }

    pub fn unpack(self, file: &Path, folder: &Path) -> io::Result<()> {
        let file = BufReader::new(File::open(file)?);
        if let Self::Zip = self {
            return Ok(ZipArchive::new(file)?.extract(folder)?);
        }
        let mut tar = tar::Archive::new(MultiGzDecoder::new(file));
        tar.unpack(folder)?;
        // The checksum comes after the last file.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop)
    }
}

fn entries(folder: &Path, output: &Path) -> Result<Vec<(String, Content)>, Error> {
    let text = |path: &Path| {
        if path.to_str().is_none() {
            let cause = format!("{} is not a UTF-8 name", path.display());
            let text = Message::new(cause, "rename it");
            return Err(Error::at(code::OUTPUT, output, text));
        }
        Ok(with_slashes(path))
    };
    let mut entries = Vec::new();
    for item in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let item = item.map_err(|cause| Error::at(code::IO, output, cause.to_string()))?;
        let place = item.path();
        let content = if item.file_type().is_dir() {
            Content::Folder
        } else if item.file_type().is_symlink() {
            Content::Link(text(&fs::read_link(place).map_err(Error::io(output))?)?)
        } else {
            Content::File {
                size: place.metadata().map_err(Error::io(output))?.len(),
                mode: if is_program(place) { 0o755 } else { 0o644 },
                place: place.into(),
            }
        };
        entries.push((text(place.strip_prefix(folder).unwrap_or(place))?, content));
    }
    Ok(entries)
}

/// By its content, since Windows and CI artifacts keep no executable bit.
fn is_program(file: &Path) -> bool {
    is_script(file) || matches!(Executable::of(file), Ok(Some(_)))
}

pub(crate) fn is_script(file: &Path) -> bool {
    starts_with(file, b"#!")
}

fn is_pack(name: &str) -> bool {
    name.ends_with(".rpak")
}

fn write_zip(entries: &[(String, Content)], file: &File, output: &Path) -> Result<(), Error> {
    let mut zip = Zipped::new(file, output);
    for (name, content) in entries {
        match content {
            Content::Folder => zip.folder(name, 0o755)?,
            Content::Link(target) => zip.link(name, target)?,
            Content::File { place, size, mode } => {
                let mut file = File::open(place).map_err(Error::io(output))?;
                zip.file(name, *mode, *size, is_pack(name).then_some(1), &mut file)?;
            }
        }
    }
    zip.finish().map(drop)
}

fn write_tar(entries: &[(String, Content)], file: &File) -> io::Result<()> {
    let header = |kind, size, mode| {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_mode(mode);
        header.set_mtime(TIME);
        header.set_uid(0);
        header.set_gid(0);
        header
    };
    let mut tar = tar::Builder::new(Gzip::new(BufWriter::new(file))?);
    for (name, content) in entries {
        tar.get_mut().set_level(if is_pack(name) {
            Compression::none()
        } else {
            Compression::default()
        })?;
        match content {
            Content::Folder => {
                let mut header = header(EntryType::Directory, 0, 0o755);
                tar.append_data(&mut header, name, io::empty())?;
            }
            Content::Link(target) => {
                tar.append_link(&mut header(EntryType::Symlink, 0, 0o777), name, target)?;
            }
            Content::File { place, size, mode } => {
                let mut header = header(EntryType::Regular, *size, *mode);
                tar.append_data(&mut header, name, File::open(place)?)?;
            }
        }
    }
    tar.into_inner()?.finish()
}
