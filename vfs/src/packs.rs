//! The rpak layer, whose packs can change while a game runs.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::Error;
use crate::hashes::Hashes;
use crate::mount::Mount;
use crate::search::Search;

pub(crate) struct Packs {
    /// Locked for the whole of a change, so that two cannot cross.
    pub search: Mutex<Search>,
    mounts: RwLock<Arc<[Mount]>>,
    /// Those of `mounts`, from the first change on. A game that never mounts again pays nothing.
    pub hashes: Mutex<Option<Hashes>>,
}

impl Packs {
    pub fn open(mut search: Search) -> Result<Self, Error> {
        Ok(Self {
            mounts: RwLock::new(search.run()?.into()),
            search: search.into(),
            hashes: Mutex::default(),
        })
    }

    /// In search order.
    pub fn mounts(&self) -> Arc<[Mount]> {
        let mounts = self.mounts.read();
        mounts.unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_mounts(&self, mounts: Arc<[Mount]>) {
        *self.mounts.write().unwrap_or_else(PoisonError::into_inner) = mounts;
    }
}
