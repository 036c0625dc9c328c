//! One file or folder for each platform.

pub(crate) mod android;
mod desktop;
mod ios;
mod linux;
mod macos;
mod template;
pub(crate) mod web;
mod windows;

use crate::job::Platform;

/// Makes the enum [`Target`] and the list of each one's record from one table.
macro_rules! targets {
    ($($name:ident => $platform:path, $about:literal;)*) => {
        /// A platform to export for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = $about] $name,)*
        }

        pub(crate) const TARGETS: &[(Target, &Platform)] = &[$((Target::$name, &$platform)),*];
    };
}

targets! {
    Linux => desktop::LINUX_PLATFORM, "A folder, from an ELF executable.";
    Windows => desktop::WINDOWS_PLATFORM, "A folder, from a PE executable.";
    Macos => macos::PLATFORM, "An `.app`, from a Mach-O executable or an `.app`.";
    Android => android::PLATFORM, "An app bundle, or an APK and a Gradle asset pack, from a template APK.";
    Ios => ios::PLATFORM, "An IPA, from an `.app` or an IPA.";
    Web => web::PLATFORM, "A folder to serve, from the output of `wasm-bindgen --target web`.";
}
