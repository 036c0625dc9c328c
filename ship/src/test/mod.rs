//! Starts a release as a player would, and says whether it runs.

mod log;
mod native;
mod picture;
mod play;
mod processes;
mod release;
mod web;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rpak_archive::Message;
use rpak_cook::icon::to_png;
use rpak_pipeline::internal::{Setup, write_whole};
use rpak_pipeline::{BuildOptions, Diagnostic, Error, code};
use rpak_wasm::{Coverage, Keys};

use self::log::Log;
use self::play::Played;
use self::processes::Sandbox;
pub use self::processes::end_programs_in;
use self::release::Release;
pub use self::web::Browser;
use crate::Target;
use crate::paths::has_extension;
use crate::targets::web::recording::instrument;
use crate::targets::web::stream::add_load_order;

/// How [`test()`] works.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestOptions {
    /// How long the game plays after its first picture.
    pub time: Duration,
    /// A PNG file to keep the game's picture in.
    pub screenshot: Option<PathBuf>,
    /// A recorded play to add the paths to that the game asks for.
    pub record: Option<PathBuf>,
    /// The browser for a web game. The default is the first that is installed.
    pub browser: Option<Browser>,
    /// The project whose `[[rpak.allow]]` tables hold. `ship` uses its own.
    pub project: Option<PathBuf>,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(10),
            screenshot: None,
            record: None,
            browser: None,
            project: None,
        }
    }
}

/// What [`test()`] saw.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tested {
    /// How many packed files the game loaded, if it has the plugin and got that far.
    pub loaded_files: Option<u64>,
    /// The game's faults, and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Tested {
    /// Whether the game showed no fault.
    pub fn passed(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Runs the shipped folder or archive `output` from a copy, with a home folder of its own.
/// An error means that the test could not be made.
pub fn test(output: &Path, options: &TestOptions) -> Result<Tested, Error> {
    let defaults = BuildOptions::default();
    let read = |folder| Setup::without_assets(folder, defaults.importer.passes(), None, None);
    let setup = options.project.as_deref().map(read).transpose()?;
    let mut tested = test_as(output, output, options)?;
    if let Some(setup) = setup {
        tested.diagnostics = setup.unless_allowed(tested.diagnostics);
    }
    Ok(tested)
}

/// As [`test()`], for `files` that are not yet in their place at `output`.
pub(crate) fn test_as(files: &Path, output: &Path, options: &TestOptions) -> Result<Tested, Error> {
    check_options(options)?;
    let sandbox = Sandbox::create()?;
    let release = Release::unpack(files, &sandbox.folder("game")?)
        .map_err(|cause| Error::at(code::ARGUMENT, output, cause))?;
    require_tools(release.target, options)?;

    let is_recorded_page = release.target == Target::Web && options.record.is_some();
    let functions = if is_recorded_page {
        add_load_order(&release.start)?;
        instrument(&release.start)?
    } else {
        Vec::new()
    };

    let log = Log::default();
    let played = if release.target == Target::Web {
        let mut page = web::Page::open(&release, &sandbox, options.browser, &log)?;
        play::play(&mut page, &log, options.time)
    } else {
        let mut game = native::Program::start(&release, &sandbox, &log)?;
        play::play(&mut game, &log, options.time)
    };
    let sandbox_path = sandbox.path().join("game").join("");
    drop(sandbox);

    keep_results(played, &functions, options, &log)?;
    let shown = |mut it: Diagnostic| {
        it.message = it.message.replace(&*sandbox_path.to_string_lossy(), "");
        if it.path.is_none() {
            it.in_file(output)
        } else {
            it
        }
    };
    Ok(Tested {
        loaded_files: log.loaded_files(),
        diagnostics: log.diagnostics().into_iter().map(shown).collect(),
    })
}

/// Fails with each program that is missing to test a game for `target`, or with a wrong option.
pub(crate) fn prepare(target: Target, options: &TestOptions) -> Result<(), Error> {
    check_options(options)?;
    require_tools(target, options)
}

fn require_tools(target: Target, options: &TestOptions) -> Result<(), Error> {
    let missing = match target {
        Target::Web => web::missing_tools(options.browser),
        _ => native::missing_tools(target),
    };
    let error = |text| Diagnostic::error(code::TOOLCHAIN, text);
    Error::if_any(missing.into_iter().map(error).collect()).map(drop)
}

fn check_options(options: &TestOptions) -> Result<(), Error> {
    if let Some(file) = &options.screenshot
        && !has_extension(file, "png")
    {
        let text = Message::new(
            "a screenshot is a PNG file",
            "give a name that ends in .png",
        );
        return Err(Error::at(code::ARGUMENT, file, text));
    }
    if let Some(file) = &options.record {
        earlier_lines(file)?;
    }
    Ok(())
}

/// `functions` has the slot and the key of each function of a web game that was recorded.
fn keep_results(
    played: Played,
    functions: &[(u32, Keys)],
    options: &TestOptions,
    log: &Log,
) -> Result<(), Error> {
    match (&options.screenshot, played.picture) {
        (Some(file), Some(picture)) => {
            write_whole(file, &to_png(picture.into()).map_err(Error::internal)?)?
        }
        (Some(file), None) if file.exists() => {
            let text = "the game showed no picture, so this is still an earlier one";
            log.add(Diagnostic::warning(code::SKIPPED_STEP, text).in_file(file));
        }
        _ => {}
    }
    let Some(file) = &options.record else {
        return Ok(());
    };
    if log.has_plugin() || !played.marks.is_empty() {
        let (mut of_code, mut lines): (Vec<_>, Vec<_>) = earlier_lines(file)?
            .into_iter()
            .partition(|it| Coverage::is_line(it));
        // A play that was cut short has not run all that the game starts on.
        if !played.marks.is_empty() && !log.has_fatal_fault() {
            let mut earlier = Coverage::default();
            earlier.read(of_code.iter().map(String::as_str));
            let has_run = |slot: u32| played.marks.get(slot as usize) == Some(&1);
            of_code = earlier.lines_with(&Vec::from_iter(
                functions.iter().map(|it| (it.1, has_run(it.0))),
            ));
        }
        let new = played.recorded.iter().filter(|it| !lines.contains(it));
        lines.extend(Vec::from_iter(new.cloned()));
        let text = String::from_iter(lines.iter().chain(&of_code).map(|it| format!("{it}\n")));
        write_whole(file, text.as_bytes())?;
    } else if !log.has_errors() {
        let text = Message::new(
            "only a game with the plugin records what it loads",
            "add the plugin as `rpak init` shows, or leave out --record",
        );
        log.add(Diagnostic::error(code::MISSING_PLUGIN, text));
    }
    Ok(())
}

/// The lines that a recorded play has already.
fn earlier_lines(file: &Path) -> Result<Vec<String>, Error> {
    if !file.exists() {
        return Ok(Vec::new());
    }
    let text = fs::read_to_string(file).map_err(Error::io(file))?;
    let lines = text.trim_start_matches('\u{feff}').lines();
    Ok(lines.map(Into::into).collect())
}
