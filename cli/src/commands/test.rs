//! `rpak test`.

use std::path::PathBuf;
use std::time::Duration;

use rpak_cli::{Browser, TestOptions};
use serde_json::json;

use crate::console::{Console, Outcome, count};

/// Start a shipped game as a player would; exit status 1 if it does not run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak test dist/harbour.tar.gz --screenshot harbour.png")]
pub struct Test {
    /// The folder, .zip or .tar.gz that `rpak ship` wrote
    output: PathBuf,
    /// The project whose project.toml allows assets to fail
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    flags: TestFlags,
}

#[derive(clap::Args)]
pub struct TestFlags {
    /// How long the game plays after its first picture [default: 10]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Keep the game's picture in this PNG file
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Add the paths that the game asks for to this recorded play
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The browser for a web game [default: the first that is installed]
    #[arg(long, value_name = "NAME")]
    browser: Option<Browser>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.0..=86_400.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds, such as 10"),
    }
}

impl TestFlags {
    pub fn options(self) -> TestOptions {
        let mut options = TestOptions::default();
        options.time = self.seconds.unwrap_or(options.time);
        options.screenshot = self.screenshot;
        options.record = self.record;
        options.browser = self.browser;
        options
    }
}

impl Test {
    pub fn run(self, console: &Console) -> Outcome {
        let mut options = self.flags.options();
        options.project = self.project;
        let (passed, loaded_files, diagnostics) = match rpak_cli::test(&self.output, &options) {
            Ok(tested) => (tested.passed(), tested.loaded_files, tested.diagnostics),
            Err(error) => (false, None, error.diagnostics),
        };
        console.report(&diagnostics);
        let value =
            json!({ "passed": passed, "loaded_files": loaded_files, "diagnostics": diagnostics });
        let output = self.output.display();
        if !passed {
            return console.verdict(false, &value, [format!("{output} did not pass")]);
        }
        let loaded =
            loaded_files.map(|it| format!(", and loaded {} of its pack", count(it, "file")));
        let loaded = loaded.unwrap_or_default();
        console.summary(&value, format!("{output} passed: the game ran{loaded}"))
    }
}
