//! The Android NDK, which compiles and links a game's library.

use std::env::{self, consts::EXE_EXTENSION};
use std::path::{Path, PathBuf};
use std::process::Command;

use goblin::elf::header::{EM_386, EM_AARCH64, EM_ARM, EM_X86_64};
use rpak_archive::Message;

use super::{LEAST_API, sdk};

pub(crate) struct Abi {
    /// Its folder in an app's `lib/`.
    pub name: &'static str,
    /// Its number in an ELF file.
    pub machine: u16,
    /// Its folder among the NDK's libraries.
    pub ndk_name: &'static str,
}

#[rustfmt::skip]
pub(super) const ABIS: [Abi; 4] = [
    Abi { name: "arm64-v8a", machine: EM_AARCH64, ndk_name: "aarch64-linux-android" },
    Abi { name: "armeabi-v7a", machine: EM_ARM, ndk_name: "arm-linux-androideabi" },
    Abi { name: "x86", machine: EM_386, ndk_name: "i686-linux-android" },
    Abi { name: "x86_64", machine: EM_X86_64, ndk_name: "x86_64-linux-android" },
];

pub(crate) struct Ndk {
    root: PathBuf,
    /// The folder with `bin/` and `sysroot/`.
    toolchain: PathBuf,
}

impl Ndk {
    pub fn find() -> Result<Self, Message> {
        let fix = "install the NDK with Android Studio's SDK Manager, and set ANDROID_HOME or ANDROID_NDK_HOME";
        let is_ndk = |folder: &Path| toolchain_of(folder).is_some();
        let root = sdk::folder_in("ANDROID_NDK_HOME")
            .or_else(|| sdk::folder_in("ANDROID_NDK_ROOT"))
            .or_else(|| sdk::newest(&sdk::home()?.join("ndk"), is_ndk))
            .or_else(|| Some(sdk::home()?.join("ndk-bundle")).filter(|it| is_ndk(it)))
            .ok_or_else(|| Message::new("the Android NDK is not installed", fix))?;
        match toolchain_of(&root) {
            Some(toolchain) => Ok(Self { root, toolchain }),
            None => Err(Message::new(
                format!(
                    "{} is no NDK, since it has no clang under toolchains/llvm/prebuilt",
                    root.display()
                ),
                fix,
            )),
        }
    }

    /// Where its libc++_shared.so is.
    pub fn libraries(&self, abi: &Abi) -> PathBuf {
        self.toolchain.join("sysroot/usr/lib").join(abi.ndk_name)
    }

    /// Has `cargo` link with it for `triple`, and has build scripts compile with it.
    pub fn set_up(&self, cargo: &mut Command, triple: &str, rustflags: &mut Vec<String>) {
        let target = format!(
            "--target={}{LEAST_API}",
            triple.replace("armv7-", "armv7a-")
        );
        let key = triple.replace('-', "_");
        let linker = format!("CARGO_TARGET_{}_LINKER", key.to_uppercase());
        cargo.env(linker, program(&self.toolchain, "clang"));
        let link_arguments = [&target, "-Wl,-z,max-page-size=16384"];
        rustflags.splice(..0, link_arguments.map(|it| format!("-Clink-arg={it}")));

        for (variable, name) in [
            ("CC", "clang"),
            ("CXX", "clang++"),
            ("AR", "llvm-ar"),
            ("RANLIB", "llvm-ranlib"),
        ] {
            cargo.env(format!("{variable}_{key}"), program(&self.toolchain, name));
        }
        let sysroot = self.toolchain.join("sysroot");
        let for_bindgen = format!("{target} --sysroot='{}'", sysroot.display());
        for (variable, flags) in [
            ("CFLAGS", &target),
            ("CXXFLAGS", &target),
            ("BINDGEN_EXTRA_CLANG_ARGS", &for_bindgen),
        ] {
            let variable = format!("{variable}_{key}");
            let own = env::var(&variable).unwrap_or_default();
            cargo.env(variable, format!("{flags} {own}"));
        }
        for variable in ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"] {
            cargo.env(variable, &self.root);
        }
    }
}

/// An NDK has one toolchain, which is named after the system that it runs on.
fn toolchain_of(root: &Path) -> Option<PathBuf> {
    let has_clang = |folder: &Path| program(folder, "clang").is_file();
    sdk::newest(&root.join("toolchains/llvm/prebuilt"), has_clang)
}

fn program(toolchain: &Path, name: &str) -> PathBuf {
    let file = toolchain.join("bin").join(name);
    file.with_extension(EXE_EXTENSION)
}
