//! The one temporary folder of a run. Outside steps, Blender, workers and tests each get a folder inside it,
//! so that all of them can be ended and removed when the run is stopped.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, io, thread};

use rpak_cli::end_programs_in;

const PREFIX: &str = ".rpak-work-";
/// A file that is locked for as long as the run lasts.
const LOCK: &str = "lock";

struct WorkFolder {
    path: PathBuf,
    lock: File,
}

static CURRENT: Mutex<Option<WorkFolder>> = Mutex::new(None);

/// Makes the folder, and removes those of runs that were killed.
pub fn open() -> io::Result<()> {
    let mut current = current();
    on_signal()?;
    remove_abandoned();
    let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
    // It gets its name once it is locked, so that no other run takes the folder for abandoned.
    let unlocked = folder.path().join("unlocked");
    let lock = File::create(&unlocked)?;
    lock.lock()?;
    fs::rename(unlocked, folder.path().join(LOCK))?;
    let path = folder.keep();
    _ = tempfile::env::override_temp_dir(&path);
    *current = Some(WorkFolder { path, lock });
    Ok(())
}

/// Ends the programs that still work in the folder, and removes it. Another thread that closes it
/// waits for as long as the result is held, so the first one decides how the process ends.
pub fn close() -> impl Sized {
    let mut current = current();
    if let Some(folder) = current.take() {
        folder.remove();
    }
    current
}

fn current() -> MutexGuard<'static, Option<WorkFolder>> {
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WorkFolder {
    fn remove(self) {
        // Under another name no further program starts in it, and no half-made result is read from it.
        let closed = self.path.with_extension("closed");
        let is_renamed = fs::rename(&self.path, &closed).is_ok();
        let place = if is_renamed { &closed } else { &self.path };
        let is_busy = fs::read_dir(place).is_ok_and(|items| items.count() > 1);
        if is_busy {
            // The game that a watch started works elsewhere, and is left to end by itself.
            end_programs_in(&self.path);
        }
        drop(self.lock);
        // A program takes a moment to end, and may write until then.
        for _ in 0..50 {
            _ = fs::remove_dir_all(&closed);
            _ = fs::remove_dir_all(&self.path);
            if !closed.exists() && !self.path.exists() {
                return;
            }
            thread::sleep(Duration::from_millis(20));
        }
    }
}

fn remove_abandoned() {
    for item in fs::read_dir(env::temp_dir())
        .into_iter()
        .flatten()
        .flatten()
    {
        if !item.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        let lock = item.path().join(LOCK);
        if lock.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            end_programs_in(&item.path());
            _ = fs::remove_dir_all(item.path());
        }
    }
}

#[cfg(unix)]
fn on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    // `nohup` takes the terminal away, and there the signal must stay ignored.
    if io::IsTerminal::is_terminal(&io::stderr()) {
        signals.add_signal(SIGHUP)?;
    }
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            let _closed = close();
            // A shell stops its script only if the program died of the signal.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(windows)]
fn on_signal() -> io::Result<()> {
    let stop = || {
        let _closed = close();
        std::process::exit(130);
    };
    ctrlc::set_handler(stop).map_err(io::Error::other)
}
