//! `rpak completions`.

use clap::CommandFactory;

use crate::console::{Outcome, print};

/// Print a shell's completions for rpak
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rpak completions bash > ~/.local/share/bash-completion/completions/rpak"
)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // The generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "rpak", &mut script);
        print(|out| out.write_all(&script))
    }
}
