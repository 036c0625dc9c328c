//! Finds an Android app's APKs from where its code was loaded, which takes no Java.

use std::fs;
use std::path::{Path, PathBuf};

/// The file that this code was loaded from. On Android that is the game's library or the APK that
/// holds it, while the process's executable is the system's launcher.
///
/// Only the linker knows it for certain: on a device with 16 KiB pages, it reads a library that is
/// aligned to 4 KiB into memory that no file backs.
#[cfg(any(target_os = "android", all(test, target_os = "linux")))]
#[allow(unsafe_code)]
pub(crate) fn own_code() -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address, and writes to `info`. That holds only pointers,
    // so it is valid while zeroed too.
    let info = unsafe {
        libc::dladdr(own_code as *const libc::c_void, info.as_mut_ptr());
        info.assume_init()
    };
    if info.dli_fname.is_null() {
        return None;
    }
    // SAFETY: it is a C string that the linker keeps for as long as this code is loaded.
    let name = unsafe { std::ffi::CStr::from_ptr(info.dli_fname) };
    Some(file_of(name.to_str().ok()?).into())
}

/// The linker's name for a library inside an APK is `base.apk!/lib/ABI/libgame.so`.
#[cfg(any(target_os = "android", all(test, target_os = "linux")))]
fn file_of(library: &str) -> &str {
    library.split_once("!/").map_or(library, |(apk, _)| apk)
}

/// The APKs that are installed with `code`, which is one of them or lies in `lib/ABI/` beside them:
/// `base.apk`, then its splits, among which are the asset packs.
pub(crate) fn apks(code: &Path) -> Vec<PathBuf> {
    let is_apk = |file: &Path| file.extension().is_some_and(|it| it == "apk");
    let folder = if is_apk(code) {
        code.parent()
    } else {
        (code.ancestors().nth(2).filter(|it| it.ends_with("lib"))).and_then(Path::parent)
    };
    let folder = folder.filter(|folder| folder.join("base.apk").exists());
    let items = folder.and_then(|folder| fs::read_dir(folder).ok());
    let files = items.into_iter().flatten().flatten().map(|it| it.path());
    let mut apks: Vec<_> = files.filter(|file| is_apk(file) && file != code).collect();
    apks.sort();
    apks
}

#[test]
#[cfg(target_os = "linux")]
fn the_code_of_a_test_is_in_its_executable() {
    let file = own_code().unwrap().canonicalize().unwrap();
    assert_eq!(file, std::env::current_exe().unwrap());
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_inside_an_apk_leads_to_the_apk() {
    let apk = "/data/app/~~a==/org.example.game-b==/base.apk";
    assert_eq!(file_of(&format!("{apk}!/lib/arm64-v8a/libgame.so")), apk);
}
