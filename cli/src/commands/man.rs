//! `rpak man`.

use std::io::{self, Write};

use clap::CommandFactory;

use crate::console::{Outcome, print};

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak man > ~/.local/share/man/man1/rpak.1")]
pub struct Man {}

impl Man {
    pub fn run(self) -> Outcome {
        print(write_page)
    }
}

/// One page, with a section for each command.
fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let top = clap_mangen::Man::new(crate::Cli::command());
    top.render_title(out)?;
    top.render_name_section(out)?;
    top.render_synopsis_section(out)?;
    top.render_options_section(out)?;
    top.render_extra_section(out)?;
    for command in crate::Cli::command().get_subcommands() {
        let (name, mut section) = (command.get_name(), Vec::new());
        let page = clap_mangen::Man::new(command.clone().bin_name(format!("rpak {name}")));
        page.render_description_section(&mut section)?;
        page.render_synopsis_section(&mut section)?;
        page.render_options_section(&mut section)?;
        page.render_extra_section(&mut section)?;
        writeln!(out, ".SH \"rpak {name}\"")?;
        for line in String::from_utf8_lossy(&section).lines() {
            let line = if line.starts_with(".SH") { ".PP" } else { line };
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}
