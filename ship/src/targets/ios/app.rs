//! Makes an app around a game's executable. The export then takes it as its template.

use std::fs;
use std::path::{Path, PathBuf};

use goblin::mach::load_command::{CommandVariant, PLATFORM_IOS, PLATFORM_IOSSIMULATOR};
use goblin::mach::{Mach, MachO};
use plist::{Dictionary, Value};
use rpak_archive::Message;
use rpak_pipeline::internal::{Orientation, Setup};
use rpak_pipeline::{Diagnostic, Error, code};

use crate::checks::refuse;
use crate::contents::{libraries, notices};
use crate::listing::{Listing, dotted};
use crate::output::copy::copy_file;

/// The first iOS whose launch screen needs no storyboard.
pub(crate) const LEAST_VERSION: [u32; 2] = [14, 0];
/// The home screen's icons: the name in Info.plist, the rest of the file's name, and the side in pixels.
const ICONS: [(&str, &str, u32); 4] = [
    ("AppIcon60x60", "@2x", 120),
    ("AppIcon60x60", "@3x", 180),
    ("AppIcon76x76", "@2x~ipad", 152),
    ("AppIcon83.5x83.5", "@2x~ipad", 167),
];

/// What an executable was built for.
struct Built {
    is_for_simulator: bool,
    least_version: [u32; 2],
}

/// Writes the `.app` into the folder `work`, and gives its place.
pub(crate) fn make(
    setup: &Setup,
    listing: &Listing,
    exe: &Path,
    work: &Path,
) -> Result<PathBuf, Error> {
    let built = read(setup, exe)?;
    let stem = exe.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "-");
    let app = work.join(format!("{name}.app"));
    copy_file(exe, &app.join(&name))?;
    for (path, place) in notices::for_phones(setup)? {
        copy_file(&place, &app.join(path))?;
    }
    let mut keys = info(setup, listing, &name, &built)?;
    if let Some(icon) = &listing.icon {
        for (stem, rest, side) in ICONS {
            let file = app.join(format!("{stem}{rest}.png"));
            let png = icon.opaque_png(side).map_err(Error::internal)?;
            fs::write(&file, png).map_err(Error::io(&file))?;
        }
        keys.insert("CFBundleIcons".into(), icons(&ICONS[1..2]));
        keys.insert("CFBundleIcons~ipad".into(), icons(&ICONS[1..]));
    }
    let written = Value::from(keys).to_file_xml(app.join("Info.plist"));
    written.map_err(|cause| Error::at(code::IO, &app, cause.to_string()))?;
    fs::write(app.join("PkgInfo"), "APPL????").map_err(Error::io(&app))?;
    #[cfg(unix)]
    set_modes(&app, &app.join(name)).map_err(Error::io(&app))?;
    Ok(app)
}

/// The IPA keeps them, so they must not follow the builder's umask.
#[cfg(unix)]
fn set_modes(app: &Path, exe: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    for item in walkdir::WalkDir::new(app) {
        let place = item?.into_path();
        let mode = if place.is_dir() || place == exe {
            0o755
        } else {
            0o644
        };
        fs::set_permissions(place, PermissionsExt::from_mode(mode))?;
    }
    Ok(())
}

/// Fails if iOS could not start `exe`.
fn read(setup: &Setup, exe: &Path) -> Result<Built, Error> {
    let bytes = fs::read(exe).map_err(Error::io(exe))?;
    let code = Mach::parse(&bytes).ok().and_then(libraries::first_half);
    let code = code.filter(|it| it.header.filetype == goblin::mach::header::MH_EXECUTE);
    let Some(built) = code.as_ref().and_then(built_for_ios) else {
        let cause = Message::new(
            "this is not an executable for iOS",
            "give the game's binary as built for aarch64-apple-ios",
        );
        return Err(Error::at(code::RUNTIME, exe, cause));
    };
    // The first entry is the file itself.
    let mut needed = code.iter().flat_map(|it| it.libs.iter().skip(1));
    if let Some(name) = needed.find(|it| !libraries::is_apples(it)) {
        let text = Message::new(
            format!("it needs {name}, which iOS lacks"),
            "link it statically, or give an app from Xcode with --runtime",
        );
        let error = Diagnostic::error(code::MISSING_LIBRARY, text).in_file(exe);
        refuse(setup, error)?;
    }
    Ok(built)
}

fn built_for_ios(code: &MachO) -> Option<Built> {
    let (platform, version) = code.load_commands.iter().find_map(|it| match it.command {
        CommandVariant::BuildVersion(it) => Some((it.platform, it.minos)),
        CommandVariant::VersionMinIphoneos(it) => Some((PLATFORM_IOS, it.version)),
        _ => None,
    })?;
    [PLATFORM_IOS, PLATFORM_IOSSIMULATOR]
        .contains(&platform)
        .then(|| Built {
            is_for_simulator: platform == PLATFORM_IOSSIMULATOR,
            least_version: LEAST_VERSION.max([version >> 16, version >> 8 & 0xff]),
        })
}

fn info(setup: &Setup, listing: &Listing, exe: &str, built: &Built) -> Result<Dictionary, Error> {
    let list_of = |item: &str| Value::Array(vec![item.into()]);
    let orientation = setup.config.ship.orientation;
    let portrait = ["Portrait", "PortraitUpsideDown"];
    let landscape = ["LandscapeLeft", "LandscapeRight"];
    let sides = match orientation {
        Orientation::Any => [portrait, landscape].concat(),
        Orientation::Landscape => landscape.into(),
        Orientation::Portrait => portrait.into(),
    };
    let side_name = |side| Value::from(format!("UIInterfaceOrientation{side}"));
    let sides = Vec::from_iter(sides.into_iter().map(side_name));
    let platform = if built.is_for_simulator {
        "iPhoneSimulator"
    } else {
        "iPhoneOS"
    };
    let version = dotted(&listing.numbers());
    let version_code = listing.version_code()?.to_string();
    let is_fixed = orientation != Orientation::Any;
    let identifier = crate::targets::macos::identifier(listing.identifier.as_deref(), exe);
    let (phone, tablet) = (1.into(), 2.into());
    Ok(Dictionary::from_iter([
        ("CADisableMinimumFrameDurationOnPhone", Value::from(true)),
        ("CFBundleDevelopmentRegion", "en".into()),
        ("CFBundleDisplayName", listing.name.as_str().into()),
        ("CFBundleExecutable", exe.into()),
        ("CFBundleIdentifier", identifier.into()),
        ("CFBundleInfoDictionaryVersion", "6.0".into()),
        ("CFBundleName", listing.name.as_str().into()),
        ("CFBundlePackageType", "APPL".into()),
        ("CFBundleShortVersionString", version.into()),
        ("CFBundleSupportedPlatforms", list_of(platform)),
        ("CFBundleVersion", version_code.into()),
        ("DTPlatformName", platform.to_lowercase().into()),
        ("LSRequiresIPhoneOS", true.into()),
        ("MinimumOSVersion", dotted(&built.least_version).into()),
        ("UIDeviceFamily", vec![phone, tablet].into()),
        // A plain one. An app with none gets only the screen of an old phone.
        ("UILaunchScreen", Dictionary::new().into()),
        ("UIRequiredDeviceCapabilities", list_of("arm64")),
        ("UIRequiresFullScreen", is_fixed.into()),
        ("UIStatusBarHidden", true.into()),
        ("UISupportedInterfaceOrientations", sides.into()),
    ]))
}

fn icons(icons: &[(&str, &str, u32)]) -> Value {
    let names = Vec::from_iter(icons.iter().map(|it| Value::from(it.0)));
    let primary = Dictionary::from_iter([("CFBundleIconFiles", names)]);
    Dictionary::from_iter([("CFBundlePrimaryIcon", primary)]).into()
}
