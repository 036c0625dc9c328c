//! Runs a converter under a time limit, and answers its requests for files.
//!
//! The child prints [`REQUEST`] and a JSON value on one line, and reads a line of JSON in reply. In
//! its working folder it leaves the file [`RESULT`], or the cause of its failure in [`FAULT`] and
//! perhaps the fix in [`FIX`].

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rpak_archive::Message;
use serde_json::Value;
use wait_timeout::ChildExt;

use crate::ErrorKind;

pub(super) const REQUEST: &str = "rpak-request ";
pub(super) const RESULT: &str = "result";
pub(super) const FAULT: &str = "fault";
pub(super) const FIX: &str = "fix";
const LINES_KEPT: usize = 6;

/// A converter, and how long it may take.
#[derive(Clone, Copy)]
pub(super) struct Program {
    pub(super) name: &'static str,
    pub(super) limit: Duration,
}

/// Ends the process on every way out.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Program {
    pub(super) fn fault(self, cause: impl Into<Message>) -> ErrorKind {
        ErrorKind::Program {
            name: self.name,
            cause: cause.into(),
        }
    }

    pub(super) fn cannot_run(self, cause: io::Error) -> ErrorKind {
        self.fault(format!("could not be run: {cause}"))
    }

    /// The result that `command` leaves in `folder`.
    pub(super) fn run(
        self,
        mut command: Command,
        folder: &Path,
        mut answer: impl FnMut(Value) -> Result<Value, ErrorKind>,
    ) -> Result<Vec<u8>, ErrorKind> {
        let start = || {
            let (output, sink) = io::pipe()?;
            command.current_dir(folder).stdin(Stdio::piped());
            let child = command.stdout(sink.try_clone()?).stderr(sink).spawn()?;
            // The command holds the pipe open for as long as it lives.
            drop(command);
            Ok((ChildGuard(child), output))
        };
        let (mut child, output) = start().map_err(|cause| self.cannot_run(cause))?;
        let (sender, lines) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let mut lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });

        let deadline = Instant::now() + self.limit;
        let left = || deadline.checked_duration_since(Instant::now());
        let too_slow = || {
            self.fault(Message::new(
                format!("was stopped after {} seconds", self.limit.as_secs()),
                "simplify the model, or export it as glTF",
            ))
        };
        let mut last = VecDeque::new();
        loop {
            let line = match lines.recv_timeout(left().ok_or_else(too_slow)?) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => return Err(too_slow()),
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let line = String::from_utf8_lossy(&line);
            let request = line.strip_prefix(REQUEST);
            if let Some(request) = request.and_then(|json| serde_json::from_str(json).ok()) {
                let reply = answer(request)?;
                if let Some(input) = &mut child.0.stdin {
                    // If the child has died, its status says more than this error.
                    _ = writeln!(input, "{reply}");
                }
            } else if !line.trim().is_empty() {
                last.push_back(line.trim().to_owned());
                last.drain(..last.len().saturating_sub(LINES_KEPT));
            }
        }
        let status = child.0.wait_timeout(left().unwrap_or_default());
        let status = status.map_err(|cause| self.cannot_run(cause))?;
        let status = status.ok_or_else(too_slow)?;
        if let Ok(cause) = fs::read(folder.join(FAULT)) {
            let mut message = Message::from(String::from_utf8_lossy(&cause).trim());
            message.fix = fs::read_to_string(folder.join(FIX)).ok();
            return Err(self.fault(message));
        }
        let result = fs::read(folder.join(RESULT)).ok();
        result.filter(|_| status.success()).ok_or_else(|| {
            last.push_front(format!("stopped without a result ({status})"));
            self.fault(Vec::from(last).join("\n  "))
        })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, limit: Duration) -> Result<Vec<u8>, String> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let folder = tempfile::tempdir().unwrap();
        let result = Program { name: "sh", limit }.run(command, folder.path(), Ok);
        result.map_err(|cause| cause.to_string())
    }

    #[test]
    fn a_crash_and_a_hang_are_errors() {
        let long = Duration::from_secs(600);
        let echo = "echo 'rpak-request 7'; read reply; echo $reply > result";
        assert_eq!(run(echo, long).unwrap(), b"7\n");
        let crash = run("echo half > result; echo ouch >&2; kill -9 $$", long).unwrap_err();
        assert!(
            crash.contains("SIGKILL") && crash.ends_with("ouch"),
            "{crash}"
        );
        let hang = run("read never", Duration::from_millis(50)).unwrap_err();
        assert!(hang.contains("was stopped after"), "{hang}");
    }
}
