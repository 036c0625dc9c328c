//! Starts a Windows game under Wine, in a prefix of its own.

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use super::x11::Screen;
use crate::test::processes::{Running, Sandbox};

const TIME_TO_SET_UP: Duration = Duration::from_secs(300);
/// Rust takes random bytes from this library, which Wine 8 lacks. This one has no code: see its .def file.
const RANDOM_BYTES: (&str, &[u8]) = (
    "bcryptprimitives.dll",
    include_bytes!("bcryptprimitives.dll"),
);

pub(super) fn command(game: &Path, sandbox: &Sandbox, screen: &Screen) -> Result<Command, Error> {
    let prefix = sandbox.folder("wine")?;
    let wine = |program| {
        let mut wine = sandbox.command(program);
        // Wine would otherwise offer to download two of these, and wait in its debugger after a crash.
        wine.env(
            "WINEDLLOVERRIDES",
            "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
        );
        wine.env("WINEPREFIX", &prefix)
            .env("WINEDEBUG", "-all,err+module");
        wine
    };
    // Through XRandR, Xvfb's modes have no refresh rate, and Bevy's window library rejects them.
    // With no display yet, Wine shows no window while it makes the prefix.
    let key = r"HKCU\Software\Wine\X11 Driver";
    run(wine("wine").args(["reg", "add", key, "/v", "UseXRandR", "/d", "N", "/f"]))?;
    // What Wine has started would keep to that lack of a display.
    run(wine("wineserver").arg("--wait"))?;

    let library = prefix.join("drive_c/windows/system32").join(RANDOM_BYTES.0);
    if !library.exists() {
        fs::write(&library, RANDOM_BYTES.1).map_err(Error::io(&library))?;
    }
    let mut command = wine("wine");
    // wgpu prefers Direct3D 12, and Wine's loses the device as soon as Bevy asks for it.
    if env::var_os("WGPU_BACKEND").is_none() {
        command.env("WGPU_BACKEND", "vulkan");
    }
    screen.show(command.arg(game));
    Ok(command)
}

fn run(wine: &mut Command) -> Result<(), Error> {
    let failed = || {
        let text = Message::new("Wine does not start", "run `wineboot --init` to see why");
        Error::new(code::TOOLCHAIN, text)
    };
    let (mut running, start) = (Running(wine.spawn().map_err(|_| failed())?), Instant::now());
    while start.elapsed() < TIME_TO_SET_UP {
        if let Ok(Some(status)) = running.0.try_wait() {
            return status.success().then_some(()).ok_or_else(failed);
        }
        thread::sleep(Duration::from_millis(50));
    }
    Err(failed())
}
