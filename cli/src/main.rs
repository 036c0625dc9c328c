//! The `rpak` binary. Each command's file parses its arguments, calls the libraries and prints.

#![forbid(unsafe_code)]

mod annotations;
mod bar;
mod commands;
mod console;
mod help;
mod rewrite;
mod secrets;
mod work_folder;

use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use rpak_archive::Message;
use rpak_cli::code;

use commands::Command;
use console::{Console, Failure, Outcome};

/// Converts a game's models, packs its assets, and looks inside packs.
#[derive(Parser)]
#[command(
    name = "rpak",
    version,
    after_help = "Examples:\n  rpak init\n  rpak ship linux -o dist/harbour.tar.gz\n  rpak build harbour -o game.rpak\n  rpak list game.rpak\n\n\
        Exit status: 0 done, 1 a fault in the input or a failed check, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Print no progress and no summary
    #[arg(long, short, global = true, help_heading = "Global options")]
    quiet: bool,
    /// Threads to use [default: one per core]
    #[arg(
        long,
        short,
        global = true,
        value_name = "N",
        help_heading = "Global options"
    )]
    jobs: Option<NonZeroUsize>,
}

fn main() -> ExitCode {
    rpak_cli::enable_rustc_wrapper();
    rpak_importer::enable_worker();
    rpak_archive::on_wait(console::say_waiting);
    let matches = help::grouped(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let console = Console::new(cli.json, cli.quiet);
    if cli.command.starts_programs() {
        // Most runs start no outside program, and one that does reports its own lack of a folder.
        _ = work_folder::open();
    }
    // Model readers recurse as deep as a file nests, so workers get the stack of a main thread.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(cli.jobs.map_or(0, |jobs| jobs.get().min(256)))
        .stack_size(8 << 20);
    let is_object = cli.command.prints_object();
    let outcome = match pool.build_global() {
        Ok(()) => run(cli.command, &console),
        Err(cause) => Err(Failure::fault(code::IO, cause.to_string())),
    };
    drop(work_folder::close());
    console.conclude(outcome, is_object)
}

fn run(command: Command, console: &Console) -> Outcome {
    panic::catch_unwind(AssertUnwindSafe(|| command.run(console))).unwrap_or_else(|_| {
        let text = Message::new(
            "internal error",
            "this is a bug in rpak, so please report it with the lines above",
        );
        Err(Failure::fault(code::INTERNAL, text))
    })
}
