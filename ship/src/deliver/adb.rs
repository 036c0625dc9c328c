//! Installs an APK on the device that is connected.

use std::path::{self, Path};
use std::process::Command;

use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use crate::paths::has_extension;
use crate::targets::android::sdk::Tool;
use crate::{Target, outside};

pub(crate) struct Install(Command);

impl Install {
    /// Fails on what would stop it, before the game is built.
    pub fn prepare(target: Target, output: &Path) -> Result<Self, Error> {
        if target != Target::Android || !has_extension(output, "apk") {
            let text = Message::new(
                "--install is for an Android APK",
                "name an .apk, or leave it out",
            );
            return Err(Error::at(code::ARGUMENT, output, text));
        }
        let mut adb = (Tool::Adb.command()).map_err(|it| Error::at(code::TOOLCHAIN, output, it))?;
        let apk = path::absolute(output).map_err(Error::io(output))?;
        adb.args(["install", "-r"]).arg(apk);
        Ok(Self(adb))
    }

    pub fn run(mut self, output: &Path) -> Result<(), Error> {
        outside::run_aloud(&mut self.0).map_err(|cause| {
            let text = Message::new(
                format!("it was written, but not installed: {cause}"),
                "connect one device with USB debugging on, or choose one with ANDROID_SERIAL",
            );
            Error::at(code::DELIVERY, output, text)
        })
    }
}
