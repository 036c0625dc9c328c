//! Opens only what is safe to read to its end.

use std::fs::File;
use std::io;
use std::path::Path;

/// Opens a regular file. Opening a named pipe would wait for ever.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    match path.metadata()? {
        found if found.is_file() => File::open(path),
        found if found.is_dir() => Err(io::Error::new(
            io::ErrorKind::IsADirectory,
            "a folder, where a file is needed",
        )),
        _ => Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "a pipe or device, where a file is needed",
        )),
    }
}
