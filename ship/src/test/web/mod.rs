//! A web game, as a page from a static host on this machine.

mod browser;
mod remote;

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{RgbImage, imageops};
use rpak_archive::Message;
use rpak_pipeline::{Diagnostic, Error, code};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::browser::Browser;
use self::remote::Tab;
use super::log::Log;
use super::native::Screen;
use super::picture::is_blank;
use super::play::{BLANK, Ended, Game, View, not_running};
use super::processes::{Running, Sandbox};
use super::release::Release;
use crate::host::{Serving, Site};

pub(super) struct Page {
    tab: Tab,
    log: Log,
    _browser: Running,
    _screen: Option<Screen>,
    _host: Serving,
}

/// What watch.js has heard since it was last asked.
#[derive(Default, Deserialize)]
struct News {
    log: Vec<String>,
    errors: Vec<String>,
}

#[derive(Deserialize)]
struct Canvas {
    /// Left, top, right and bottom, in the window.
    edges: [u32; 4],
    png: String,
}

pub(super) fn missing_tools(browser: Option<Browser>) -> Vec<Message> {
    match Browser::find(browser) {
        Ok((Browser::Firefox, _)) => Vec::from_iter(Screen::missing_tool()),
        Ok(_) => Vec::new(),
        Err(missing) => vec![missing],
    }
}

impl Page {
    pub fn open(
        release: &Release,
        sandbox: &Sandbox,
        browser: Option<Browser>,
        log: &Log,
    ) -> Result<Self, Error> {
        let failed = Error::io(&release.start);
        let root = release.folder().canonicalize().map_err(&failed)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(&failed)?;
        let url = format!("http://{}/", listener.local_addr().map_err(&failed)?);
        let misses = log.clone();
        let site = Site::new(root, None, Duration::ZERO)
            .on_missing(move |path| note_missing(path, &misses));
        let host = site.serve_in_background(listener).map_err(&failed)?;

        let (browser, program) =
            Browser::find(browser).map_err(|it| Error::new(code::TOOLCHAIN, it))?;
        let mut command = sandbox.command(program);
        // Firefox has no WebGL without a display, although it opens no window there.
        let screen = (browser == Browser::Firefox).then(|| Screen::open(sandbox));
        let screen = screen.transpose()?;
        if let Some(screen) = &screen {
            screen.show(&mut command);
        }
        let (running, mut tab) = browser.start(command, sandbox, include_str!("watch.js"))?;
        tab.go_to(&url).map_err(|cause| Error::from(lost(&cause)))?;
        Ok(Self {
            tab,
            log: log.clone(),
            _browser: running,
            _screen: screen,
            _host: host,
        })
    }

    /// It gives the default until the page has loaded.
    fn ask<T: DeserializeOwned + Default>(&mut self, expression: &str) -> Result<T, Ended> {
        let answer = self.tab.evaluate(expression);
        let value = answer.map_err(|cause| Ended::with(lost(&cause)))?;
        Ok(serde_json::from_value(value).unwrap_or_default())
    }
}

impl Game for Page {
    fn poll(&mut self) -> Result<(), Ended> {
        let news: News = self.ask("rpakTest.news()")?;
        for entry in news.log {
            self.log.read_entry(&entry);
        }
        for error in news.errors {
            let text = Message::new(
                format!("the page failed: {error}"),
                "open it with `rpak serve`, and look at the browser's console",
            );
            // A panic ends in an error of the page too.
            self.log.add_last(Diagnostic::error(code::PAGE_ERROR, text));
        }
        Ok(())
    }

    fn look(&mut self) -> Result<View, Ended> {
        let canvas: Option<Canvas> = self.ask("rpakTest.canvas()")?;
        // A browser may have none to give while it is still opening the page.
        let picture = self.tab.screenshot().ok().and_then(|it| decode(&it));
        let fault = match (canvas, &picture) {
            (Some(canvas), Some(picture)) => {
                let [left, top, right, bottom] = canvas.edges;
                let seen =
                    imageops::crop_imm(picture, left, top, right - left, bottom - top).to_image();
                // The page may show a message over a blank canvas, or hide one that has a picture.
                if decode(&canvas.png).is_none_or(|it| is_blank(&it)) {
                    not_running(code::BLANK_PICTURE, BLANK)
                } else if is_blank(&seen) {
                    let cause = "the page stays blank, since it hides the game's picture";
                    not_running(code::BLANK_PICTURE, cause)
                } else {
                    None
                }
            }
            _ => {
                let cause = "the page never starts the game: nothing draws on a canvas";
                not_running(code::NO_START, &self.log.with_last_lines(cause))
            }
        };
        Ok(View { picture, fault })
    }

    fn recorded(&mut self) -> Vec<String> {
        self.ask("rpakTest.recorded").unwrap_or_default()
    }

    fn marks(&mut self) -> Vec<u8> {
        self.ask("rpakTest.marks()").unwrap_or_default()
    }

    fn ask_for_all_files(&mut self) -> Result<(), Ended> {
        self.ask::<bool>("rpakTest.asksForAllFiles = true")
            .map(drop)
    }
}

fn lost(cause: &str) -> Diagnostic {
    let text = Message::new(
        format!("the page stopped working: {cause}"),
        "look for a loop that never ends, or memory that runs out",
    );
    Diagnostic::error(code::CRASH, text)
}

fn note_missing(path: &str, log: &Log) {
    // Browsers and Bevy ask for these on the chance that they exist.
    if !path.ends_with(".meta") && path != "favicon.ico" {
        let text = Message::new(
            format!("the page asks for {path}, which the release lacks"),
            "add the file, or mend its name in the game or the page",
        );
        let asset = path.strip_prefix("assets/").unwrap_or(path);
        log.add(Diagnostic::error(code::ASSET_FAILED, text).about(asset));
    }
}

fn decode(png: &str) -> Option<RgbImage> {
    let bytes = BASE64_STANDARD.decode(png).ok()?;
    Some(image::load_from_memory(&bytes).ok()?.into_rgb8())
}
