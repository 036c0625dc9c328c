//! Passes the VFS's changes on to Bevy, which reloads what they touch.

use std::path::PathBuf;

use async_channel::Sender;
use bevy_asset::io::{AssetSourceEvent, AssetWatcher};
use rpak_vfs::{Change, Vfs, VfsWatcher};

struct Watcher {
    _until_dropped: VfsWatcher,
}

impl AssetWatcher for Watcher {}

pub(crate) fn start(vfs: &Vfs, events: Sender<AssetSourceEvent>) -> Option<Box<dyn AssetWatcher>> {
    if !crate::remount::CAN_WATCH {
        return None;
    }
    let watcher = vfs.watch(move |changes| {
        for event in changes.iter().filter_map(event) {
            // It fails only once the app is gone.
            _ = events.try_send(event);
        }
    });
    match watcher {
        Ok(watcher) => Some(Box::new(Watcher {
            _until_dropped: watcher,
        })),
        Err(error) => {
            log::warn!("hot reload is off: {error}");
            None
        }
    }
}

fn event(change: &Change) -> Option<AssetSourceEvent> {
    let (path, event): (_, fn(PathBuf) -> _) = match change {
        Change::Added(path) => (path, AssetSourceEvent::AddedAsset),
        Change::Modified(path) => (path, AssetSourceEvent::ModifiedAsset),
        Change::Removed(path) => (path, AssetSourceEvent::RemovedAsset),
        _ => {
            log::warn!("{change}");
            return None;
        }
    };
    Some(match path.as_str().strip_suffix(".meta") {
        // Settings that come or go change the asset too, and Bevy reloads for this event alone.
        Some(asset) => AssetSourceEvent::ModifiedMeta(asset.into()),
        None => event(path.as_str().into()),
    })
}
