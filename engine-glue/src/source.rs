//! The state behind one of Bevy's readers, with its writer and its watcher.

use std::io;
use std::sync::{Arc, OnceLock, Weak};

use bevy_asset::AssetServer;
use bevy_asset::io::{AssetSource, AssetSourceId, ErasedAssetWriter};
use bevy_ecs::prelude::*;
use rpak_vfs::{Error, Vfs};

use crate::folders::Folder;
use crate::gate::Gate;

pub(crate) type Opened = Result<Vfs, Arc<Error>>;

pub(crate) struct Source {
    pub id: AssetSourceId<'static>,
    /// What is served until the plugins finish.
    pub opened: Opened,
    gate: Arc<Gate>,
    settled: OnceLock<Settled>,
    /// Set if Bevy asks for a watcher.
    #[cfg(feature = "watch")]
    pub events: OnceLock<async_channel::Sender<bevy_asset::io::AssetSourceEvent>>,
}

struct Settled {
    folder: Result<Folder, Arc<Error>>,
    writer: OnceLock<Option<Box<dyn ErasedAssetWriter>>>,
    server: Weak<AssetServer>,
}

/// The server holds its sources, so they hold it only weakly, through this.
#[derive(Resource)]
struct SharedServer(Arc<AssetServer>);

impl Source {
    pub fn new(id: AssetSourceId<'static>, opened: Opened, gate: &Arc<Gate>) -> Arc<Self> {
        Arc::new(Self {
            id,
            opened,
            gate: gate.clone(),
            settled: OnceLock::new(),
            #[cfg(feature = "watch")]
            events: OnceLock::new(),
        })
    }

    /// All of the VFS that was opened.
    pub fn whole(&self) -> Result<Folder, Arc<Error>> {
        self.opened.as_ref().map(Folder::whole).map_err(Arc::clone)
    }

    pub fn is_settled(&self) -> bool {
        self.settled.get().is_some()
    }

    /// Fixes what it serves from now on.
    pub fn settle(
        &self,
        world: &mut World,
        server: &AssetServer,
        folder: Result<Folder, Arc<Error>>,
    ) {
        let shared = world.get_resource_or_insert_with(|| SharedServer(server.clone().into()));
        _ = self.settled.set(Settled {
            folder,
            writer: OnceLock::new(),
            server: Arc::downgrade(&shared.0),
        });
    }

    /// A VFS that failed to open fails every load, so that nothing is read from another place.
    pub async fn folder(&self) -> io::Result<Folder> {
        self.gate.pass().await;
        let folder = match self.settled.get() {
            Some(settled) => settled.folder.clone(),
            None => self.whole(),
        };
        folder.map_err(io::Error::other)
    }

    pub async fn writer(&self) -> io::Result<&dyn ErasedAssetWriter> {
        let folder = self.folder().await?.written;
        let open = || AssetSource::get_default_writer(folder?.to_str()?.into())(true);
        let writer = self
            .settled
            .get()
            .and_then(|it| it.writer.get_or_init(open).as_deref());
        writer
            .ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, "these assets are read-only"))
    }

    pub fn server(&self) -> Option<Arc<AssetServer>> {
        self.settled.get()?.server.upgrade()
    }
}
