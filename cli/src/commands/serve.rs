//! `rpak serve`.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use rpak_archive::Message;
use rpak_cli::{Site, code};
use serde_json::json;

use crate::console::{Console, Failure, Outcome};

/// Serve a web export on this machine only, until it is stopped
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak serve dist/web --speed 20 --delay 50")]
pub struct Serve {
    /// The folder
    dir: PathBuf,
    /// The port; 0 takes any that is free [default: 8080, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Send no more than this many megabits a second, over all connections
    #[arg(long, value_name = "MBIT", value_parser = speed)]
    speed: Option<f64>,
    /// Wait this many milliseconds before each answer
    #[arg(long, value_name = "MS", default_value_t = 0)]
    delay: u32,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(megabits @ 0.001..=1e6) => Ok(megabits),
        _ => Err("give a number of megabits a second, such as 20"),
    }
}

impl Serve {
    pub fn run(self, console: &Console) -> Outcome {
        let Some(root) = self.dir.canonicalize().ok().filter(|it| it.is_dir()) else {
            let dir = self.dir.display();
            let text = Message::new(
                format!("{dir}: no such folder"),
                "give the one that `rpak export web` wrote",
            );
            return Err(Failure::fault(code::ARGUMENT, text));
        };
        let failed = |cause| {
            Failure::fault(
                code::IO,
                Message::new(format!("cannot serve: {cause}"), "try another --port"),
            )
        };
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match self.port {
            Some(port) => bind(port),
            None => bind(8080).or_else(|_| bind(0)),
        };
        let listener = listener.map_err(failed)?;
        let url = format!("http://{}/", listener.local_addr().map_err(failed)?);
        console.result(
            &json!({ "url": url }),
            [format!("Serving {} at {url}", self.dir.display())],
        )?;
        let bytes_a_second = self.speed.map(|megabits| megabits * 1e6 / 8.0);
        let site = Site::new(
            root,
            bytes_a_second,
            Duration::from_millis(self.delay.into()),
        );
        site.serve(listener).map_err(failed)
    }
}
