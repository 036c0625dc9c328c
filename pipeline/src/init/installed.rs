//! Where this rpak was installed from, and so where its other crates are found. No build may ask.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cargo::{CARGO, read_manifest};

/// The source of the running program.
#[derive(Debug, PartialEq)]
pub(crate) enum Installed {
    /// rpak's repository, in this folder.
    Checkout(PathBuf),
    Git {
        url: String,
        commit: String,
    },
    Registry,
}

pub(crate) fn installed_from() -> Installed {
    if let Some(git) = cargo_record().as_deref().and_then(git_source) {
        return git;
    }
    match Path::new(env!("CARGO_MANIFEST_DIR")).parent() {
        Some(top) if top.join("engine-glue").join(CARGO).is_file() => {
            Installed::Checkout(top.into())
        }
        _ => Installed::Registry,
    }
}

impl Installed {
    /// A checkout stands for its commit in the repository that it was cloned from, if that is on a server.
    pub fn for_other_machines(self) -> Self {
        let Self::Checkout(top) = &self else {
            return self;
        };
        let git = |arguments: &[&str]| {
            // A copy of the sources may lie in another repository.
            let mut git = Command::new("git");
            git.arg("--git-dir").arg(top.join(".git")).args(arguments);
            let run = git.output().ok().filter(|it| it.status.success())?;
            Some(String::from_utf8_lossy(&run.stdout).trim().to_owned())
        };
        let url = git(&["config", "remote.origin.url"]).and_then(|it| server_address(&it));
        match url.zip(git(&["rev-parse", "HEAD"])) {
            Some((url, commit)) => Self::Git { url, commit },
            None => self,
        }
    }
}

/// The address at which a machine with no SSH key reads git's `remote`.
fn server_address(remote: &str) -> Option<String> {
    let place = match remote.split_once("://") {
        Some(("http" | "https", _)) => return without_token(remote),
        Some(("ssh", place)) => place.to_owned(),
        Some(_) => return None,
        None => remote.contains('@').then(|| remote.replacen(':', "/", 1))?,
    };
    without_token(&format!("https://{place}"))
}

/// The address goes into files that are committed, so a token in it stays behind.
fn without_token(url: &str) -> Option<String> {
    let (scheme, place) = url.split('?').next()?.split_once("://")?;
    let place = match place.split_once('@') {
        Some((login, rest)) if scheme.starts_with("http") && !login.contains('/') => rest,
        _ => place,
    };
    Some(format!("{scheme}://{place}"))
}

/// What `cargo install` noted beside the `bin` folder, such as `rpak-cli 0.1.0 (git+URL?branch=main#COMMIT)`.
fn cargo_record() -> Option<String> {
    let program = env::current_exe().ok()?.canonicalize().ok()?;
    let records = read_manifest(&program.parent()?.with_file_name(".crates.toml"))?;
    let mut packages = records.get("v1")?.as_table()?.keys();
    packages.find(|it| it.starts_with("rpak-cli ")).cloned()
}

fn git_source(record: &str) -> Option<Installed> {
    let source = record.split_once("(git+")?.1.strip_suffix(')')?;
    let (url, commit) = source.rsplit_once('#')?;
    Some(Installed::Git {
        url: without_token(url)?,
        commit: commit.into(),
    })
}

#[test]
fn a_remote_is_read_over_https_unless_it_is_on_this_machine() {
    for remote in [
        "git@example.org:a/b",
        "ssh://git@example.org/a/b",
        "https://me:secret@example.org/a/b",
    ] {
        assert_eq!(server_address(remote).unwrap(), "https://example.org/a/b");
    }
    for remote in ["/code/rpak", "file:///code/rpak", "C:\\code\\rpak"] {
        assert_eq!(server_address(remote), None);
    }
}

#[test]
fn a_git_source_has_its_address_and_commit_and_no_token() {
    for (source, url) in [
        ("https://example.org/rpak", "https://example.org/rpak"),
        ("https://example.org/a@b?tag=v1", "https://example.org/a@b"),
        ("https://me:secret@example.org/r", "https://example.org/r"),
        ("ssh://git@example.org/r?rev=ab", "ssh://git@example.org/r"),
        ("file:///my%20code/rpak", "file:///my%20code/rpak"),
    ] {
        let expected = Installed::Git {
            url: url.into(),
            commit: "abc123".into(),
        };
        let record = format!("rpak-cli 0.1.0 (git+{source}#abc123)");
        assert_eq!(git_source(&record), Some(expected));
    }
    assert_eq!(git_source("rpak-cli 0.1.0 (path+file:///rpak/cli)"), None);
}
