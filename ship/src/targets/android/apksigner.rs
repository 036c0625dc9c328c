//! Signs an APK or an app bundle with the Android SDK's `apksigner`.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFolder, Message, Pack};
use rpak_pipeline::{Error, code};
use zip::CompressionMethod;
use zip::result::ZipResult;

use super::debug_key;
use super::sdk::Tool;
use crate::job::Job;
use crate::output::zipped;
use crate::outside;
use crate::paths::resolved;

const STORE_PASSWORD: &str = "RPAK_KEYSTORE_PASSWORD";
const KEY_PASSWORD: &str = "RPAK_KEY_PASSWORD";
pub(crate) const PASSWORDS: [&str; 2] = [STORE_PASSWORD, KEY_PASSWORD];

pub(super) struct Signer<'a> {
    keystore: PathBuf,
    alias: Option<&'a str>,
    is_debug_key: bool,
}

impl<'a> Signer<'a> {
    /// The job's key, if it has one. `folder` is the job's second output.
    pub fn of(job: &mut Job<'a>, folder: Option<&Path>) -> Result<Option<Self>, Error> {
        let Some(keystore) = job.options.keystore.as_deref() else {
            return Self::for_debugging(job);
        };
        keystore.metadata().map_err(Error::io(keystore))?;
        let replaces = |output: &Path| resolved(keystore).starts_with(resolved(output));
        if replaces(job.output) || folder.is_some_and(replaces) {
            let cause = Message::new(
                "the output would replace or hold the keystore",
                "choose another place",
            );
            return Err(Error::at(code::SIGNING, keystore, cause));
        }
        if std::env::var_os(STORE_PASSWORD).is_none() {
            let cause = Message::new(
                "no password",
                format!("put it in the environment variable {STORE_PASSWORD}"),
            );
            return Err(Error::at(code::SIGNING, keystore, cause));
        }
        Ok(Some(Self {
            keystore: keystore.into(),
            alias: job.options.key_alias.as_deref(),
            is_debug_key: false,
        }))
    }

    /// An APK that rpak makes or installs has to be signed. A template's author has tools of their own.
    fn for_debugging(job: &mut Job) -> Result<Option<Self>, Error> {
        if super::is_bundle(job.output) || job.has_own_runtime() && !job.must_install {
            return Ok(None);
        }
        let text = Message::new(
            "it is signed with this machine's debug key, so it installs but is not for a store or for players",
            "for a release, give your own key with --keystore",
        );
        job.warn(code::DEBUG_KEY, text)?;
        Ok(Some(Self {
            keystore: debug_key::keystore()?,
            alias: Some(debug_key::ALIAS),
            is_debug_key: true,
        }))
    }

    /// A keystore in the asset root is packed like any file, and would go to every player.
    pub fn check_not_packed(&self, job: &Job, pack: &Pack) -> Result<(), Error> {
        let file = resolved(&self.keystore);
        let root = resolved(job.setup.project.asset_root());
        let below = file.strip_prefix(root).ok().and_then(Path::to_str);
        let path = below.and_then(|it| it.parse().ok());
        if let Some(Some(_)) = path.map(|path| pack.entry(&path)).transpose()? {
            let cause = Message::new(
                "the keystore would ship in the pack",
                "move it out of the asset root",
            );
            return Err(Error::at(code::SIGNING, &self.keystore, cause));
        }
        Ok(())
    }

    /// Replaces the bytes of `apk`, which will become `output`.
    pub fn sign(&self, mut apk: &File, output: &Path) -> Result<(), Error> {
        let work = AtomicFolder::create(output.with_added_extension("signing.rpak-tmp"))?;
        let copy = std::path::absolute(work.path().join("game.apk")).map_err(Error::io(output))?;
        apk.rewind()
            .and_then(|()| io::copy(&mut apk, &mut File::create(&copy)?))
            .map_err(Error::io(output))?;
        let signed = copy.with_file_name("signed.apk");
        self.run(&copy, &signed, output)?;
        if let Some(name) = misaligned(&signed)
            .map_err(|cause| Error::at(code::SIGNING, output, cause.to_string()))?
        {
            let cause = Message::new(
                format!("apksigner broke the alignment of {name}"),
                "use another version",
            );
            return Err(Error::at(code::SIGNING, output, cause));
        }
        apk.set_len(0)
            .and_then(|()| apk.rewind())
            .and_then(|()| io::copy(&mut File::open(&signed)?, &mut apk))
            .map(drop)
            .map_err(Error::io(output))
    }

    fn run(&self, unsigned: &Path, signed: &Path, output: &Path) -> Result<(), Error> {
        let failed = |cause| Error::at(code::SIGNING, output, cause);
        let mut command = Tool::Apksigner.command().map_err(failed)?;
        command.args(["sign", "--ks"]).arg(&self.keystore);
        command.args(["--ks-pass", &format!("env:{STORE_PASSWORD}")]);
        if self.is_debug_key {
            command.env(STORE_PASSWORD, debug_key::PASSWORD);
        // CI systems give an empty value for a secret that is not set.
        } else if std::env::var_os(KEY_PASSWORD).is_some_and(|it| !it.is_empty()) {
            command.args(["--key-pass", &format!("env:{KEY_PASSWORD}")]);
        }
        if let Some(alias) = self.alias {
            command.args(["--ks-key-alias", alias]);
        }
        if super::is_bundle(output) {
            // A bundle is signed as a JAR is, and has no manifest where apksigner looks for one.
            command.args(["--min-sdk-version", "24", "--v1-signing-enabled", "true"]);
            for scheme in 2..=4 {
                command
                    .arg(format!("--v{scheme}-signing-enabled"))
                    .arg("false");
            }
        }
        let signing = outside::run(command.arg("--out").arg(signed).arg(unsigned));
        let start = format!("it could not be signed with {}: ", self.keystore.display());
        signing.map(drop).map_err(|it| failed(it.after(start)))
    }
}

/// The first stored entry that is not where a device needs it.
fn misaligned(apk: &Path) -> ZipResult<Option<String>> {
    let mut zip = zipped::open(apk)?;
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        let stored = entry.compression() == CompressionMethod::Stored;
        let needed = super::alignment(entry.name(), stored).filter(|_| entry.size() > 0);
        if let Some((needed, start)) = needed.zip(entry.data_start())
            && !start.is_multiple_of(needed.into())
        {
            return Ok(Some(entry.name().to_owned()));
        }
    }
    Ok(None)
}
