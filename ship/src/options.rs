//! How a game is built and exported.

use std::path::PathBuf;

use rpak_archive::Secret;
use rpak_pipeline::BuildOptions;

/// How [`ship`](crate::ship) works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ShipOptions {
    /// How the game and its pack are joined. The build's `profile` defaults to the platform's:
    /// `desktop`, `mobile` or `web`.
    pub export: ExportOptions,
    /// A game that was built elsewhere, in place of building one with cargo. For the web, it is cargo's
    /// `.wasm` or the folder that wasm-bindgen wrote. For a phone, it may also be a whole app.
    /// Android and macOS take one for each CPU.
    pub runtimes: Vec<PathBuf>,
    /// Installs the APK with adb.
    pub install: bool,
    /// Uploads the output with butler, to the itch.io project that project.toml names.
    pub upload: bool,
    /// The channel to upload to. The default is the target's name.
    pub channel: Option<String>,
    /// How cargo builds the game.
    pub cargo: CargoOptions,
}

/// What [`ship`](crate::ship) passes to `cargo build`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CargoOptions {
    /// The package, in a workspace that has several games.
    pub package: Option<String>,
    /// The binary, in a package that has several.
    pub bin: Option<String>,
    /// The features to turn on.
    pub features: Vec<String>,
    /// Turns off the default features.
    pub no_default_features: bool,
    /// Cargo's profile. The default is `release`. For the web, it is `web-release` if the game has that,
    /// and else `release` with settings for size.
    pub profile: Option<String>,
    /// The target triple, or for Android and macOS several. An item may have commas between triples. The
    /// default is this machine's, or the usual one for another platform.
    pub triples: Vec<String>,
    /// The oldest glibc that a Linux game runs on, or `system` for this machine's. The default is 2.28 where
    /// cargo-zigbuild is installed.
    pub glibc: Option<String>,
    /// Fails if Cargo.lock is out of date.
    pub locked: bool,
    /// Has cargo print no progress.
    pub quiet: bool,
}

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
    /// On iOS, the name of the certificate in the keychain that `codesign` signs with.
    pub identity: Option<String>,
    /// The provisioning profile that goes with it.
    pub provisioning_profile: Option<PathBuf>,
    /// Has the game pass [`test`](crate::test()) before the output is put in place.
    #[cfg(feature = "run")]
    pub test: Option<crate::TestOptions>,
}
