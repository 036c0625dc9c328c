//! Zipped COLLADA: a document, its images, and a manifest that names the document.

use std::io::{self, Cursor, Read};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use zip::{CompressionMethod, ZipArchive};

use crate::ErrorKind;
use crate::inputs::find::file_name;
use crate::read::Context;
use crate::scene::{ImageSource, Scene};

const MAX_UNPACKED: u64 = 1 << 31;

struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// Each member's [`plain`] path and its index, with the least nested first.
    members: Vec<(String, usize)>,
    unpacked: u64,
}

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let unreadable = |cause: io::Error| {
        ErrorKind::malformed(format_args!(
            "the ZIP archive is damaged, cut short or cannot be unpacked ({cause})"
        ))
    };
    let mut archive = Archive::open(bytes).map_err(unreadable)?;
    let (path, index) = archive
        .document()
        .map_err(unreadable)?
        .ok_or_else(|| ErrorKind::malformed("the ZIP archive holds no `.dae` file"))?;
    let mut scene = super::read_document(&archive.unpack(index).map_err(unreadable)?, context)?;
    let folder = path.rsplit_once('/').map_or("", |parts| parts.0);
    for image in &mut scene.images {
        if let ImageSource::Reference(paths) = &image.source
            && let Some(&(_, index)) = paths.iter().find_map(|path| archive.find(folder, path))
        {
            image.source = ImageSource::Embedded(archive.unpack(index).map_err(unreadable)?);
        }
    }
    Ok(scene)
}

impl Archive {
    fn open(bytes: Vec<u8>) -> io::Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes))?;
        let members =
            (0..zip.len()).filter_map(|index| Some((plain(zip.name_for_index(index)?), index)));
        // macOS adds a `._` file of its own for each member.
        let mut members: Vec<_> = members
            .filter(|(path, _)| !file_name(path).starts_with("._"))
            .collect();
        members.sort_by_key(|(path, _)| path.matches('/').count());
        Ok(Self {
            zip,
            members,
            unpacked: 0,
        })
    }

    /// The document that the manifest names, or else the first.
    fn document(&mut self) -> io::Result<Option<(String, usize)>> {
        if let Some(&(_, index)) = self.find("", "manifest.xml")
            && let Some(path) = root_path(&self.unpack(index)?)
            && let Some(member) = self.find("", &path)
        {
            return Ok(Some(member.clone()));
        }
        let is_document = |path: &str| path.rsplit('.').next() == Some("dae");
        let first = self.members.iter().find(|(path, _)| is_document(path));
        Ok(first.cloned())
    }

    /// The member at `path` as seen from `folder`, or else one with the same file name.
    fn find(&self, folder: &str, path: &str) -> Option<&(String, usize)> {
        let path = plain(&format!("{folder}/{path}"));
        let members = || self.members.iter();
        members()
            .find(|(own, _)| *own == path)
            .or_else(|| members().find(|(own, _)| file_name(own) == file_name(&path)))
    }

    fn unpack(&mut self, index: usize) -> io::Result<Vec<u8>> {
        let member = self.zip.by_index_raw(index)?;
        let (method, checksum) = (member.compression(), member.crc32());
        let stream: Box<dyn Read + '_> = if member.encrypted() {
            return Err(io::Error::other("it has a password"));
        } else if method == CompressionMethod::DEFLATE {
            Box::new(DeflateDecoder::new(member))
        } else if method == CompressionMethod::STORE {
            Box::new(member)
        } else {
            return Err(io::Error::other("its compression is not Deflate"));
        };
        let mut stream = CrcReader::new(stream.take(MAX_UNPACKED - self.unpacked));
        let mut content = Vec::new();
        self.unpacked += stream.read_to_end(&mut content)? as u64;
        if self.unpacked == MAX_UNPACKED {
            return Err(io::Error::other("it unpacks to over 2 GiB"));
        }
        if stream.crc().sum() != checksum {
            return Err(io::Error::other("a checksum does not match"));
        }
        Ok(content)
    }
}

/// The path in a manifest's `<dae_root>`, which is a URL.
fn root_path(manifest: &[u8]) -> Option<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(manifest);
    let xml = super::document::parse(&text).ok()?;
    let root = xml
        .descendants()
        .find(|node| node.has_tag_name("dae_root"))?;
    let path = root.text()?.trim().split('#').next()?;
    Some(percent_decode_str(path).decode_utf8_lossy().into())
}

/// One spelling for all the ways to write `path`.
fn plain(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/").to_lowercase().nfc().collect()
}
