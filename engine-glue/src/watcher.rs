//! Passes the VFS's changes on to Bevy, which reloads what they touch.

use std::path::PathBuf;
use std::sync::Arc;

use async_channel::Sender;
use bevy_asset::io::{AssetSourceEvent, AssetWatcher};
use rpak_vfs::{Change, Vfs, VfsWatcher};

use crate::source::Source;

/// Nobody saves files into a page or a phone's app.
const CAN_WATCH: bool = cfg!(not(any(
    target_family = "wasm",
    target_os = "android",
    target_os = "ios"
)));

/// Stands in for the watcher, which cannot start until the folder is known.
struct Requested;

impl AssetWatcher for Requested {}

/// What Bevy calls if the game watches this source.
pub(crate) fn on_request(
    source: Arc<Source>,
) -> impl FnMut(Sender<AssetSourceEvent>) -> Option<Box<dyn AssetWatcher>> {
    move |events| {
        if !CAN_WATCH {
            return None;
        }
        _ = source.events.set(events);
        Some(Box::new(Requested))
    }
}

/// Starts the watcher, if Bevy has asked for one.
pub(crate) fn start(source: &Source, vfs: &Vfs) -> Option<VfsWatcher> {
    let events = source.events.get()?.clone();
    let watcher = vfs.watch(move |changes| {
        for event in changes.iter().filter_map(event) {
            // It fails only once the app is gone.
            _ = events.try_send(event);
        }
    });
    watcher
        .inspect_err(|error| log::warn!("hot reload is off: {error}"))
        .ok()
}

fn event(change: &Change) -> Option<AssetSourceEvent> {
    let (path, event): (_, fn(PathBuf) -> _) = match change {
        // Bevy 0.18 deadlocks when it hears that a loaded folder has gained or lost a file.
        Change::Added(path) | Change::Removed(path) if cfg!(feature = "bevy-0-18") => {
            (path, AssetSourceEvent::ModifiedAsset)
        }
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
