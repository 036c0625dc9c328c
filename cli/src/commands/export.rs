//! `rpak export`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use rpak_cli::{Download, ExportOptions, Exported, ExportedFile, Target};
use serde_json::json;

use super::build::BuildFlags;
use crate::console::{Console, Failure, Outcome, count, path_texts, texts};

const WITH_PLUGIN: &str = "With the plugin bevy_rpak, the assets would be one smaller pack, with GPU textures, \
    checksums and patches. `rpak init` shows how to add it";

/// Join a compiled game and its pack into what a store accepts
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rpak export linux harbour --runtime target/release/harbour -o dist/linux"
)]
pub struct Export {
    /// The platform
    target: Target,
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The compiled game: an executable, a template APK, an .app or IPA, or a wasm folder
    #[arg(long, value_name = "FILE")]
    runtime: PathBuf,
    /// The folder, .zip, .tar.gz, .apk, .aab or .ipa to write
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    flags: ExportFlags,
}

#[derive(clap::Args)]
pub struct ExportFlags {
    /// Ship this pack unchanged, in place of building one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["no_cache", "encrypt", "level", "format", "profile", "prune", "recorded", "delete", "split", "split_optional", "max_size"])]
    pack: Option<PathBuf>,
    /// Put the pack inside the executable (linux, windows, macos)
    #[arg(long)]
    embed: bool,
    /// Download all of the pack before the game starts, in place of streaming it (web)
    #[arg(long)]
    whole_pack: bool,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    android: AndroidFlags,
    #[command(flatten)]
    ios: IosFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "iOS")]
struct IosFlags {
    /// Sign the app with codesign and this certificate from the keychain, such as "Apple Development"
    #[arg(long, value_name = "NAME", requires = "provisioning_profile")]
    identity: Option<String>,
    /// The .mobileprovision file to sign it with
    #[arg(long, value_name = "FILE", requires = "identity")]
    provisioning_profile: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Android")]
struct AndroidFlags {
    /// Sign the APK or bundle with apksigner. Passwords come from RPAK_KEYSTORE_PASSWORD and RPAK_KEY_PASSWORD
    #[arg(long, value_name = "FILE")]
    keystore: Option<PathBuf>,
    /// The key to sign with, if the keystore has several
    #[arg(long, value_name = "NAME", requires = "keystore")]
    key_alias: Option<String>,
}

impl ExportFlags {
    pub fn options(self, console: &Console) -> Result<ExportOptions, Failure> {
        let mut options = ExportOptions::default();
        options.build = self.build.options(console)?;
        if self.pack.is_some() {
            options.secrets = self.build.pack.secrets.read()?;
        }
        options.pack = self.pack;
        options.embed = self.embed;
        options.whole_pack = self.whole_pack;
        options.keystore = self.android.keystore;
        options.key_alias = self.android.key_alias;
        options.identity = self.ios.identity;
        options.provisioning_profile = self.ios.provisioning_profile;
        Ok(options)
    }
}

impl Export {
    pub fn run(self, console: &Console) -> Outcome {
        let options = self.flags.options(console)?;
        let done = rpak_cli::export(
            self.target,
            &self.project,
            &self.runtime,
            &self.output,
            &options,
        )?;
        report(console, "Exported", &done)
    }
}

pub fn report(console: &Console, verb: &str, done: &Exported) -> Outcome {
    console.report(&done.warnings);
    let outputs = path_texts(&done.outputs);
    let value = json!({
        "outputs": outputs,
        "files": done.files,
        "removed": done.removed,
        "pack_bytes": done.pack_bytes,
        "loose_asset_bytes": done.loose_asset_bytes,
        "download": done.download,
        "loose_files": done.loose_files,
        "glibc": done.glibc,
        "uploaded": done.uploaded,
        "advice": done.advice,
        "warnings": texts(&done.warnings),
        "diagnostics": done.warnings,
    });
    let mut lines = Vec::new();
    if done.loose_files > 0 {
        let files = count(done.loose_files, "file");
        lines.push(format!(
            "Left out {files} of the runtime: copies of assets, and what is not meant to ship"
        ));
    }
    if !done.removed.is_empty() {
        let removed = done.removed.join(", ");
        lines.push(format!("Removed what no longer ships: {removed}"));
    }
    lines.extend(done.loose_asset_bytes.map(|_| WITH_PLUGIN.to_owned()));
    let assets = match done.loose_asset_bytes {
        Some(bytes) => format!("{} of loose assets", HumanBytes(bytes)),
        None => format!("a pack of {}", HumanBytes(done.pack_bytes)),
    };
    lines.push(format!("{verb} {}, with {assets}:", outputs.join(" and ")));
    lines.extend(listing(&done.files));
    lines.extend(done.download.iter().flat_map(download_lines));
    if let Some(version) = &done.glibc {
        lines.push(format!("It needs glibc {version} or later"));
    }
    lines.extend_from_slice(&done.advice);
    if let Some(address) = &done.uploaded {
        lines.push(format!("Uploaded it to {address} on itch.io"));
    }
    console.summaries(&value, lines)
}

/// A line that starts with a column of sizes.
fn sized(bytes: u64, what: &str) -> String {
    format!("{:>12}  {what}", HumanBytes(bytes).to_string())
}

fn download_lines(download: &Download) -> [String; 4] {
    const BYTES_A_SECOND: f64 = 20e6 / 8.0;
    let line = |bytes: u64, what: &str| {
        let seconds = bytes as f64 / BYTES_A_SECOND;
        sized(bytes, &format!("{seconds:>5.1} s  {what}"))
    };
    [
        "A player downloads, at 20 Mbit/s:".into(),
        line(download.code, "code"),
        line(download.assets, "assets"),
        line(download.first_screen, "of these for the first screen"),
    ]
}

/// A line for each file, or one line for a folder that holds many and no pack.
fn listing(files: &[ExportedFile]) -> Vec<String> {
    const MOST_IN_FOLDER: usize = 12;
    let mut lines = Vec::new();
    let mut rest = files;
    while let Some(first) = rest.first() {
        let mut groups = first.path.match_indices('/').map(|(at, _)| {
            let folder = &first.path[..=at];
            let inside = rest.iter().take_while(|it| it.path.starts_with(folder));
            (folder, &rest[..inside.count()])
        });
        let crowded = groups.find(|(_, files)| {
            files.len() > MOST_IN_FOLDER && !files.iter().any(|it| it.path.ends_with(".rpak"))
        });
        match crowded {
            Some((folder, files)) => {
                let bytes = files.iter().map(|it| it.bytes).sum();
                lines.push(sized(bytes, &format!("{folder} ({} files)", files.len())));
                rest = &rest[files.len()..];
            }
            None => {
                lines.push(sized(first.bytes, &first.path));
                rest = &rest[1..];
            }
        }
    }
    lines
}
