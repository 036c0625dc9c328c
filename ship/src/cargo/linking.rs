//! How a game is linked so that it starts on a machine that has no tools installed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::Config;
use cargo_metadata::Package;

use crate::outside::printed;

/// They come before the game's own flags, which can undo them.
pub(super) fn rustflags(triple: &str) -> Vec<String> {
    let flags: &[&str] = if triple.contains("-linux-gnu") {
        // The older kind of search path also serves the libraries that those libraries need.
        &[
            "-Clink-arg=-Wl,-rpath,$ORIGIN",
            "-Clink-arg=-Wl,--disable-new-dtags",
        ]
    } else if triple.ends_with("-apple-darwin") {
        &["-Clink-arg=-rpath", "-Clink-arg=@executable_path"]
    } else if triple.ends_with("-windows-msvc") {
        // The second keeps the time of the build out of the executable.
        &["-Ctarget-feature=+crt-static", "-Clink-arg=/Brepro"]
    } else if triple.ends_with("-windows-gnu") {
        &["-Clink-arg=-Wl,--no-insert-timestamp"]
    } else {
        &[]
    };
    flags.iter().map(|it| (*it).into()).collect()
}

/// The folder of a build script's `rustc-link-search`, unless it is the system's.
pub(super) fn own_folder(search: &str) -> Option<&str> {
    let kinds = ["native=", "dependency=", "crate=", "framework=", "all="];
    let folder = kinds
        .iter()
        .find_map(|it| search.strip_prefix(it))
        .unwrap_or(search);
    let is_system = ["/lib/", "/lib64", "/usr/lib", "/nix/store/"]
        .iter()
        .any(|it| folder.starts_with(it));
    (!is_system).then_some(folder)
}

/// The folders that `-L` names among `rustflags`, but for the system's.
pub(super) fn searched_by(rustflags: &[String]) -> impl Iterator<Item = &str> {
    rustflags
        .iter()
        .enumerate()
        .filter_map(|(at, flag)| match flag.strip_prefix("-L")? {
            "" => own_folder(rustflags.get(at + 1)?),
            search => own_folder(search),
        })
}

/// Where MinGW keeps the libraries that a game with C++ in it needs.
pub(super) fn mingw_folders(config: &Config, triple: &str) -> Vec<PathBuf> {
    let Some(cpu) = triple.strip_suffix("-pc-windows-gnu") else {
        return Vec::new();
    };
    let linker = config.linker(triple).ok().flatten();
    let linker = linker.unwrap_or(format!("{cpu}-w64-mingw32-gcc").into());
    let folder_of = |name| {
        let file = printed(Command::new(&linker).arg(format!("-print-file-name={name}")))?;
        let folder = Path::new(&file).parent()?;
        folder.is_absolute().then(|| folder.to_owned())
    };
    ["libstdc++-6.dll", "libwinpthread-1.dll"]
        .into_iter()
        .filter_map(folder_of)
        .collect()
}

/// What to change so that Bevy's `dynamic_linking` is off. `chosen` are the features that were asked for.
pub(super) fn without_dynamic_bevy(
    package: &Package,
    chosen: &[String],
    has_defaults: bool,
) -> String {
    let links = |feature: &str| turns_it_on(package, feature);
    let mut chosen = chosen.iter().flat_map(|it| it.split([',', ' ']));
    if let Some(feature) = chosen.find(|it| links(it)) {
        return format!("leave out the feature `{feature}`");
    }
    if !has_defaults || !links("default") {
        return "take `dynamic_linking` out of the features that Cargo.toml gives bevy, \
            and use `cargo run --features bevy/dynamic_linking` while you work"
            .into();
    }
    let defaults = package.features.get("default").into_iter().flatten();
    let others = defaults
        .map(String::as_str)
        .filter(|it| !links(it) && !it.starts_with("dep:"));
    match Vec::from_iter(others).join(",").as_str() {
        "" => "ship with `--no-default-features`".into(),
        others => format!("ship with `--no-default-features --features {others}`"),
    }
}

fn turns_it_on(package: &Package, feature: &str) -> bool {
    let (mut due, mut seen) = (vec![feature], BTreeSet::new());
    while let Some(feature) = due.pop() {
        if feature.ends_with("/dynamic_linking") || feature.ends_with("bevy_dylib") {
            return true;
        }
        if seen.insert(feature) {
            let implied = package.features.get(feature).into_iter().flatten();
            due.extend(implied.map(String::as_str));
        }
    }
    false
}
