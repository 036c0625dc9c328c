//! Fetches the files of a remote pack before they are read.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rpak_archive::{AssetPath, Entry, Extent};

use crate::asset::Location;
use crate::{Asset, Error, Vfs};

/// How far [`Vfs::prefetch`] has come. Dropping it does not stop the download.
#[derive(Clone, Debug, Default)]
pub struct Prefetch(Arc<State>);

#[derive(Debug, Default)]
struct State {
    total: u64,
    done: AtomicU64,
    outcome: OnceLock<Result<(), Error>>,
}

impl Prefetch {
    /// The bytes that have arrived or were in the cache, and the bytes in all. Local files count as none.
    pub fn progress(&self) -> (u64, u64) {
        let State { total, done, .. } = &*self.0;
        match self.outcome() {
            Some(Ok(())) => (*total, *total),
            _ => (done.load(Ordering::Relaxed).min(*total), *total),
        }
    }

    /// How it ended, once it has. After a failure, loading a file still tries to fetch it.
    pub fn outcome(&self) -> Option<Result<(), &Error>> {
        self.0.outcome.get().map(|it| it.as_ref().copied())
    }

    fn advance(&self, bytes: u64) {
        self.0.done.fetch_add(bytes, Ordering::Relaxed);
    }

    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    fn run(self, files: Vec<(Entry, Vec<Extent>)>) {
        wasm_bindgen_futures::spawn_local(async move {
            let extents = Vec::from_iter(files.into_iter().flat_map(|(_, extents)| extents));
            let listener = self.clone();
            let result =
                crate::page::prefetch(&extents, move |bytes| listener.advance(bytes)).await;
            _ = (self.0.outcome).set(result.map_err(|it| Error::io(extents[0].file.as_ref(), it)));
        });
    }

    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    fn run(self, files: Vec<(Entry, Vec<Extent>)>) {
        std::thread::spawn(move || {
            let check = |(entry, _): &(Entry, _)| entry.check_extents(|bytes| self.advance(bytes));
            let fetch = || files.iter().try_for_each(check);
            #[cfg(all(feature = "http", not(target_family = "wasm")))]
            let fetch = || rpak_http::in_background(fetch);
            _ = self.0.outcome.set(fetch().map_err(Into::into));
        });
    }
}

/// Keeps the bytes of an asset at hand, from [`Asset::fetch`] until it is dropped.
#[derive(Debug, Default)]
pub struct Fetched {
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    _held: Option<crate::page::Held>,
    _private: (),
}

impl Asset {
    /// Its entry, and what of that has to come over a network.
    fn remote(&self) -> Option<(&Entry, Vec<Extent>)> {
        let (Location::Packed(entry) | Location::Coded(entry, _)) = &self.0 else {
            return None;
        };
        let mut extents = entry.extents();
        extents.retain(|extent| extent.is_remote);
        (!extents.is_empty()).then_some((entry, extents))
    }

    /// In a page whose pack is streamed, waits until its bytes have arrived. A read without this blocks the
    /// page while it fetches them. Anywhere else there is nothing to wait for.
    pub async fn fetch(&self) -> Result<Fetched, Error> {
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        if let Some((entry, extents)) = self.remote() {
            return Ok(Fetched {
                _held: Some(crate::page::hold(entry, &extents).await?),
                _private: (),
            });
        }
        Ok(Fetched::default())
    }
}

impl Vfs {
    /// Starts to fetch these files, and all in these folders, into the cache, in the order given. What a
    /// load waits for goes first. A path that is absent is an error.
    pub fn prefetch(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Prefetch, Error> {
        let mut assets = Vec::new();
        for path in paths {
            let path = AssetPath::new(path.as_ref())?;
            if self.is_dir(&path)? {
                self.add_folder(&path, &mut assets)?;
            } else {
                assets.push(self.get(&path)?);
            }
        }
        Ok(start(&assets))
    }

    /// As [`prefetch`](Self::prefetch), for the files of the recorded plays that the packs were built with.
    pub fn prefetch_load_order(&self) -> Result<Prefetch, Error> {
        let mut assets = Vec::new();
        for pack in self.packs().iter().filter(|pack| pack.is_remote()) {
            for path in pack.load_order() {
                assets.extend(pack.entry(path)?.map(Asset::packed).transpose()?);
            }
        }
        Ok(start(&assets))
    }

    fn add_folder(&self, folder: &AssetPath, assets: &mut Vec<Asset>) -> Result<(), Error> {
        for child in self.read_dir(folder)? {
            if child.is_dir {
                self.add_folder(&child.path, assets)?;
            } else {
                assets.push(self.get(&child.path)?);
            }
        }
        Ok(())
    }
}

fn start(assets: &[Asset]) -> Prefetch {
    let (mut files, mut seen, mut state) = (Vec::new(), BTreeSet::new(), State::default());
    for (entry, mut extents) in assets.iter().filter_map(Asset::remote) {
        extents.retain(|extent| seen.insert(extent.key));
        if !extents.is_empty() {
            state.total += extents
                .iter()
                .map(|it| it.range.end - it.range.start)
                .sum::<u64>();
            files.push((entry.clone(), extents));
        }
    }
    let prefetch = Prefetch(state.into());
    if files.is_empty() {
        _ = prefetch.0.outcome.set(Ok(()));
    } else {
        prefetch.clone().run(files);
    }
    prefetch
}
