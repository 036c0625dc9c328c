//! Stands between cargo and rustc, so that a compiled game holds nothing of where it was built.
//!
//! Flags alone cannot do that. Cargo hashes the absolute path of a package outside the workspace into
//! that crate's symbols and type ids, and only a wrapper can replace that hash.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::OnceLock;

use cargo_config2::Config;
use serde::{Deserialize, Serialize};

use crate::outside::printed;

const SETTINGS: &str = "RPAK_RUSTC_WRAPPER";
/// Cargo does not know which wrapper built a crate, so a flag keeps these builds apart from others.
const MARK: &str = "--cfg=rpak_ship";

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

#[derive(Serialize, Deserialize)]
struct Settings {
    /// The user's own wrapper, such as sccache.
    inner: Option<PathBuf>,
    cargo_home: Option<PathBuf>,
    /// Where `rust-src` is installed, the standard library's paths lead there.
    library_sources: PathBuf,
}

/// Lets [`ship`](crate::ship) use this program to keep the builder's paths out of a game. Call it first in
/// `main`. When cargo has started the program for that, it runs the compiler and does not return.
pub fn enable_rustc_wrapper() {
    let command = Vec::from_iter(env::args_os().skip(1));
    let settings = env::var(SETTINGS)
        .ok()
        .and_then(|it| serde_json::from_str(&it).ok());
    // A build script inherits the variable, and may run this program for another job.
    let is_compiler =
        |it: &Path| it.is_absolute() || it.file_stem().is_some_and(|it| it == "rustc");
    if let Some(settings) = settings
        && command.first().is_some_and(|it| is_compiler(it.as_ref()))
    {
        process::exit(compile(command, &settings));
    }
    if let Ok(program) = env::current_exe() {
        _ = PROGRAM.set(program);
    }
}

/// Has `cargo` compile through this program, and adds the flag that goes with that to `rustflags`.
pub(super) fn wrap(cargo: &mut Command, config: &Config, rustflags: &mut Vec<String>) {
    let mut rustc = Command::from(config.rustc());
    rustc.current_dir(config.current_dir());
    let sysroot = printed(rustc.args(["--print", "sysroot"]));
    let inner = config.build.rustc_wrapper.clone();
    let settings = Settings {
        inner: inner.filter(|it| Some(it) != PROGRAM.get()),
        cargo_home: config.cargo_home().map(Into::into),
        library_sources: Path::new(&sysroot.unwrap_or_default()).join("lib/rustlib/src/rust"),
    };
    if let (Some(program), Ok(settings)) = (PROGRAM.get(), serde_json::to_string(&settings)) {
        cargo.env("RUSTC_WRAPPER", program).env(SETTINGS, settings);
        rustflags.push(MARK.into());
    }
}

/// `command` is the compiler and its arguments. Gives its exit status.
fn compile(mut command: Vec<OsString>, settings: &Settings) -> i32 {
    // Cargo also asks the compiler questions, and those have no such argument.
    let at = command
        .iter()
        .position(|it| it.as_encoded_bytes().starts_with(b"metadata="));
    if let (Some(at), Some(folder)) = (at, env::var_os("CARGO_MANIFEST_DIR")) {
        let package = package_name(folder.as_ref(), settings);
        command[at] = format!("metadata={}", identity(&package, &command)).into();
        // Of several that match, the last one holds.
        let places = [
            (env::current_dir().ok(), ".".into()),
            (Some(settings.library_sources.clone()), "rust".into()),
            (Some(folder.into()), package.clone()),
            (
                env::var_os("OUT_DIR").map(Into::into),
                format!("{package}/out"),
            ),
        ];
        for (place, name) in places {
            if let Some(place) = place {
                let mut flag = OsString::from("--remap-path-prefix=");
                flag.extend([place.as_os_str(), "=".as_ref(), name.as_ref()]);
                command.push(flag);
            }
        }
    }
    command.splice(..0, settings.inner.iter().map(Into::into));
    match Command::new(&command[0]).args(&command[1..]).status() {
        Ok(status) => status.code().unwrap_or(1),
        Err(cause) => {
            eprintln!("error: {} cannot be run: {cause}", command[0].display());
            1
        }
    }
}

/// A name for the package in `folder` that is the same on every machine, and that no other in the build has.
fn package_name(folder: &Path, settings: &Settings) -> String {
    let variable = |name| env::var(name).unwrap_or_default();
    let name = format!(
        "{}-{}",
        variable("CARGO_PKG_NAME"),
        variable("CARGO_PKG_VERSION")
    );
    let Some(fetched) = settings
        .cargo_home
        .iter()
        .find_map(|it| folder.strip_prefix(it).ok())
    else {
        return name;
    };
    // A checkout is `git/checkouts/REPOSITORY/COMMIT`.
    match fetched.iter().nth(3).filter(|_| fetched.starts_with("git")) {
        Some(commit) => format!("git/{}/{name}", commit.display()),
        None => format!("registry/{name}"),
    }
}

/// What tells this build of the crate from the others that may be linked with it.
fn identity(package: &str, command: &[OsString]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(package.as_bytes());
    for pair in command.windows(2) {
        if ["--crate-name", "--crate-type", "--cfg", "--target"]
            .iter()
            .any(|it| pair[0] == *it)
        {
            hasher.update(&[0]).update(pair[1].as_encoded_bytes());
        }
    }
    hasher.finalize().to_hex()[..16].into()
}
