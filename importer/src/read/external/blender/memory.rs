//! Keeps the Blenders that run at once within the memory that was free when the first one started.

use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

static AVAILABLE: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits();
    let limit = container.map_or(u64::MAX, |limits| limits.total_memory);
    system.available_memory().min(limit)
});
static RESERVED: Mutex<u64> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

/// One Blender's part of the memory, until it is dropped.
pub(super) struct Reservation(u64);

/// Waits until there is room to convert a file of `size` bytes. One Blender may always run.
pub(super) fn reserve(size: u64) -> Reservation {
    // An estimate: the program itself, and a compressed file unpacked, evaluated and exported.
    let need = size.saturating_mul(30).saturating_add(1 << 30);
    let reserved = RESERVED.lock().unwrap_or_else(PoisonError::into_inner);
    let full = |reserved: &mut u64| *reserved > 0 && reserved.saturating_add(need) > *AVAILABLE;
    *RELEASED
        .wait_while(reserved, full)
        .unwrap_or_else(PoisonError::into_inner) += need;
    Reservation(need)
}

impl Drop for Reservation {
    fn drop(&mut self) {
        *RESERVED.lock().unwrap_or_else(PoisonError::into_inner) -= self.0;
        RELEASED.notify_all();
    }
}
