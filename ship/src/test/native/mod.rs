//! A game for Linux, Windows or macOS, as a process with a window.

#[cfg(any(windows, target_os = "macos"))]
mod desktop;
#[cfg(not(any(windows, target_os = "macos")))]
mod wine;
#[cfg(not(any(windows, target_os = "macos")))]
mod x11;

use std::env::consts::OS;
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rpak_archive::Message;
use rpak_pipeline::{Diagnostic, Error, code};

#[cfg(any(windows, target_os = "macos"))]
pub(super) use self::desktop::Screen;
#[cfg(not(any(windows, target_os = "macos")))]
pub(super) use self::x11::Screen;
use super::log::Log;
use super::picture::is_blank;
use super::play::{BLANK, Ended, Game, View, not_running};
use super::processes::{Running, Sandbox, programs_in};
use super::release::Release;
use crate::Target;

const LONGEST_LINE: u64 = 4096;
/// With no sound device, Bevy decodes no sound, and so misses one that would crash it. This is one for Linux,
/// which takes samples at about the speed that they play.
const SILENT_SPEAKERS: &str = r#"pcm.!default {
    type file
    slave.pcm null
    file "|while [ $(head -c 65536 | wc -c) != 0 ]; do sleep 0.15; done"
}
"#;

pub(super) struct Program {
    process: Running,
    reader: JoinHandle<()>,
    screen: Screen,
    log: Log,
    sandbox: PathBuf,
    record: PathBuf,
    /// The plugin loads all files once this file exists.
    request: PathBuf,
    has_window: bool,
}

pub(super) fn missing_tools(target: Target) -> Vec<Message> {
    let mut missing = Vec::from_iter(Screen::missing_tool());
    match (target, OS) {
        (Target::Linux, "linux") | (Target::Windows, "windows") | (Target::Macos, "macos") => {}
        (Target::Windows, "linux") => {
            if which::which("wine").is_err() {
                let cause = "the test of a Windows game needs Wine";
                missing.push(Message::new(cause, "run `apt install wine wine64`"));
            }
        }
        _ => {
            let cause = format!("this machine cannot start a game for {}", target.name());
            return vec![Message::new(cause, "try it on that system")];
        }
    }
    missing
}

impl Program {
    pub fn start(release: &Release, sandbox: &Sandbox, log: &Log) -> Result<Self, Error> {
        let screen = Screen::open(sandbox)?;
        let (record, request) = (sandbox.path().join("play"), sandbox.path().join("load"));
        let mut command = command(release, sandbox, &screen)?;
        command.current_dir(release.folder());
        let settings = sandbox.home().join(".asoundrc");
        fs::write(&settings, SILENT_SPEAKERS).map_err(Error::io(&settings))?;
        command
            .env("RPAK_RECORD", &record)
            .env("RPAK_TEST", &request);
        // A game's own filter may hide what the test looks for.
        command.env("RUST_LOG", "info,wgpu=error,naga=warn");

        let (output, input) = io::pipe().map_err(Error::internal)?;
        command
            .stdout(input.try_clone().map_err(Error::internal)?)
            .stderr(input);
        let process = command.spawn().map_err(|cause| {
            let name = release.start.file_name().unwrap_or_default().display();
            let fix = "it must be marked as executable, and be built for this machine's processor and C library";
            Error::new(code::NO_START, Message::new(format!("{name} does not start: {cause}"), fix))
        })?;
        Ok(Self {
            process: Running(process),
            reader: thread::spawn({
                let log = log.clone();
                move || read_lines(output, &log)
            }),
            screen,
            log: log.clone(),
            sandbox: sandbox.path().into(),
            record,
            request,
            has_window: false,
        })
    }

    fn ended(&self, status: ExitStatus) -> Ended {
        // A program that the game started may keep the pipe open.
        for _ in 0..100 {
            if !self.reader.is_finished() {
                thread::sleep(Duration::from_millis(10));
            }
        }
        if status.success() {
            return Ended::Quit;
        }
        let (code, what) = if self.has_window {
            (code::CRASH, "crashed")
        } else {
            (code::NO_START, "does not start")
        };
        let cause = self
            .log
            .with_last_lines(&format!("the game {what} ({status})"));
        let fix = if cause.contains("shared libraries") || cause.contains("import_dll") {
            "put the library beside the game with `files` under [rpak.ship], or link it statically"
        } else {
            "mend that in the game, and ship it again"
        };
        Ended::with(Diagnostic::error(code, Message::new(cause, fix)))
    }
}

fn command(release: &Release, sandbox: &Sandbox, screen: &Screen) -> Result<Command, Error> {
    #[cfg(not(any(windows, target_os = "macos")))]
    if release.target == Target::Windows {
        return wine::command(&release.start, sandbox, screen);
    }
    let mut command = sandbox.command(&release.start);
    screen.show(&mut command);
    Ok(command)
}

fn read_lines(output: impl Read, log: &Log) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while let Ok(1..) = (&mut output)
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
    {
        log.read(&String::from_utf8_lossy(&line));
        line.clear();
    }
}

impl Game for Program {
    fn poll(&mut self) -> Result<(), Ended> {
        if self.request.exists() {
            self.screen.wake();
        }
        match self.process.0.try_wait() {
            // A launcher ends, and leaves its output to the game.
            Ok(Some(status)) if status.success() && !self.reader.is_finished() => Ok(()),
            Ok(Some(status)) => Err(self.ended(status)),
            _ => Ok(()),
        }
    }

    fn look(&mut self) -> Result<View, Ended> {
        let picture = self.screen.picture(&programs_in(&self.sandbox));
        self.has_window |= picture.is_some();
        let fault = match &picture {
            None => {
                let cause = self.log.with_last_lines("the game opened no window");
                not_running(code::NO_START, &cause)
            }
            Some(picture) if is_blank(picture) => not_running(code::BLANK_PICTURE, BLANK),
            Some(_) => None,
        };
        Ok(View { picture, fault })
    }

    fn recorded(&mut self) -> Vec<String> {
        let text = fs::read_to_string(&self.record).unwrap_or_default();
        text.lines().map(Into::into).collect()
    }

    fn ask_for_all_files(&mut self) -> Result<(), Ended> {
        let failed = |cause| Ended::with(Diagnostic::error(code::IO, cause).in_file(&self.request));
        fs::write(&self.request, "").map_err(failed)
    }
}
