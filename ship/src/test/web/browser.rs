//! Finds a browser and starts it without a window.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use rpak_archive::Message;
use rpak_pipeline::{Error, code};
use serde_json::Value;

use super::remote::Tab;
use crate::test::processes::{Running, Sandbox};

const TIME_TO_START: Duration = Duration::from_secs(60);

/// Its own sandbox does not start as root or in most containers. With the others it renders in software
/// and reaches no host but those that the page names.
const CHROMIUM_FLAGS: &str = "--headless --no-sandbox --remote-debugging-port=0 --use-angle=swiftshader \
    --enable-unsafe-swiftshader --disable-dev-shm-usage --mute-audio --hide-scrollbars --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-quic \
    --disable-breakpad --password-store=basic --use-mock-keychain";

const FIREFOX_FLAGS: &str = "--headless --no-remote --remote-debugging-port=0 --profile";

/// Under remote control, Firefox turns off most of its own requests by itself.
const FIREFOX_SETTINGS: &str = r#"
user_pref("webgl.force-enabled", true);
user_pref("media.volume_scale", "0.0");
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.trr.mode", 5);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("app.normandy.enabled", false);
user_pref("browser.region.update.enabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("dom.push.connection.enabled", false);
"#;

/// A browser to test a web game in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Browser {
    /// Chromium, Chrome or Edge.
    Chromium,
    /// Firefox.
    Firefox,
}

impl Browser {
    /// The `chosen` browser, or else the first that is installed, and its program.
    pub(super) fn find(chosen: Option<Self>) -> Result<(Self, PathBuf), Message> {
        let all = [Self::Chromium, Self::Firefox].into_iter();
        let mut wanted = all.filter(|it| chosen.is_none_or(|chosen| chosen == *it));
        let found = wanted.find_map(|it| Some((it, it.program()?)));
        found.ok_or_else(|| match chosen {
            Some(Self::Firefox) => {
                Message::new("Firefox is not installed", "run `apt install firefox-esr`")
            }
            Some(Self::Chromium) => {
                Message::new("Chromium is not installed", "run `apt install chromium`")
            }
            None => Message::new(
                "the test of a web game needs Chromium or Firefox",
                "run `apt install chromium`",
            ),
        })
    }

    fn program(self) -> Option<PathBuf> {
        let names: &[&str] = match self {
            // Ubuntu's `chromium` is a snap, which cannot read the test's folder, so Chrome comes first.
            Self::Chromium => &[
                "google-chrome",
                "chromium",
                "chromium-browser",
                "microsoft-edge",
                "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                r"C:\Program Files\Google\Chrome\Application\chrome.exe",
                r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
            ],
            Self::Firefox => &[
                "firefox-esr",
                "firefox",
                "/Applications/Firefox.app/Contents/MacOS/firefox",
                r"C:\Program Files\Mozilla Firefox\firefox.exe",
            ],
        };
        names.iter().find_map(|it| which::which(it).ok())
    }

    /// Runs `command`, which is this browser's program. The tab runs `script` before those of any page.
    pub(super) fn start(
        self,
        mut command: Command,
        sandbox: &Sandbox,
        script: &str,
    ) -> Result<(Running, Tab), Error> {
        let profile = sandbox.folder("browser")?;
        if self == Self::Chromium {
            command.args(CHROMIUM_FLAGS.split_whitespace());
            command.arg(format!("--user-data-dir={}", profile.display()));
        } else {
            fs::write(profile.join("user.js"), FIREFOX_SETTINGS).map_err(Error::io(&profile))?;
            command.args(FIREFOX_FLAGS.split_whitespace());
            command.arg(&profile);
        }
        let program = PathBuf::from(command.get_program());
        let failed = |cause: String| {
            let text = Message::new(
                format!("the browser does not start: {cause}"),
                "try the other one with --browser",
            );
            Error::at(code::TOOLCHAIN, &program, text)
        };
        let mut running = Running(command.spawn().map_err(|it| failed(it.to_string()))?);
        let start = Instant::now();
        while start.elapsed() < TIME_TO_START {
            if let Some((port, path)) = self.address(&profile) {
                let tab = Tab::open(self, port, &path, script).map_err(failed)?;
                return Ok((running, tab));
            }
            // On Windows, the program hands over to another and ends with success.
            if let Ok(Some(status)) = running.0.try_wait()
                && !status.success()
            {
                return Err(failed(status.to_string()));
            }
            thread::sleep(Duration::from_millis(50));
        }
        Err(failed("it does not answer".into()))
    }

    /// The port and the path that it listens at, once it has written them into its profile.
    fn address(self, profile: &Path) -> Option<(u16, String)> {
        if self == Self::Chromium {
            let text = fs::read_to_string(profile.join("DevToolsActivePort")).ok()?;
            let (port, path) = text.split_once('\n')?;
            return Some((port.trim().parse().ok()?, path.trim().into()));
        }
        let text = fs::read(profile.join("WebDriverBiDiServer.json")).ok()?;
        let server: Value = serde_json::from_slice(&text).ok()?;
        let port = server["ws_port"].as_u64()?.try_into().ok()?;
        Some((port, "/session".into()))
    }
}
