//! How a game is exported.

use std::path::PathBuf;

use rpak_archive::Secret;
use rpak_pipeline::BuildOptions;

/// How [`export`](crate::export) works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// How the pack is built. Its `output` is not used, and its `profile` defaults to `client`.
    pub build: BuildOptions,
    /// A pack to ship unchanged, in place of building one.
    pub pack: Option<PathBuf>,
    /// The secrets that may open `pack`, beside that of `build`.
    pub secrets: Vec<Secret>,
    /// On the desktop, puts the pack inside the executable.
    pub embed: bool,
    /// On the web, has the page download all of the pack before the game starts.
    pub whole_pack: bool,
    /// On Android, the keystore that `apksigner` signs with. Its password is read from the environment
    /// variable `RPAK_KEYSTORE_PASSWORD`, and the key's, if it differs, from `RPAK_KEY_PASSWORD`.
    pub keystore: Option<PathBuf>,
    /// The key to sign with, if the keystore has several.
    pub key_alias: Option<String>,
    /// Has the game pass [`test`](crate::test()) before the output is put in place.
    #[cfg(feature = "run")]
    pub test: Option<crate::TestOptions>,
}

impl ExportOptions {
    /// The flags of those options that are set and that only some targets take.
    pub(crate) fn target_flags(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--embed", self.embed),
            ("--whole-pack", self.whole_pack),
            ("--keystore", self.keystore.is_some()),
        ];
        flags.into_iter().filter(|it| it.1).map(|it| it.0)
    }
}
