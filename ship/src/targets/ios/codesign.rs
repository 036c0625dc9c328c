//! Signs an app with `codesign`, an identity from the keychain and a provisioning profile.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use memchr::memmem;
use plist::{Dictionary, Value};
use rpak_archive::Message;
use rpak_pipeline::{Error, code};

use crate::{ExportOptions, outside};

pub(crate) struct Signer<'a> {
    identity: &'a str,
    profile_file: &'a Path,
    profile: Dictionary,
}

impl<'a> Signer<'a> {
    /// The one that the `options` ask for, if they do. It fails if that could not sign.
    pub fn of(options: &'a ExportOptions) -> Result<Option<Self>, Error> {
        let (identity, file) = match (&options.identity, &options.provisioning_profile) {
            (Some(identity), Some(file)) => (identity, file),
            (None, None) => return Ok(None),
            _ => {
                let text = Message::new(
                    "signing takes an identity and a provisioning profile",
                    "give both",
                );
                return Err(Error::new(code::ARGUMENT, text));
            }
        };
        let refused = |cause, fix| Err(Error::at(code::SIGNING, file, Message::new(cause, fix)));
        let download = "download a profile for the app from your Apple developer account";
        let Some(profile) = list_in(&fs::read(file).map_err(Error::io(file))?) else {
            return refused("this is not a provisioning profile", download);
        };
        let end = profile.get("ExpirationDate").and_then(Value::as_date);
        if end.is_some_and(|it| SystemTime::from(it) < SystemTime::now()) {
            return refused("it has expired", download);
        }
        if which::which("codesign").is_err() {
            return refused(
                "codesign is not installed",
                "sign on a Mac, after `xcode-select --install`",
            );
        }
        Ok(Some(Self {
            identity,
            profile_file: file,
            profile,
        }))
    }

    /// Only such a profile names no devices.
    pub fn is_for_app_store(&self) -> bool {
        let keys = ["ProvisionedDevices", "ProvisionsAllDevices"];
        !keys.iter().any(|it| self.profile.contains_key(it))
    }

    /// Signs the folder `app` and its frameworks. It writes a file into `work`. Errors name the `output`.
    pub fn sign(&self, app: &Path, work: &Path, output: &Path) -> Result<(), Error> {
        let failed = |cause: Message| Error::at(code::SIGNING, output, cause);
        let info = Value::from_file(app.join("Info.plist")).ok();
        let identifier = (info.as_ref())
            .and_then(|it| it.as_dictionary()?.get("CFBundleIdentifier")?.as_string());
        let entitlements = self
            .entitlements(identifier.unwrap_or_default())
            .map_err(|cause| Error::at(code::SIGNING, self.profile_file, cause))?;
        let file = work.join("app.entitlements");
        (Value::from(entitlements).to_file_xml(&file))
            .map_err(|it| failed(it.to_string().into()))?;
        let embedded = app.join("embedded.mobileprovision");
        // It may be a link into the template.
        _ = fs::remove_file(&embedded);
        let profile = fs::read(self.profile_file).map_err(Error::io(self.profile_file))?;
        fs::write(embedded, profile).map_err(Error::io(output))?;

        let codesign = || {
            let mut command = Command::new("codesign");
            command.args(["--force", "--timestamp=none", "--sign", self.identity]);
            command
        };
        let frameworks = fs::read_dir(app.join("Frameworks")).into_iter().flatten();
        for framework in frameworks.flatten() {
            outside::run(codesign().arg(framework.path())).map_err(failed)?;
        }
        let mut command = codesign();
        command.args(["--generate-entitlement-der", "--entitlements"]);
        outside::run(command.arg(file).arg(app)).map_err(failed)?;
        Ok(())
    }

    /// The profile's, for the app `identifier`. A profile may have patterns, where a signature needs names.
    fn entitlements(&self, identifier: &str) -> Result<Dictionary, Message> {
        const APP: &str = "application-identifier";
        let granted = self
            .profile
            .get("Entitlements")
            .and_then(Value::as_dictionary);
        let mut granted = granted.cloned().unwrap_or_default();
        let pattern = granted.get(APP).and_then(Value::as_string);
        let (team, pattern) = pattern
            .and_then(|it| it.split_once('.'))
            .unwrap_or_default();
        let fits = match pattern.strip_suffix('*') {
            Some(start) => identifier.starts_with(start),
            None => identifier == pattern,
        };
        if !fits {
            return Err(Message::new(
                format!("it is for the app {pattern}, and the game is {identifier}"),
                "give the game's own profile, or set `identifier` under [rpak.ship]",
            ));
        }
        let name = format!("{team}.{identifier}");
        granted.retain(|_, value| !has_pattern(value));
        granted.insert(APP.into(), name.into());
        Ok(granted)
    }
}

fn has_pattern(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_pattern),
        _ => value.as_string().is_some_and(|it| it.ends_with('*')),
    }
}

/// A profile is a property list inside a CMS signature.
fn list_in(profile: &[u8]) -> Option<Dictionary> {
    const END: &str = "</plist>";
    let rest = &profile[memmem::find(profile, b"<?xml")?..];
    let text = &rest[..memmem::find(rest, END.as_bytes())? + END.len()];
    Value::from_reader_xml(text).ok()?.into_dictionary()
}
