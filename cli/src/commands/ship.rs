//! `rpak ship`.

use std::path::PathBuf;

use rpak_cli::{ShipOptions, Target};

use super::export::{ExportFlags, report};
use super::test::TestFlags;
use crate::console::{Console, Outcome};

/// Build a game and its assets, and write the file to upload
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rpak ship web -o dist/harbour-web.zip",
    mut_group("TestFlags", |group| group.requires("test"))
)]
pub struct Ship {
    /// The platform
    target: Target,
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The folder, .zip, .tar.gz, .apk, .aab or .ipa to write
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// A game that was built elsewhere, in place of building one. For Android and macOS, give one for each CPU
    #[arg(long, value_name = "FILE", conflicts_with = "CargoFlags")]
    runtime: Vec<PathBuf>,
    /// Install the APK with adb (android)
    #[arg(long)]
    install: bool,
    /// Upload the output with butler, to the project that `itch` names under [rpak.ship]. The key comes from BUTLER_API_KEY
    #[arg(long)]
    upload: bool,
    /// The itch.io channel to upload to [default: the platform's name]
    #[arg(long, value_name = "NAME", requires = "upload")]
    channel: Option<String>,
    /// Start the game as `rpak test` does, and write the output only if it passes
    #[arg(long)]
    test: bool,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    cargo: CargoFlags,
    #[command(flatten, next_help_heading = "Test")]
    test_flags: TestFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cargo")]
struct CargoFlags {
    /// The package to build
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// The binary to build
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// The features to turn on, with commas between them
    #[arg(long, short = 'F', value_name = "LIST")]
    features: Vec<String>,
    /// Turn off the default features
    #[arg(long)]
    no_default_features: bool,
    /// Cargo's profile [default: release, or for the web the game's web-release]
    #[arg(long, value_name = "NAME")]
    cargo_profile: Option<String>,
    /// The target triple, or several for Android and macOS [default: this machine's, or the usual one for the platform]
    #[arg(long = "target", value_name = "TRIPLE")]
    triples: Vec<String>,
    /// The oldest glibc that a Linux game runs on, or `system` [default: 2.28 where cargo-zigbuild is installed]
    #[arg(long, value_name = "VERSION")]
    glibc: Option<String>,
    /// Fail if Cargo.lock is out of date
    #[arg(long)]
    locked: bool,
}

impl Ship {
    pub fn run(self, console: &Console) -> Outcome {
        let mut options = ShipOptions::default();
        options.export = self.export.options(console)?;
        options.export.test = self.test.then(|| self.test_flags.options());
        options.runtimes = self.runtime;
        options.install = self.install;
        options.upload = self.upload;
        options.channel = self.channel;
        options.cargo.package = self.cargo.package;
        options.cargo.bin = self.cargo.bin;
        options.cargo.features = self.cargo.features;
        options.cargo.no_default_features = self.cargo.no_default_features;
        options.cargo.profile = self.cargo.cargo_profile;
        options.cargo.triples = self.cargo.triples;
        options.cargo.glibc = self.cargo.glibc;
        options.cargo.locked = self.cargo.locked;
        options.cargo.quiet = console.quiet;
        let done = rpak_cli::ship(self.target, &self.project, &self.output, options)?;
        let verb = if self.test {
            "Tested and shipped"
        } else {
            "Shipped"
        };
        report(console, verb, &done)
    }
}
