//! The dynamic libraries that a desktop game links and a player's system lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use goblin::Object;
use goblin::mach::{Mach, MachO, SingleArch};
use rpak_archive::{Executable, Message};
use rpak_pipeline::{Diagnostic, Error, code};

use crate::checks::refuse;
use crate::contents::notices;
use crate::job::Job;
use crate::output::copy::copy_file;

/// What every desktop Linux has, by the start of its name. A copy of the builder's would break drivers and sound.
#[rustfmt::skip]
const ON_LINUX: &[&str] = &[
    "ld-", "libEGL.", "libGL.", "libGLX.", "libX11", "libXau.", "libXcursor.", "libXext.", "libXfixes.", "libXi.", "libXinerama.", "libXrandr.",
    "libXrender.", "libXss.", "libXxf86vm.", "libasound.", "libc.", "libdbus-1.", "libdl.", "libexpat.", "libfontconfig.",
    "libfreetype.", "libgcc_s.", "libm.", "libpthread.", "libpulse", "libresolv.", "librt.", "libstdc++.", "libudev.", "libutil.",
    "libvulkan.", "libwayland-", "libxcb", "libxkbcommon", "libz.",
];
/// The same for Windows 10, in lower case.
#[rustfmt::skip]
const ON_WINDOWS: &[&str] = &[
    "advapi32.", "api-ms-", "avrt.", "bcrypt", "cfgmgr32.", "combase.", "comctl32.", "comdlg32.", "crypt32.", "d2d1.", "d3d1", "d3d9.",
    "d3dcompiler_47.", "dbghelp.", "dcomp.", "dinput8.", "dnsapi.", "dsound.", "dwmapi.", "dwrite.", "dxcore.", "dxgi.", "ext-ms-",
    "gdi32.", "hid.", "imm32.", "iphlpapi.", "kernel32.", "mfplat.", "mmdevapi.", "msimg32.", "msvcrt.", "mswsock.", "ncrypt.",
    "netapi32.", "ntdll.", "ole32.", "oleacc.", "oleaut32.", "opengl32.", "pdh.", "powrprof.", "propsys.", "psapi.", "rpcrt4.",
    "secur32.", "setupapi.", "shcore.", "shell32.", "shlwapi.", "ucrtbase.", "uiautomationcore.", "user32.", "userenv.", "uxtheme.",
    "version.", "winhttp.", "wininet.", "winmm.", "winspool.", "wldap32.", "ws2_32.", "wtsapi32.", "xinput1_4.", "xinput9_1_0.",
];
const ON_MACOS: &[&str] = &["/System/", "/usr/lib/"];

/// What a program or a library says of the libraries that it needs.
#[derive(Default)]
struct Imports {
    names: Vec<String>,
    /// Whether it looks for them in the game's folder.
    looks_beside: bool,
    /// Whether it has a search path of its own, with which Linux ignores the game's.
    has_run_path: bool,
}

/// The libraries that ship beside `exe`, each by its name there. Its build left libraries in `folders`.
pub(crate) fn choose(
    job: &mut Job,
    exe: &Path,
    folders: &[PathBuf],
) -> Result<BTreeMap<String, PathBuf>, Error> {
    let format = Executable::of(exe)?;
    let game = imports(exe)?;
    if game.names.iter().any(|it| it.contains("bevy_dylib")) {
        let text = Message::new(
            "it links Bevy dynamically, and will not start on a player's machine",
            "build it without Bevy's feature `dynamic_linking`",
        );
        let error = Diagnostic::error(code::DYNAMIC_LINKING, text);
        refuse(&job.setup, error.in_file(exe))?;
        return Ok(BTreeMap::new());
    }
    let at_hand = at_hand(job, exe, folders)?;
    let not_found = |text: Message| Diagnostic::error(code::MISSING_LIBRARY, text);
    let (mut chosen, mut seen) = (BTreeMap::new(), BTreeSet::new());
    let mut due = game.names.clone();
    while let Some(name) = due.pop() {
        if is_system(format, &name) || !seen.insert(name.clone()) {
            continue;
        }
        let file_name = name.rsplit('/').next().unwrap_or_default();
        let Some(place) = at_hand.get(&file_name.to_lowercase()) else {
            // An app that is given as the runtime brings its frameworks with it.
            if !(job.runtime.is_dir() && name.starts_with('@')) {
                job.warn(code::MISSING_LIBRARY, missing(&name))?;
            }
            continue;
        };
        if let Some(fix) = why_not_found(format, &name, game.looks_beside) {
            let text = Message::new(
                format!("it needs {name}, and would not look for that beside itself"),
                fix,
            );
            refuse(&job.setup, not_found(text).in_file(exe))?;
        }
        job.guard.protect(place);
        let library = imports(place)?;
        let is_its_own = |name: &&String| !is_system(format, name) && !game.names.contains(name);
        // `ship` gives the game the kind of search path that serves its libraries too.
        let is_served = !library.has_run_path && (!game.has_run_path || job.listing.is_some());
        if !is_served
            && !library.looks_beside
            && let Some(other) = library.names.iter().find(is_its_own)
        {
            let text = Message::new(
                format!(
                    "it needs {other}, and looks for that only where it was built or in the system"
                ),
                format!("link it with `-Wl,-rpath,$ORIGIN`, or have the game link {other} too"),
            );
            refuse(&job.setup, not_found(text).in_file(place))?;
        }
        due.extend(library.names);
        chosen.insert(file_name.to_owned(), place.clone());
    }
    Ok(chosen)
}

pub(crate) fn copy(libraries: &BTreeMap<String, PathBuf>, folder: &Path) -> Result<(), Error> {
    let mut absent = libraries
        .iter()
        .filter(|(name, _)| !folder.join(name).exists());
    absent.try_for_each(|(name, place)| copy_file(place, &folder.join(name)))
}

/// The files that could be the game's libraries, by their names in lower case.
fn at_hand(job: &Job, exe: &Path, folders: &[PathBuf]) -> Result<BTreeMap<String, PathBuf>, Error> {
    let beside = Path::new(".").join(exe.parent().unwrap_or(exe));
    let folders = [&beside].into_iter().chain(folders);
    let items = folders.flat_map(|it| it.read_dir()).flatten().flatten();
    let mut places = Vec::from_iter(items.map(|item| item.path()));
    // Later ones win, so what project.toml names comes last.
    places.extend(notices::find(&job.setup)?.into_values());
    let named = |place: PathBuf| Some((place.file_name()?.to_str()?.to_lowercase(), place));
    Ok(places
        .into_iter()
        .filter(|it| it.is_file())
        .filter_map(named)
        .collect())
}

pub(crate) fn is_apples(name: &str) -> bool {
    is_system(Some(Executable::MachO), name)
}

fn is_system(format: Option<Executable>, name: &str) -> bool {
    let (starts, name) = match format {
        Some(Executable::Pe) => (ON_WINDOWS, name.to_lowercase()),
        Some(Executable::MachO) => (ON_MACOS, name.into()),
        _ => (ON_LINUX, name.into()),
    };
    starts.iter().any(|start| name.starts_with(start))
}

fn missing(name: &str) -> Message {
    let is_c_runtime = ["vcruntime", "msvcp"]
        .iter()
        .any(|it| name.to_lowercase().starts_with(it));
    let fix = if is_c_runtime {
        "build the game with the rustflag `-C target-feature=+crt-static`"
    } else {
        "add it to `files` under [rpak.ship]"
    };
    Message::new(
        format!("the game needs {name}, and will not start for a player who lacks it"),
        fix,
    )
}

/// What to do, if the game would not find the library `name` in its own folder.
fn why_not_found(
    format: Option<Executable>,
    name: &str,
    looks_beside: bool,
) -> Option<&'static str> {
    match (format, name.rsplit_once('/').map(|it| it.0)) {
        (Some(Executable::MachO), Some("@executable_path" | "@loader_path")) => None,
        (Some(Executable::MachO), Some("@rpath")) => {
            (!looks_beside).then_some("link it with `-rpath @executable_path`")
        }
        (Some(Executable::MachO), _) => {
            Some("give the library an install name that starts with `@rpath/`")
        }
        (_, Some(_)) => Some("give the library a soname, or link it with `-l`"),
        (_, None) => {
            (!looks_beside).then_some("link it with `-Wl,-rpath,$ORIGIN`, as `rpak ship` does")
        }
    }
}

/// A file that cannot be parsed needs nothing: the checks of a runtime are elsewhere.
fn imports(file: &Path) -> Result<Imports, Error> {
    let bytes = fs::read(file).map_err(Error::io(file))?;
    let new = |names: &[&str], looks_beside| Imports {
        names: Vec::from_iter(names.iter().map(|it| (*it).to_owned())),
        looks_beside,
        has_run_path: false,
    };
    let has = |paths: &[&str], own: [&str; 2]| {
        let mut folders = paths.iter().flat_map(|it| it.split(':'));
        folders.any(|it| own.contains(&it.trim_end_matches(['/', '.'])))
    };
    Ok(match Object::parse(&bytes) {
        Ok(Object::Elf(elf)) => {
            let paths = [&elf.rpaths[..], &elf.runpaths].concat();
            Imports {
                has_run_path: !elf.runpaths.is_empty(),
                ..new(&elf.libraries, has(&paths, ["$ORIGIN", "${ORIGIN}"]))
            }
        }
        Ok(Object::PE(pe)) => new(&pe.libraries, true),
        Ok(Object::Mach(file)) => first_half(file).map_or_else(Imports::default, |code| {
            let looks_beside = has(&code.rpaths, ["@executable_path", "@loader_path"]);
            // The first entry is the file itself.
            new(code.libs.get(1..).unwrap_or_default(), looks_beside)
        }),
        _ => Imports::default(),
    })
}

/// The code for the first CPU of a Mach-O file, which may be its only one.
pub(crate) fn first_half(file: Mach) -> Option<MachO> {
    match file {
        Mach::Binary(only) => Some(only),
        Mach::Fat(halves) => match halves.get(0) {
            Ok(SingleArch::MachO(first)) => Some(first),
            _ => None,
        },
    }
}
