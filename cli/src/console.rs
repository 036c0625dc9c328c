//! All that reaches the terminal, and the one place where a failure becomes an exit status.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rpak_cli::{Diagnostic, Message, Severity, code};
use serde::Serialize;
use serde_json::json;

use crate::annotations;
use crate::bar::Bar;

pub enum Failure {
    /// The errors, and the warnings that came before them.
    Faults(Vec<Diagnostic>),
    /// A flag's value is wrong in a way that the parser cannot know.
    Usage(String),
    /// A check did not hold, and the printed result says how.
    Check,
    /// Whoever read stdout has had enough, as `head` does.
    ClosedPipe,
}

pub type Outcome = Result<(), Failure>;

impl Failure {
    pub fn fault(code: &'static str, text: impl Into<Message>) -> Self {
        Self::Faults(vec![Diagnostic::error(code, text)])
    }

    pub fn stdout(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::fault(code::IO, format!("standard output: {error}")),
        }
    }
}

impl From<rpak_cli::Error> for Failure {
    fn from(error: rpak_cli::Error) -> Self {
        Self::Faults(error.diagnostics)
    }
}

impl From<rpak_archive::Error> for Failure {
    fn from(error: rpak_archive::Error) -> Self {
        let mut diagnostic = Diagnostic::from(&error);
        if diagnostic.code == code::ENCRYPTED
            && let Some(fix) = &mut diagnostic.fix
        {
            fix.push_str(", with --secret FILE or in RPAK_SECRET");
        }
        Self::Faults(vec![diagnostic])
    }
}

impl From<rpak_vfs::Error> for Failure {
    fn from(error: rpak_vfs::Error) -> Self {
        Self::Faults(vec![Diagnostic::from(&error)])
    }
}

pub struct Console {
    pub json: bool,
    pub quiet: bool,
    bar: Bar,
}

impl Console {
    pub fn new(json: bool, quiet: bool) -> Self {
        Self {
            json,
            quiet,
            bar: Bar::new(quiet),
        }
    }

    pub fn bar(&self) -> Bar {
        self.bar.clone()
    }

    /// Prints a result: `value` under `--json`, else `lines`.
    pub fn result(
        &self,
        value: &impl Serialize,
        lines: impl IntoIterator<Item = impl Display>,
    ) -> Outcome {
        self.bar.clear();
        print(|out| {
            if self.json {
                serde_json::to_writer(&mut *out, value)?;
                return writeln!(out);
            }
            (lines.into_iter()).try_for_each(|line| writeln!(out, "{}", Harmless(line)))
        })
    }

    /// As [`Console::result`], for a line that only reports success, which `--quiet` drops.
    pub fn summary(&self, value: &impl Serialize, line: impl Display) -> Outcome {
        self.summaries(value, [line])
    }

    pub fn summaries(
        &self,
        value: &impl Serialize,
        lines: impl IntoIterator<Item = impl Display>,
    ) -> Outcome {
        self.result(value, lines.into_iter().filter(|_| !self.quiet))
    }

    /// As [`Console::result`], for a check. One that did not hold fails even if nobody reads why.
    pub fn verdict(
        &self,
        holds: bool,
        value: &impl Serialize,
        lines: impl IntoIterator<Item = impl Display>,
    ) -> Outcome {
        match self.result(value, lines) {
            Ok(()) | Err(Failure::ClosedPipe) if !holds => Err(Failure::Check),
            printed => printed,
        }
    }

    /// Prints the warnings and then the errors, and under GitHub Actions an annotation for each.
    pub fn report(&self, diagnostics: &[Diagnostic]) {
        for severity in [Severity::Warning, Severity::Error] {
            let chosen = diagnostics.iter().filter(|it| it.severity == severity);
            self.complain(severity.name(), chosen);
        }
        annotations::print(diagnostics);
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = impl Display>) {
        self.complain("warning", warnings);
    }

    fn complain(&self, label: &str, messages: impl IntoIterator<Item = impl Display>) {
        self.bar.clear();
        let mut out = BufWriter::new(io::stderr().lock());
        // With stderr gone there is nowhere left to say so.
        _ = messages
            .into_iter()
            .try_for_each(|message| writeln!(out, "{label}: {}", Harmless(message)));
    }

    /// Under `--json`, a command whose result `is_object` prints its failure as one too.
    pub fn conclude(&self, outcome: Outcome, is_object: bool) -> ExitCode {
        match outcome {
            Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
            Err(Failure::Usage(cause)) => {
                self.complain("error", [cause]);
                ExitCode::from(2)
            }
            Err(Failure::Check) => ExitCode::FAILURE,
            Err(Failure::Faults(diagnostics)) => {
                self.report(&diagnostics);
                if is_object {
                    _ = self.result(&json!({ "diagnostics": diagnostics }), None::<&str>);
                }
                ExitCode::FAILURE
            }
        }
    }
}

/// Even under `--quiet`, since a run that stands still looks broken.
pub fn say_waiting(subject: &Path) {
    let subject = Harmless(subject.display());
    _ = writeln!(
        io::stderr(),
        "Waiting for another run of rpak to finish with {subject}"
    );
}

/// Writes to stdout as it is.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .map_err(Failure::stdout)
}

/// Shows control characters as escapes, so that a file's name cannot drive the terminal.
struct Harmless<T>(T);

impl<T: Display> Display for Harmless<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.to_string();
        for run in text.split_inclusive(char::is_control) {
            match run.char_indices().next_back() {
                Some((at, last)) if last.is_control() => {
                    write!(f, "{}{}", &run[..at], last.escape_default())?
                }
                _ => f.write_str(run)?,
            }
        }
        Ok(())
    }
}

/// "1 file", "2 files".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Each diagnostic as it is printed, for `--json`.
pub fn texts<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<String> {
    diagnostics.into_iter().map(ToString::to_string).collect()
}

/// For `--json` and for messages.
pub fn path_texts(paths: &[PathBuf]) -> Vec<Cow<'_, str>> {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}
