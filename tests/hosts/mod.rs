//! The same faults of a web host, met by the Rust client and by the page's.

mod browser;
#[path = "../../http/tests/remote/host.rs"]
mod host;

use std::time::Duration;

use browser::Browser;
use host::{Fault, Host};
use rpak_archive::{Opener, Pack};

use crate::programs::{installed, web_game};
use crate::projects::plain_project;
use crate::scratch::{Scratch, noise};
use crate::streaming::export;

/// Hosts from which every file arrives, whether they behave so from the start or only later.
const QUIRKS: [Fault; 8] = [
    Fault::NoRanges,
    Fault::NoContentRange,
    Fault::Gzip,
    Fault::GzipEachRange,
    Fault::RangesOfGzip(0),
    Fault::RangesOfGzip(6),
    Fault::RangesOfGzipIfAccepted,
    Fault::Redirect,
];

const PASSING: [&[Fault]; 5] = [
    &[Fault::Status(429), Fault::Status(503), Fault::Status(500)],
    &[Fault::Status(416)],
    &[Fault::Dropped],
    &[Fault::Stalled],
    &[Fault::Flipped],
];

/// Each with a word of its error.
const LASTING: [(Fault, &str); 4] = [
    (Fault::Status(503), "503"),
    (Fault::Status(404), "404"),
    (Fault::Replaced, "replaced"),
    (Fault::Flipped, "corrupt"),
];

/// Text that gzip shortens, so that the pack's index lies past the end of the compressed file.
fn content(path: &str) -> Vec<u8> {
    let letters = noise(path.len() as u64, 60_000).into_iter();
    // A read that does not wait gets text, and must not take these bytes for its encoding.
    let mark = "\u{feff}".bytes();
    mark.chain(letters.map(|it| b'a' + it % 4)).collect()
}

fn hash(path: &str) -> String {
    blake3::hash(&content(path)).to_string()
}

fn packed_project() -> Scratch {
    let scratch = plain_project("");
    for path in ["first", "last"] {
        scratch.write(format!("data/{path}"), content(path));
    }
    scratch.ok("pack data -o game.rpak --level 0");
    scratch
}

trait Client {
    /// Opens the pack anew, with nothing cached.
    fn open(&mut self);
    /// The hash of a file, or the error.
    fn load(&mut self, path: &str) -> String;
}

fn meet_quirks(host: &Host, client: &mut impl Client) {
    for quirk in QUIRKS {
        for from_the_start in [true, false] {
            host.state().always = from_the_start.then_some(quirk);
            client.open();
            host.state().always = Some(quirk);
            for path in ["last", "first"] {
                assert_eq!(client.load(path), hash(path), "{quirk:?}, {from_the_start}");
            }
        }
    }
    host.state().always = None;
    assert!(host.state().log.iter().any(|it| it.1 == 416));
}

fn meet_faults(host: &Host, client: &mut impl Client) {
    meet_quirks(host, client);
    for faults in PASSING {
        client.open();
        host.state().once.extend(faults);
        assert_eq!(client.load("first"), hash("first"), "{faults:?}");
        assert!(host.state().once.is_empty());
    }
    for (fault, word) in LASTING {
        client.open();
        host.state().always = Some(fault);
        let error = client.load("first");
        assert!(error.contains(word), "{fault:?}: {error}");
        host.state().always = None;
        assert_eq!(client.load("first"), hash("first"), "after {fault:?}");
    }
    host.traffic();
    host.state().always = Some(Fault::NoRanges);
    client.open();
    assert_eq!(client.load("first"), hash("first"));
    assert_eq!(host.traffic().0, 1);
}

struct Native {
    url: String,
    pack: Option<Pack>,
}

impl Client for Native {
    fn open(&mut self) {
        let mut client = rpak_vfs::Client::default();
        client.timeout = Duration::from_secs(2);
        self.pack = Some(client.open(&Opener::default(), &self.url).unwrap());
    }

    fn load(&mut self, path: &str) -> String {
        let entry = self.pack.as_ref().unwrap().entry(&path.parse().unwrap());
        match entry.and_then(|it| it.unwrap().read()) {
            Ok(bytes) => blake3::hash(&bytes).to_string(),
            Err(error) => error.to_string(),
        }
    }
}

#[test]
fn a_native_game_survives_each_fault_of_a_host() {
    let host = Host::new();
    let url = host.put("game.rpak", packed_project().read("game.rpak"));
    meet_faults(&host, &mut Native { url, pack: None });
}

struct Page<'a> {
    browser: Browser<'a>,
    file: &'static str,
    /// The game's function that reads a file.
    function: &'static str,
}

impl Client for Page<'_> {
    fn open(&mut self) {
        assert_eq!(self.browser.run(&format!("open {}", self.file)), "");
    }

    fn load(&mut self, path: &str) -> String {
        self.browser.run(&format!("{} {path}", self.function))
    }
}

fn meet_faults_in(program: &str) {
    let Some(game) = web_game("streamer").filter(|_| installed(program)) else {
        return;
    };
    let (scratch, host, other) = (packed_project(), Host::new(), Host::new());
    export(&scratch, &game, "--pack game.rpak -o site");
    for name in scratch.files("site") {
        host.put(&name, scratch.read(&format!("site/{name}")));
        other.put(&name, scratch.read(&format!("site/{name}")));
    }
    let text = scratch.text("site/index.html");
    let base = format!("data-base={}", other.put("", Vec::new()));
    for (name, attribute) in [("index.html", "data-patience=3"), ("other.html", &base)] {
        let text = text.replace("data-pack", &format!("{attribute} data-pack"));
        host.put(name, text.into());
    }
    let mut page = Page {
        browser: Browser::start(program, &host),
        file: "index.html",
        function: "load",
    };
    meet_faults(&host, &mut page);

    page.function = "load_now";
    meet_quirks(&host, &mut page);

    // From another origin, the page sees neither the range nor the encoding of an answer.
    (page.file, page.function) = ("other.html", "load");
    for quirk in [
        None,
        Some(Fault::RangesOfGzip(0)),
        Some(Fault::RangesOfGzip(6)),
        Some(Fault::RangesOfGzipIfAccepted),
    ] {
        other.state().always = quirk;
        page.open();
        assert_eq!(page.load("first"), hash("first"), "{quirk:?}");
        assert!(other.traffic().0 > 0);
    }
}

#[test]
fn a_page_in_chromium_survives_each_fault_of_a_host() {
    meet_faults_in("chromium");
}

/// Some versions, such as 140, accept gzip when they ask for a range.
#[test]
fn a_page_in_firefox_survives_each_fault_of_a_host() {
    meet_faults_in("firefox-esr");
}
