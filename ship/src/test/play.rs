//! The course of a test, which is the same on every platform.

use std::thread;
use std::time::{Duration, Instant};

use image::RgbImage;
use rpak_archive::Message;
use rpak_pipeline::{Diagnostic, code};

use super::log::Log;

/// How long a game may take to show something, beyond the time that it is to play.
const TIME_TO_START: Duration = Duration::from_secs(30);
/// How long it may take over one batch of files.
const TIME_TO_LOAD: Duration = Duration::from_secs(120);
const TIME_BETWEEN_PICTURES: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(250);

/// A game that has been started.
pub(super) trait Game {
    /// Brings the log up to date.
    fn poll(&mut self) -> Result<(), Ended>;
    fn look(&mut self) -> Result<View, Ended>;
    /// The lines of its recorded play so far.
    fn recorded(&mut self) -> Vec<String>;
    /// A byte for each slot of a web game's functions, which is 1 if its function has run.
    fn marks(&mut self) -> Vec<u8> {
        Vec::new()
    }
    fn ask_for_all_files(&mut self) -> Result<(), Ended>;
}

pub(super) enum Ended {
    /// With status 0, as when its window is closed.
    Quit,
    Failed(Box<Diagnostic>),
}

impl Ended {
    pub fn with(fault: Diagnostic) -> Self {
        Self::Failed(fault.into())
    }
}

/// What a player would see.
pub(super) struct View {
    pub picture: Option<RgbImage>,
    /// Why that is no running game, if it is none.
    pub fault: Option<Diagnostic>,
}

pub(super) const BLANK: &str = "the game's picture stays blank";

/// The fault of a [`View`], which may yet go away.
pub(super) fn not_running(code: &'static str, cause: &str) -> Option<Diagnostic> {
    let fix = "if it is only slow to start, give it more time with --seconds";
    Some(Diagnostic::error(code, Message::new(cause, fix)))
}

#[derive(Default)]
pub(super) struct Played {
    /// The last one that was taken.
    pub picture: Option<RgbImage>,
    pub recorded: Vec<String>,
    pub marks: Vec<u8>,
    has_shown: bool,
}

/// Puts the faults that it finds in the `log`.
pub(super) fn play(game: &mut impl Game, log: &Log, time: Duration) -> Played {
    let mut played = Played::default();
    let watched = watch(game, log, time, &mut played);
    // The files that the test has it load are no part of the play.
    played.recorded = game.recorded();
    played.marks = game.marks();
    let outcome = watched.and_then(|()| load_all(game, log));
    if log.has_fatal_fault() {
        // The rest of its message may be on the way.
        thread::sleep(PAUSE);
    }
    let fault = match outcome {
        Ok(()) => return played,
        Err(Ended::Failed(fault)) => *fault,
        Err(Ended::Quit) if played.has_shown => {
            let text = Message::new(
                "the game ended by itself before the test was over",
                "keep its window open until then",
            );
            Diagnostic::warning(code::SKIPPED_STEP, text)
        }
        Err(Ended::Quit) => {
            let text = log.with_last_lines("the game ended before it showed anything");
            Diagnostic::error(code::NO_START, text)
        }
    };
    log.add_last(fault);
    played
}

fn watch(
    game: &mut impl Game,
    log: &Log,
    time: Duration,
    played: &mut Played,
) -> Result<(), Ended> {
    wait_for_picture(game, log, time, played)?;
    let (start, mut last_look) = (Instant::now(), Instant::now());
    while start.elapsed() < time && !log.has_fatal_fault() {
        thread::sleep(PAUSE.min(time));
        game.poll()?;
        // A game that crashes takes its picture with it.
        if last_look.elapsed() > TIME_BETWEEN_PICTURES {
            played.picture = game.look()?.picture.or(played.picture.take());
            last_look = Instant::now();
        }
    }
    // A splash screen may be all that the game ever shows.
    wait_for_picture(game, log, time, played)
}

fn wait_for_picture(
    game: &mut impl Game,
    log: &Log,
    time: Duration,
    played: &mut Played,
) -> Result<(), Ended> {
    let start = Instant::now();
    loop {
        let view = game.look()?;
        game.poll()?;
        played.picture = view.picture.or(played.picture.take());
        let Some(mut fault) = view.fault else {
            played.has_shown = true;
            return Ok(());
        };
        if log.has_fatal_fault() || start.elapsed() > time + TIME_TO_START {
            if played.has_shown {
                let text = "the game showed a picture at first, and then none or a blank one";
                fault = Diagnostic::error(
                    code::BLANK_PICTURE,
                    Message::new(text, "look at what follows its first screen"),
                );
            }
            return Err(Ended::with(fault));
        }
        thread::sleep(PAUSE);
    }
}

fn load_all(game: &mut impl Game, log: &Log) -> Result<(), Ended> {
    if !log.has_plugin() || log.has_fatal_fault() {
        return Ok(());
    }
    game.ask_for_all_files()?;
    let (mut batch, mut start) = (None, Instant::now());
    while log.loaded_files().is_none() && !log.has_fatal_fault() {
        thread::sleep(PAUSE);
        game.poll()?;
        if log.batch() != batch {
            (batch, start) = (log.batch(), Instant::now());
        }
        if start.elapsed() > TIME_TO_LOAD {
            let text = Message::new(
                "the game stopped responding",
                "look for a system or an asset loader that never returns",
            );
            return Err(Ended::with(Diagnostic::error(code::CRASH, text)));
        }
    }
    game.poll()
}
