//! Reloads what a mounted or unmounted pack changes, in a game that does not watch its folders.

use bevy_asset::io::AssetSourceId;
use bevy_asset::{AssetPath, AssetServer};
use rpak_vfs::{Change, Subscription, Vfs};

pub(crate) fn follow(
    server: &AssetServer,
    source: AssetSourceId<'static>,
    vfs: &Vfs,
) -> Subscription {
    let server = server.clone();
    vfs.subscribe(move |changes| {
        for change in changes {
            if let Change::Added(path) | Change::Modified(path) = change {
                let path = path.as_str().strip_suffix(".meta").unwrap_or(path.as_str());
                server.reload(AssetPath::from_path_buf(path.into()).with_source(source.clone()));
            }
        }
    })
}
