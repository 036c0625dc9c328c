//! Makes or renews a Mach-O's ad-hoc signature, without which Apple silicon does not run it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use sha2::{Digest, Sha256};

use super::signed;
use crate::Source;
use crate::error::{Fault, require};
use crate::locate::{Field, Record};

const LEN: Field = Field(4, 4);
const DIRECTORY: u64 = 0xfade_0c02;
const AD_HOC: u64 = 2;
const HASHES_OFFSET: Field = Field(16, 4);
const HASH_LEN: u64 = 32;
const ALL_BLOBS: u32 = 0xfade_0cc0;
/// The slots of the entitlements, as XML and as DER.
const ENTITLEMENTS: [u64; 2] = [5, 7];

/// What the signature of an app's main executable binds it to.
pub(super) struct Bundle<'a> {
    pub identifier: &'a str,
    pub info: &'a [u8],
    pub resources: &'a [u8],
}

pub(super) struct Signature {
    /// What comes before the pages' hashes, and what comes after them.
    head: Vec<u8>,
    tail: Vec<u8>,
    code: Range<u64>,
    page: u64,
}

impl Signature {
    /// The old signature's identifier, flags and entitlements, over new pages.
    pub fn renew(old: &Record, code: Range<u64>) -> Result<Self, Fault> {
        let (directories, blobs): (Vec<_>, Vec<_>) =
            (blobs(old)?.into_iter()).partition(|(_, blob)| blob.get(Field(0, 4)) == DIRECTORY);
        if (directories.iter()).any(|(_, it)| it.get(Field(12, 4)) & AD_HOC == 0) {
            return Err(signed());
        }
        // A second directory, in SHA-1, serves only systems from before 2016.
        let is_sha_256 = |it: &Record| it.get(Field(36, 2)) == HASH_LEN << 8 | 2;
        let found = directories.into_iter().map(|it| it.1).find(is_sha_256);
        let mut directory = found.ok_or_else(|| Fault::corrupt("its signature has no hashes"))?;
        let (shift, kept) = (directory.get(Field(39, 1)), directory.get(HASHES_OFFSET));
        let sane = (12..=16).contains(&shift) && (44..=directory.get(LEN)).contains(&kept);
        require(sane, "its signature has impossible sizes")?;
        directory.bytes.truncate(kept as usize);
        Ok(Self::over(code, directory, blobs))
    }

    /// A signature that binds `code` to its bundle, with the entitlements of the `old` one.
    /// `text` is the segment of the code that runs.
    pub fn for_bundle(
        old: Option<&Record>,
        bundle: &Bundle,
        text: Range<u64>,
        code: Range<u64>,
    ) -> Result<Self, Fault> {
        const DIRECTORY_LEN: usize = 88;
        let mut blobs = old.map(blobs).transpose()?.unwrap_or_default();
        blobs.retain(|(slot, _)| ENTITLEMENTS.contains(slot));
        let no_requirements = blob(&[0xfade_0c01, 12, 0]);
        blobs.push((2, no_requirements));

        let mut hashed = vec![(1, bundle.info), (3, bundle.resources)];
        hashed.extend(blobs.iter().map(|(slot, blob)| (*slot, &blob.bytes[..])));
        let slots = hashed.iter().map(|it| it.0).max().unwrap_or(0);
        let mut directory = blob(&[0; DIRECTORY_LEN / 4]);
        directory.bytes.extend(bundle.identifier.bytes().chain([0]));
        for slot in (1..=slots).rev() {
            let content = hashed.iter().find(|it| it.0 == slot);
            let hash = content.map(|it| Sha256::digest(it.1));
            directory.bytes.extend(hash.unwrap_or_default());
        }
        for (field, value) in [
            (Field(0, 4), DIRECTORY),
            // The first version that names the executable segment.
            (Field(8, 4), 0x20400),
            (Field(12, 4), AD_HOC),
            (HASHES_OFFSET, directory.bytes.len() as u64),
            (Field(20, 4), DIRECTORY_LEN as u64),
            (Field(24, 4), slots),
            // SHA-256, over pages of 4 KiB.
            (Field(36, 2), HASH_LEN << 8 | 2),
            (Field(39, 1), 12),
            (Field(64, 8), text.start),
            (Field(72, 8), text.end - text.start),
            // It is a main executable.
            (Field(80, 8), 1),
        ] {
            directory.set(field, value);
        }
        let no_certificate = blob(&[0xfade_0b01, 8]);
        blobs.push((0x10000, no_certificate));
        Ok(Self::over(code, directory, blobs))
    }

    /// `directory` ends where the hashes of its pages begin.
    fn over(code: Range<u64>, mut directory: Record, mut blobs: Vec<(u64, Record)>) -> Self {
        let (shift, kept) = (directory.get(Field(39, 1)), directory.get(HASHES_OFFSET));
        let pages = (code.end - code.start).div_ceil(1 << shift);
        directory.set(LEN, kept + pages * HASH_LEN);
        directory.set(Field(28, 4), pages);
        directory.set(Field(32, 4), code.end - code.start);

        // Some readers need the blobs in the order of their slots, and the directory's is the first.
        blobs.sort_by_key(|(slot, _)| *slot);
        let start = (12 + 8 * (blobs.len() + 1)).next_multiple_of(8);
        let end = start as u64 + directory.get(LEN);
        let (mut rows, mut tail) = (vec![[0, start as u64]], Vec::new());
        for (slot, blob) in &blobs {
            rows.push([*slot, end + tail.len() as u64]);
            tail.extend(&blob.bytes);
        }
        let words = [ALL_BLOBS.into(), end + tail.len() as u64, rows.len() as u64];
        let words = words.iter().chain(rows.as_flattened());
        let mut head = Vec::from_iter(words.flat_map(|word| (*word as u32).to_be_bytes()));
        head.resize(start, 0);
        head.extend(directory.bytes);
        Self {
            head,
            tail,
            code,
            page: 1 << shift,
        }
    }

    pub fn len(&self) -> u64 {
        let pages = (self.code.end - self.code.start).div_ceil(self.page);
        (self.head.len() + self.tail.len()) as u64 + pages * HASH_LEN
    }

    /// Signs `file`, which ends with the code.
    pub fn append_to(&self, mut file: &File) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.code.start))?;
        let mut code = BufReader::with_capacity(1 << 18, file);
        let (mut bytes, mut page) = (self.head.clone(), Vec::new());
        while code.by_ref().take(self.page).read_to_end(&mut page)? > 0 {
            bytes.extend(Sha256::digest(&page));
            page.clear();
        }
        bytes.extend(&self.tail);
        file.write_all(&bytes)
    }
}

fn blob(words: &[u32]) -> Record {
    Record {
        at: 0,
        bytes: words.iter().flat_map(|word| word.to_be_bytes()).collect(),
        big_endian: true,
    }
}

/// Each blob with its slot.
fn blobs(signature: &Record) -> Result<Vec<(u64, Record)>, Fault> {
    let count = signature.get(Field(8, 4));
    require(count <= 32, "its signature has too many parts")?;
    let all = Source::memory(signature.bytes.clone());
    let blob = |row: Record| {
        let at = row.get(Field(4, 4));
        let len = Record::big(&all, at, 8)?.get(LEN);
        Ok((row.get(Field(0, 4)), Record::big(&all, at, len)?))
    };
    Record::big(&all, 12, count * 8)?
        .rows(8)
        .map(blob)
        .collect()
}
