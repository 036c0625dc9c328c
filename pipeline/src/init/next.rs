//! The commands that `init` gives, which work in the folder that it was run in.

use std::env::consts::OS;
use std::path::Path;

use rpak_vfs::Project;
use toml::Value;

use super::installed::{Installed, installed_from};
use crate::cargo::{
    CARGO, CargoProject, Crates, NEWEST, OLDEST, minor_version, read_manifest, workspace_of,
};

/// The plugin takes these from crates.io, and works only if the game has the very same ones.
const SHARED_CRATES: [&str; 5] = [
    "bevy_app",
    "bevy_asset",
    "bevy_ecs",
    "bevy_image",
    "bevy_reflect",
];

/// The command that ships the game in `folder` for this machine.
pub(super) fn ship(folder: &Path) -> String {
    let (target, ending) = match OS {
        "windows" | "macos" => (OS, "zip"),
        _ => ("linux", "tar.gz"),
    };
    let output = format!("dist/{target}.{ending}");
    if is_here(folder) {
        return format!("rpak ship {target} -o {output}");
    }
    let output = quoted_path(&folder.join(output));
    format!("rpak ship {target} {} -o {output}", quoted_path(folder))
}

/// The command that adds the plugin's crate to the game in `folder`, or why the plugin does not suit it.
pub(super) fn add_plugin(project: &Project, folder: &Path) -> Result<String, String> {
    let cargo = CargoProject::of(project).ok_or("it has no Cargo.toml")?;
    let minor = supported_bevy(&cargo, project, folder)?;
    let mut line = "cargo add bevy_rpak".to_owned();
    line += &match installed_from() {
        Installed::Checkout(top) => format!(" --path {}", quoted_path(&top.join("engine-glue"))),
        Installed::Git { url, commit } => {
            format!(" --git {} --rev {}", quoted(&url), quoted(&commit))
        }
        Installed::Registry => concat!("@", env!("CARGO_PKG_VERSION")).into(),
    };
    let mut game = String::new();
    if !is_here(folder) {
        game += &format!(" --manifest-path {}", quoted_path(&folder.join(CARGO)));
    }
    if let Some(package) = cargo.member_name() {
        game += &format!(" --package {package}");
    }
    let own = format!("bevy-0-{minor}");
    // `cargo add` keeps the features that are there, and that of the older Bevy would win.
    let is_other = |it: &str| it.starts_with("bevy-0-") && it != own;
    let features = plugin_features(folder).unwrap_or_default();
    if features.iter().filter_map(Value::as_str).any(is_other) {
        line = format!("cargo remove bevy_rpak{game} && {line}");
    }
    Ok(format!(
        "{line}{game} --no-default-features --features {own},decoders,watch"
    ))
}

/// Those that the game's Cargo.toml gives the plugin already.
fn plugin_features(folder: &Path) -> Option<Vec<Value>> {
    let manifest = read_manifest(&folder.join(CARGO))?;
    let plugin = manifest.get("dependencies")?.get("bevy_rpak")?;
    plugin.get("features")?.as_array().cloned()
}

/// The minor version of the game's Bevy.
fn supported_bevy(cargo: &CargoProject, project: &Project, folder: &Path) -> Result<u32, String> {
    let builds = cargo.crates(None, &project.state_dir());
    let version = match &builds {
        Ok(builds) => (builds.iter())
            .find_map(|it| it.version("bevy").or(it.version("bevy_asset")))
            .ok_or("the game does not depend on Bevy")?
            .to_owned(),
        // Cargo.toml still tells it where cargo cannot reach the registry.
        Err(cause) => (cargo.bevy_requirement())
            .ok_or_else(|| format!("cargo cannot tell which Bevy the game has ({cause})"))?,
    };
    let is_release = !version.contains('-');
    let Some(minor) =
        minor_version(&version).filter(|it| is_release && (OLDEST..=NEWEST).contains(it))
    else {
        return Err(format!(
            "the game is on Bevy {version}, and the plugin is for 0.{OLDEST} to 0.{NEWEST}"
        ));
    };
    let unshared = (builds.iter().flatten()).find_map(|it| unshared_crates(it, folder));
    match unshared {
        Some(names) => Err(format!(
            "the game's Bevy is not from crates.io, and [patch.crates-io] does not give the plugin its {names}"
        )),
        None => Ok(minor),
    }
}

/// Those of the `SHARED_CRATES` that the plugin would get a second copy of, if there are any.
fn unshared_crates(crates: &Crates, folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let top = workspace_of(&folder).map_or(&*folder, |it| it.0);
    let manifest = read_manifest(&top.join(CARGO))?;
    let patches = manifest.get("patch").and_then(|it| it.get("crates-io"));
    let mut names = SHARED_CRATES.to_vec();
    names.retain(|name| {
        crates.has_own_source(name) && patches.and_then(|it| it.get(name)).is_none()
    });
    (!names.is_empty()).then(|| names.join(", "))
}

fn is_here(folder: &Path) -> bool {
    folder == Path::new(".")
}

fn quoted_path(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

/// `word` as one argument in this system's shells.
fn quoted(word: &str) -> String {
    if cfg!(windows) {
        // cmd knows only these quotes, and no path there holds one.
        return format!("\"{word}\"");
    }
    // It refuses only a NUL, which no path or address holds.
    shlex::try_quote(word).unwrap_or_default().into()
}
