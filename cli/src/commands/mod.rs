//! The commands.

mod apply;
mod build;
mod cache;
mod cat;
mod check;
mod completions;
mod diff;
mod embed;
mod export;
mod extract;
mod import;
mod init;
mod keygen;
mod list;
mod man;
mod new;
mod pack;
mod patch;
mod report;
mod resolve;
mod scan;
mod serve;
mod ship;
mod sign;
mod test;
mod verify;
mod watch;
mod why;

use crate::console::{Console, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Init),
    Ship(Box<ship::Ship>),
    Test(test::Test),
    New(new::New),
    Build(build::Build),
    Check(check::Check),
    Why(why::Why),
    Import(import::Import),
    Scan(scan::Scan),
    Watch(watch::Watch),
    Pack(pack::Pack),
    List(list::List),
    Cat(cat::Cat),
    Extract(extract::Extract),
    Verify(verify::Verify),
    Diff(diff::Diff),
    Report(report::Report),
    Resolve(resolve::Resolve),
    Embed(embed::Embed),
    Export(export::Export),
    Serve(serve::Serve),
    Patch(patch::Patch),
    Apply(apply::Apply),
    Keygen(keygen::Keygen),
    Sign(sign::Sign),
    Cache(cache::Cache),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    /// Whether it may start an outside step, a converter or a game.
    pub fn starts_programs(&self) -> bool {
        matches!(
            self,
            Self::Build(_)
                | Self::Check(_)
                | Self::Export(_)
                | Self::Import(_)
                | Self::Ship(_)
                | Self::Test(_)
                | Self::Watch(_)
                | Self::Why(_)
        )
    }

    /// Whether its result under `--json` is one object, and not a list, lines or a file's bytes.
    pub fn prints_object(&self) -> bool {
        !matches!(
            self,
            Self::Cat(_)
                | Self::Completions(_)
                | Self::Diff(_)
                | Self::List(_)
                | Self::Man(_)
                | Self::Scan(_)
                | Self::Watch(_)
        )
    }

    pub fn run(self, console: &Console) -> Outcome {
        match self {
            Self::Init(command) => command.run(console),
            Self::Ship(command) => command.run(console),
            Self::Test(command) => command.run(console),
            Self::New(command) => command.run(console),
            Self::Build(command) => command.run(console),
            Self::Check(command) => command.run(console),
            Self::Why(command) => command.run(console),
            Self::Import(command) => command.run(console),
            Self::Scan(command) => command.run(console),
            Self::Watch(command) => command.run(console),
            Self::Pack(command) => command.run(console),
            Self::List(command) => command.run(console),
            Self::Cat(command) => command.run(),
            Self::Extract(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Diff(command) => command.run(console),
            Self::Report(command) => command.run(console),
            Self::Resolve(command) => command.run(console),
            Self::Embed(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Serve(command) => command.run(console),
            Self::Patch(command) => command.run(console),
            Self::Apply(command) => command.run(console),
            Self::Keygen(command) => command.run(console),
            Self::Sign(command) => command.run(console),
            Self::Cache(command) => command.run(console),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}
