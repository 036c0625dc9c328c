//! Bevy's `AssetReader` over the VFS.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bevy_asset::io::{AssetReader, AssetReaderError, PathStream, Reader, VecReader};
use rpak_vfs::{Error, Vfs};

use crate::cooked::built_in_format;
use crate::folders::Folder;
use crate::listing::{is_about_the_folder, listed};
use crate::offload::offload;
use crate::source::Source;
use crate::stream::AssetStream;

pub(crate) struct VfsReader(pub Arc<Source>);

impl VfsReader {
    async fn ask<T: Send + 'static>(
        &self,
        path: &Path,
        query: fn(&Vfs, String) -> Result<T, Error>,
    ) -> Result<T, AssetReaderError> {
        let Folder { vfs, root, .. } = self.0.folder().await?;
        let Ok(path) = root.join(path).into_os_string().into_string() else {
            let cause = format!("{} is not UTF-8; rename the file", path.display());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause).into());
        };
        let answer = offload(move || query(&vfs, path)).await;
        answer.map_err(|error| match error {
            // Bevy's "not found" has room for a path and nothing else, and shows it as it is.
            Error::NotFound(_) => AssetReaderError::NotFound(error.to_string().into()),
            _ => io::Error::from(error).into(),
        })
    }

    /// Whether `load_folder` gets past `path`.
    async fn can_load(&self, path: &Path) -> Result<bool, AssetReaderError> {
        let Some(server) = self.0.server() else {
            return Ok(true);
        };
        Ok(server.get_path_asset_loader(path.to_owned()).await.is_ok()
            || self.is_directory(path).await?
            || self.read_meta(path).await.is_ok())
    }
}

impl AssetReader for VfsReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Ok(AssetStream::open(self.ask(path, Vfs::get).await?).await?)
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let meta = path.with_added_extension("meta");
        // Most assets have none, so this skips the work of explaining a miss.
        let asset = self.ask(&meta, Vfs::find).await?;
        let mut stream = AssetStream::open(asset.ok_or(AssetReaderError::NotFound(meta))?).await?;
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).await?;
        // A cooked texture's names a format that Bevy cannot even parse without its feature.
        if built_in_format("ktx2").is_none()
            && let Ok(text) = str::from_utf8(&bytes)
        {
            bytes = text.replace("Format(Ktx2)", "FromExtension").into();
        }
        Ok(VecReader::new(bytes))
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        let root = self.0.folder().await?.root;
        let mut paths = Vec::new();
        for child in listed(&self.ask(path, Vfs::read_dir).await?) {
            let child = child.strip_prefix(&root).unwrap_or(&child);
            if !is_about_the_folder(child) || self.can_load(child).await? {
                paths.push(child.to_owned());
            }
        }
        Ok(Box::new(futures_lite::stream::iter(paths)))
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        self.ask(path, |vfs, path| {
            if vfs.is_dir(&path)? {
                return Ok(true);
            }
            if vfs.find(&path)?.is_some() {
                return Ok(false);
            }
            // As with Bevy's own reader, a mistyped `load_folder` fails and does not load nothing.
            vfs.read_dir(&path).map(|_| true)
        })
        .await
    }
}
