//! `rpak --help`, with the commands grouped by the user's job. Clap itself lists them under one heading.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

const GROUPS: [(&str, &[&str]); 7] = [
    (
        "Everyday commands",
        &["init", "ship", "watch", "check", "test"],
    ),
    (
        "Work with assets",
        &["new", "build", "import", "scan", "why", "cache"],
    ),
    ("Ship step by step", &["pack", "embed", "export", "serve"]),
    (
        "Look inside a pack",
        &[
            "list", "cat", "extract", "verify", "diff", "report", "resolve",
        ],
    ),
    ("Update a released game", &["patch", "apply"]),
    ("Sign and encrypt", &["keygen", "sign"]),
    ("Set up your shell", &["completions", "man"]),
];

pub fn grouped(rpak: Command) -> Command {
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (heading, names) in GROUPS {
        let commands = names.iter().filter_map(|name| {
            let about = rpak.find_subcommand(name)?.get_about()?;
            Some(Command::new(name).about(about.clone()))
        });
        let mut group = Command::new("rpak")
            .subcommand_help_heading(heading)
            .subcommands(commands)
            .disable_help_flag(true)
            .disable_help_subcommand(true)
            .help_template("{all-args}");
        _ = writeln!(template, "{}", group.render_help().ansi());
    }
    let header = rpak.get_styles().get_header();
    _ = write!(
        template,
        "{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    rpak.help_template(template)
}
