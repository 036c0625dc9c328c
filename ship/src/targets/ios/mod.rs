//! iOS: an IPA, which `codesign` may sign.

pub(crate) mod app;
mod codesign;

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFile, AtomicFolder, Message, Pack};
use rpak_pipeline::internal::{Blocks, private};
use rpak_pipeline::{Error, code};
use zip::ZipArchive;

pub(crate) use self::codesign::Signer;
use crate::contents::unpacked;
use crate::job::{Job, Platform};
use crate::output::copy::require_no_key;
use crate::output::zipped::Zipped;
use crate::paths::resolved;
use crate::targets::macos::executable_name;
use crate::targets::template::Template;

const PACK: &str = "game.rpak";

fn wrong_kind() -> Message {
    Message::new(
        "this is not an iOS app",
        "give as the runtime an .app folder with \
    Info.plist at its top, an IPA with one such folder in Payload/, or to `rpak ship` the game's executable",
    )
}

/// Uncompressed. From "Maximum build file sizes" in App Store Connect Help.
const APP_STORE: u64 = 4_000_000_000;

pub(crate) const PLATFORM: Platform = Platform {
    flags: &["--identity"],
    takes_split_pack: false,
    reads: Some(Blocks::Astc),
    export,
};

fn export(job: &mut Job) -> Result<Vec<PathBuf>, Error> {
    let (app, mut template) = if job.runtime.is_dir() {
        (app_of_folder(job.runtime), None)
    } else {
        let template = Template::open(job.runtime, wrong_kind())?;
        (app_of_ipa(&template), Some(template))
    };
    let app = app.ok_or_else(|| Error::at(code::RUNTIME, job.runtime, wrong_kind()))?;
    template.as_mut().map(Template::check).transpose()?;
    check_executable(job.runtime, |name| match &mut template {
        Some(template) => start_of(template.entry(&format!("{app}/{name}"))?),
        None => {
            let file = Some(job.runtime.join(name)).filter(|file| file.is_file())?;
            start_of(File::open(file).ok()?)
        }
    })?;
    job.check_file_output()?;
    let pack = job.pack()?;

    let ipa = AtomicFile::create(job.output)?;
    let mut out = Zipped::new(ipa.file(), job.output);
    let in_folder = job.runtime_names();
    let names = match &template {
        Some(template) => Vec::from_iter(template.names().map(str::to_owned)),
        None => Vec::from_iter(in_folder.iter().map(|it| format!("{app}/{it}"))),
    };
    let assets = format!("{app}/{}", job.loose_folder.as_deref().unwrap_or("assets"));
    let left_out = job.left_out_among(&pack, &format!("{assets}/"), names);
    let keep = |name: &str| {
        is_kept(&app, name) && !left_out.contains(name) && !left_out.contains(&format!("{name}/"))
    };
    if let Some(mut template) = template {
        template.require_none_private(job, keep)?;
        template.copy_to(&mut out, keep, |_, stored| stored.then_some(1))?;
    } else {
        let shipped = in_folder.iter().filter(|it| keep(&format!("{app}/{it}")));
        job.require_none_private(shipped.map(String::as_str), |name| {
            let file = Some(job.runtime.join(name)).filter(|it| it.is_file())?;
            private::holds(&name.parse().ok()?, || File::open(file).ok())
        })?;
        out.folder("Payload", 0o755)?;
        add_folder(&mut out, job.runtime, &app, &keep)?;
    }
    if job.loose_folder.is_some() {
        unpacked::add_to_zip(job, &pack, &mut out, &assets)?;
    } else {
        out.pack(&format!("{app}/{PACK}"), &pack)?;
    }
    if out.content_bytes >= APP_STORE {
        let size = out.content_bytes / 1_000_000;
        let text = Message::new(
            format!("the app is {size} MB uncompressed, and the App Store takes under 4 GB"),
            "make the pack smaller",
        );
        job.warn(code::STORE_LIMIT, text)?;
    }
    out.finish()?;
    if let Some(signer) = Signer::of(job.options)? {
        sign(job, &signer, ipa.file(), &app, &pack)?;
    }
    ipa.commit()?;
    Ok(vec![job.output.to_owned()])
}

/// Replaces the bytes of `ipa`, which has the folder `app`.
fn sign(
    job: &mut Job,
    signer: &Signer,
    mut ipa: &File,
    app: &str,
    pack: &Pack,
) -> Result<(), Error> {
    let output = job.output;
    let work = AtomicFolder::create(output.with_added_extension("work.rpak-tmp"))?;
    let files = std::path::absolute(work.path().join("ipa")).map_err(Error::io(output))?;
    let unpacked = ZipArchive::new(ipa).and_then(|mut zip| zip.extract(&files));
    unpacked.map_err(|cause| Error::at(code::IO, output, cause.to_string()))?;
    let folder = files.join(app);
    if signer.is_for_app_store() && !folder.join("Assets.car").exists() {
        let text = Message::new(
            "the App Store takes icons only in an asset catalogue, which this app lacks",
            "give an app from Xcode with --runtime, or sign with an ad hoc profile",
        );
        job.warn(code::STORE_LIMIT, text)?;
    }
    signer.sign(&folder, work.path(), output)?;

    (ipa.set_len(0).and_then(|()| ipa.rewind())).map_err(Error::io(output))?;
    let mut out = Zipped::new(ipa, output);
    let packed = format!("{app}/{PACK}");
    let keep = |name: &str| name != packed;
    let tops = fs::read_dir(&files).map_err(Error::io(output))?.flatten();
    for top in BTreeSet::from_iter(tops.map(|it| it.file_name())) {
        add_tree(&mut out, &files.join(&top), &top.to_string_lossy(), &keep)?;
    }
    if job.loose_folder.is_none() {
        out.pack(&packed, pack)?;
    }
    out.finish().map(drop)
}

/// Enough for any Info.plist.
fn start_of(file: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(1 << 22).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// `read` gives the start of a file in the app.
fn check_executable(
    runtime: &Path,
    mut read: impl FnMut(&str) -> Option<Vec<u8>>,
) -> Result<(), Error> {
    // 64-bit, and the two kinds of universal file.
    const MACH_O: [&[u8]; 3] = [
        b"\xcf\xfa\xed\xfe",
        b"\xca\xfe\xba\xbe",
        b"\xca\xfe\xba\xbf",
    ];
    let name = executable_name(runtime, &read("Info.plist").unwrap_or_default())?;
    if read(&name).is_some_and(|exe| MACH_O.iter().any(|magic| exe.starts_with(magic))) {
        return Ok(());
    }
    let cause = Message::new(
        format!("its executable, {name}, is missing or is not Mach-O"),
        "give the game as built for iOS",
    );
    Err(Error::at(code::RUNTIME, runtime, cause))
}

/// The folder's name in the IPA.
fn app_of_folder(folder: &Path) -> Option<String> {
    let name = [folder, &resolved(folder)]
        .into_iter()
        .filter_map(|path| path.file_name()?.to_str())
        .find(|name| name.ends_with(".app"))
        .map(|name| format!("Payload/{name}"));
    name.filter(|_| folder.join("Info.plist").is_file())
}

fn app_of_ipa(template: &Template) -> Option<String> {
    let is_app = |folder: &&str| {
        let name = folder.strip_prefix("Payload/");
        name.is_some_and(|name| name.ends_with(".app") && !name.contains('/'))
    };
    let folders = template
        .names()
        .filter_map(|it| it.strip_suffix("/Info.plist"));
    let apps = BTreeSet::from_iter(folders.filter(is_app));
    let only = apps.first().filter(|_| apps.len() == 1);
    only.map(|app| (*app).to_owned())
}

/// All but an earlier pack, the app's seal and Finder's notes. A framework's own seal is still true.
fn is_kept(app: &str, name: &str) -> bool {
    let inside = name.strip_prefix(app).and_then(|it| it.strip_prefix('/'));
    match inside.and_then(|inside| inside.split('/').next()) {
        // The Mac that signs the app does not tell letter cases apart.
        Some(top) => {
            !top.eq_ignore_ascii_case(PACK) && top != "_CodeSignature" && top != "CodeResources"
        }
        None => !name.starts_with("__MACOSX/"),
    }
}

/// Adds `path` as `name`, and what is below it in the order of the names. Links are not followed.
fn add_tree(
    out: &mut Zipped,
    path: &Path,
    name: &str,
    keep: &impl Fn(&str) -> bool,
) -> Result<(), Error> {
    if !keep(name) {
        return Ok(());
    }
    let found = path.symlink_metadata().map_err(Error::io(path))?;
    if found.is_symlink() {
        let target = fs::read_link(path).map_err(Error::io(path))?;
        out.link(name, target.to_str().ok_or_else(|| not_text(path))?)
    } else if found.is_file() {
        let open = || File::open(path).map_err(Error::io(path));
        require_no_key(path.display(), open()?)?;
        out.file(name, mode(&found), found.len(), None, &mut open()?)
    } else if found.is_dir() {
        add_folder(out, path, name, keep)
    } else {
        let cause = Message::new(
            "this is not a file, a folder or a link",
            "remove it from the app",
        );
        Err(Error::at(code::RUNTIME, path, cause))
    }
}

/// `path` itself may be a link to the folder.
fn add_folder(
    out: &mut Zipped,
    path: &Path,
    name: &str,
    keep: &impl Fn(&str) -> bool,
) -> Result<(), Error> {
    out.folder(name, mode(&path.metadata().map_err(Error::io(path))?))?;
    let children: BTreeSet<_> = fs::read_dir(path)
        .and_then(|items| items.map(|item| Ok(item?.file_name())).collect())
        .map_err(Error::io(path))?;
    children.iter().try_for_each(|child| {
        let path = path.join(child);
        let child = child.to_str().ok_or_else(|| not_text(&path))?;
        add_tree(out, &path, &format!("{name}/{child}"), keep)
    })
}

fn not_text(path: &Path) -> Error {
    let cause = Message::new("a name in an IPA must be UTF-8", "rename it");
    Error::at(code::RUNTIME, path, cause)
}

#[cfg(unix)]
fn mode(found: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(found)
}

/// With no modes to keep, everything may run, so that the executable does.
#[cfg(not(unix))]
fn mode(_: &Metadata) -> u32 {
    0o755
}
