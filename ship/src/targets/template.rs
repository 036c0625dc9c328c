//! A zip that an export starts from: an APK or an IPA.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use rpak_archive::Message;
use rpak_pipeline::internal::private;
use rpak_pipeline::{Error, code};
use zip::read::ZipFile;
use zip::{CompressionMethod, ZipArchive};

use crate::job::Job;
use crate::output::copy::require_no_key;
use crate::output::zipped::Zipped;

pub(crate) struct Template<'a> {
    path: &'a Path,
    zip: ZipArchive<BufReader<File>>,
}

impl<'a> Template<'a> {
    /// Reads the zip's directory. `wrong_kind` is the error for what is no zip at all.
    pub fn open(path: &'a Path, wrong_kind: Message) -> Result<Self, Error> {
        if !path.is_file() {
            return Err(Error::at(code::RUNTIME, path, wrong_kind));
        }
        let mut file = BufReader::new(File::open(path).map_err(Error::io(path))?);
        if !file.fill_buf().map_err(Error::io(path))?.starts_with(b"PK") {
            return Err(Error::at(code::RUNTIME, path, wrong_kind));
        }
        let zip = ZipArchive::new(file).map_err(|cause| damaged(path, cause))?;
        Ok(Self { path, zip })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.zip.file_names()
    }

    /// Reads every entry against its CRC, since a raw copy would pass damage on.
    pub fn check(&mut self) -> Result<(), Error> {
        for index in 0..self.zip.len() {
            let name = self.zip.name_for_index(index).unwrap_or("").to_owned();
            self.zip
                .by_index(index)
                .map_err(io::Error::from)
                .and_then(check_entry)
                .map_err(|cause| damaged(self.path, format_args!("{name}: {cause}")))?;
            if let Ok(entry) = self.zip.by_index(index) {
                require_no_key(format_args!("{}: {name}", self.path.display()), entry)?;
            }
        }
        Ok(())
    }

    /// Fails if an entry that `ships` is a key or holds credentials.
    pub fn require_none_private(
        &mut self,
        job: &Job,
        ships: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let names = Vec::from_iter(
            self.names()
                .filter(|it| ships(it) && !it.ends_with('/'))
                .map(str::to_owned),
        );
        job.require_none_private(names.iter().map(String::as_str), |name| {
            private::holds(&name.parse().ok()?, || self.entry(name))
        })
    }

    /// The content of an entry.
    pub fn entry(&mut self, name: &str) -> Option<impl Read> {
        self.zip.by_name(name).ok()
    }

    /// Copies the entries that `keep` accepts, in their order. `stored` gives the alignment of an entry
    /// that must be, or stay, uncompressed; it is told whether the entry is so now.
    pub fn copy_to(
        &mut self,
        out: &mut Zipped,
        keep: impl Fn(&str) -> bool,
        stored: impl Fn(&str, bool) -> Option<u16>,
    ) -> Result<(), Error> {
        let path = self.path;
        for index in 0..self.zip.len() {
            if !self.zip.name_for_index(index).is_some_and(&keep) {
                continue;
            }
            let mut entry = self.zip.by_index(index).map_err(|it| damaged(path, it))?;
            let (name, size, mode) = (entry.name().to_owned(), entry.size(), entry.unix_mode());
            let is_stored = entry.compression() == CompressionMethod::Stored;
            if entry.is_dir() {
                out.folder(&name, mode.unwrap_or(0o755))?;
            } else if entry.is_symlink() {
                let target = io::read_to_string(entry.take(u16::MAX.into()));
                out.link(&name, &target.map_err(|it| damaged(path, it))?)?;
            } else if let Some(alignment) = stored(&name, is_stored) {
                let mode = mode.unwrap_or(0o644);
                out.file(&name, mode, size, Some(alignment), &mut entry)?;
            } else {
                drop(entry);
                let raw = self.zip.by_index_raw(index);
                out.raw(raw.map_err(|it| damaged(path, it))?)?;
            }
        }
        Ok(())
    }
}

fn check_entry(entry: ZipFile<'_, impl Read>) -> io::Result<()> {
    if entry.enclosed_name().is_none() {
        return Err(io::Error::other("the name leads out of the archive"));
    }
    let size = entry.size();
    if io::copy(&mut entry.take(size.saturating_add(1)), &mut io::sink())? == size {
        Ok(())
    } else {
        Err(io::Error::other("its size is not the one recorded"))
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    let fix = "build or download it again";
    Error::at(
        code::RUNTIME,
        path,
        Message::new(format!("the template is damaged ({cause})"), fix),
    )
}
