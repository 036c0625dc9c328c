//! Makes an app around a game's libraries. The export then takes it as its template.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rpak_archive::Message;
use rpak_pipeline::internal::Setup;
use rpak_pipeline::{Error, code};

use super::libraries::Libraries;
use super::sdk::Framework;
use super::{ASSETS, aapt2, alignment, manifest};
use crate::contents::notices;
use crate::job::Compiled;
use crate::listing::Listing;
use crate::output::zipped::{PAGE, Zipped};
use crate::targets::template::Template;

/// Fails on the settings that would stop [`make`], so that no build is waited for in vain.
pub(crate) fn check(listing: &Listing) -> Result<(), Error> {
    manifest::package(listing, "")?;
    listing.version_code().map(drop)
}

/// Writes the APK into the folder `work`, and gives its place. Errors name the `output`.
pub(crate) fn make(
    setup: &Setup,
    listing: &Listing,
    games: &[Compiled],
    work: &Path,
    output: &Path,
) -> Result<PathBuf, Error> {
    let libraries = Libraries::of(setup, games)?;
    let linked = link_resources(setup, listing, &libraries.name, work, output)?;

    let apk = work.join("app.apk");
    let file = File::create(&apk).map_err(Error::io(&apk))?;
    let mut out = Zipped::new(&file, output);
    let no_zip = Message::new("aapt2 wrote no APK", "use another version");
    Template::open(&linked, no_zip)?.copy_to(&mut out, |_| true, alignment)?;
    let mut add = |name: &str, place: &Path, alignment| {
        let mut file = File::open(place).map_err(Error::io(place))?;
        let size = file.metadata().map_err(Error::io(place))?.len();
        out.file(name, 0o644, size, alignment, &mut file)
    };
    for (name, place) in &libraries.files {
        // Android maps it from the APK, and keeps no second copy.
        add(name, place, Some(PAGE))?;
    }
    for (name, place) in notices::for_phones(setup)? {
        add(&format!("{ASSETS}/{name}"), &place, None)?;
    }
    out.finish()?;
    Ok(apk)
}

/// Has aapt2 write an APK with only the manifest and the resources.
fn link_resources(
    setup: &Setup,
    listing: &Listing,
    library: &str,
    work: &Path,
    output: &Path,
) -> Result<PathBuf, Error> {
    let framework = Framework::find().map_err(|it| Error::at(code::TOOLCHAIN, output, it))?;
    let [text, resources, compiled, linked] =
        ["AndroidManifest.xml", "res", "res.zip", "linked.apk"].map(|it| work.join(it));
    let manifest = manifest::text(setup, listing, library, framework.level)?;
    fs::write(&text, manifest).map_err(Error::io(&text))?;
    manifest::write_resources(listing, &resources)?;
    aapt2(output, |it| {
        it.args(["compile", "--no-crunch", "--dir"]).arg(&resources);
        it.arg("-o").arg(&compiled)
    })?;
    aapt2(output, |it| {
        it.args(["link", "--manifest"]).arg(&text);
        it.arg("-I").arg(&framework.file);
        it.arg("-o").arg(&linked).arg(&compiled)
    })?;
    Ok(linked)
}
