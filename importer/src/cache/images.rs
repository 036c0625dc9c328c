//! Work on images that is done once for all the models of a project, on whichever thread asks first.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rpak_archive::Message;

use super::{blob_file, replace};
use crate::ContentHash;
use crate::pixels::pack::ImageSummary;

/// What an image is like and the PNG made of it, if one is needed; or the end of a sentence.
type ImageResult<Png> = Result<(ImageSummary, Option<Png>), Message>;
type Cell = Arc<OnceLock<ImageResult<ContentHash>>>;

/// The PNGs wait in the cache's folder, so that memory does not grow with a project's textures.
pub(crate) struct ImageCache {
    cache: PathBuf,
    known: Mutex<HashMap<ContentHash, Cell>>,
}

impl ImageCache {
    pub(crate) fn new(cache: PathBuf) -> Self {
        Self {
            cache,
            known: Mutex::default(),
        }
    }

    fn recall(
        &self,
        key: ContentHash,
        make: impl Fn() -> ImageResult<Vec<u8>>,
    ) -> ImageResult<Vec<u8>> {
        let cell = {
            let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(known.entry(key).or_default())
        };
        let mut fresh = None;
        let made = cell.get_or_init(|| {
            let (summary, png) = make()?;
            let hash = png.as_deref().map(|png| {
                let hash = ContentHash::of(png);
                // If this fails, so does the storing of the model, which reports it.
                _ = replace(&blob_file(&self.cache, hash), png);
                hash
            });
            fresh = png;
            Ok((summary, hash))
        });
        match made.clone()? {
            (summary, Some(hash)) if fresh.is_none() => {
                match fs::read(blob_file(&self.cache, hash)) {
                    Ok(png) if ContentHash::of(&png) == hash => Ok((summary, Some(png))),
                    _ => make(),
                }
            }
            (summary, _) => Ok((summary, fresh)),
        }
    }
}

/// The result of `make`, which `key` must determine. It must not use rayon, as others wait for it.
pub(crate) fn once(
    images: Option<&ImageCache>,
    key: ContentHash,
    make: impl Fn() -> ImageResult<Vec<u8>>,
) -> ImageResult<Vec<u8>> {
    match images {
        Some(images) => images.recall(key, make),
        None => make(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn racing_models_convert_an_image_once() {
        let cache = tempfile::tempdir().unwrap();
        let (images, runs) = (ImageCache::new(cache.path().into()), AtomicUsize::new(0));
        let make = || {
            runs.fetch_add(1, SeqCst);
            Ok((ImageSummary::default(), Some(vec![7])))
        };
        let ask = || {
            once(Some(&images), ContentHash::of(b"atlas"), make)
                .unwrap()
                .1
        };
        std::thread::scope(|threads| {
            for _ in 0..8 {
                threads.spawn(|| assert_eq!(ask(), Some(vec![7])));
            }
        });
        assert_eq!(runs.load(SeqCst), 1);
    }
}
