//! One file or folder for each platform.

pub(crate) mod android;
mod desktop;
pub(crate) mod ios;
mod linux;
mod macos;
mod template;
pub(crate) mod web;
mod windows;

use std::path::Path;

use rpak_archive::Executable;

use crate::job::Platform;

/// Makes the enum [`Target`] and [`Target::platform`] from one table.
macro_rules! targets {
    ($($name:ident => $platform:path, $about:literal;)*) => {
        /// A platform to export for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = $about] $name,)*
        }

        impl Target {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn platform(self) -> &'static Platform {
                match self {
                    $(Self::$name => &$platform,)*
                }
            }
        }
    };
}

targets! {
    Linux => desktop::LINUX_PLATFORM, "A folder, from an ELF executable.";
    Windows => desktop::WINDOWS_PLATFORM, "A folder, from a PE executable.";
    Macos => macos::PLATFORM, "An `.app`, from Mach-O executables or an `.app`.";
    Android => android::PLATFORM, "An APK or an app bundle, from the game's libraries or a template APK.";
    Ios => ios::PLATFORM, "An IPA, from an executable, an `.app` or an IPA.";
    Web => web::PLATFORM, "A folder to serve, from the output of `wasm-bindgen --target web`.";
}

impl Target {
    /// As on the command line.
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether one release has code for several.
    pub(crate) fn takes_several_cpus(self) -> bool {
        matches!(self, Self::Android | Self::Macos)
    }

    /// Whether `runtime` is only compiled code, which still needs this platform's app around it.
    pub(crate) fn is_bare_code(self, runtime: &Path) -> bool {
        let format = match self {
            Self::Android => Executable::Elf,
            Self::Ios | Self::Macos => Executable::MachO,
            _ => return false,
        };
        runtime.is_file() && Executable::of(runtime).is_ok_and(|it| it == Some(format))
    }
}
