//! An app bundle: the template as the module `base`, and the pack as an install-time asset pack.
//! Manifests and resources are protocol buffers there, which the Android SDK's `aapt2` makes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use rpak_archive::{AtomicFile, AtomicFolder, Message, Pack};
use rpak_pipeline::{Error, code};
use zip::ZipArchive;

use super::apksigner::Signer;
use super::{PACK, aapt2, add_assets, asset_names, check_zip32, warn_of_play_limits};
use crate::job::Job;
use crate::output::zipped::Zipped;
use crate::paths::has_extension;

const ASSET_PACK: &str = "game_assets";
const MANIFEST: &str = "AndroidManifest.xml";
/// The release of bundletool whose layout this is.
const BUNDLETOOL: &str = "1.18.1";
/// The folders of `lib/`, in the order of their numbers from 1 in bundletool's targeting.proto.
const ABIS: [&str; 8] = [
    "armeabi",
    "armeabi-v7a",
    "arm64-v8a",
    "x86",
    "x86_64",
    "mips",
    "mips64",
    "riscv64",
];

pub(crate) fn is_bundle(output: &Path) -> bool {
    has_extension(output, "aab")
}

/// `keep` chooses among the template's entries.
pub(super) fn write(
    job: &mut Job,
    pack: &Pack,
    keep: impl Fn(&str) -> bool,
    signer: Option<Signer>,
) -> Result<(), Error> {
    let output = job.output;
    let work = AtomicFolder::create(output.with_added_extension("work.rpak-tmp"))?;
    let (base, assets) = (work.path().join("base.apk"), work.path().join("assets.apk"));
    aapt2(job.runtime, |it| {
        it.args(["convert", "--output-format", "proto", "-o"]);
        it.arg(&base).arg(job.runtime)
    })?;
    link_asset_pack(job.runtime, &assets)?;

    let bundle = AtomicFile::create(output)?;
    let mut out = Zipped::new(bundle.file(), output);
    add_bytes(&mut out, "BundleConfig.pb", &config())?;
    let mut names = add_module(&mut out, "base", &base, keep)?;
    let mut count = names.len();
    let has = |abi: &str| {
        names
            .iter()
            .any(|it| it.starts_with(&format!("lib/{abi}/")))
    };
    for (narrow, wide) in [("armeabi-v7a", "arm64-v8a"), ("x86", "x86_64")] {
        if has(narrow) && !has(wide) {
            let text = Message::new(
                format!("it has code for {narrow}, and Google Play then also needs {wide}"),
                "build the game for both",
            );
            job.warn(code::STORE_LIMIT, text)?;
        }
    }
    add_directories(&mut out, "base", &names, job.runtime)?;
    names = add_module(&mut out, ASSET_PACK, &assets, |name| name == MANIFEST)?;
    names.extend(asset_names(job, pack)?);
    count += names.len();
    add_directories(&mut out, ASSET_PACK, &names, job.runtime)?;
    add_assets(job, pack, &mut out, &format!("{ASSET_PACK}/"))?;
    let size = out.finish()?;

    warn_of_play_limits(job, pack, size)?;
    if let Some(signer) = signer {
        check_zip32(output, count, size)?;
        signer.sign(bundle.file(), output)?;
    }
    Ok(bundle.commit()?)
}

/// Writes to `apk` the manifest of an asset pack for the app `template`.
fn link_asset_pack(template: &Path, apk: &Path) -> Result<(), Error> {
    let package = aapt2(template, |it| {
        it.args(["dump", "packagename"]).arg(template)
    })?;
    let package = package.trim();
    if !package
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || "._".contains(it))
    {
        let cause = Message::new(
            format!("{package} is not the name of an Android package"),
            "build the template again",
        );
        return Err(Error::at(code::RUNTIME, template, cause));
    }
    let manifest = format!(
        r#"<manifest xmlns:dist="http://schemas.android.com/apk/distribution" package="{package}" split="{ASSET_PACK}">
<dist:module dist:type="asset-pack"><dist:fusing dist:include="true"/><dist:delivery><dist:install-time/></dist:delivery></dist:module>
</manifest>"#
    );
    let file = apk.with_file_name(MANIFEST);
    fs::write(&file, manifest).map_err(Error::io(&file))?;
    aapt2(template, |it| {
        it.args(["link", "--proto-format", "--manifest"]).arg(file);
        it.arg("-o").arg(apk)
    })?;
    Ok(())
}

/// Copies the files of `apk` that `keep` accepts to where a module has them, and gives their names in `apk`.
fn add_module(
    out: &mut Zipped,
    module: &str,
    apk: &Path,
    keep: impl Fn(&str) -> bool,
) -> Result<Vec<String>, Error> {
    let failed = |cause: zip::result::ZipError| Error::at(code::IO, apk, cause.to_string());
    let file = File::open(apk).map_err(Error::io(apk))?;
    let mut zip = ZipArchive::new(BufReader::new(file)).map_err(failed)?;
    let names = zip
        .file_names()
        .filter(|name| !name.ends_with('/') && keep(name));
    let names = Vec::from_iter(names.map(str::to_owned));
    for name in &names {
        let folder = match name.split_once('/') {
            Some(("assets" | "lib" | "res", _)) => "",
            None if name == "resources.pb" => "",
            None if name == MANIFEST => "manifest/",
            None if name.starts_with("classes") && name.ends_with(".dex") => "dex/",
            _ => "root/",
        };
        let mut entry = zip.by_name(name).map_err(failed)?;
        let path = format!("{module}/{folder}{name}");
        out.file(&path, 0o644, entry.size(), None, &mut entry)?;
    }
    Ok(names)
}

/// Adds `assets.pb` and `native.pb`, which say what devices each folder of a module is for.
fn add_directories(
    out: &mut Zipped,
    module: &str,
    names: &[String],
    template: &Path,
) -> Result<(), Error> {
    let folders = BTreeSet::from_iter(names.iter().filter_map(|it| Some(it.rsplit_once('/')?.0)));
    let directory = |path: &str, targeting: &[u8]| {
        let fields = [field(1, path.as_bytes()), field(2, targeting)];
        field(1, &fields.concat())
    };
    let (mut assets, mut native) = (Vec::new(), Vec::new());
    for folder in folders {
        if folder.split('/').next() == Some("assets") {
            assets.extend(directory(folder, &[]));
        } else if let Some(abi) = folder.strip_prefix("lib/") {
            let Some(index) = ABIS.iter().position(|it| *it == abi) else {
                let cause = Message::new(
                    format!("{folder} is not the folder of an Android ABI"),
                    "remove it",
                );
                return Err(Error::at(code::RUNTIME, template, cause));
            };
            let alias = [1 << 3, index as u8 + 1];
            native.extend(directory(folder, &field(1, &alias)));
        }
    }
    for (name, bytes) in [("assets.pb", assets), ("native.pb", native)] {
        if !bytes.is_empty() {
            add_bytes(out, &format!("{module}/{name}"), &bytes)?;
        }
    }
    Ok(())
}

/// bundletool's `BundleConfig`, with its version and the one file that must stay uncompressed.
fn config() -> Vec<u8> {
    let version = field(1, &field(2, BUNDLETOOL.as_bytes()));
    let compression = field(3, &field(1, PACK.as_bytes()));
    [version, compression].concat()
}

/// A string or a message as a field of a protocol buffer.
fn field(number: u8, content: &[u8]) -> Vec<u8> {
    let (mut bytes, mut len) = (vec![number << 3 | 2], content.len());
    while len >= 0x80 {
        bytes.push(len as u8 | 0x80);
        len >>= 7;
    }
    bytes.push(len as u8);
    bytes.extend(content);
    bytes
}

fn add_bytes(out: &mut Zipped, name: &str, mut bytes: &[u8]) -> Result<(), Error> {
    out.file(name, 0o644, bytes.len() as u64, None, &mut bytes)
}
