//! Finds the programs and files of the Android SDK.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use rpak_archive::Message;

use crate::paths::file_name;

/// Debian's stand-in for a platform's android.jar.
const DEBIAN_FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

#[derive(Clone, Copy)]
pub(crate) enum Tool {
    Aapt2,
    Adb,
    Apksigner,
    Keytool,
}

impl Tool {
    /// It is taken from the SDK, or else from the path.
    pub fn command(self) -> Result<Command, Message> {
        let build_tools = || newest(&home()?.join("build-tools"), |it| it.is_dir());
        let (name, folder, package) = match self {
            Self::Aapt2 => ("aapt2", build_tools(), "aapt"),
            Self::Apksigner => ("apksigner", build_tools(), "apksigner"),
            Self::Adb => ("adb", home().map(|it| it.join("platform-tools")), "adb"),
            Self::Keytool => {
                let java = folder_in("JAVA_HOME").map(|it| it.join("bin"));
                ("keytool", java, "default-jre-headless")
            }
        };
        let own = folder.and_then(|it| which::which(it.join(name)).ok());
        let found = own.or_else(|| which::which(name).ok());
        found.map(Command::new).ok_or_else(|| {
            let setting = match self {
                Self::Keytool => "JAVA_HOME to Java's folder",
                _ => "ANDROID_HOME to the Android SDK's folder",
            };
            Message::new(
                format!("{name} is not installed"),
                format!("set {setting}, or run `apt install {package}`"),
            )
        })
    }
}

/// The system's own resources, which a manifest refers to.
pub(crate) struct Framework {
    pub file: PathBuf,
    /// The API level that they are known to have.
    pub level: u32,
}

impl Framework {
    pub fn find() -> Result<Self, Message> {
        let has_jar = |folder: &Path| folder.join("android.jar").is_file();
        if let Some(platform) = home().and_then(|it| newest(&it.join("platforms"), has_jar)) {
            return Ok(Self {
                level: numbers_in_name(&platform).first().copied().unwrap_or(0),
                file: platform.join("android.jar"),
            });
        }
        if Path::new(DEBIAN_FRAMEWORK).is_file() {
            return Ok(Self {
                file: DEBIAN_FRAMEWORK.into(),
                level: 29,
            });
        }
        Err(Message::new(
            "no Android platform is installed",
            "set ANDROID_HOME and run `sdkmanager \"platforms;android-36\"`, or run `apt install android-framework-res`",
        ))
    }
}

pub(super) fn home() -> Option<PathBuf> {
    folder_in("ANDROID_HOME").or_else(|| folder_in("ANDROID_SDK_ROOT"))
}

/// The folder that an environment variable names.
pub(super) fn folder_in(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

/// Of the items in `folder` that are `wanted`, the one with the highest version in its name.
pub(super) fn newest(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let items = folder.read_dir().ok()?.flatten().map(|it| it.path());
    items
        .filter(|it| wanted(it))
        .max_by_key(|it| (numbers_in_name(it), it.clone()))
}

fn numbers_in_name(path: &Path) -> Vec<u32> {
    let name = file_name(path);
    let words = name.split(|it: char| !it.is_ascii_digit());
    words.filter_map(|it| it.parse().ok()).collect()
}
