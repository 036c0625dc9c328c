//! Reads a game's log for its faults. Only the engine's own reports count, since a healthy game may log
//! errors too, such as for a save file that is not there yet.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rpak_archive::Message;
use rpak_pipeline::{Diagnostic, code};

/// A fault in a game's loop repeats in every frame, often with other numbers in it.
const MOST_DIAGNOSTICS: usize = 50;
const MOST_LINES: usize = 8;
const LEVELS: [&str; 5] = ["ERROR", "WARN", "INFO", "DEBUG", "TRACE"];
/// A game may have several loaders for each of these, and choose one by the type that it asks for.
const DATA_FORMATS: [&str; 12] = [
    "bin", "cfg", "csv", "dat", "data", "ini", "json", "ron", "toml", "txt", "xml", "yaml",
];

#[derive(Clone, Default)]
pub(super) struct Log(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    diagnostics: Vec<Diagnostic>,
    /// A fault whose message may go on in the next line, and its lines so far.
    open: Option<(&'static str, Vec<String>)>,
    last_lines: VecDeque<String>,
    has_plugin: bool,
    /// The files that the plugin is loading for the test.
    batch: Option<String>,
    loaded_files: Option<u64>,
}

impl Log {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, text: &str) {
        let mut state = self.state();
        for line in anstream::adapter::strip_str(text).to_string().lines() {
            state.read(line.trim());
        }
    }

    /// As [`Log::read`], for a message that is known to be whole.
    pub fn read_entry(&self, text: &str) {
        self.read(text);
        self.state().close();
    }

    pub fn add(&self, diagnostic: Diagnostic) {
        self.state().add(diagnostic);
    }

    /// Adds how the test ended, unless the log has the cause of that already.
    pub fn add_last(&self, mut diagnostic: Diagnostic) {
        let mut state = self.state();
        state.close();
        if !state.has_fatal_fault() {
            diagnostic.message += &state.circumstances();
            state.diagnostics.push(diagnostic);
        }
    }

    pub fn with_last_lines(&self, text: &str) -> String {
        let lines = Vec::from(self.state().last_lines.clone());
        if lines.is_empty() {
            return text.into();
        }
        format!("{text}, and its log ends with: {}", lines.join(" | "))
    }

    pub fn has_errors(&self) -> bool {
        let state = self.state();
        state.open.is_some() || state.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn has_fatal_fault(&self) -> bool {
        self.state().has_fatal_fault()
    }

    pub fn has_plugin(&self) -> bool {
        self.state().has_plugin
    }

    pub fn batch(&self) -> Option<String> {
        self.state().batch.clone()
    }

    pub fn loaded_files(&self) -> Option<u64> {
        self.state().loaded_files
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut state = self.state();
        state.close();
        state.diagnostics.clone()
    }
}

impl State {
    /// Whether there is a fault that explains why a game ends or shows nothing.
    fn has_fatal_fault(&self) -> bool {
        let fatal = [
            code::CRASH,
            code::GPU_ERROR,
            code::PAGE_ERROR,
            code::NO_START,
        ];
        let codes = self.diagnostics.iter().map(|it| it.code);
        codes
            .chain(self.open.as_ref().map(|it| it.0))
            .any(|it| fatal.contains(&it))
    }

    fn read(&mut self, line: &str) {
        if let Some((_, report)) = line.split_once("rpak-test: ") {
            self.close();
            return self.read_report(report);
        }
        if line.is_empty() {
            return;
        }
        self.last_lines.push_back(line.into());
        if self.last_lines.len() > MOST_LINES / 2 {
            self.last_lines.pop_front();
        }
        let entry = Entry::of(line);
        let ends_message = ["note:", "stack backtrace:", "Stack:"]
            .iter()
            .any(|it| line.starts_with(it));
        if entry.is_some() || ends_message || is_panic(line) {
            self.close();
        }
        if let Some((_, lines)) = &mut self.open {
            if lines.len() < MOST_LINES {
                lines.push(line.into());
            }
        } else if let Some(entry) = entry {
            // The plugin tells which of the failures count that the test itself has caused.
            let fault = entry
                .fault()
                .filter(|it| *it != code::ASSET_FAILED || self.batch.is_none());
            self.open = fault.map(|code| (code, vec![entry.message.into()]));
        } else if is_panic(line) {
            self.open = Some((code::CRASH, vec![line.into()]));
        }
    }

    /// What the plugin says.
    fn read_report(&mut self, report: &str) {
        match report.split_once(' ').unwrap_or((report, "")) {
            ("ready", _) => self.has_plugin = true,
            ("loading", files) => self.batch = Some(files.into()),
            ("done", count) => self.loaded_files = count.parse().ok(),
            ("failed", failure) => {
                let (path, cause) = failure.split_once('\t').unwrap_or((failure, ""));
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                let is_data = name
                    .split_once('.')
                    .is_some_and(|it| DATA_FORMATS.contains(&it.1));
                let is_guess = is_data && self.batch.as_ref().is_some_and(|it| it.contains(path));
                let diagnostic = if is_guess {
                    let fix = "mend the file, unless the game reads it in another way";
                    Diagnostic::warning(code::ASSET_FAILED, Message::new(cause, fix))
                } else {
                    fault(code::ASSET_FAILED, cause)
                };
                // Bevy has logged the same words.
                self.diagnostics
                    .retain(|it| it.message != diagnostic.message);
                self.add(diagnostic.about(path));
            }
            _ => {}
        }
    }

    fn close(&mut self) {
        if let Some((code, lines)) = self.open.take() {
            let mut diagnostic = fault(code, &lines.join(" "));
            diagnostic.message += &self.circumstances();
            // What follows a crash or an error of the renderer is nearly always its result.
            if code == code::ASSET_FAILED || !self.has_fatal_fault() {
                self.add(diagnostic);
            }
        }
    }

    fn circumstances(&self) -> String {
        match (&self.batch, self.loaded_files) {
            (Some(files), None) => format!(" (while the test loaded {files})"),
            _ => String::new(),
        }
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        let alike = self
            .diagnostics
            .iter()
            .filter(|it| it.severity == diagnostic.severity);
        let alike = Vec::from_iter(alike.map(|it| &it.message));
        if alike.len() < MOST_DIAGNOSTICS && !alike.contains(&&diagnostic.message) {
            self.diagnostics.push(diagnostic);
        }
    }
}

/// A line of Bevy's log: `TIME LEVEL module: message`, or in a browser `LEVEL file:line message`.
struct Entry<'a> {
    level: &'a str,
    source: &'a str,
    message: &'a str,
}

impl<'a> Entry<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let level = line
            .split_whitespace()
            .take(2)
            .find(|it| LEVELS.contains(it))?;
        let mut rest = line.split_once(level)?.1.trim_start();
        // The spans that Bevy's feature `trace` adds come first.
        if let Some((_, after_spans)) = rest
            .rsplit_once("}: ")
            .filter(|it| it.1.starts_with("bevy_"))
        {
            rest = after_spans;
        }
        let (source, message) = rest.split_once(' ').unwrap_or((rest, ""));
        Some(Self {
            level,
            source,
            message: message.trim(),
        })
    }

    fn is_from(&self, name: &str) -> bool {
        self.source
            .split(['/', '\\', ':', '-'])
            .any(|it| it == name)
    }

    fn fault(&self) -> Option<&'static str> {
        let says = |words: &[&str]| words.iter().any(|it| self.message.contains(it));
        match self.level {
            "ERROR" if self.is_from("bevy_asset") => Some(code::ASSET_FAILED),
            "ERROR" if is_panic(self.message) => Some(code::CRASH),
            // Its other errors are about drivers that it tried and did not need.
            "ERROR" if is_gpu_error(self.message) => Some(code::GPU_ERROR),
            "ERROR" if self.is_from("pipeline_cache") || self.is_from("pipeline_cache.rs") => {
                Some(code::GPU_ERROR)
            }
            // Bevy only warns of a model's texture, and before 0.12 of any asset.
            "WARN" if says(&["Error loading glTF texture", "encountered an error while"]) => {
                Some(code::ASSET_FAILED)
            }
            _ => None,
        }
    }
}

fn is_panic(line: &str) -> bool {
    line.starts_with("panicked at ")
        || line.starts_with("thread '") && line.contains(" panicked at ")
}

fn is_gpu_error(text: &str) -> bool {
    [
        "wgpu error",
        "Validation Error",
        "Caught rendering error",
        "Caught DeviceLost",
    ]
    .iter()
    .any(|it| text.contains(it))
}

/// The asset that Bevy has `said` is not there. Its own reader gives the whole path on disk.
fn missing_path(said: &str) -> Option<String> {
    let path = said
        .strip_prefix("Path not found: ")?
        .split(": ")
        .next()?
        .replace('\\', "/");
    let below = path
        .split_once("assets/")
        .filter(|it| it.0.is_empty() || it.0.ends_with('/'));
    Some(below.map_or(&*path, |it| it.1).into())
}

/// The diagnostic for what the game has `said`.
fn fault(code: &'static str, said: &str) -> Diagnostic {
    let said = Vec::from_iter(said.split_whitespace()).join(" ");
    let said = said.trim_end_matches(['.', ';']);
    let error = |code, cause: &str, fix: &str| Diagnostic::error(code, Message::new(cause, fix));
    if said.contains("Unable to find a GPU") {
        let cause = "this machine has no graphics driver that the game can use";
        let fix = "install a software renderer with `apt install mesa-vulkan-drivers`";
        error(code::NO_START, cause, fix)
    } else if code == code::ASSET_FAILED {
        let fix = "mend the file, or see with `rpak why` why it is missing, or allow `asset-failed` for it";
        match missing_path(said) {
            Some(path) => error(code, said, fix).about(path),
            None => error(code, said, fix),
        }
    } else if code == code::GPU_ERROR || is_gpu_error(said) {
        let cause = format!("the renderer failed: {said}");
        let fix = "change the texture, mesh or shader so that it is within what wgpu takes";
        error(code::GPU_ERROR, &cause, fix)
    } else {
        let fix = "mend that in the game, and ship it again";
        error(code, &format!("the game crashed: {said}"), fix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(text: &str) -> Vec<String> {
        let log = Log::default();
        log.read(text);
        let line = |it: &Diagnostic| format!("{} {}: {}", it.severity.name(), it.code, it.message);
        log.diagnostics().iter().map(line).collect()
    }

    #[test]
    fn a_first_start_has_no_faults() {
        let log = "\
ALSA lib confmisc.c:855:(parse_card) cannot find card '0'
error: XDG_RUNTIME_DIR is invalid or not set in the environment.
2026-01-01T00:00:00.1Z ERROR wgpu_hal::vulkan::instance: GENERAL [Loader Message (0x0)]
2026-01-01T00:00:00.2Z ERROR snake::scores: Path not found: the high score did not load
2026-01-01T00:00:00.3Z ERROR bevy_asset_loader::state: no save yet
2026-01-01T00:00:00.4Z  WARN bevy_audio::audio_output: No audio device found.
2026-01-01T00:00:00.5Z  INFO snake: the villager panicked at the sight";
        assert_eq!(faults(log), [""; 0]);
    }

    #[test]
    fn a_failed_asset_counts_once_in_any_form_of_the_log() {
        for line in [
            "\x1b[2m2026-01-01T00:00:00Z\x1b[0m \x1b[31mERROR\x1b[0m \x1b[2mbevy_asset::server\x1b[0m\x1b[2m:\x1b[0m",
            "2026-01-01T00:00:00Z ERROR update:system{name=\"a b\"}: bevy_asset::server:",
            "ERROR registry/bevy_asset-0.19.1/src/server/mod.rs:593",
        ] {
            let logged = format!("{line} Path not found: a.png\n");
            let reported = "rpak-test: failed a.png\tPath not found: a.png\n";
            for log in [
                logged.clone(),
                logged.clone() + reported,
                format!("{reported}{logged}"),
            ] {
                assert_eq!(
                    faults(&log),
                    ["error asset-failed: Path not found: a.png"],
                    "{log}"
                );
            }
        }
    }

    #[test]
    fn a_panic_comes_with_its_message_and_without_its_backtrace() {
        let log =
            "thread 'main' (7) panicked at src/main.rs:3:5:\nno level\nstack backtrace:\n 0: main";
        let expected = "error crash: the game crashed: thread 'main' (7) panicked at src/main.rs:3:5: no level";
        assert_eq!(faults(log), [expected]);
    }

    #[test]
    fn an_error_of_wgpu_names_the_files_that_were_loading() {
        let log = "rpak-test: loading a.png, b.png\nthread 'main' panicked at wgpu.rs:1:1:\n\
            wgpu error: Validation Error\n\nCaused by:\n  Dimension X value 40000 exceeds the limit\n\
            ERROR bevy_render::error_handler: Caught rendering error: the texture is invalid";
        let found = faults(log);
        assert!(
            found.len() == 1 && found[0].starts_with("error gpu-error"),
            "{found:?}"
        );
        assert!(found[0].ends_with("exceeds the limit (while the test loaded a.png, b.png)"));
    }

    #[test]
    fn only_plain_data_that_the_game_did_not_ask_for_gets_a_warning() {
        let log = "rpak-test: failed menu.ron\tone\nrpak-test: loading a.ron, b.level.ron\n\
            ERROR bevy_asset::server: two\nrpak-test: failed a.ron\ttwo\nrpak-test: failed b.level.ron\tthree";
        let expected = [
            "error asset-failed: one",
            "warning asset-failed: two",
            "error asset-failed: three",
        ];
        assert_eq!(faults(log), expected);
    }
}
