//! Signs an APK or an app bundle with the Android SDK's `apksigner`.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufReader, Seek};
use std::path::Path;
use std::process::Command;

use rpak_archive::{Message, Pack};
use rpak_pipeline::{Error, code};
use zip::result::ZipResult;
use zip::{CompressionMethod, ZipArchive};

use crate::job::Job;
use crate::output::copy::resolved;

const STORE_PASSWORD: &str = "RPAK_KEYSTORE_PASSWORD";
const KEY_PASSWORD: &str = "RPAK_KEY_PASSWORD";
const PROGRAM: &str = if cfg!(windows) {
    "apksigner.bat"
} else {
    "apksigner"
};

pub(super) struct Signer<'a> {
    keystore: &'a Path,
    alias: Option<&'a str>,
}

impl<'a> Signer<'a> {
    /// The job's key, if it has one. `folder` is the job's second output.
    pub fn of(job: &Job<'a>, folder: &Path) -> Result<Option<Self>, Error> {
        let Some(keystore) = job.options.keystore.as_deref() else {
            return Ok(None);
        };
        keystore.metadata().map_err(Error::io(keystore))?;
        let replaces = |output: &Path| resolved(keystore).starts_with(resolved(output));
        if replaces(job.output) || replaces(folder) {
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
        let alias = job.options.key_alias.as_deref();
        Ok(Some(Self { keystore, alias }))
    }

    /// A keystore in the asset root is packed like any file, and would go to every player.
    pub fn check_not_packed(&self, job: &Job, pack: &Pack) -> Result<(), Error> {
        let (file, root) = (
            resolved(self.keystore),
            resolved(job.setup.project.asset_root()),
        );
        let below = file.strip_prefix(root).ok().and_then(Path::to_str);
        let path = below.and_then(|it| it.parse().ok());
        if let Some(Some(_)) = path.map(|path| pack.entry(&path)).transpose()? {
            let cause = Message::new(
                "the keystore would ship in the pack",
                "move it out of the asset root",
            );
            return Err(Error::at(code::SIGNING, self.keystore, cause));
        }
        Ok(())
    }

    /// Replaces the bytes of `apk`, which will become `output`. It makes and removes the folder `work`.
    pub fn sign(&self, mut apk: &File, output: &Path, work: &Path) -> Result<(), Error> {
        let copy = std::path::absolute(work.join("game.apk")).map_err(Error::io(work))?;
        fs::create_dir(work)
            .and_then(|()| apk.rewind())
            .and_then(|()| io::copy(&mut apk, &mut File::create(&copy)?))
            .map_err(Error::io(output))?;
        let signed = copy.with_file_name("signed.apk");
        self.run(&copy, &signed, output)?;
        if let Some(name) = misaligned(&signed)
            .map_err(|cause| Error::at(code::SIGNING, output, cause.to_string()))?
        {
            let cause = Message::new(
                format!("{PROGRAM} broke the alignment of {name}"),
                "use another version",
            );
            return Err(Error::at(code::SIGNING, output, cause));
        }
        apk.set_len(0)
            .and_then(|()| apk.rewind())
            .and_then(|()| io::copy(&mut File::open(&signed)?, &mut apk))
            .and_then(|_| fs::remove_dir_all(work))
            .map_err(Error::io(output))
    }

    fn run(&self, unsigned: &Path, signed: &Path, output: &Path) -> Result<(), Error> {
        let mut command = Command::new(PROGRAM);
        command.args(["sign", "--ks"]).arg(self.keystore);
        command.args(["--ks-pass", &format!("env:{STORE_PASSWORD}")]);
        // CI systems give an empty value for a secret that is not set.
        if std::env::var_os(KEY_PASSWORD).is_some_and(|it| !it.is_empty()) {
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
        let run = command.arg("--out").arg(signed).arg(unsigned).output();
        let run = run.map_err(|cause| cannot_run(cause, output))?;
        if run.status.success() {
            return Ok(());
        }
        let said = [run.stderr, run.stdout].concat();
        let said = String::from_utf8_lossy(&said);
        // Java's stack frames are the lines that start with a tab.
        let said = Vec::from_iter(said.lines().filter(|line| !line.starts_with('\t'))).join("\n  ");
        let keystore = self.keystore.display();
        let cause = format!("{PROGRAM} could not sign it with {keystore}:\n  {said}");
        Err(Error::at(code::SIGNING, output, cause))
    }
}

pub(crate) fn require_apksigner(output: &Path) -> Result<(), Error> {
    let found = which::which(PROGRAM);
    found
        .map(drop)
        .map_err(|_| cannot_run("it is not installed", output))
}

fn cannot_run(cause: impl Display, output: &Path) -> Error {
    let text = Message::new(
        format!("cannot run {PROGRAM}: {cause}"),
        "put the Android SDK's build-tools folder on PATH, or run `apt install apksigner`",
    );
    Error::at(code::SIGNING, output, text)
}

/// The first stored entry that is not where a device needs it.
fn misaligned(apk: &Path) -> ZipResult<Option<String>> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(apk)?))?;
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
