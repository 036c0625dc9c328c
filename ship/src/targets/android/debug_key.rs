//! The key that Android's tools sign with during development. They all share it, so one's app can replace another's.

use std::fs;
use std::path::PathBuf;

use rpak_archive::{AtomicFolder, Message};
use rpak_pipeline::{Error, code};

use super::sdk::{self, Tool};
use crate::outside;

pub(super) const PASSWORD: &str = "android";
pub(super) const ALIAS: &str = "androiddebugkey";

/// Where its keystore is, or will be.
pub(crate) fn place() -> PathBuf {
    let usual = || std::env::home_dir().unwrap_or_default().join(".android");
    let folder = sdk::folder_in("ANDROID_USER_HOME").unwrap_or_else(usual);
    folder.join("debug.keystore")
}

/// Its keystore, which is made if there is none.
pub(super) fn keystore() -> Result<PathBuf, Error> {
    let keystore = place();
    if keystore.exists() {
        return Ok(keystore);
    }
    let failed = |cause: Message| Error::at(code::SIGNING, &keystore, cause);
    let work = AtomicFolder::create(keystore.with_added_extension("new"))?;
    let new = work.path().join("debug.keystore");
    let mut keytool = Tool::Keytool.command().map_err(failed)?;
    keytool.args(["-genkeypair", "-keyalg", "RSA", "-keysize", "2048"]);
    keytool.args(["-validity", "10950", "-alias", ALIAS]);
    keytool.args(["-dname", "CN=Android Debug,O=Android,C=US"]);
    keytool.args(["-storepass", PASSWORD, "-keypass", PASSWORD]);
    outside::run(keytool.arg("-keystore").arg(&new)).map_err(failed)?;
    fs::rename(new, &keystore).map_err(Error::io(&keystore))?;
    Ok(keystore)
}
