//! Bevy's own writer, for a folder that is not known until the plugins finish.

use std::path::Path;
use std::sync::Arc;

use bevy_asset::io::{AssetWriter, AssetWriterError, Writer};

use crate::source::Source;

pub(crate) struct SourceWriter(pub Arc<Source>);

impl AssetWriter for SourceWriter {
    async fn write<'a>(&'a self, path: &'a Path) -> Result<Box<Writer>, AssetWriterError> {
        self.0.writer().await?.write(path).await
    }

    async fn write_meta<'a>(&'a self, path: &'a Path) -> Result<Box<Writer>, AssetWriterError> {
        self.0.writer().await?.write_meta(path).await
    }

    async fn remove<'a>(&'a self, path: &'a Path) -> Result<(), AssetWriterError> {
        self.0.writer().await?.remove(path).await
    }

    async fn remove_meta<'a>(&'a self, path: &'a Path) -> Result<(), AssetWriterError> {
        self.0.writer().await?.remove_meta(path).await
    }

    async fn rename<'a>(&'a self, old: &'a Path, new: &'a Path) -> Result<(), AssetWriterError> {
        self.0.writer().await?.rename(old, new).await
    }

    async fn rename_meta<'a>(
        &'a self,
        old: &'a Path,
        new: &'a Path,
    ) -> Result<(), AssetWriterError> {
        self.0.writer().await?.rename_meta(old, new).await
    }

    async fn create_directory<'a>(&'a self, path: &'a Path) -> Result<(), AssetWriterError> {
        self.0.writer().await?.create_directory(path).await
    }

    async fn remove_directory<'a>(&'a self, path: &'a Path) -> Result<(), AssetWriterError> {
        self.0.writer().await?.remove_directory(path).await
    }

    async fn remove_empty_directory<'a>(&'a self, path: &'a Path) -> Result<(), AssetWriterError> {
        self.0.writer().await?.remove_empty_directory(path).await
    }

    async fn remove_assets_in_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<(), AssetWriterError> {
        self.0
            .writer()
            .await?
            .remove_assets_in_directory(path)
            .await
    }
}
