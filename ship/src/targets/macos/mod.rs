//! macOS: an `.app`, made around an executable or copied from a template.

mod halves;
mod info;
mod seal;
mod universal;

use std::collections::BTreeSet;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use plist::Value;
use rpak_archive::Message;
use rpak_pipeline::internal::Blocks;
use rpak_pipeline::{Error, code};

pub(crate) use self::info::identifier;
use crate::contents::notices;
use crate::contents::opened;
use crate::contents::plugins;
use crate::contents::unpacked;
use crate::job::{Job, Platform};
use crate::output::archive::Archive;
use crate::output::copy::copy_file;
use crate::targets::desktop::write_game;

const INFO: &str = "Contents/Info.plist";

pub(crate) const PLATFORM: Platform = Platform {
    flags: &["--embed"],
    takes_split_pack: true,
    reads: Some(Blocks::Bc),
    export,
};

fn export(job: &mut Job) -> Result<Vec<PathBuf>, Error> {
    let template = Some(job.runtime).filter(|it| it.is_dir());
    let exe = template.map_or(Ok(job.runtime.into()), executable_of)?;
    let halves = halves::Code::choose(job, &exe)?;
    let name = Path::new(exe.file_name().unwrap_or_default());
    let app_name = app_name(job);
    let is_archive = Archive::named(job.output).is_some();
    let app = if is_archive || job.output.extension().is_some_and(|end| end == "app") {
        job.output.to_owned()
    } else {
        job.output.join(&app_name)
    };
    job.check_output(&app)?;

    let (pack, out) = (job.pack()?, job.stage(&app)?);
    let contents = if is_archive {
        out.path().join(app_name).join("Contents")
    } else {
        out.path().join("Contents")
    };
    let (code, resources) = (contents.join("MacOS"), contents.join("Resources"));
    let beside = Path::new("Resources").join(name.with_extension("rpak"));
    if let Some(template) = template {
        // The seal is no longer true, and the rest is written anew.
        let renewed = [
            "_CodeSignature".into(),
            "MacOS/plugins".into(),
            Path::new("MacOS").join(name),
            beside.clone(),
        ];
        let from = template.join("Contents");
        let mut left_out = BTreeSet::from(renewed.map(|it| from.join(it)));
        let mut names = BTreeSet::from_iter(job.runtime_names());
        let assets = job.loose_folder.as_deref().unwrap_or("assets");
        for folder in ["MacOS", "Resources"].map(|it| format!("Contents/{it}/{assets}/")) {
            for name in job.left_out_among(&pack, &folder, names.clone()) {
                left_out.insert(template.join(&name));
                names.remove(&name);
            }
        }
        copy_tree(&from, &contents, &left_out)?;
    }
    fs::create_dir_all(&resources).map_err(Error::io(&app))?;
    info::write(job, &contents, name)?;
    let written = code.join(name);
    halves.write(job, &written)?;
    write_game(job, &written, &pack, &written, &contents.join(beside))?;
    // Bevy knows nothing of bundles, and looks beside the executable.
    if let Some(folder) = job.loose_folder.clone() {
        unpacked::write(job, &pack, out.path(), &code.join(folder))?;
    }
    opened::add(job, out.path(), &code)?;
    notices::add(job, &resources)?;
    if job.listing.is_some() {
        seal::seal(&contents, &written)?;
    }
    job.commit(out, &app, Some(&|path| path.starts_with("Contents")))?;
    Ok(vec![app])
}

/// Finder shows this name, so an app that is made for players has the game's.
fn app_name(job: &Job) -> PathBuf {
    match job.listing {
        Some(listing) if !job.runtime.is_dir() => {
            let name = listing.name.replace(|it| r#"/\:*?"<>|"#.contains(it), " ");
            format!("{}.app", name.trim_start_matches(['.', ' '])).into()
        }
        _ => job
            .runtime
            .with_extension("app")
            .file_name()
            .unwrap_or_default()
            .into(),
    }
}

fn executable_of(app: &Path) -> Result<PathBuf, Error> {
    let file = app.join(INFO);
    if !file.is_file() {
        let cause = Message::new(
            "this is not a macOS app",
            "give a Mach-O executable, or an .app with Contents/Info.plist",
        );
        return Err(Error::at(code::RUNTIME, app, cause));
    }
    let name = executable_name(app, &fs::read(&file).map_err(Error::io(&file))?)?;
    Ok(app.join("Contents/MacOS").join(name))
}

/// From the Info.plist of `app`.
pub(crate) fn executable_name(app: &Path, info: &[u8]) -> Result<String, Error> {
    let info = Value::from_reader(Cursor::new(info)).ok();
    let name = info.and_then(|it| it.into_dictionary()?.remove("CFBundleExecutable"));
    name.and_then(Value::into_string).ok_or_else(|| {
        let cause = Message::new(
            "its Info.plist is damaged or has no CFBundleExecutable",
            "build the app again",
        );
        Error::at(code::RUNTIME, app, cause)
    })
}

/// Links stay links, as frameworks need them to.
fn copy_tree(from: &Path, to: &Path, left_out: &BTreeSet<PathBuf>) -> Result<(), Error> {
    fs::create_dir_all(to).map_err(Error::io(to))?;
    for item in fs::read_dir(from).map_err(Error::io(from))? {
        let name = item.map_err(Error::io(from))?.file_name();
        let (from, to) = (from.join(&name), to.join(&name));
        if left_out.contains(&from) || plugins::is_editor(&name.to_string_lossy()) {
            continue;
        }
        #[cfg(unix)]
        if let Ok(target) = from.read_link() {
            std::os::unix::fs::symlink(target, &to).map_err(Error::io(&to))?;
            continue;
        }
        if from.is_dir() {
            copy_tree(&from, &to, left_out)?
        } else {
            copy_file(&from, &to)?
        }
    }
    Ok(())
}
