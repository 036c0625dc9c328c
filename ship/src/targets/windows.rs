//! Finishes a Windows executable: its icon, its version, and no console window.

use std::fs;
use std::path::Path;

use editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI;
use editpe::types::{VersionU16, VersionU32};
use editpe::{DataDirectoryType, Image, ResourceError, ToIcon, VersionInfo, VersionStringTable};
use rpak_archive::Message;
use rpak_cook::icon::Icon;
use rpak_pipeline::{Error, code};

use crate::job::Job;
use crate::listing::Listing;
use crate::paths::file_name;

const SIDES: [u32; 6] = [256, 64, 48, 32, 24, 16];
/// US English in UTF-16, as the key of a table of strings and as a pair of numbers.
const LANGUAGE: (&str, VersionU16) = (
    "040904B0",
    VersionU16 {
        major: 0x409,
        minor: 1200,
    },
);

/// Each picture behind its row of an icon directory.
struct Pictures(Vec<Vec<u8>>);

impl ToIcon for Pictures {
    fn icons(&self) -> Result<Vec<Vec<u8>>, ResourceError> {
        Ok(self.0.clone())
    }
}

/// Writes the runtime with its resources to `to`. A runtime that cannot take them is written unchanged.
pub(crate) fn add_resources(job: &mut Job, listing: &Listing, to: &Path) -> Result<(), Error> {
    let exe = fs::read(job.runtime).map_err(Error::io(job.runtime))?;
    let pictures = listing.icon.as_ref().map(pictures).transpose()?;
    let name = file_name(to);
    let keeps_console = job.setup.profile.is_server();
    let written = match edited(&exe, &name, listing, pictures, keeps_console) {
        Ok(edited) => edited,
        Err(cause) => {
            let cause = cause
                .downcast::<Message>()
                .map_or_else(|other| other.to_string().into(), |it| *it);
            let start =
                format!("{name} gets no icon and no version, and keeps any console window: ");
            job.warn(code::SKIPPED_STEP, cause.after(start))?;
            exe
        }
    };
    fs::write(to, written).map_err(Error::io(job.output))
}

fn pictures(icon: &Icon) -> Result<Pictures, Error> {
    let picture = |side: u32| {
        // A side of 256 is written as 0. There is one plane of 32 bits, and editpe fills in the rest.
        let row = [side as u8, side as u8, 0, 0, 1, 0, 32, 0, 0, 0, 0, 0, 0, 0];
        let png = icon.png(side).map_err(Error::internal)?;
        Ok([&row[..], &png].concat())
    };
    SIDES
        .into_iter()
        .map(picture)
        .collect::<Result<_, _>>()
        .map(Pictures)
}

fn edited(
    exe: &[u8],
    name: &str,
    listing: &Listing,
    pictures: Option<Pictures>,
    keeps_console: bool,
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut image = Image::parse(exe)?;
    let certificates = image.data_directory(DataDirectoryType::CertificateTable);
    if certificates.is_some_and(|it| it.size > 0) {
        return Err(Message::new(
            "they would break its signature",
            "ship the unsigned build, and sign the result",
        )
        .into());
    }
    if !keeps_console {
        image.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    }
    let mut resources = image.resource_directory().cloned().unwrap_or_default();
    if let Some(pictures) = pictures {
        resources.remove_main_icon()?;
        resources.set_main_icon(pictures)?;
    }
    let earlier = resources.get_version_info()?.unwrap_or_default();
    resources.set_version_info(&version_info(earlier, name, listing))?;
    let symbols = image.coff_header().pointer_to_symbol_table;
    let had_resources = image.set_resource_directory(resources)?.is_some();

    // MinGW's symbol table, with the long names of sections, follows the sections and has moved.
    let mut edited = image.data().to_vec();
    if symbols != 0 {
        let moved = i64::from(symbols) + edited.len() as i64 - exe.len() as i64;
        let at = u32::from_le_bytes(edited[0x3c..0x40].try_into()?) as usize + 12;
        edited[at..at + 4].copy_from_slice(&u32::try_from(moved)?.to_le_bytes());
    }
    // editpe gives a new section a name of its own, and binutils look for the usual one.
    if !had_resources && let Some(at) = memchr::memmem::find(&edited, b".pedata\0") {
        edited[at..at + 8].copy_from_slice(b".rsrc\0\0\0");
    }
    Ok(edited)
}

/// What the game's build put there stays, such as its copyright, unless the listing has it.
fn version_info(mut info: VersionInfo, file: &str, listing: &Listing) -> VersionInfo {
    if info.strings.is_empty() {
        info.vars = vec![LANGUAGE.1];
        info.strings.push(VersionStringTable {
            key: LANGUAGE.0.into(),
            ..Default::default()
        });
    }
    // Task Manager shows the description as the program's name.
    let name = listing.name.as_str();
    let mut strings = vec![
        ("FileDescription", name),
        ("ProductName", name),
        ("OriginalFilename", file),
    ];
    if let Some(version) = listing.version.as_deref() {
        strings.extend([("FileVersion", version), ("ProductVersion", version)]);
        let [major, minor, patch] = listing
            .numbers()
            .map(|it| u16::try_from(it).map_or(0, u32::from));
        let numbers = VersionU32 {
            major: major << 16 | minor,
            minor: patch << 16,
        };
        info.info.file_version = numbers;
        info.info.product_version = numbers;
    }
    for table in &mut info.strings {
        for (key, text) in &strings {
            table.strings.insert((*key).into(), (*text).into());
        }
    }
    info
}
