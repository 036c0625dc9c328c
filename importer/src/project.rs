//! Where a project's models, cache and content hashes are.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use rpak_archive::AssetPath;

use crate::cache::images::ImageCache;
use crate::cache::{Cache, Key};
use crate::folders::{Folders, absolute};
use crate::revision::Revision;
use crate::{CacheSize, ContentHash, Converted, ErrorKind, Imported, SharedCache};

/// The surroundings of [`Importer::import`](crate::Importer::import). One serves all threads.
///
/// It lists each folder once and converts each texture once. Make a new one for each build, or it
/// will not see the files that have arrived since.
pub struct Project<'a> {
    pub(crate) folder: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) cache: Cache<'a>,
    pub(crate) folders: Arc<Folders>,
    pub(crate) images: Arc<ImageCache>,
}

impl<'a> Project<'a> {
    /// Models may read files under `folder` and `asset_root`. Shipped paths are relative to
    /// `asset_root`. Results are kept in `cache`, which is made when first needed.
    pub fn new(folder: &Path, asset_root: &Path, cache: &Path) -> Self {
        Self {
            folder: absolute(folder),
            root: absolute(asset_root),
            cache: Cache::new(absolute(cache)),
            folders: Arc::default(),
            images: Arc::new(ImageCache::new(absolute(cache))),
        }
    }

    /// Sets how a cached result is checked, in place of reading each file.
    ///
    /// `hash_file` gets the absolute path of each input, and of each [`Blob`](crate::Blob) in the
    /// cache. If it remembers hashes, a cache hit opens no asset. An error counts as a change.
    #[must_use]
    pub fn with_hashes(
        mut self,
        hash_file: impl Fn(&Path) -> io::Result<ContentHash> + Send + Sync + 'a,
    ) -> Self {
        self.cache.hash_file = Box::new(hash_file);
        self
    }

    /// Looks in `shared` for what the cache lacks, and adds to it what it lacks.
    #[must_use]
    pub fn with_shared(mut self, shared: &'a dyn SharedCache) -> Self {
        self.cache.shared = Some(shared);
        self
    }

    /// With `false`, every model is converted again. Results are still stored.
    #[must_use]
    pub fn reuse_cached(mut self, reuse: bool) -> Self {
        self.cache.reuse = reuse;
        self
    }

    /// The folder that the project's own programs and their arguments are found from.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The hash of `file`, which may be remembered.
    pub fn hash_of(&self, file: &Path) -> io::Result<ContentHash> {
        (self.cache.hash_file)(file)
    }

    /// What `work` makes of the content of the asset `path`, which is at `file`, unless the cache has that.
    /// `settings` are all else that `work` knows. Without them, nothing is cached.
    #[doc(hidden)]
    pub fn derive(
        &self,
        revision: &Revision,
        settings: Option<&str>,
        (path, file): (&AssetPath, &Path),
        work: impl FnOnce(Vec<u8>) -> Result<Converted, ErrorKind>,
    ) -> Result<Imported, ErrorKind> {
        let key =
            |hash: ContentHash| Key::of(revision, &(path.as_str(), hash.as_bytes(), settings?));
        let expected = self.hash_of(file).map_err(ErrorKind::Io)?;
        if let Some(found) = self.cache.find(key(expected)) {
            return Ok(found);
        }
        let bytes = fs::read(file).map_err(ErrorKind::Io)?;
        // Of what was read, since the file may have changed by now.
        let hash = ContentHash::of(&bytes);
        let converted = work(bytes)?;
        self.cache.store(key(hash), converted, Some((path, hash)))
    }

    /// Measures the cache.
    pub fn cache_size(&self) -> CacheSize {
        self.cache.size()
    }

    /// Removes the results that were used longest ago, until at most `bytes` are left.
    /// No conversion may be under way.
    pub fn trim_cache(&self, bytes: u64) -> io::Result<()> {
        self.cache.trim(bytes)
    }

    /// Removes what killed conversions left. No other may be under way.
    pub fn clear_unfinished(&self) {
        self.cache.clear_unfinished();
    }
}

impl fmt::Debug for Project<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project")
            .field("folder", &self.folder)
            .field("root", &self.root)
            .field("cache", &self.cache.folder)
            .finish_non_exhaustive()
    }
}
