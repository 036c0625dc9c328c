//! `rpak report`.

use std::path::PathBuf;

use rpak_archive::Pack;
use serde_json::json;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// Write a page that shows where a pack's bytes go
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rpak report game.rpak --against last-release.rpak -o report.html"
)]
pub struct Report {
    /// A pack or a file that embeds one, by its path or URL
    pack: PathBuf,
    /// An older pack, to show the growth since
    #[arg(long, value_name = "PACK")]
    against: Option<PathBuf>,
    /// The project that it was built from, to show sources and quality [default: the pack's folder or this one, if a build has run there]
    #[cfg(feature = "textures")]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The page to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

impl Report {
    pub fn run(self, console: &Console) -> Outcome {
        let mut guard = self.secrets.guard()?;
        for pack in self.against.iter().chain([&self.pack]) {
            guard.protect_pack(pack);
        }
        guard.check(&self.output)?;
        let older = self
            .against
            .as_ref()
            .map(|file| self.secrets.open(file))
            .transpose()?;
        self.write(&self.secrets.open(&self.pack)?, older.as_ref())?;
        let output = self.output.display();
        console.summary(
            &json!({ "output": output.to_string() }),
            format_args!("Wrote {output}"),
        )
    }

    fn write(&self, pack: &Pack, older: Option<&Pack>) -> Result<(), rpak_cli::Error> {
        #[cfg(feature = "textures")]
        {
            let mut near = self.pack.parent().into_iter().chain([".".as_ref()]);
            let built = near.find(|folder: &&std::path::Path| folder.join(".rpak").is_dir());
            let built = built.map(|folder| folder.join("."));
            if let Some(project) = self.project.as_ref().or(built.as_ref()) {
                return rpak_cli::report_with_sources(pack, older, project, &self.output);
            }
        }
        rpak_cli::report(pack, older, &self.output)
    }
}
