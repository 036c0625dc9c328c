//! The web: a folder to serve, with a page that brings the game's code, and streams the pack or loads it first.
//! A game with no plugin fetches its loose assets by itself.

mod bevy_cli;
mod choose;
mod code;
mod glue;
mod hashed;
mod html;
mod loader;
mod page;
#[cfg(feature = "run")]
pub(crate) mod recording;
mod start;
pub(crate) mod stream;
mod trunk;

use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFolder, Format, Message, Pack};
use rpak_pipeline::Error;
use rpak_pipeline::code::{ARGUMENT, RUNTIME, STORE_LIMIT};
use rpak_pipeline::internal::require_sound;
use rpak_registry::Index;

use self::loader::Loader;
use self::page::Page;
use crate::contents::{notices, unpacked};
use crate::job::{Job, Platform};
use crate::output::copy::copy_file;

const PAGE: &str = "index.html";
const LOADER: &str = "rpak-loader.js";
/// Cloudflare Pages takes no larger file.
const LARGEST_FILE: u64 = 25 << 20;

fn wrong_kind() -> Message {
    Message::new(
        "this is not a web build",
        "give the folder that `wasm-bindgen --target web` or Trunk wrote",
    )
}

pub(crate) const PLATFORM: Platform = Platform {
    flags: &["--whole-pack"],
    takes_split_pack: true,
    // Most desktop browsers lack ASTC, and most phones lack BC.
    reads: None,
    export,
};

fn export(job: &mut Job) -> Result<Vec<PathBuf>, Error> {
    if !job.runtime.is_dir() {
        return Err(Error::at(RUNTIME, job.runtime, wrong_kind()));
    }
    let renewed = |name: &str| [PAGE, LOADER].contains(&name) || hashed::is_pack_name(name);
    let mut files = require_sound(Index::scan(job.runtime, |path| renewed(path.as_str())))?;
    let mut page = Page::read(job, &files)?;

    let can_stream = !job.options.whole_pack && stream::is_supported(&files)?;

    let (pack, out) = (job.pack()?, job.stage(job.output)?);
    let markup = page.markup(&files);
    job.leave_out_packed(&pack, &mut files, |name| markup.contains(name));
    for file in &files.files {
        let to = out.path().join(page.place_of(&file.path));
        copy_file(&files.location(file), &to)?;
    }
    page.copy_files(job, &markup, out.path())?;
    if let Some(listing) = job.listing {
        page.add_listing(listing, out.path())?;
    }
    let mut loader = Loader::default();
    let loose = job.loose_folder.clone();
    match &loose {
        Some(folder) => unpacked::write(job, &pack, out.path(), &out.path().join(folder))?,
        None => write_pack(job, pack, can_stream, out.path(), &mut loader)?,
    }
    // wasm-bindgen's script names the module too, and is no part of the page's own markup.
    let paths = files.files.iter().map(|it| it.path.as_str());
    let stems = paths.filter_map(|it| it.strip_suffix("_bg.wasm"));
    let scripts = Vec::from_iter(stems.map(|stem| format!("{stem}.js")));
    (files.files).retain(|it| scripts.iter().all(|script| script != it.path.as_str()));
    let own_markup = page.markup(&files);
    loader.add_code(job, &mut page, &own_markup, out.path())?;
    let name = loader.pack.clone().unwrap_or_default();
    loader.write(job, page, out.path())?;
    notices::add(job, out.path())?;
    let written = Index::scan(out.path(), |_| false).files;
    let sizes = Vec::from_iter(written.iter().map(|it| (it.path.as_str(), it.stamp.size)));
    for warning in itch_warnings(&sizes) {
        job.warn(STORE_LIMIT, warning)?;
    }
    let is_loaded = |path: &Path| loose.as_ref().is_some_and(|it| path.starts_with(it));
    job.commit(out, job.output, Some(&is_loaded))?;

    remove_earlier_packs(job, &name)?;
    Ok(vec![job.output.to_owned()])
}

/// The packs of earlier exports have other names than the `current` one, so none was replaced.
fn remove_earlier_packs(job: &Job, current: &str) -> Result<(), Error> {
    let present = fs::read_dir(job.output).into_iter().flatten().flatten();
    let others = present
        .filter(|it| it.file_name() != current)
        .map(|it| it.path());
    for main in Vec::from_iter(others.filter(|it| hashed::is_exported_pack(it))) {
        let pack = job.opener().open(&main);
        let parts = pack.iter().flat_map(Pack::parts);
        let mut files = Vec::from_iter(parts.map(|part| PathBuf::from(part.name())));
        drop(pack);
        files.push(main);
        for file in files.iter().filter(|it| !job.guard.is_input(it)) {
            fs::remove_file(file).map_err(Error::io(file))?;
        }
    }
    Ok(())
}

/// Writes the pack into `folder`, and tells the `loader` of it.
fn write_pack(
    job: &Job,
    pack: Pack,
    can_stream: bool,
    folder: &Path,
    loader: &mut Loader,
) -> Result<(), Error> {
    let is_streamed = can_stream && pack.format() == Format::V3;
    if pack.is_split() && !is_streamed {
        let cause = Message::new(
            "only a desktop export and a streamed web export take a split pack",
            "leave out --whole-pack, or do not split it",
        );
        return Err(Error::at(ARGUMENT, job.output, cause));
    }
    let scratch = AtomicFolder::create(job.output.with_added_extension("parts.rpak-tmp"))?;
    let pack = if is_streamed {
        stream::within_file_limit(job, pack, scratch.path())?
    } else {
        pack
    };
    let mut hasher = blake3::Hasher::new();
    pack.copy_to(&mut hasher)?.map_err(Error::io(job.output))?;
    let name = hashed::pack_name(&hasher);
    pack.write_copy(&folder.join(&name))?;
    loader.add_pack(job, &folder.join(name), is_streamed)
}

/// `script` without its indentation and its lines of comment, since a host may compress nothing.
fn compact(script: &str) -> String {
    // Inside a string that has several lines, both would be text.
    if script
        .lines()
        .any(|line| line.matches('`').count() % 2 == 1 || line.ends_with('\\'))
    {
        return script.into();
    }
    let is_comment = |line: &str| {
        line.starts_with("//") || line.starts_with("/*") && line.find("*/") == Some(line.len() - 2)
    };
    let lines = script
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty() && !is_comment(it));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// The limits are from "Uploading HTML5 games" in itch.io's documentation.
fn itch_warnings(files: &[(&str, u64)]) -> Vec<String> {
    const MB: u64 = 1_000_000;
    let mut warnings = Vec::new();
    let mut limit = |what: &str, amount: u64, most: u64, unit: &str| {
        if amount > most {
            warnings.push(format!(
                "{what} has {amount} {unit}, and itch.io takes {most} for a web game"
            ));
        }
    };
    for (name, size) in files {
        limit(name, size.div_ceil(MB), 200, "MB");
        limit(name, name.chars().count() as u64, 240, "characters");
    }
    let total: u64 = files.iter().map(|file| file.1).sum();
    limit("the folder", total.div_ceil(MB), 500, "MB");
    limit("the folder", files.len() as u64, 1000, "files");
    warnings
}

#[test]
fn each_limit_of_itch_is_named_once_it_is_passed() {
    let (most, long) = (("a", 200_000_000), "a".repeat(241));
    assert!(itch_warnings(&[most, most, (&long[1..], 100_000_000)]).is_empty());
    for (files, words) in [
        (vec![("a", most.1 + 1)], "a has 201 MB"),
        (vec![(&long, 1)], "241 characters"),
        (vec![most; 3], "600 MB"),
        (vec![("a", 1); 1001], "1001 files"),
    ] {
        assert!(matches!(&itch_warnings(&files)[..], [only] if only.contains(words)));
    }
}

#[test]
fn a_compact_script_keeps_its_code_and_its_strings() {
    let script = "  // note\n  /** type */\n\n  /* a */ f(/* b */ 1); /* c */\n  g(`  x`);\n";
    assert_eq!(
        compact(script),
        "/* a */ f(/* b */ 1); /* c */\ng(`  x`);\n"
    );
    let text = "f(`\n  // text\n`);";
    assert_eq!(compact(text), text);
}
