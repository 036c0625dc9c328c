//! Locks a file, and tells the program when that means waiting.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::OnceLock;

static LISTENER: OnceLock<fn(&Path)> = OnceLock::new();

/// Has `listener` called with the output or the project whenever this process starts to wait for
/// another writer of it. Only the first listener counts.
pub fn on_wait(listener: fn(&Path)) {
    _ = LISTENER.set(listener);
}

/// Takes sole use of `file`, which is the lock of `subject`, after whoever holds it now.
pub fn lock(file: &File, subject: &Path) -> io::Result<()> {
    match file.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::Error(cause)) => Err(cause),
        Err(TryLockError::WouldBlock) => {
            if let Some(listener) = LISTENER.get() {
                listener(subject);
            }
            file.lock()
        }
    }
}
