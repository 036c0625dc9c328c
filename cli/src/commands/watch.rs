//! `rpak watch`.

use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::{self, Command};
use std::{env, io, thread};

use rpak_cli::{Event, WatchOptions, code};
use serde_json::json;

use super::build::CacheFlags;
use crate::console::{Console, Failure, Outcome};

const PROJECT_VARIABLE: &str = "BEVY_ASSET_ROOT";

/// Convert each model as it is saved, and start the game once all are fresh
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak watch -- cargo run")]
pub struct Watch {
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    cache: CacheFlags,
    /// The game to start. The watch ends with it, and takes its exit status
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Watch {
    pub fn run(self, console: &Console) -> Outcome {
        let mut options = WatchOptions::default();
        options.cache.clone_from(&self.cache.cache);
        options.cache_read_only = self.cache.cache_read_only;
        options.progress = console.bar().progress();
        for event in rpak_cli::Watch::start(&self.project, options)? {
            match event {
                Event::Ready => {
                    let project = self.project.to_string_lossy();
                    console.summary(
                        &json!({ "event": "ready", "path": null }),
                        format_args!("Watching {project}"),
                    )?;
                    self.start_game(console)?;
                }
                Event::Converted(path) => console.summary(
                    &json!({ "event": "converted", "path": path.as_str() }),
                    format_args!("Converted {path}"),
                )?,
                Event::Removed(path) => console.summary(
                    &json!({ "event": "removed", "path": path.as_str() }),
                    format_args!("Removed {path}"),
                )?,
                Event::Failed {
                    path, diagnostic, ..
                } => {
                    let cause = diagnostic.to_string();
                    let diagnostics = [*diagnostic];
                    console.report(&diagnostics);
                    console.result(
                        &json!({ "event": "failed", "path": path.as_str(), "error": cause, "diagnostics": diagnostics }),
                        None::<&str>,
                    )?;
                }
                Event::Warning(warning) => console.warn([warning]),
                _ => {}
            }
        }
        Ok(())
    }

    fn start_game(&self, console: &Console) -> Outcome {
        let Some((program, arguments)) = self.command.split_first() else {
            return Ok(());
        };
        let mut game = Command::new(program);
        if let (None, Ok(project)) = (env::var_os(PROJECT_VARIABLE), path::absolute(&self.project))
        {
            game.env(PROJECT_VARIABLE, project);
        }
        if console.json {
            game.stdout(io::stderr());
        }
        let mut game = game.args(arguments).spawn().map_err(|cause| {
            Failure::fault(
                code::ARGUMENT,
                format!("{}: cannot start it: {cause}", program.display()),
            )
        })?;
        // Every file that a watch writes appears by a rename, so it may end at any moment.
        thread::spawn(move || {
            let status = game.wait().ok().and_then(|status| status.code());
            let _closed = crate::work_folder::close();
            process::exit(status.unwrap_or(1))
        });
        Ok(())
    }
}
