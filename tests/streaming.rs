//! Packs over HTTP: `rpak serve`, URLs on the command line, and a streamed export in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::programs::{browse_with, web_game};
use crate::run::{Background, Run, assert_has};
use crate::scratch::{Scratch, noise};

struct Server {
    _process: Background,
    url: String,
}

impl Server {
    fn start(scratch: &Scratch, arguments: &str) -> Self {
        let mut command = scratch.command(&format!("serve --port 0 --json {arguments}"));
        let (_process, mut lines) = Background::with_lines(&mut command);
        let said: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        let url = said["url"].as_str().unwrap().into();
        Self { _process, url }
    }

    /// The answer as text, in lower case.
    fn ask(&self, target: &str, headers: &str) -> String {
        let address = self.url.trim_start_matches("http://").trim_end_matches('/');
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "GET {target} HTTP/1.0\r\n{headers}\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer.to_lowercase()
    }
}

#[test]
fn serve_gives_ranges_and_types_and_nothing_outside_its_folder() {
    let files = [
        ("site/index.html", "page"),
        ("site/a game.wasm", "0123456789"),
        ("secret", "hush"),
    ];
    let scratch = Scratch::with(&files);
    #[cfg(unix)]
    for (target, link) in [("../secret", "site/link"), ("..", "site/up")] {
        scratch.symlink(target, link);
    }
    let server = Server::start(&scratch, "site --speed 100 --delay 1");
    assert!(server.url.starts_with("http://127.0.0.1:"));
    assert!(server.ask("/", "").contains("content-type: text/html"));
    let part = server.ask("/a%20game.wasm", "Range: bytes=2-4\r\n");
    let wanted = [" 206 ", "application/wasm", "bytes 2-4/10", "\r\n\r\n234"];
    assert_has(&part, &wanted);
    let absolute = format!("/{}", scratch.path("secret").display());
    for target in [
        "/../secret",
        "/%2e%2e/secret",
        "/..%5csecret",
        "/link",
        "/up/secret",
        &absolute,
    ] {
        let answer = server.ask(target, "");
        assert!(
            !answer.contains(" 200 ") && !answer.contains("hush"),
            "{answer}"
        );
    }
    assert!(server.ask("/", "Host: game.example\r\n").contains(" 404 "));
    scratch.refuses("serve secret", &["no such folder"]);
}

#[test]
fn serve_gives_no_dot_files_even_from_a_dot_folder() {
    let scratch = Scratch::with(&[
        (".site/a.txt", "open"),
        (".site/.env", "hush"),
        (".site/.git/config", "hush"),
        (".site/.git/index.html", "hush"),
        (".site/deep/.key", "hush"),
    ]);
    #[cfg(unix)]
    scratch.symlink(".git", ".site/link");
    let server = Server::start(&scratch, ".site");
    assert!(server.ask("/a.txt", "").ends_with("open"));
    for target in "/.env /%2eenv /.git /.git/ /.git/config /deep/.key /link/config".split(' ') {
        let answer = server.ask(target, "");
        assert!(answer.contains(" 404 "), "{target}: {answer}");
    }
}

#[test]
fn every_command_that_only_reads_a_pack_takes_a_url() {
    let scratch = Scratch::with(&[("data/a.txt", "waves")]);
    scratch.write("data/b.bin", noise(1, 700_000));
    scratch.ok("pack data -o site/game.rpak --split big=*.bin");
    let server = Server::start(&scratch, "site");
    let url = format!("{}game.rpak", server.url);
    assert_eq!(scratch.listed(&url), ["a.txt", "b.bin"]);
    assert!(scratch.ok(&format!("cat {url} b.bin")).stdout == noise(1, 700_000));
    for line in [
        "verify URL",
        "diff URL site/game.rpak",
        "report URL -o r.html",
        "extract URL -o got",
    ] {
        scratch.ok(&line.replace("URL", &url));
    }
    assert!(scratch.tree("got") == scratch.tree("data"));

    scratch.damage("site/game.big.rpak", 1000);
    scratch.refuses(&format!("cat {url} b.bin"), &["game.big.rpak", "corrupt"]);
    scratch.refuses(&format!("list {url}x"), &[&url, "no such file"]);
}

#[test]
fn a_game_mounts_a_url_and_prefetches_into_its_cache() {
    let scratch = Scratch::new();
    scratch.write("data/isle/map", noise(1, 600_000));
    scratch.ok("pack data -o site/dlc.rpak");
    let (server, mut client) = (Server::start(&scratch, "site"), rpak_vfs::Client::default());
    client.cache = Some(scratch.path("cache"));
    let vfs = rpak_vfs::Vfs::builder()
        .client(client.clone())
        .build()
        .unwrap();
    let url = format!("{}dlc.rpak", server.url);
    assert_eq!(vfs.mount(&url).unwrap().len(), 1);

    assert!(vfs.prefetch(["isle/absent"]).is_err());
    let prefetch = vfs.prefetch(["isle"]).unwrap();
    while prefetch.outcome().is_none() {
        std::thread::yield_now();
    }
    let (done, total) = prefetch.progress();
    assert!(done == total && (600_000..601_000).contains(&total));
    let later = rpak_vfs::Vfs::builder()
        .client(client)
        .pack(url)
        .build()
        .unwrap();
    drop(server);
    assert!(*later.read("isle/map").unwrap() == noise(1, 600_000));
}

const FILES: [(&str, usize); 7] = [
    ("first/a", 300_000),
    ("first/b", 200_000),
    ("later/a", 5_000_000),
    ("later/b", 5_000_001),
    ("later/c", 5_000_002),
    ("texture", 50_000),
    ("z", 1000),
];

fn hash(path: &str) -> Value {
    let (_, len) = FILES.iter().find(|it| it.0 == path).unwrap();
    blake3::hash(&noise(*len as u64, *len)).to_string().into()
}

fn streamed_project() -> Option<(Scratch, PathBuf)> {
    web_game("streamer").map(|game| {
        let scratch = Scratch::with(&[("game/play.txt", "texture\nfirst/b\n")]);
        for (path, len) in FILES {
            scratch.write(format!("game/assets/{path}"), noise(len as u64, len));
        }
        (scratch, game)
    })
}

pub fn export(scratch: &Scratch, game: &PathBuf, flags: &str) {
    let mut export = scratch.command(&format!("export web game {flags} --runtime"));
    Run::of(export.arg(game)).exits(0);
}

#[test]
fn a_reload_fetches_nothing_an_update_what_changed_and_a_bad_cache_costs_only_time() {
    let Some((scratch, game)) = streamed_project() else {
        return;
    };
    export(&scratch, &game, "-o v1");
    scratch.write("game/assets/texture", noise(1, 50_100));
    export(&scratch, &game, "-o v2");
    let Some(seen) = browse_with("streaming.cjs", "cache", &scratch) else {
        return;
    };
    let all = 550_000..560_000;
    let new = blake3::hash(&noise(1, 50_100)).to_string();
    for (visit, bytes) in [
        ("first", all.clone()),
        ("reload", 0..1),
        ("update", 50_100..52_000),
        ("damaged", all.clone()),
        ("mended", 0..1),
        ("small", all.clone()),
        ("full", 1..all.end),
        ("denied", all),
    ] {
        let is_old = ["first", "reload"].contains(&visit);
        let texture = if is_old { hash("texture") } else { json!(new) };
        assert_eq!(
            seen[visit]["hashes"],
            json!([hash("first/a"), hash("first/b"), texture])
        );
        assert!(
            bytes.contains(&seen[visit]["traffic"][1].as_u64().unwrap()),
            "{visit}: {seen}"
        );
    }
    // The index, the two neighbours together, and the texture.
    assert_eq!(seen["first"]["traffic"][0], 3);
    assert!(
        (1..=350_000).contains(&seen["kept"].as_u64().unwrap()),
        "{seen}"
    );
}

#[test]
fn a_recorded_play_is_one_request_and_a_load_goes_before_a_prefetch() {
    let Some((scratch, game)) = streamed_project() else {
        return;
    };
    export(
        &scratch,
        &game,
        "-o v1 --recorded game/play.txt --max-size 11MB",
    );
    let Some(seen) = browse_with("streaming.cjs", "order", &scratch) else {
        return;
    };
    let recorded = json!({ "hashes": [hash("texture"), hash("first/b")], "bytes": 250_000, "requests": [250_000] });
    assert_eq!(seen["recorded"], recorded);
    let sizes: Vec<u64> = serde_json::from_value(seen["sizes"].clone()).unwrap();
    assert!(
        sizes.len() == 4 && sizes[..2].iter().any(|size| *size < 301_000),
        "{sizes:?}"
    );
    assert_eq!(seen["now"], hash("z"));

    export(&scratch, &game, "-o v1 --whole-pack");
    assert!(!scratch.text("v1/index.html").contains("data-files"));
    let names = scratch.files("v1");
    assert_eq!(
        names.iter().filter(|it| it.ends_with(".rpak")).count(),
        1,
        "{names:?}"
    );
}
