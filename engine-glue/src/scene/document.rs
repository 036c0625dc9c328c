//! A scene file with its values left as text, and the asset that holds one.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::SceneError;

/// Values by type path.
pub(super) type Values = BTreeMap<String, Box<RawValue>>;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Scene")]
pub(super) struct SceneFile {
    #[serde(default, deserialize_with = "without_repeats")]
    pub resources: Values,
    #[serde(deserialize_with = "without_repeats")]
    pub entities: BTreeMap<u64, Record>,
    /// The file's `#![enable(..)]` line, on which the meaning of its values depends.
    #[serde(skip)]
    pub extensions: Extensions,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Entity")]
pub(super) struct Record {
    #[serde(deserialize_with = "without_repeats")]
    pub components: Values,
}

impl SceneFile {
    pub fn parse(bytes: &[u8]) -> Result<Self, SceneError> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed || text.contains('\0') {
            return Err(SceneError::new(
                "this is not UTF-8 text; save the file as UTF-8",
            ));
        }
        // Skipped values are written back as they are, into a file with Unix line ends.
        let text = text.replace("\r\n", "\n");
        let error = |error: ron::error::SpannedError| {
            let place = format!("line {}", error.span.start.line);
            match error.code {
                ron::Error::ExceededRecursionLimit => {
                    SceneError::at(place, "a value is nested too deeply")
                }
                cause => SceneError::at(place, cause),
            }
        };
        let extensions = ron::Deserializer::from_str(&text)
            .map_err(error)?
            .extensions();
        let document = ron::from_str(&text).map_err(error)?;
        Ok(Self {
            extensions,
            ..document
        })
    }

    pub fn text(&self) -> Result<String, SceneError> {
        let layout = PrettyConfig::new()
            .indentor("  ")
            .new_line("\n")
            .extensions(self.extensions);
        let text = ron::ser::to_string_pretty(self, layout).map_err(SceneError::new)?;
        Ok(text + "\n")
    }

    /// How to read and write this file's values.
    pub fn options(&self) -> ron::Options {
        ron::Options::default().with_default_extension(self.extensions)
    }
}

/// An entity that was copied by hand and kept its id must not silently replace the first.
fn without_repeats<'de, D, K, V>(deserializer: D) -> Result<BTreeMap<K, V>, D::Error>
where
    D: Deserializer<'de>,
    K: Deserialize<'de> + Ord + fmt::Display,
    V: Deserialize<'de>,
{
    struct Unique<K, V>(PhantomData<(K, V)>);

    impl<'de, K, V> Visitor<'de> for Unique<K, V>
    where
        K: Deserialize<'de> + Ord + fmt::Display,
        V: Deserialize<'de>,
    {
        type Value = BTreeMap<K, V>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut map = BTreeMap::new();
            while let Some(key) = entries.next_key()? {
                if map.contains_key(&key) {
                    return Err(de::Error::custom(format!(
                        "{key} is listed twice; change or remove one"
                    )));
                }
                map.insert(key, entries.next_value()?);
            }
            Ok(map)
        }
    }

    deserializer.deserialize_map(Unique(PhantomData))
}

/// Each load makes a new `Arc`, which is how an instance sees that it is out of date.
#[derive(Asset, TypePath)]
pub(super) struct SceneAsset(pub Arc<SceneFile>);

/// Bevy picks it by asset type. It claims no extension, so `.ron` stays free for the game's loaders.
#[derive(TypePath)]
pub(super) struct SceneLoader;

impl AssetLoader for SceneLoader {
    type Asset = SceneAsset;
    type Settings = ();
    type Error = SceneError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<SceneAsset, SceneError> {
        let mut bytes = Vec::new();
        reader
            .read_to_end(&mut bytes)
            .await
            .map_err(SceneError::new)?;
        Ok(SceneAsset(Arc::new(SceneFile::parse(&bytes)?)))
    }
}
