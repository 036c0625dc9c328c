//! A headless browser that takes its steps from the host. So it needs no driver, which Firefox lacks.

use std::thread::sleep;
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;

use super::host::Host;
use crate::run::Background;
use crate::scratch::Scratch;

const CHROMIUM_FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --user-data-dir=.";

/// With these, Firefox looks up no names and so reaches nothing but the test's hosts.
const FIREFOX_SETTINGS: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("app.normandy.enabled", false);
user_pref("browser.region.update.enabled", false);
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("dom.push.connection.enabled", false);
"#;

pub struct Browser<'a> {
    host: &'a Host,
    child: Background,
    steps: usize,
    _profile: Scratch,
}

impl<'a> Browser<'a> {
    /// `program` is `chromium` or `firefox-esr`.
    pub fn start(program: &str, host: &'a Host) -> Self {
        let profile = Scratch::with(&[("user.js", FIREFOX_SETTINGS)]);
        let mut command = profile.program(program);
        if program == "chromium" {
            command.args(CHROMIUM_FLAGS.split_whitespace());
            // Its sandbox does not start as root.
            if profile.tool("id -u").trim() == "0" {
                command.arg("--no-sandbox");
            }
        } else {
            command
                .args(["--headless", "--no-remote", "--profile"])
                .arg(profile.path(""));
        }
        command.arg(host.put("remote.html", include_bytes!("remote.html").into()));
        command.env("HOME", profile.path(""));
        Self {
            host,
            child: Background::silent(&mut command),
            steps: 0,
            _profile: profile,
        }
    }

    /// The result of one of the steps in `remote.html`, or its error.
    pub fn run(&mut self, step: &str) -> String {
        self.host.put(&format!("step-{}", self.steps), step.into());
        let done = format!("/done-{}?", self.steps);
        self.steps += 1;
        let deadline = Instant::now() + Duration::from_secs(180);
        loop {
            let state = self.host.state();
            if let Some(result) = state.log.iter().find_map(|it| it.0.strip_prefix(&done)) {
                return percent_decode_str(result).decode_utf8_lossy().into();
            }
            drop(state);
            assert!(
                self.child.0.try_wait().unwrap().is_none(),
                "the browser ended"
            );
            assert!(Instant::now() < deadline, "the browser hangs at `{step}`");
            sleep(Duration::from_millis(10));
        }
    }
}
