//! Android: an app bundle, or an APK. That of a template comes with the asset pack that a Gradle build takes.

mod apksigner;
pub(crate) mod app;
mod bundle;
pub(crate) mod debug_key;
mod libraries;
mod manifest;
pub(crate) mod ndk;
mod page_size;
pub(crate) mod sdk;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rpak_archive::{AtomicFile, AtomicFolder, Message, Pack};
use rpak_pipeline::internal::Blocks;
use rpak_pipeline::{Error, code};

use crate::contents::unpacked;
use crate::job::{Job, Platform};
use crate::output::zipped::{PAGE, Zipped};
use crate::targets::template::Template;
pub(crate) use apksigner::PASSWORDS;
use apksigner::Signer;
pub(crate) use bundle::is_bundle;

/// Bevy reads loose assets from here, whatever its `file_path` says.
const ASSETS: &str = "assets";
const PACK: &str = "assets/game.rpak";
/// Android 8, the first that has the sound API that Bevy uses.
const LEAST_API: u32 = 26;

pub(crate) const ON_GAME_ACTIVITY: &str =
    "the game is built on GameActivity, whose Java classes only Gradle can add";
pub(crate) const GAME_ACTIVITY: &str = "have Bevy's feature `android-native-activity` in place of `android-game-activity`, \
    or build an APK with Gradle and give it with --runtime";

fn wrong_kind() -> Message {
    Message::new(
        "this is not an APK, a zip with AndroidManifest.xml at its top",
        "give the game's template APK as the runtime, or its library to `rpak ship`",
    )
}

// From "Google Play maximum size limits" in Play Console Help.
const PLAY_BASE_MODULE: u64 = 200_000_000;
const PLAY_ASSET_PACK: u64 = 1_500_000_000;
const PLAY_INSTALL_TIME: u64 = 4_000_000_000;

const GRADLE_FILES: [(&str, &str); 3] = [
    (
        "game_assets/build.gradle",
        "plugins {
    id 'com.android.asset-pack'
}

assetPack {
    packName = 'game_assets'
    dynamicDelivery {
        deliveryType = 'install-time'
    }
}

",
    ),
    (
        "game_assets/app.gradle",
        "// For the app module: apply from: '../game_assets/app.gradle'
android {
    assetPacks += [':game_assets']
    androidResources {
        // The game reads the pack in place.
        noCompress 'rpak'
    }
}
",
    ),
    (
        "BundleConfig.json",
        "{ \"compression\": { \"uncompressedGlob\": [\"assets/game.rpak\"] } }\n",
    ),
];

pub(crate) const PLATFORM: Platform = Platform {
    flags: &["--keystore"],
    takes_split_pack: false,
    reads: Some(Blocks::Astc),
    export,
};

fn export(job: &mut Job) -> Result<Vec<PathBuf>, Error> {
    let mut template = Template::open(job.runtime, wrong_kind())?;
    if !template.names().any(|name| name == "AndroidManifest.xml") {
        return Err(Error::at(code::RUNTIME, job.runtime, wrong_kind()));
    }
    template.check()?;
    let mut name = job.output.file_stem().unwrap_or_default().to_owned();
    name.push("-gradle");
    let gradle = job.output.with_file_name(name);
    let gradle = job.has_own_runtime().then_some(gradle);
    gradle.iter().try_for_each(|it| job.check_output(it))?;
    let signer = Signer::of(job, gradle.as_deref())?;
    if let Some(keystore) = &job.options.keystore {
        job.guard.protect(keystore);
    }
    job.check_file_output()?;
    let pack = job.pack()?;
    if let Some(signer) = &signer {
        signer.check_not_packed(job, &pack)?;
    }

    for warning in page_size::warnings(&mut template) {
        job.warn(code::STORE_LIMIT, warning)?;
    }

    let left_out = job.left_out_among(&pack, "assets/", template.names());
    let keep = |name: &str| is_kept(name) && !left_out.contains(name);
    template.require_none_private(job, keep)?;
    if is_bundle(job.output) {
        if !job.has_own_runtime() && job.listing.is_some_and(|it| it.identifier.is_none()) {
            let text = Message::new(
                "the app's identifier is a stand-in, and Google Play never lets it change",
                "set `identifier` under [rpak.ship]",
            );
            job.warn(code::STORE_LIMIT, text)?;
        }
        bundle::write(job, &pack, keep, signer)?;
        return Ok(vec![job.output.to_owned()]);
    }

    // The signature adds three entries.
    let entries = template.names().filter(|name| keep(name)).count() + 3;
    let entries = entries + asset_names(job, &pack)?.len();
    check_zip32(job.output, entries, job.done.pack_bytes)?;
    let apk = AtomicFile::create(job.output)?;
    let mut out = Zipped::new(apk.file(), job.output);
    template.copy_to(&mut out, keep, alignment)?;
    add_assets(job, &pack, &mut out, "")?;
    let size = out.finish()?;
    check_zip32(job.output, entries, size)?;
    warn_of_play_limits(job, &pack, size)?;
    if let Some(signer) = signer {
        signer.sign(apk.file(), job.output)?;
    }
    if let Some(gradle) = &gradle {
        let folder = AtomicFolder::create(gradle)?;
        write_asset_pack(job, &pack, folder.path())?;
        job.commit(folder, gradle, None)?;
    }
    apk.commit()?;
    Ok([job.output.to_owned()].into_iter().chain(gradle).collect())
}

/// Runs aapt2 with the arguments that `add` gives it, and gives what it printed. An error names `file`.
fn aapt2(file: &Path, add: impl FnOnce(&mut Command) -> &mut Command) -> Result<String, Error> {
    let mut command = sdk::Tool::Aapt2
        .command()
        .map_err(|it| Error::at(code::TOOLCHAIN, file, it))?;
    crate::outside::run(add(&mut command)).map_err(|cause| Error::at(code::RUNTIME, file, cause))
}

/// The names of what `add_assets` adds to a module.
fn asset_names(job: &Job, pack: &Pack) -> Result<Vec<String>, Error> {
    if job.loose_folder.is_none() {
        return Ok(vec![PACK.into()]);
    }
    let files = unpacked::files(job, pack)?.into_iter();
    Ok(files.map(|(name, _)| format!("{ASSETS}/{name}")).collect())
}

/// Adds the pack, or its files. `module` is a bundle's folder with its slash, and is empty for an APK.
fn add_assets(job: &Job, pack: &Pack, out: &mut Zipped, module: &str) -> Result<(), Error> {
    if job.loose_folder.is_some() {
        unpacked::add_to_zip(job, pack, out, &format!("{module}{ASSETS}"))
    } else {
        out.pack(&format!("{module}{PACK}"), pack)
    }
}

/// All but an earlier pack, the v1 signature and the source stamp. Later signatures lie between the
/// entries and the directory, so a copy of the entries leaves them behind.
fn is_kept(name: &str) -> bool {
    let upper = name.to_ascii_uppercase();
    let signs = upper.strip_prefix("META-INF/").is_some_and(|file| {
        let ends = [".SF", ".RSA", ".DSA", ".EC"];
        !file.contains('/')
            && (file == "MANIFEST.MF"
                || file.starts_with("SIG-")
                || ends.iter().any(|end| file.ends_with(end)))
    });
    !signs && name != PACK && name != "stamp-cert-sha256"
}

/// The alignment of an entry that ships uncompressed.
fn alignment(name: &str, stored: bool) -> Option<u16> {
    let mapped = name == PACK || name.ends_with(".so");
    // Android 11 does not install an app that targets it with a compressed resource table.
    (stored || name == "resources.arsc").then_some(if mapped { PAGE } else { 4 })
}

fn check_zip32(output: &Path, entries: usize, size: u64) -> Result<(), Error> {
    let cause = if entries >= usize::from(u16::MAX) {
        Message::new(
            "an APK holds under 65,535 files",
            "move the template's assets into the project, and give the game the plugin, which reads them from one pack",
        )
    } else if size >= u32::MAX.into() {
        Message::new(
            "an APK must be under 4 GiB",
            "make the pack smaller, or download part of it at run time",
        )
    } else {
        return Ok(());
    };
    Err(Error::at(code::OUTPUT, output, cause))
}

/// `size` is that of the app that was written, with its `pack`.
fn warn_of_play_limits(job: &mut Job, pack: &Pack, size: u64) -> Result<(), Error> {
    // Loose assets are compressed in the app, so they may take less.
    let assets = pack.size().min(size);
    let warnings = play_warnings(size - assets, assets, !is_bundle(job.output));
    (warnings.into_iter()).try_for_each(|it| job.warn(code::STORE_LIMIT, it))
}

fn play_warnings(base: u64, pack: u64, is_pack_in_base: bool) -> Vec<Message> {
    let mut warnings = Vec::new();
    let mut check = |what: &str, size: u64, (most, limit): (u64, &str), fix: &str| {
        if size > most {
            let size = size.div_ceil(1_000_000);
            let cause = format!("{what} is {size} MB, over Google Play's {limit}");
            warnings.push(Message::new(cause, fix));
        }
    };
    let base_module = (PLAY_BASE_MODULE, "200 MB for a base module");
    if base > PLAY_BASE_MODULE {
        let fix = "make the template smaller";
        check("the app without its pack", base, base_module, fix);
    } else if is_pack_in_base {
        let fix = "for Play, write an .aab, which ships the pack as the asset pack";
        check("the app", base + pack, base_module, fix);
    }
    let asset_pack = (PLAY_ASSET_PACK, "1.5 GB for one asset pack");
    check("the pack", pack, asset_pack, "make it smaller");
    let install = (PLAY_INSTALL_TIME, "4 GB for all that is installed at once");
    let fix = "deliver part of it on demand";
    check("the app", base + pack, install, fix);
    warnings
}

fn write_asset_pack(job: &mut Job, pack: &Pack, folder: &Path) -> Result<(), Error> {
    let assets = folder.join("game_assets/src/main/assets");
    fs::create_dir_all(&assets).map_err(Error::io(&assets))?;
    for (name, text) in GRADLE_FILES {
        let file = folder.join(name);
        fs::write(&file, text).map_err(Error::io(&file))?;
    }
    if job.loose_folder.is_some() {
        return unpacked::write(job, pack, folder, &assets);
    }
    Ok(pack.write_copy(&assets.join("game.rpak"))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_is_named_once_it_is_passed() {
        assert!(play_warnings(1, PLAY_BASE_MODULE - 1, true).is_empty());
        assert!(play_warnings(1, PLAY_ASSET_PACK, false).is_empty());
        for (base, pack, count, words) in [
            (1, PLAY_BASE_MODULE, 1, "as the asset pack"),
            (PLAY_BASE_MODULE + 1, 1, 1, "without its pack is 201 MB"),
            (1, PLAY_ASSET_PACK + 1, 2, "1.5 GB"),
            (1, PLAY_INSTALL_TIME, 3, "4 GB"),
        ] {
            let warnings = play_warnings(base, pack, true);
            assert_eq!(warnings.len(), count, "{warnings:?}");
            assert!(
                warnings[count - 1].to_string().contains(words),
                "{warnings:?}"
            );
        }
        let zip32 = |entries, size| check_zip32(Path::new("a.apk"), entries, size);
        assert!(zip32(65_534, (1 << 32) - 2).is_ok());
        assert!(zip32(65_535, 1).unwrap_err().to_string().contains("65,535"));
        assert!(zip32(1, 1 << 32).unwrap_err().to_string().contains("4 GiB"));
    }
}
