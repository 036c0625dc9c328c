//! An app's Info.plist and icon.

use std::fs;
use std::path::Path;

use icns::{IconElement, IconFamily, OSType};
use plist::{Dictionary, Value};
use rpak_cook::icon::Icon;
use rpak_pipeline::{Error, code};

use crate::job::Job;
use crate::listing::{Listing, dotted};

/// The kinds of picture that hold a PNG, with their sides.
const PICTURES: [(&[u8; 4], u32); 8] = [
    (b"ic11", 32),
    (b"ic12", 64),
    (b"ic07", 128),
    (b"ic08", 256),
    (b"ic13", 256),
    (b"ic09", 512),
    (b"ic14", 512),
    (b"ic10", 1024),
];

/// A template's own keys win over all that is made here, and a plain export leaves its file as it is.
pub(super) fn write(job: &Job, contents: &Path, exe: &Path) -> Result<(), Error> {
    let file = contents.join("Info.plist");
    let own = Value::from_file(&file)
        .ok()
        .and_then(Value::into_dictionary);
    if own.is_some() && job.listing.is_none() {
        return Ok(());
    }
    let own = own.unwrap_or_default();
    let mut keys = least_keys(job, &exe.to_string_lossy());
    if let Some(listing) = job.listing {
        keys.extend(listed_keys(listing));
        if let Some(icon) = &listing.icon
            && !own.contains_key("CFBundleIconFile")
        {
            fs::write(contents.join("Resources/AppIcon.icns"), icns(icon)?)
                .map_err(Error::io(job.output))?;
            keys.insert("CFBundleIconFile".into(), "AppIcon.icns".into());
        }
    }
    keys.extend(own);
    // It may be a link into the template.
    _ = fs::remove_file(&file);
    let written = Value::from(keys).to_file_xml(&file);
    written.map_err(|cause| Error::at(code::IO, job.output, cause.to_string()))
}

/// Apple's form of the project's `own` identifier, which has no underscores, or else one for the executable `exe`.
pub(crate) fn identifier(own: Option<&str>, exe: &str) -> String {
    match own {
        Some(own) => own.replace('_', "-"),
        None => format!(
            "local.{}",
            exe.replace(|it: char| !it.is_ascii_alphanumeric(), "-")
        ),
    }
}

fn least_keys(job: &Job, exe: &str) -> Dictionary {
    let identifier = identifier(job.setup.config.ship.identifier.as_deref(), exe);
    let name = job.setup.project.name().replace(char::is_control, " ");
    Dictionary::from_iter([
        ("CFBundleExecutable", Value::from(exe)),
        ("CFBundleIdentifier", identifier.into()),
        ("CFBundleName", name.into()),
        ("CFBundlePackageType", "APPL".into()),
        ("NSHighResolutionCapable", true.into()),
    ])
}

fn listed_keys(listing: &Listing) -> Dictionary {
    let version = dotted(&listing.numbers());
    let mut keys = vec![
        ("CFBundleName", listing.name.as_str()),
        ("LSApplicationCategoryType", "public.app-category.games"),
    ];
    if listing.version.is_some() {
        keys.extend(["CFBundleShortVersionString", "CFBundleVersion"].map(|key| (key, &*version)));
    }
    Dictionary::from_iter(keys)
}

fn icns(icon: &Icon) -> Result<Vec<u8>, Error> {
    let mut family = IconFamily::new();
    for (kind, side) in PICTURES {
        if side <= icon.side().max(256) {
            let png = icon.png(side).map_err(Error::internal)?;
            family.elements.push(IconElement::new(OSType(*kind), png));
        }
    }
    let mut bytes = Vec::new();
    family.write(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
