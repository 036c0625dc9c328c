//! Runs a user's program on one file.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus, Stdio};
use std::time::Duration;

use rpak_archive::Message;
use rpak_importer::revision::Revision;
use rpak_importer::{ErrorKind, Project};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use super::task::{Cook, CookedFile, Counted, Rules, Task, check_as};

const INPUT: &str = "{input}";
const OUTPUT: &str = "{output}";
const MESSAGE_LEN: u64 = 2000;

pub(super) const COOK: Cook = Cook {
    revision: Revision {
        name: "run",
        number: 1,
        golden: "",
        libraries: &[],
    },
    keys: &["run", "timeout"],
    check,
    suits: |request| {
        request
            .settings::<Step>()
            .map_or(true, |step| !step.run.is_empty())
    },
    plan: |request, project| {
        let command = request.settings::<Step>()?.resolve(project);
        Ok(Task::new(command.map_err(ErrorKind::Cook)?, Command::run))
    },
    counted: Counted::Always,
    needs_usage: false,
    runs_program: true,
    is_final: false,
};

fn check(rule: &Rules) -> Result<(), Message> {
    if rule.get("run").is_some_and(|run| run.is_string()) {
        return Err(Message::new(
            "`run` is a list, since no shell reads it",
            "write run = [\"luac\", \"-o\", \"{output}\", \"{input}\"]",
        ));
    }
    check_as::<Step>(rule)
}

/// An outside program that turns a file into what ships under the same path.
#[derive(Serialize, Deserialize)]
#[serde(default)]
struct Step {
    /// The program and its arguments; no shell reads them. `{input}` and `{output}` stand for the
    /// files, and without them standard input and output do. An argument that names a file in the
    /// project folder is passed as that file, and like the program is part of the cache's key.
    run: Vec<String>,
    /// The seconds after which the program is stopped.
    #[serde(skip_serializing)]
    timeout: u32,
}

impl Default for Step {
    fn default() -> Self {
        Self {
            run: Vec::new(),
            timeout: 60,
        }
    }
}

/// A step whose files have been found.
#[derive(Serialize)]
struct Command {
    step: Step,
    /// For each word of the step, the file that it names.
    #[serde(skip)]
    files: Vec<Option<PathBuf>>,
    hashes: Vec<[u8; 32]>,
}

impl Step {
    fn resolve(self, project: &Project) -> Result<Command, Message> {
        let name = self.run.first().ok_or("`run` names no program")?;
        let program =
            which::which_in(name, std::env::var_os("PATH"), project.folder()).map_err(|_| {
                Message::new(
                    format!("the program {name:?} was not found"),
                    "install it, or give its path from the project folder in `run`",
                )
            })?;
        let arguments = self.run[1..].iter().map(|word| project.folder().join(word));
        let arguments = arguments.map(|file| file.is_file().then_some(file));
        let files = Vec::from_iter([Some(program)].into_iter().chain(arguments));
        let hash = |file: &PathBuf| match project.hash_of(file) {
            Ok(hash) => Ok(*hash.as_bytes()),
            Err(cause) => Err(format!("{} cannot be read: {cause}", file.display())),
        };
        Ok(Command {
            step: self,
            hashes: files.iter().flatten().map(hash).collect::<Result<_, _>>()?,
            files,
        })
    }
}

impl Command {
    fn run(&self, asset: &mut CookedFile) -> Result<(), Message> {
        let (name, seconds) = (&self.step.run[0], self.step.timeout);
        let cannot_run = |cause| format!("{name} could not be run: {cause}");
        let folder = tempfile::tempdir().map_err(cannot_run)?;
        let (status, output) = self.run_in(folder.path(), asset).map_err(cannot_run)?;
        let mut message = match status {
            None => Message::new(
                format!("was stopped after {seconds} s"),
                "raise `timeout` in its rule if it needs longer",
            ),
            Some(status) if !status.success() => format!("failed ({status})").into(),
            Some(_) => match fs::read(output) {
                Ok(bytes) if !bytes.is_empty() || asset.bytes.is_empty() => {
                    asset.bytes = bytes;
                    return Ok(());
                }
                _ => Message::new(
                    "wrote nothing",
                    format!("it must write to {OUTPUT}, or if `run` has none, print"),
                ),
            },
        };
        let said = tail(&folder.path().join("log")).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let said = Vec::from_iter(said.lines().map(str::trim).filter(|line| !line.is_empty()));
        let colon = if said.is_empty() { "" } else { ": " };
        let end = message.fix.as_mut().unwrap_or(&mut message.cause);
        *end = format!("{end}{colon}{}", said.join(" | "));
        Err(message.after(format_args!("{name} ")))
    }

    /// It runs beside a copy of the input under its asset path, so that it cannot change the source,
    /// and a name that it records is the same in every checkout.
    fn run_in(
        &self,
        folder: &Path,
        asset: &CookedFile,
    ) -> io::Result<(Option<ExitStatus>, PathBuf)> {
        let (path, name) = (asset.path.as_str(), asset.path.file_name());
        let work = folder.join("in");
        let (source, result) = (work.join(path), folder.join("out").join(name));
        for file in [&source, &result] {
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
        }
        fs::write(&source, &asset.bytes)?;
        // A file's name must not pass for an option.
        let input = if path.starts_with(char::is_alphanumeric) {
            path.into()
        } else {
            format!("./{path}")
        };
        let output = format!("../out/{name}");
        let mut words = self.step.run.iter().zip(&self.files).map(|(word, file)| {
            let filled = Vec::from_iter(word.split(INPUT).map(|it| it.replace(OUTPUT, &output)));
            file.clone()
                .map_or(filled.join(&input).into(), OsString::from)
        });
        let mut command = process::Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&work);

        // Files, since a pipe could be held open by the program's own children.
        let has = |mark| self.step.run.iter().any(|word| word.contains(mark));
        let log = File::create(folder.join("log"))?;
        command.stdin(if has(INPUT) {
            Stdio::null()
        } else {
            File::open(source)?.into()
        });
        command.stdout(if has(OUTPUT) {
            log.try_clone()?
        } else {
            File::create(&result)?
        });
        let mut child = command.stderr(log).spawn()?;
        let status = child.wait_timeout(Duration::from_secs(self.step.timeout.into()));
        if !matches!(status, Ok(Some(_))) {
            _ = child.kill().and_then(|()| child.wait());
        }
        Ok((status?, result))
    }
}

fn tail(log: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(MESSAGE_LEN);
    file.seek(SeekFrom::Start(start))?;
    file.take(MESSAGE_LEN).read_to_end(&mut bytes)?;
    Ok(bytes)
}
