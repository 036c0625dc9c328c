//! The progress bar, drawn on stderr only when that is a terminal.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rpak_cli::{Progress, Stage};

const BYTES: &str = "{msg:>10} [{wide_bar}] {bytes}/{total_bytes}, {bytes_per_sec}";
const COUNT: &str = "{msg:>10} [{wide_bar}] {pos}/{len}";

/// It clears itself when the last clone is dropped.
#[derive(Clone)]
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(hidden: bool) -> Self {
        let bar = if hidden {
            ProgressBar::hidden()
        } else {
            ProgressBar::no_length()
        };
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    fn start(&self, label: &'static str, template: &str, total: u64) {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        self.0.set_style(style.progress_chars("=> "));
        self.0.set_length(total);
        self.0.set_message(label);
        self.0.reset();
    }

    /// Starts on the contents of `pack`, and gives the function that advances the bar.
    pub fn over(
        self,
        label: &'static str,
        pack: &rpak_archive::Pack,
    ) -> impl Fn(u64) + Send + Sync + use<> {
        if !self.0.is_hidden() {
            let sizes = pack.entries().flatten().map(|entry| entry.size());
            self.start(label, BYTES, sizes.fold(0, u64::saturating_add));
        }
        move |bytes| self.0.inc(bytes)
    }

    /// Follows the stages of a library job.
    pub fn progress(self) -> Progress {
        let current = Mutex::new(None);
        Progress::new(move |stage, done, total| {
            if current
                .lock()
                .is_ok_and(|mut current| current.replace(stage) != Some(stage))
            {
                match stage {
                    Stage::Import => self.start("Converting", COUNT, total),
                    Stage::Cook => self.start("Cooking", COUNT, total),
                    Stage::Bindgen => self.start("wasm-bindgen", "Running {msg}", total),
                    Stage::Code => self.start("Compressing code", BYTES, total),
                    _ => self.start("Packing", BYTES, total),
                }
            }
            self.0.set_position(done);
            // Cargo may print between two stages.
            if done == total {
                self.clear();
            }
        })
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
