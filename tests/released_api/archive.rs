//! `rpak-archive` as it was released.

use std::borrow::Borrow;
use std::fmt::{Debug, Display};
use std::fs::File;
use std::hash::Hash;
use std::io::{self, BufRead, Read, Seek};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rpak_archive::{
    AssetPath, AtomicFile, AtomicFolder, Bytes, ContentHash, DirEntry, Entry, EntryReader, Error,
    Executable, Extracted, Format, KeyError, Opener, Pack, PackWriter, Part, PatchSummary,
    PathError, PublicKey, ReadAt, Secret, SigningKey, Source, Verified, Written,
};

implements!(AtomicFile: Debug + Send + Sync);
functions! { AtomicFile {
    fn create(target: impl AsRef<Path>) -> Result<AtomicFile, Error>;
    fn file(this: &AtomicFile) -> &File;
    fn commit(this: AtomicFile) -> Result<(), Error>;
} }

implements!(AtomicFolder: Debug + Send + Sync);
functions! { AtomicFolder {
    fn create(target: impl AsRef<Path>) -> Result<AtomicFolder, Error>;
    fn path(this: &AtomicFolder) -> &Path;
    fn commit(this: AtomicFolder) -> Result<(), Error>;
} }

implements!(Bytes: Clone + Deref<Target = [u8]> + AsRef<[u8]> + From<Vec<u8>> + Default + Debug);
implements!(Bytes: Send + Sync);
functions! { Bytes {
    fn into_vec(this: Bytes) -> Vec<u8>;
} }

implements!(Executable: Copy + Debug + Eq + Send + Sync);
variants! { Executable { Elf, Pe, MachO } }
functions! { Executable {
    fn of(path: &Path) -> Result<Option<Executable>, Error>;
} }

implements!(Entry: Clone + Debug + Send + Sync);
functions! { Entry {
    fn path(this: &Entry) -> &AssetPath;
    fn size(this: &Entry) -> u64;
    fn stored_size(this: &Entry) -> u64;
    fn hash(this: &Entry) -> Result<ContentHash, Error>;
    fn read(this: &Entry) -> Result<Bytes, Error>;
    fn reader(this: &Entry) -> EntryReader;
    fn copy_to(this: &Entry, out: impl io::Write) -> Result<io::Result<()>, Error>;
} }

implements!(EntryReader: BufRead + Read + Seek + Debug + Send + Sync);

implements!(Error: std::error::Error + Send + Sync);
variants! { Error {
    Io { file: String, cause: io::Error, .. }, NotAPack { file: String, hint: &'static str, .. },
    Corrupt { file: String, cause: String, .. }, Unsupported { file: String, cause: String, .. },
    Untrusted { file: String, cause: String, .. },
    Encrypted { file: String, cause: &'static str, .. },
    WrongBase { file: String, cause: String, .. }, Refused { file: String, cause: String, .. },
} }
functions! { Error {
    fn is_corrupt(this: &Error) -> bool;
} }

implements!(Extracted: Debug + Send + Sync);
fields! { Extracted { files: u64, bytes: u64 } }

implements!(Pack: Clone + Debug + Send + Sync);
const _: u64 = Pack::MAX_FILES;
const _: u64 = Pack::MAX_FILE_SIZE;
functions! { Pack {
    fn extract(
        this: &Pack,
        folder: &Path,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Extracted, Error>;
    fn open(path: impl AsRef<Path>) -> Result<Pack, Error>;
    fn open_unmapped(path: impl AsRef<Path>) -> Result<Pack, Error>;
    fn name(this: &Pack) -> &str;
    fn format(this: &Pack) -> Format;
    fn root_hash(this: &Pack) -> Option<ContentHash>;
    fn parts(this: &Pack) -> impl Iterator<Item = &Pack>;
    fn is_split(this: &Pack) -> bool;
    fn require_whole(this: &Pack) -> Result<(), Error>;
    fn is_encrypted(this: &Pack) -> bool;
    fn deletions(this: &Pack) -> &[AssetPath];
    fn size(this: &Pack) -> u64;
    fn copy_to(this: &Pack, out: impl io::Write) -> Result<io::Result<()>, Error>;
    fn entry(this: &Pack, path: &AssetPath) -> Result<Option<Entry>, Error>;
    fn entries(this: &Pack) -> impl Iterator<Item = Result<Entry, Error>> + Send + '_;
    fn is_dir(this: &Pack, path: &AssetPath) -> Result<bool, Error>;
    fn read_dir(this: &Pack, path: &AssetPath) -> Result<Vec<DirEntry>, Error>;
    fn is_patch(this: &Pack) -> bool;
    fn over(this: &Pack, packs: &[Pack]) -> Result<(usize, Pack), Error>;
    fn sign(this: &Pack, key: &SigningKey, output: &Path) -> Result<(), Error>;
    fn signer(this: &Pack) -> Result<Option<PublicKey>, Error>;
    fn split<'a>(
        this: &Pack,
        output: &Path,
        part_of: impl Fn(&AssetPath) -> Option<&'a Part>,
        max_size: Option<u64>,
    ) -> Result<Written, Error>;
    fn write_copy(this: &Pack, output: &Path) -> Result<(), Error>;
    fn verify(this: &Pack, progress: impl Fn(u64) + Sync) -> Result<Verified, Error>;
    fn require_sound(this: &Pack) -> Result<(), Error>;
} }

implements!(ContentHash: Copy + Ord + Hash + Display + Debug + Send + Sync);
functions! { ContentHash {
    fn of(bytes: &[u8]) -> ContentHash;
    fn of_file(path: &std::path::Path) -> std::io::Result<ContentHash>;
    fn from_bytes(bytes: [u8; 32]) -> ContentHash;
    fn as_bytes(this: &ContentHash) -> &[u8; 32];
} }

implements!(PublicKey: Copy + Debug + Eq + FromStr<Err = KeyError> + Display + Send + Sync);

implements!(Secret: Clone + Eq + FromStr<Err = KeyError> + Debug + Send + Sync);
functions! { Secret {
    fn generate() -> io::Result<Secret>;
    fn reveal(this: &Secret) -> String;
} }

implements!(SigningKey: FromStr<Err = KeyError> + Debug + Send + Sync);
functions! { SigningKey {
    fn generate() -> io::Result<SigningKey>;
    fn reveal(this: &SigningKey) -> String;
    fn public(this: &SigningKey) -> PublicKey;
} }

implements!(KeyError: Clone + Eq + std::error::Error + Send + Sync);

implements!(Opener: Clone + Debug + Default + Send + Sync);
fields! { Opener {
    unmapped: bool, trusted: Vec<PublicKey>, secrets: Vec<Secret>, without_parts: bool,
} }
functions! { Opener {
    fn open(this: &Opener, path: impl AsRef<Path>) -> Result<Pack, Error>;
    fn open_embedded(this: &Opener, path: impl AsRef<Path>) -> Result<Option<Pack>, Error>;
    fn open_source(this: &Opener, name: impl Into<String>, source: Source) -> Result<Pack, Error>;
} }

implements!(Format: Copy + Debug + Default + Eq + Send + Sync);
variants! { Format { V2, V3 } }

implements!(DirEntry: Clone + Debug + Ord + Send + Sync);
fields! { DirEntry { path: AssetPath, is_dir: bool } }

implements!(PatchSummary: Clone + Debug + Default + Send + Sync);
fields! { PatchSummary { added: u64, changed: u64, moved: u64, removed: u64, bytes: u64 } }

implements!(AssetPath: Clone + Ord + Hash + FromStr<Err = PathError> + AsRef<str> + Borrow<str>);
implements!(AssetPath: Display + Debug + Send + Sync);
const _: usize = AssetPath::MAX_LEN;
functions! { AssetPath {
    fn new(text: &str) -> Result<AssetPath, PathError>;
    fn root() -> AssetPath;
    fn is_root(this: &AssetPath) -> bool;
    fn as_str(this: &AssetPath) -> &str;
    fn file_name(this: &AssetPath) -> &str;
    fn extension(this: &AssetPath) -> Option<&str>;
    fn has_extension(this: &AssetPath, among: &[&str]) -> bool;
    fn parent(this: &AssetPath) -> Option<AssetPath>;
    fn join(this: &AssetPath, relative: &str) -> Result<AssetPath, PathError>;
} }

implements!(PathError: Clone + Eq + std::error::Error + Send + Sync);
variants! { PathError { Absolute(String), Escapes(String), Nul(String), TooLong(String) } }

implements!(Source: Clone + Debug + Send + Sync);
functions! { Source {
    fn map(file: &File) -> io::Result<Source>;
    fn positioned(file: File) -> io::Result<Source>;
    fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Source;
    fn custom(storage: impl ReadAt + 'static, len: u64) -> Source;
    fn range(this: &Source, offset: u64, len: u64) -> Option<Source>;
} }

implements!(Part: Clone + Debug + Ord + Send + Sync);
fields! { Part { name: String, optional: bool } }
functions! { Part {
    fn new(name: impl Into<String>) -> Part;
} }

implements!(Verified: Debug + Send + Sync);
fields! { Verified { files: u64, bytes: u64, unchecked: u64, damaged: Vec<Error> } }

implements!(PackWriter: Default + Debug + Send + Sync);
const _: u8 = PackWriter::DEFAULT_LEVEL;
const _: u8 = PackWriter::MAX_LEVEL;
functions! { PackWriter {
    fn new() -> PackWriter;
    fn format(this: &mut PackWriter, format: Format) -> &mut PackWriter;
    fn level(this: &mut PackWriter, level: u8) -> &mut PackWriter;
    fn encrypt<'a>(this: &'a mut PackWriter, secret: &Secret) -> &'a mut PackWriter;
    fn delete(this: &mut PackWriter, path: AssetPath) -> &mut PackWriter;
    fn on_progress(
        this: &mut PackWriter,
        progress: impl Fn(u64) + Send + Sync + 'static,
    ) -> &mut PackWriter;
    fn add_file(
        this: &mut PackWriter,
        path: AssetPath,
        file: impl Into<PathBuf>,
        size: u64,
    ) -> &mut PackWriter;
    fn add_hashed_file(
        this: &mut PackWriter,
        path: AssetPath,
        file: impl Into<PathBuf>,
        size: u64,
        hash: ContentHash,
    ) -> &mut PackWriter;
    fn reuse(this: &mut PackWriter, last: Pack) -> &mut PackWriter;
    fn recipe(this: &PackWriter) -> String;
    fn add_bytes(
        this: &mut PackWriter,
        path: AssetPath,
        bytes: impl Into<Vec<u8>>,
    ) -> &mut PackWriter;
    fn add_empty_folder(this: &mut PackWriter, path: AssetPath) -> &mut PackWriter;
    fn write(this: &mut PackWriter, output: impl AsRef<Path>) -> Result<Written, Error>;
} }

implements!(Written: Clone + Debug + Send + Sync);
fields! { Written {
    files: u64, content_bytes: u64, pack_bytes: u64, root_hash: Option<ContentHash>,
} }

functions! { rpak_archive {
    fn embed(executable: &Path, pack: &Pack, output: &Path) -> Result<u64, Error>;
    fn apply(
        base: &Pack,
        patch: &Pack,
        output: &Path,
        progress: impl Fn(u64) + Send + Sync + 'static,
    ) -> Result<Written, Error>;
    fn patch(old: &Pack, new: &Pack, output: &Path) -> Result<PatchSummary, Error>;
    fn is_private_key(file: impl Read) -> bool;
} }

implements!(io::Error: From<Error>);
const _: &[u8; 32] = ContentHash::from_bytes([0; 32]).as_bytes();

struct Storage;

impl ReadAt for Storage {
    fn read_exact_at(&self, _buffer: &mut [u8], _offset: u64) -> io::Result<()> {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
implements!(Box<dyn ReadAt>: Send + Sync);
