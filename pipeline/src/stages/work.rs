//! How much a stage had to do.

use std::ops::AddAssign;

use rpak_importer::Imported;

#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub converted: u64,
    pub cached: u64,
}

impl Work {
    pub fn count(&mut self, done: &Imported) {
        if done.cached {
            self.cached += 1;
        } else {
            self.converted += 1;
        }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.converted += other.converted;
        self.cached += other.cached;
    }
}
