//! Loads cooked textures, which keep their paths, so that a `.png` may hold KTX2.
//!
//! A pack's `.meta` files say so, but many games switch those off or replace their settings. So this
//! loader stands in front of Bevy's, under the same name, and tells it the format by the content.
//! What Bevy cannot take as it was cooked is decoded to plain pixels.

use std::sync::Arc;

use async_lock::OnceCell;
use bevy_app::{App, First};
use bevy_asset::io::{Reader, SliceReader};
use bevy_asset::{AssetLoader, AssetServer, Assets, ErasedAssetLoader, LoadContext};
use bevy_ecs::prelude::*;
use bevy_image::{Image, ImageFormat, ImageFormatSetting, ImageLoader, ImageLoaderSettings};
use bevy_reflect::TypePath;
use futures_lite::future::{block_on, poll_once};
#[cfg(feature = "decode-images")]
use {
    crate::offload::offload,
    crate::plain_texture::{as_sampled, as_source, wants_pixels},
    rpak_codecs::image::{Mips, ktx2::Ktx2},
};

/// How each format that a cook writes starts, and its extension.
const SIGNATURES: [(&[u8], &str); 3] = [
    (b"\xabKTX 20\xbb", "ktx2"),
    (b"\x89PNG\r\n", "png"),
    (b"\xff\xd8\xff", "jpg"),
];

/// Bevy's own loader, which its renderer registers once it knows the GPU's formats.
#[derive(Clone, Default, Resource)]
struct BevysLoader(Arc<OnceCell<Arc<dyn ErasedAssetLoader>>>);

struct CookedImageLoader {
    bevys: BevysLoader,
    extensions: &'static [&'static str],
}

/// Runs when the plugins finish, before the renderer does.
pub(crate) fn install(app: &mut App, server: &AssetServer) {
    if !app.world().contains_resource::<Assets<Image>>() {
        return;
    }
    let bevys = BevysLoader::default();
    let is_registered = bevys.find(server);
    // This takes the place that `ImagePlugin` reserved, where the loads that have started are waiting.
    server.register_loader(CookedImageLoader {
        bevys: bevys.clone(),
        extensions: ImageLoader::SUPPORTED_FILE_EXTENSIONS,
    });
    if !is_registered {
        server.preregister_loader::<ImageLoader>(&[]);
    }
    app.insert_resource(bevys)
        .add_systems(First, |world: &World| take_over(world));
}

/// Once Bevy's loader is registered, takes its name back, for the `.meta` files that give it.
pub(crate) fn take_over(world: &World) {
    if let Some(bevys) = world.get_resource::<BevysLoader>()
        && let Some(server) = world.get_resource::<AssetServer>()
        && !bevys.0.is_initialized()
        && bevys.find(server)
    {
        server.register_loader(CookedImageLoader {
            bevys: bevys.clone(),
            extensions: &[],
        });
    }
}

impl BevysLoader {
    /// Says whether it is registered by now. It does not wait.
    fn find(&self, server: &AssetServer) -> bool {
        let asked = server.get_asset_loader_with_type_name(<ImageLoader as TypePath>::type_path());
        let Some(Ok(loader)) = block_on(poll_once(asked)) else {
            return false;
        };
        block_on(self.0.set(loader)).is_ok()
    }

    async fn load(
        &self,
        bytes: &[u8],
        settings: &ImageLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Image, BevyError> {
        let mut settings = settings.clone();
        if let Some((_, extension)) = SIGNATURES.iter().find(|it| bytes.starts_with(it.0)) {
            let Some(format) = built_in_format(extension) else {
                let feature = extension.replace("jpg", "jpeg");
                return Err(format!(
                    "this is a {feature} image; add Bevy's `{feature}` feature to the game"
                )
                .into());
            };
            settings.format = ImageFormatSetting::Format(format);
        }
        let bevys = self.0.wait().await;
        let mut reader = SliceReader::new(bytes);
        let loaded = bevys
            .load(&mut reader, &settings, context.begin_labeled_asset())
            .await?;
        let mut image: Image = loaded.take().ok_or("Bevy's image loader gave no image")?;
        if settings.array_layout.is_some() {
            // Any mip maps are of the whole image, and not of the layers that it was cut into.
            image.texture_descriptor.mip_level_count = 1;
        }
        Ok(image)
    }
}

impl AssetLoader for CookedImageLoader {
    type Asset = Image;
    type Settings = ImageLoaderSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &ImageLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Image, BevyError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        #[cfg(feature = "decode-images")]
        if let Some(texture) = cooked_texture(&bytes, context) {
            if wants_pixels(settings) {
                return as_source(texture, bytes, settings).await;
            }
            // The file is sound, so Bevy fails only if the game lacks `ktx2` or the GPU lacks the format.
            return match self.bevys.load(&bytes, settings, context).await {
                Ok(image) => Ok(image),
                Err(_) => as_sampled(texture, bytes, settings).await,
            };
        }
        let image = self.bevys.load(&bytes, settings, context).await?;
        #[cfg(feature = "decode-images")]
        if let Some(mips) = Mips::asked_by(&bytes)
            && !wants_pixels(settings)
        {
            drop(bytes);
            return Ok(offload(move || with_mips(image, mips)).await);
        }
        Ok(image)
    }

    fn extensions(&self) -> &[&str] {
        self.extensions
    }
}

/// The format of this extension, if the game has Bevy's feature for it.
pub(crate) fn built_in_format(extension: &str) -> Option<ImageFormat> {
    // Bevy logs a warning if it is asked for one that it lacks.
    let is_built_in = ImageLoader::SUPPORTED_FILE_EXTENSIONS.contains(&extension);
    is_built_in.then(|| ImageFormat::from_extension(extension))?
}

/// A file that is named `.ktx2` is the game's own, and means what it does without the plugin.
#[cfg(feature = "decode-images")]
fn cooked_texture(bytes: &[u8], context: &LoadContext) -> Option<Ktx2> {
    let extension = context.path().path().extension();
    let is_authored = extension.is_some_and(|it| it.eq_ignore_ascii_case("ktx2"));
    Ktx2::read(bytes).filter(|_| !is_authored)
}

#[cfg(feature = "decode-images")]
fn with_mips(mut image: Image, mips: Mips) -> Image {
    let (width, height) = (image.width(), image.height());
    if let Some(texels) = &mut image.data {
        image.texture_descriptor.mip_level_count = mips.append(texels, width, height);
    }
    image
}

impl TypePath for CookedImageLoader {
    fn type_path() -> &'static str {
        <ImageLoader as TypePath>::type_path()
    }

    fn short_type_path() -> &'static str {
        ImageLoader::short_type_path()
    }
}
